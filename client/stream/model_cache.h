/* Models, fetched when they are wanted and kept until others need the room. */
#pragma once

#include "stream/file_fetch.h"

/* Starts as {0} with the first three set. */
typedef struct model_cache {
    request_table *requests;
    const list *feeds;
    size_t budget_bytes;
    map by_key;
    list awaited, resident, absent; /* each model is in one; the last two start with what was wanted longest ago */
    size_t bytes;                   /* those on their way count in full */
    uint64_t arrivals;
    uint64_t wanted_ms; /* when any was last wanted */
} model_cache;

void model_cache_free(model_cache *self);

/* As terrane_want_model and terrane_want_model_box. They send nothing until the cache advances. */
terrane_model_state model_cache_want(model_cache *self, const asset_hash *asset, uint64_t now_ms,
                                     const terrane_model **out, terrane_error *error);
terrane_model_state model_cache_want_box(model_cache *self, const asset_hash *asset, uint64_t now_ms, float low[3],
                                         float high[3], terrane_error *error);

/* Takes in what has come, and asks for more. No other call frees a model. */
void model_cache_advance(model_cache *self);

const terrane_model *model_cache_find(const model_cache *self, const asset_hash *asset);
