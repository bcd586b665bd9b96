/* The textures that the objects name: fetched one after another, and kept for as long as some object names them. */
#pragma once

#include "mission/mission.h"
#include "stream/request_table.h"

/* Starts as {0} with the first three set. */
typedef struct texture_cache {
    request_table *requests;
    const list *feeds;
    size_t budget_bytes;
    map by_key;
    list awaited;
    size_t bytes; /* those on their way count in full */
    uint64_t arrivals;
} texture_cache;

void texture_cache_free(texture_cache *self);

/* Call after the objects have changed. */
void texture_cache_follow(texture_cache *self, const mission *objects);

/* Takes in what has come, and with `may_ask` asks for more. Those that are still missing are `awaited`. */
void texture_cache_advance(texture_cache *self, bool may_ask);

const terrane_texture *texture_cache_find(const texture_cache *self, const asset_hash *hash);
