#include "net/invitation.h"

#include "base/wire.h"

#include <sodium.h>
#include <string.h>

#define SPACES " \t\r\n"
enum { CHECK_BYTES = 4, BASE64 = sodium_base64_VARIANT_URLSAFE_NO_PADDING };

static invitation_id hash(bytes content) {
    invitation_id id;
    crypto_generichash(id.bytes, sizeof id.bytes, content.data, content.size, NULL, 0);
    return id;
}

invitation_id invitation_identify(bytes secret) {
    return hash(secret);
}

void invitation_write_token(const invitation *self, buffer *out) {
    buffer plain = {0};
    buffer_append(&plain, self->server_key.bytes, KEY_BYTES);
    buffer_append(&plain, self->secret, sizeof self->secret);
    wire_write_text(&plain, self->address);
    invitation_id check = hash(buffer_bytes(&plain));
    buffer_append(&plain, check.bytes, CHECK_BYTES);
    buffer_print(out, INVITATION_PREFIX);
    size_t room = sodium_base64_encoded_len(plain.size, BASE64);
    sodium_bin2base64((char *)buffer_extend(out, room), room, plain.data, plain.size, BASE64);
    out->size--;
    buffer_free(&plain);
}

static bool read_plain(bytes plain, invitation *out) {
    wire_reader in = wire_open(plain);
    bytes key = wire_read_raw(&in, KEY_BYTES), secret = wire_read_raw(&in, INVITATION_SECRET_BYTES);
    const char *address = wire_read_text(&in, ADDRESS_MAX_BYTES);
    bytes check = wire_read_raw(&in, CHECK_BYTES);
    if (!wire_finish(&in) || !*address) return false;
    if (memcmp(hash((bytes){plain.data, plain.size - CHECK_BYTES}).bytes, check.data, CHECK_BYTES) != 0) return false;
    memcpy(out->server_key.bytes, key.data, key.size);
    memcpy(out->secret, secret.data, secret.size);
    memcpy(out->address, address, strlen(address) + 1);
    return true;
}

status invitation_read_token(const char *token, invitation *out, fault *why) {
    token += strspn(token, SPACES);
    if (strncmp(token, INVITATION_PREFIX, strlen(INVITATION_PREFIX)) != 0)
        return FAIL(why, STATUS_INVALID, "that is not an invitation; one starts with " INVITATION_PREFIX);
    token += strlen(INVITATION_PREFIX);
    uint8_t plain[sizeof *out + CHECK_BYTES];
    size_t size = 0;
    if (sodium_base642bin(plain, sizeof plain, token, strlen(token), SPACES, &size, NULL, BASE64) == 0 &&
        read_plain((bytes){plain, size}, out))
        return STATUS_OK;
    return FAIL(why, STATUS_INVALID, "the invitation is cut short or mistyped; copy all of it");
}
