#include "net/identity.h"

#include "base/file.h"
#include "base/path.h"
#include "net/key_file.h"

#include <sodium.h>
#include <string.h>

enum { KEY_NAME_MAX_BYTES = 64 };

static void start_sodium(void) {
    if (sodium_init() < 0) abort(); /* only when the system has no source of randomness */
}

void identity_random_bytes(void *out, size_t size) {
    start_sodium();
    randombytes_buf(out, size);
}

identity identity_from_secret(const uint8_t secret[KEY_BYTES]) {
    start_sodium();
    identity self;
    memcpy(self.secret, secret, KEY_BYTES);
    crypto_scalarmult_base(self.public_half.bytes, secret);
    return self;
}

identity identity_generate(void) {
    uint8_t secret[KEY_BYTES];
    identity_random_bytes(secret, sizeof secret);
    return identity_from_secret(secret);
}

key_text public_key_text(const public_key *key) {
    key_text out;
    sodium_bin2hex(out.text, sizeof out.text, key->bytes, KEY_BYTES);
    return out;
}

bool public_key_equals(const public_key *a, const public_key *b) {
    return memcmp(a->bytes, b->bytes, KEY_BYTES) == 0;
}

status identity_find_file(const char *folder, const char *file_name, char **out, fault *why) {
    return folder ? path_in_folder(folder, file_name, out, why) : path_in_user_folder(PATH_CONFIG, file_name, out, why);
}

static status load(const char *folder, const char *file_name, identity *out, fault *why) {
    char *path = NULL;
    uint8_t secret[KEY_BYTES];
    TRY(identity_find_file(folder, file_name, &path, why));
    status result = file_exists(path) ? STATUS_OK : key_file_create(path, identity_generate().secret, why);
    if (result == STATUS_OK) result = key_file_read(path, secret, why);
    if (result == STATUS_OK) *out = identity_from_secret(secret);
    if (result == STATUS_DAMAGED)
        fault_write(why, "%s is not a key; restore it, or delete it to get a new identity", path);
    sodium_memzero(secret, sizeof secret);
    free(path);
    return result;
}

status identity_load_person(const char *name, identity *out, fault *why) {
    return identity_load_person_in(NULL, name, out, why);
}

status identity_load_person_in(const char *folder, const char *name, identity *out, fault *why) {
    if (!name) name = "default";
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.");
    if (!length || name[length] || length > KEY_NAME_MAX_BYTES) {
        return FAIL(why, STATUS_INVALID, "\"%.80s\" cannot name a key; use up to %d letters, digits, '_', '-' or '.'",
                    name, KEY_NAME_MAX_BYTES);
    }
    buffer file_name = {0};
    buffer_print(&file_name, "identities/%s.key", name);
    status result = load(folder, buffer_text(&file_name), out, why);
    buffer_free(&file_name);
    return result;
}

status identity_load_server(identity *out, fault *why) {
    return load(NULL, "server.key", out, why);
}
