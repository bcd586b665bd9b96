#include "history/world.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "mission/mission_codec.h"
#include "store/checkpoint_store.h"
#include "store/edit_log.h"

world *world_fork(const snapshot *start) {
    world *self = memory_alloc(1, sizeof *self);
    self->codec = grid_codec_create();
    if (start) self->now = snapshot_retain(start);
    return self;
}

static status replay_edit(void *context, uint64_t number, bytes effects, fault *why) {
    (void)number;
    return world_apply(context, effects, FORWARDS, NULL, why);
}

static status load(world *self, fault *why) {
    snapshot *now = &self->now;
    SCOPED(buffer) packed = {0};
    TRY(checkpoint_store_load(now->file, &now->last_edit, &packed, why));
    now->objects = mission_unpack(buffer_bytes(&packed));
    if (!now->objects) return FAIL(why, STATUS_DAMAGED, "the world's stored objects are malformed");
    now->tree = object_tree_create(now->objects);
    self->checkpoint.edit = now->last_edit;
    self->checkpoint.tree_serial = now->tree->serial;
    TRY(edit_log_replay(now->file, now->last_edit, replay_edit, self, why));
    return layer_stack_build(now->objects, now->blocks, NULL, &now->stack, why);
}

status world_open(store *file, world **out, fault *why) {
    world *self = world_fork(NULL);
    self->own_blocks = block_cache_create(file, BLOCK_CACHE_BYTES);
    self->now = (snapshot){file, self->own_blocks, .strokes = brushwork_open(file)};
    status result = load(self, why);
    if (result == STATUS_OK)
        *out = self;
    else
        world_close(self);
    return result;
}

void world_close(world *self) {
    if (!self) return;
    snapshot_release(&self->now);
    if (self->own_composer) composer_destroy(self->own_composer);
    if (self->own_blocks) block_cache_destroy(self->own_blocks);
    grid_codec_destroy(self->codec);
    free(self);
}

composer *world_get_composer(world *self) {
    if (!self->own_composer) self->own_composer = composer_create(kernels_fastest());
    return self->own_composer;
}
