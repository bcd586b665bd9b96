#include "net/known_server.h"

#include "base/file.h"
#include "base/memory.h"
#include "net/key_file.h"

#include <string.h>

/* One file for each address, so that clients which start at once need no lock, and a person can delete one. */
static status find_path(const char *folder, const char *address, char **out, fault *why) {
    buffer name = {0};
    buffer_print(&name, "servers/");
    for (const char *letter = address; *letter; letter++) {
        int lower = *letter >= 'A' && *letter <= 'Z' ? *letter + ('a' - 'A') : *letter;
        buffer_print(&name, "%c", strchr("abcdefghijklmnopqrstuvwxyz0123456789.-", lower) ? lower : '_');
    }
    status result = identity_find_file(folder, buffer_text(&name), out, why);
    buffer_free(&name);
    return result;
}

status known_server_load(const char *folder, const char *address, const public_key *given, known_server *out,
                         fault *why) {
    *out = (known_server){0};
    if (given) *out = (known_server){SERVER_GIVEN, .key = *given};
    if (find_path(folder, address, &out->path, why) != STATUS_OK || given || !file_exists(out->path)) return STATUS_OK;
    out->trust = SERVER_REMEMBERED;
    status result = key_file_read(out->path, out->key.bytes, why);
    if (result == STATUS_DAMAGED) fault_write(why, "%s is not a key; delete it to meet that server afresh", out->path);
    return result;
}

void known_server_free(known_server *self) {
    free(self->path);
    self->path = NULL;
}

status known_server_check(const known_server *self, const public_key *met, fault *why) {
    if (self->trust == SERVER_UNKNOWN || public_key_equals(met, &self->key)) return STATUS_OK;
    if (self->trust == SERVER_GIVEN) {
        return FAIL(why, STATUS_DENIED,
                    "the server there has the key %.16s, but yours should have %.16s; check the address, or ask for a "
                    "new invitation",
                    public_key_text(met).text, public_key_text(&self->key).text);
    }
    return FAIL(why, STATUS_DENIED,
                "the server's key has changed from %.16s to %.16s, so someone may be posing as it. If its operator "
                "confirms the new key, %s%s",
                public_key_text(&self->key).text, public_key_text(met).text,
                self->path ? "join with a new invitation, or delete " : "connect again", self->path ? self->path : "");
}

void known_server_remember(known_server *self, const public_key *met) {
    public_key stored;
    fault ignored;
    if (self->path && self->trust == SERVER_GIVEN &&
        (key_file_read(self->path, stored.bytes, &ignored) != STATUS_OK || !public_key_equals(&stored, met)))
        file_remove(self->path);
    if (self->path && !file_exists(self->path)) key_file_create(self->path, met->bytes, &ignored);
    self->trust = SERVER_REMEMBERED;
    self->key = *met;
}
