#include "stream/file_fetch.h"

#include <string.h>

uint64_t file_fetch_key(const asset_hash *asset) {
    uint64_t key;
    memcpy(&key, asset->bytes, sizeof key);
    return key;
}

void file_fetch_ask(file_fetch *self) {
    while (self->parts_asked <= self->described.part_count &&
           self->parts_asked - self->parts_taken < FILE_PARTS_AT_ONCE) {
        message asked = {
            .type = MESSAGE_FETCH,
            .fetch = {self->parts_asked, .yields_to_ground = true, {self->asset.bytes, sizeof self->asset.bytes}}};
        terrane_request request = request_table_send(self->requests, asked, NULL);
        if (!request) return;
        self->ring[self->parts_asked++ % FILE_PARTS_AT_ONCE] = request;
    }
}

static bool take_part(file_fetch *self, bytes part) {
    if (self->parts_taken) {
        if (part.size <= ASSET_PART_BYTES) buffer_append(&self->content, part.data, part.size);
        return part.size <= ASSET_PART_BYTES;
    }
    asset_description described;
    if (!asset_description_read(part, &described) || described.kind != self->kind) return false;
    self->described = described;
    return true;
}

status file_fetch_take(file_fetch *self, fault *why) {
    for (; self->parts_taken < self->parts_asked; self->parts_taken++) {
        terrane_request request = self->ring[self->parts_taken % FILE_PARTS_AT_ONCE];
        const terrane_result *result = request_table_peek(self->requests, request);
        if (!result) break;
        if (!result->ok) return FAIL(why, STATUS_NETWORK, "%s", result->error.text);
        if (!take_part(self, (bytes){result->data, result->data_size}))
            return FAIL(why, STATUS_MALFORMED, "the server sent a malformed file");
        request_table_forget(self->requests, request);
    }
    return STATUS_OK;
}

void file_fetch_rewind(file_fetch *self) {
    for (; self->parts_taken < self->parts_asked; self->parts_taken++)
        request_table_forget(self->requests, self->ring[self->parts_taken % FILE_PARTS_AT_ONCE]);
    self->parts_asked = self->parts_taken = self->described.part_count > 0;
    buffer_free(&self->content);
}
