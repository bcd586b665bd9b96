#include "net/identity.h"

#include "base/file.h"
#include "base/path.h"

#include <sodium.h>
#include <string.h>

enum { KEY_FILE_MAX_BYTES = 256, KEY_NAME_MAX_BYTES = 64 };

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

static status create_key_file(const char *path, fault *why) {
    char line[2 * KEY_BYTES + 1];
    sodium_bin2hex(line, sizeof line, identity_generate().secret, KEY_BYTES);
    line[2 * KEY_BYTES] = '\n';
    status result = file_write(path, (bytes){(const uint8_t *)line, sizeof line}, FILE_SECRET, why);
    sodium_memzero(line, sizeof line);
    return result == STATUS_DENIED ? STATUS_OK : result; /* another program was first: use its key */
}

static status read_key_file(const char *path, identity *out, fault *why) {
    buffer text = {0};
    uint8_t secret[KEY_BYTES];
    size_t size = 0;
    status result = file_read(path, KEY_FILE_MAX_BYTES, &text, why);
    if (result == STATUS_OK &&
        (sodium_hex2bin(secret, sizeof secret, buffer_text(&text), text.size, " \r\n", &size, NULL) != 0 ||
         size != KEY_BYTES)) {
        result = FAIL(why, STATUS_DAMAGED, "%s is not a key; restore it, or delete it to get a new identity", path);
    }
    if (result == STATUS_OK) *out = identity_from_secret(secret);
    buffer_free(&text);
    return result;
}

static status load(const char *file_name, identity *out, fault *why) {
    char *path = NULL;
    TRY(path_in_user_folder(PATH_CONFIG, file_name, &path, why));
    status result = file_exists(path) ? STATUS_OK : create_key_file(path, why);
    if (result == STATUS_OK) result = read_key_file(path, out, why);
    free(path);
    return result;
}

status identity_load_person(const char *name, identity *out, fault *why) {
    if (!name) name = "default";
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.");
    if (!length || name[length] || length > KEY_NAME_MAX_BYTES) {
        return FAIL(why, STATUS_INVALID, "\"%.80s\" cannot name a key; use up to %d letters, digits, '_', '-' or '.'",
                    name, KEY_NAME_MAX_BYTES);
    }
    buffer file_name = {0};
    buffer_print(&file_name, "identities/%s.key", name);
    status result = load(buffer_text(&file_name), out, why);
    buffer_free(&file_name);
    return result;
}

status identity_load_server(identity *out, fault *why) {
    return load("server.key", out, why);
}
