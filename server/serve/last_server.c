#include "serve/last_server.h"

#include "base/log.h"
#include "base/wire.h"

#include <stdio.h>
#include <string.h>

#define SERVER_SETTING "server"

void last_server_note(store *file, const public_key *key, const char *address) {
    buffer noted = {0}, stored = {0};
    fault ignored; /* a world that cannot be written to takes no invitations either */
    buffer_append(&noted, key->bytes, KEY_BYTES);
    wire_write_text(&noted, address);
    store_get_setting(file, SERVER_SETTING, &stored, &ignored);
    if (stored.size > KEY_BYTES && memcmp(stored.data, key->bytes, KEY_BYTES) != 0)
        log_line(LOG_WARNING, "this world was last served under another key; those who know that one will refuse this "
                              "server, unless server.key is restored or they are invited again");
    if (!bytes_equal(buffer_bytes(&noted), buffer_bytes(&stored)))
        store_put_setting(file, SERVER_SETTING, buffer_bytes(&noted), &ignored);
    buffer_free(&stored);
    buffer_free(&noted);
}

status last_server_recall(store *file, invitation *out, fault *why) {
    buffer stored = {0};
    status result = store_get_setting(file, SERVER_SETTING, &stored, why);
    wire_reader in = wire_open(buffer_bytes(&stored));
    bytes key = wire_read_raw(&in, KEY_BYTES);
    const char *address = wire_read_text(&in, ADDRESS_MAX_BYTES);
    if (wire_finish(&in)) {
        memcpy(out->server_key.bytes, key.data, key.size);
        snprintf(out->address, sizeof out->address, "%s", address);
    } else if (result == STATUS_OK) {
        result = FAIL(why, STATUS_DAMAGED, "the note of the world's last server is malformed");
    }
    buffer_free(&stored);
    return result;
}
