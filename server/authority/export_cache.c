#include "authority/export_cache.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/thread.h"

typedef struct held_export {
    list_node node;
    uint64_t client;
    bool has_left;
    stroke_spool *spool;
} held_export;

struct export_cache {
    mutex *lock;
    list exports;
};

export_cache *export_cache_create(void) {
    export_cache *self = memory_alloc(1, sizeof *self);
    self->lock = mutex_create();
    return self;
}

static void release(held_export *held) {
    list_remove(&held->node);
    stroke_spool_destroy(held->spool);
    free(held);
}

void export_cache_destroy(export_cache *self) {
    LIST_FOR_EACH (node, &self->exports) release(node->item);
    mutex_destroy(self->lock);
    free(self);
}

void export_cache_put(export_cache *self, uint64_t client, stroke_spool *spool) {
    held_export *added = memory_alloc(1, sizeof *added);
    *added = (held_export){.client = client, .spool = spool};
    mutex_lock(self->lock);
    LIST_FOR_EACH (node, &self->exports) {
        held_export *held = node->item;
        if (held->client == client || held->has_left) release(held);
    }
    if (self->exports.count == SERVER_MAX_HELD_EXPORTS) release(list_first(&self->exports));
    list_append(&self->exports, &added->node, added);
    mutex_unlock(self->lock);
}

void export_cache_note_leaving(export_cache *self, uint64_t client) {
    mutex_lock(self->lock);
    LIST_FOR_EACH (node, &self->exports)
        ((held_export *)node->item)->has_left |= ((held_export *)node->item)->client == client;
    mutex_unlock(self->lock);
}

status export_cache_read(export_cache *self, bytes hash, uint64_t part, buffer *out, fault *why) {
    status result = STATUS_NOT_FOUND;
    mutex_lock(self->lock);
    for (list_node *node = self->exports.first; node && result == STATUS_NOT_FOUND; node = node->next)
        result = stroke_spool_read(((held_export *)node->item)->spool, hash, part, out, why);
    mutex_unlock(self->lock);
    return result;
}
