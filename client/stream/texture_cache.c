#include "stream/texture_cache.h"

#include "base/memory.h"
#include "stream/change_feed.h"
#include "terrain/asset_format.h"
#include "terrain/texture_codec.h"

#include <string.h>

enum { TEXTURES_AT_ONCE = 4, PARTS_AT_ONCE = FETCH_MAX_PARTS_IN_FLIGHT / TEXTURES_AT_ONCE };

typedef struct cached_texture {
    terrane_asset asset;
    terrane_texture shown; /* without bytes until it is whole, and for good if it cannot be had */
    buffer content;
    size_t reserved_bytes;
    uint64_t part_count, parts_asked, parts_taken; /* the description is the first */
    terrane_request requests[PARTS_AT_ONCE];       /* a ring */
    list_node awaited;
} cached_texture;

static uint64_t key_of(const asset_hash *hash) {
    uint64_t key;
    memcpy(&key, hash->bytes, sizeof key);
    return key;
}

static void free_texture(void *item) {
    buffer_free(&((cached_texture *)item)->content);
    free(item);
}

void texture_cache_free(texture_cache *self) {
    map_free(&self->by_key, free_texture);
}

static void stop_awaiting(texture_cache *self, cached_texture *texture) {
    for (; texture->parts_taken < texture->parts_asked; texture->parts_taken++) {
        request_table_forget(self->requests, texture->requests[texture->parts_taken % PARTS_AT_ONCE]);
    }
    list_remove(&texture->awaited);
}

/* Moves the textures that the object names from `before` to the cache, and awaits those that are new. */
static void keep_named(texture_cache *self, map *before, const object *holder) {
    for (size_t i = 0; holder->kind != CLASS_FOREIGN && i < holder->fields.count; i++) {
        const object_field *field = &holder->fields.items[i];
        const field_spec *known = asset_hash_is_set(&field->asset) ? schema_find_field(holder->kind, field->key) : NULL;
        if (!known || !schema_is_texture(known)) continue;
        uint64_t key = key_of(&field->asset);
        if (self->by_key.count == CLIENT_MAX_TEXTURES || map_get(&self->by_key, key)) continue;
        cached_texture *texture = map_remove(before, key);
        if (!texture) {
            texture = memory_alloc(1, sizeof *texture);
            *texture = (cached_texture){.shown.key = key, .part_count = 1};
            memcpy(&texture->asset, &field->asset, sizeof texture->asset);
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
        stop_awaiting(self, texture);
        self->bytes -= texture->reserved_bytes;
    }
    map_free(&before, free_texture);
}

static void reserve(texture_cache *self, cached_texture *texture, size_t size) {
    self->bytes = self->bytes - texture->reserved_bytes + size;
    texture->reserved_bytes = size;
}

/* False if the texture cannot be had. */
static bool take_part(texture_cache *self, cached_texture *texture, bytes part) {
    if (texture->parts_taken) {
        if (part.size > ASSET_PART_BYTES) return false;
        buffer_append(&texture->content, part.data, part.size);
        return true;
    }
    asset_description described;
    if (!asset_description_read(part, &described) || described.kind != ASSET_TEXTURE) return false;
    size_t room_bytes = self->budget_bytes - self->bytes;
    if (described.part_count > room_bytes / ASSET_PART_BYTES) return false;
    reserve(self, texture, described.part_count * ASSET_PART_BYTES);
    texture->part_count += described.part_count;
    return true;
}

/* False if it is not what terrane.h promises. */
static bool show(texture_cache *self, cached_texture *texture) {
    if (texture_read_side(buffer_bytes(&texture->content), &texture->shown.side, &(fault){{0}}) != STATUS_OK)
        return false;
    buffer fitted = {0}; /* one that has grown by steps holds more than the budget is told */
    buffer_append(&fitted, texture->content.data, texture->content.size);
    buffer_free(&texture->content);
    texture->content = fitted;
    texture->shown.webp = fitted.data;
    texture->shown.size = fitted.size;
    self->arrivals++;
    change_feed_note_texture(self->feeds);
    return true;
}

/* False if the texture cannot be had. */
static bool take_parts(texture_cache *self, cached_texture *texture) {
    for (; texture->parts_taken < texture->parts_asked; texture->parts_taken++) {
        terrane_request request = texture->requests[texture->parts_taken % PARTS_AT_ONCE];
        const terrane_result *result = request_table_peek(self->requests, request);
        if (!result) return true;
        if (!result->ok || !take_part(self, texture, (bytes){result->data, result->data_size})) return false;
        request_table_forget(self->requests, request);
    }
    return texture->parts_taken < texture->part_count || show(self, texture);
}

static void advance_one(texture_cache *self, cached_texture *texture, bool may_ask) {
    bool can_be_had = take_parts(self, texture);
    if (!can_be_had) buffer_free(&texture->content);
    if (!can_be_had || texture->parts_taken == texture->part_count) {
        stop_awaiting(self, texture);
        reserve(self, texture, texture->content.size);
    }
    while (may_ask && texture->awaited.owner && texture->parts_asked < texture->part_count &&
           texture->parts_asked - texture->parts_taken < PARTS_AT_ONCE) {
        message asked = {.type = MESSAGE_FETCH,
                         .fetch = {texture->parts_asked,
                                   .yields_to_ground = true,
                                   {texture->asset.bytes, sizeof texture->asset.bytes}}};
        terrane_request request = request_table_send(self->requests, asked, NULL);
        if (!request) return;
        texture->requests[texture->parts_asked++ % PARTS_AT_ONCE] = request;
    }
}

void texture_cache_advance(texture_cache *self, bool may_ask) {
    size_t under_way = 0;
    LIST_FOR_EACH (node, &self->awaited) {
        advance_one(self, node->item, may_ask);
        if (node->owner && ++under_way == TEXTURES_AT_ONCE) break;
    }
}

const terrane_texture *texture_cache_find(const texture_cache *self, const asset_hash *hash) {
    const cached_texture *texture = map_get(&self->by_key, key_of(hash));
    return texture && texture->shown.size ? &texture->shown : NULL;
}
