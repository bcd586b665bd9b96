#include "startup/file_record.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/wire.h"

#include <string.h>

static void free_file(void *item) {
    recorded_file *self = item;
    if (!self) return;
    buffer_free(&self->request);
    buffer_free(&self->state);
    buffer_free(&self->crs);
    free(self);
}

void file_record_free(file_record *self) {
    buffer_free(&self->state);
    path_list_free(&self->watched);
    map_free(&self->files, free_file);
}

static uint64_t key_of(bytes request) {
    uint64_t key = 0;
    for (size_t i = 0; i < request.size; i++) key = (key ^ request.data[i]) * 0x100000001b3u;
    return key;
}

const recorded_file *file_record_find(const file_record *self, bytes request) {
    const recorded_file *found = map_get(&self->files, key_of(request));
    return found && bytes_equal(buffer_bytes(&found->request), request) ? found : NULL;
}

void file_record_add(file_record *self, bytes request, bytes state, const char *crs, const asset_hash *asset) {
    recorded_file *added = memory_alloc(1, sizeof *added);
    buffer_append(&added->request, request.data, request.size);
    buffer_append(&added->state, state.data, state.size);
    buffer_print(&added->crs, "%s", crs);
    buffer_text(&added->crs);
    added->asset = *asset;
    free_file(map_put(&self->files, key_of(request), added));
}

void file_record_write(const file_record *self, buffer *out) {
    wire_write_blob(out, buffer_bytes(&self->state));
    wire_write_unsigned(out, self->watched.count);
    for (size_t i = 0; i < self->watched.count; i++) wire_write_blob(out, bytes_of_text(self->watched.items[i]));
    size_t cursor = 0;
    for (const recorded_file *each; (each = map_next(&self->files, &cursor));) {
        wire_write_blob(out, buffer_bytes(&each->request));
        wire_write_blob(out, buffer_bytes(&each->state));
        wire_write_text(out, (const char *)each->crs.data);
        buffer_append(out, &each->asset, sizeof each->asset);
    }
}

void file_record_read(bytes saved, file_record *out) {
    wire_reader in = wire_open(saved);
    bytes whole = wire_read_blob(&in, SIZE_MAX);
    buffer_append(&out->state, whole.data, whole.size);
    for (uint64_t left = wire_read_unsigned(&in, saved.size); left > 0 && !in.failed; left--) {
        bytes path = wire_read_blob(&in, SIZE_MAX);
        buffer copy = {0};
        buffer_append(&copy, path.data, path.size);
        ARRAY_PUSH(&out->watched, buffer_text(&copy));
    }
    while (wire_has_more(&in)) {
        bytes request = wire_read_blob(&in, SIZE_MAX), state = wire_read_blob(&in, SIZE_MAX);
        const char *crs = wire_read_text(&in, saved.size);
        bytes hash = wire_read_raw(&in, ASSET_HASH_BYTES);
        if (!in.failed) file_record_add(out, request, state, crs, (const asset_hash *)hash.data);
    }
}

void file_record_append_state(const char *path, buffer *out) {
    SCOPED(path_list) found = {0};
    if (file_is_folder(path))
        path_match(path, "*", &found);
    else if (file_exists(path))
        ARRAY_PUSH(&found, memory_copy_text(path));
    else
        path_match(".", path, &found);
    for (size_t i = 0; i < found.count; i++) {
        if (text_contains(path_name(found.items[i]), ".world"))
            continue; /* which may lie among the pieces of its mosaic */
        buffer_print(out, "%s ", path_name(found.items[i]));
        file_append_size_and_time(found.items[i], out);
    }
}

void file_record_watch(file_record *self, const char *path) {
    ARRAY_PUSH(&self->watched, path_absolute(path));
    file_record_append_state(path, &self->state);
}
