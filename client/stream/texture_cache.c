#include "stream/texture_cache.h"

#include "base/memory.h"
#include "stream/change_feed.h"
#include "stream/file_fetch.h"
#include "terrain/texture_codec.h"

typedef struct cached_texture {
    file_fetch fetch;
    terrane_texture shown; /* without bytes until it is whole, and for good if it cannot be had */
    size_t reserved_bytes;
    list_node awaited;
} cached_texture;

static void free_texture(void *item) {
    buffer_free(&((cached_texture *)item)->fetch.content);
    free(item);
}

void texture_cache_free(texture_cache *self) {
    map_free(&self->by_key, free_texture);
}

/* Moves the textures that the object names from `before` to the cache, and awaits those that are new. */
static void keep_named(texture_cache *self, map *before, const object *holder) {
    for (size_t i = 0; holder->kind != CLASS_FOREIGN && i < holder->fields.count; i++) {
        const object_field *field = &holder->fields.items[i];
        const field_spec *known = asset_hash_is_set(&field->asset) ? schema_find_field(holder->kind, field->key) : NULL;
        if (!known || !schema_is_texture(known)) continue;
        uint64_t key = file_fetch_key(&field->asset);
        if (self->by_key.count == CLIENT_MAX_TEXTURES || map_get(&self->by_key, key)) continue;
        cached_texture *texture = map_remove(before, key);
        if (!texture) {
            texture = memory_alloc(1, sizeof *texture);
            *texture = (cached_texture){{self->requests, field->asset, .kind = ASSET_TEXTURE}, .shown.key = key};
            list_append(&self->awaited, &texture->awaited, texture);
        }
        map_put(&self->by_key, key, texture);
    }
}

void texture_cache_follow(texture_cache *self, const mission *objects) {
    map before = self->by_key;
    self->by_key = (map){.salt = (uintptr_t)self};
    for (const object *each = mission_next(&objects->top); each; each = mission_next(each))
        keep_named(self, &before, each);
    size_t cursor = 0;
    for (cached_texture *texture; (texture = map_next(&before, &cursor));) {
        file_fetch_rewind(&texture->fetch);
        list_remove(&texture->awaited);
        self->bytes -= texture->reserved_bytes;
    }
    map_free(&before, free_texture);
}

static void reserve(texture_cache *self, cached_texture *texture, size_t size) {
    self->bytes = self->bytes - texture->reserved_bytes + size;
    texture->reserved_bytes = size;
}

/* False if it is not what terrane.h promises. */
static bool show(texture_cache *self, cached_texture *texture) {
    if (texture_read_side(buffer_bytes(&texture->fetch.content), &texture->shown.side, &(fault){{0}}) != STATUS_OK)
        return false;
    buffer fitted = {0}; /* one that has grown by steps holds more than the budget is told */
    buffer_append(&fitted, texture->fetch.content.data, texture->fetch.content.size);
    buffer_free(&texture->fetch.content);
    texture->fetch.content = fitted;
    texture->shown.webp = fitted.data;
    texture->shown.size = fitted.size;
    self->arrivals++;
    change_feed_note_texture(self->feeds);
    return true;
}

/* False if the texture cannot be had. */
static bool take_parts(texture_cache *self, cached_texture *texture) {
    if (file_fetch_take(&texture->fetch, &(fault){{0}}) != STATUS_OK) return false;
    size_t size = texture->fetch.described.part_count * ASSET_PART_BYTES;
    if (size > self->budget_bytes - self->bytes + texture->reserved_bytes) return false;
    reserve(self, texture, size);
    return !file_fetch_is_whole(&texture->fetch) || show(self, texture);
}

static void advance_one(texture_cache *self, cached_texture *texture, bool may_ask) {
    bool can_be_had = take_parts(self, texture);
    if (!can_be_had) file_fetch_rewind(&texture->fetch);
    if (!can_be_had || texture->shown.size) {
        list_remove(&texture->awaited);
        reserve(self, texture, texture->shown.size);
    } else if (may_ask) {
        file_fetch_ask(&texture->fetch);
    }
}

void texture_cache_advance(texture_cache *self, bool may_ask) {
    size_t under_way = 0;
    LIST_FOR_EACH (node, &self->awaited) {
        advance_one(self, node->item, may_ask);
        if (node->owner && ++under_way == FILES_AT_ONCE) break;
    }
}

const terrane_texture *texture_cache_find(const texture_cache *self, const asset_hash *hash) {
    const cached_texture *texture = map_get(&self->by_key, file_fetch_key(hash));
    return texture && texture->shown.size ? &texture->shown : NULL;
}
