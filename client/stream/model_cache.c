#include "stream/model_cache.h"

#include "models/model_codec.h"
#include "stream/change_feed.h"
#include "stream/error.h"

#include <string.h>

typedef struct cached_model {
    file_fetch fetch;
    terrane_model *model;
    bool is_wanted_whole;
    uint64_t wanted_ms, failed_ms;
    size_t needed_bytes, reserved_bytes;
    status failure; /* STATUS_LIMIT while there is no room for it */
    char *reason;
    list_node place;
} cached_model;

static void free_model(void *item) {
    cached_model *self = item;
    buffer_free(&self->fetch.content);
    free(self->model);
    free(self->reason);
    free(self);
}

void model_cache_free(model_cache *self) {
    map_free(&self->by_key, free_model);
}

static void reserve(model_cache *self, cached_model *entry, size_t size) {
    self->bytes = self->bytes - entry->reserved_bytes + size;
    entry->reserved_bytes = size;
}

static void make_absent(model_cache *self, cached_model *entry) {
    file_fetch_rewind(&entry->fetch);
    free(entry->model);
    entry->model = NULL;
    entry->is_wanted_whole = false;
    reserve(self, entry, 0);
    list_append(&self->absent, &entry->place, entry);
}

/* Whether it would fit if the models that are not in use went. Age counts to the latest wish, so that a slow frame
 * makes none old. */
static bool could_fit(const model_cache *self, const cached_model *entry) {
    size_t room_bytes = self->budget_bytes - self->bytes + entry->reserved_bytes;
    for (const list_node *node = self->resident.first; node && room_bytes < entry->needed_bytes; node = node->next) {
        const cached_model *other = node->item;
        if (self->wanted_ms - other->wanted_ms < MODEL_IN_USE_MS) break;
        room_bytes += other->reserved_bytes;
    }
    return room_bytes >= entry->needed_bytes;
}

static status make_room(model_cache *self, cached_model *entry, size_t size, fault *why) {
    entry->needed_bytes = MAX(entry->needed_bytes, size);
    if (!could_fit(self, entry)) {
        return FAIL(why, STATUS_LIMIT,
                    "the model needs %zu MiB, and those in use leave too little of the %zu MiB for models; give the "
                    "client more memory",
                    entry->needed_bytes / MIB + 1, self->budget_bytes / MIB);
    }
    reserve(self, entry, 0);
    while (self->budget_bytes - self->bytes < entry->needed_bytes) make_absent(self, list_first(&self->resident));
    reserve(self, entry, entry->needed_bytes);
    return STATUS_OK;
}

/* Callers go by the box before the model has come, so the two must agree. */
static bool matches_description(const cached_model *entry) {
    const asset_description *described = &entry->fetch.described;
    for (int axis = 0; axis < 3; axis++) {
        if (entry->model->low[axis] != described->low_m[axis] || entry->model->high[axis] != described->high_m[axis])
            return false;
    }
    return true;
}

static status unpack(model_cache *self, cached_model *entry, fault *why) {
    bytes packed = buffer_bytes(&entry->fetch.content);
    TRY(make_room(self, entry, model_foresee_bytes(packed), why));
    TRY(model_decode(packed, &entry->model, why));
    if (!matches_description(entry)) return FAIL(why, STATUS_MALFORMED, "the model does not match its description");
    file_fetch_rewind(&entry->fetch);
    reserve(self, entry, model_memory_bytes(entry->model));
    entry->wanted_ms = self->wanted_ms;
    list_append(&self->resident, &entry->place, entry);
    return STATUS_OK;
}

static status advance_one(model_cache *self, cached_model *entry, fault *why) {
    TRY(file_fetch_take(&entry->fetch, why));
    size_t packed_bytes = entry->fetch.described.part_count * ASSET_PART_BYTES;
    if (packed_bytes && !entry->is_wanted_whole) {
        make_absent(self, entry);
        return STATUS_OK;
    }
    if (file_fetch_is_whole(&entry->fetch)) return unpack(self, entry, why);
    if (packed_bytes) TRY(make_room(self, entry, packed_bytes, why));
    file_fetch_ask(&entry->fetch);
    return STATUS_OK;
}

void model_cache_advance(model_cache *self) {
    size_t parts_under_way = 0;
    LIST_FOR_EACH (node, &self->awaited) {
        cached_model *entry = node->item;
        fault why;
        if ((entry->failure = advance_one(self, entry, &why)) != STATUS_OK) {
            make_absent(self, entry);
            entry->failed_ms = self->wanted_ms;
            free(entry->reason);
            entry->reason = memory_copy_text(why.text);
        }
        if (node->owner != &self->awaited) {
            self->arrivals++;
            change_feed_note_texture(self->feeds);
        }
        parts_under_way += entry->fetch.parts_asked - entry->fetch.parts_taken;
        if (parts_under_way + FILE_PARTS_AT_ONCE > FETCH_MAX_PARTS_IN_FLIGHT) break;
    }
}

/* NULL if too many are in use. */
static cached_model *find_or_add(model_cache *self, const asset_hash *asset, uint64_t now_ms, terrane_error *error) {
    self->wanted_ms = MAX(self->wanted_ms, now_ms);
    cached_model *entry = map_get(&self->by_key, file_fetch_key(asset));
    if (entry) return entry;
    if (!self->by_key.count) self->by_key.salt = (uintptr_t)self;
    if (self->by_key.count == CLIENT_MAX_MODELS) {
        cached_model *oldest = list_take(&self->absent);
        if (!oldest) {
            error_set(error, TERRANE_ERROR_LIMIT, "a client can use %d models at once", CLIENT_MAX_MODELS);
            return NULL;
        }
        free_model(map_remove(&self->by_key, file_fetch_key(&oldest->fetch.asset)));
    }
    entry = memory_alloc(1, sizeof *entry);
    entry->fetch = (file_fetch){self->requests, *asset, .kind = ASSET_MODEL};
    map_put(&self->by_key, file_fetch_key(asset), entry);
    list_append(&self->absent, &entry->place, entry);
    return entry;
}

static terrane_model_state await(model_cache *self, cached_model *entry, terrane_error *error) {
    if (self->requests->close_reason) {
        error_set(error, TERRANE_ERROR_NETWORK, "%s", self->requests->close_reason);
        return TERRANE_MODEL_FAILED;
    }
    if (entry->failure == STATUS_LIMIT     ? could_fit(self, entry)
        : entry->failure == STATUS_NETWORK ? self->wanted_ms - entry->failed_ms >= MODEL_RETRY_MS
                                           : false)
        entry->failure = STATUS_OK;
    if (entry->failure != STATUS_OK) {
        error_set(error, error_code_of(entry->failure), "%s", entry->reason);
        return TERRANE_MODEL_FAILED;
    }
    if (entry->place.owner != &self->awaited) list_append(&self->awaited, &entry->place, entry);
    return TERRANE_MODEL_COMING;
}

terrane_model_state model_cache_want(model_cache *self, const asset_hash *asset, uint64_t now_ms,
                                     const terrane_model **out, terrane_error *error) {
    cached_model *entry = find_or_add(self, asset, now_ms, error);
    *out = entry ? entry->model : NULL;
    if (!entry) return TERRANE_MODEL_FAILED;
    entry->wanted_ms = self->wanted_ms;
    entry->is_wanted_whole = true;
    if (!entry->model) return await(self, entry, error);
    list_append(&self->resident, &entry->place, entry);
    return TERRANE_MODEL_HERE;
}

terrane_model_state model_cache_want_box(model_cache *self, const asset_hash *asset, uint64_t now_ms, float low[3],
                                         float high[3], terrane_error *error) {
    cached_model *entry = find_or_add(self, asset, now_ms, error);
    if (!entry) return TERRANE_MODEL_FAILED;
    const asset_description *described = &entry->fetch.described;
    if (!described->part_count) return await(self, entry, error);
    memcpy(low, described->low_m, sizeof described->low_m);
    memcpy(high, described->high_m, sizeof described->high_m);
    return TERRANE_MODEL_HERE;
}

const terrane_model *model_cache_find(const model_cache *self, const asset_hash *asset) {
    const cached_model *entry = map_get(&self->by_key, file_fetch_key(asset));
    return entry ? entry->model : NULL;
}
