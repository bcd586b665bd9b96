#include "history/world.h"

#include "base/bounds.h"
#include "base/log.h"
#include "base/memory.h"
#include "history/set_aside.h"
#include "mission/mission_codec.h"
#include "store/checkpoint_store.h"
#include "store/edit_log.h"

#include <string.h>

world *world_fork(const snapshot *start) {
    world *self = memory_alloc(1, sizeof *self);
    self->codec = grid_codec_create();
    if (start) self->now = snapshot_retain(start);
    return self;
}

/* It is no edit: it happens at each opening, until a checkpoint has the result. */
static status leave_version_1_0(world *self, fault *why) {
    SCOPED(buffer) effects = {0}, notes = {0};
    mission *renamed = mission_copy(self->now.objects);
    set_aside_new_names(renamed, &effects, &notes);
    mission_destroy(renamed);
    for (const char *line = buffer_text(&notes), *end; (end = strchr(line, '\n')); line = end + 1)
        log_line(LOG_WARNING, "%.*s", (int)(end - line), line);
    if (!effects.size) return STATUS_OK;
    TRY(world_apply(self, buffer_bytes(&effects), FORWARDS, NULL, why));
    self->now.last_edit--;
    return STATUS_OK;
}

typedef struct loading {
    world *opened;
    uint64_t old_states;
} loading;

static status replay_edit(void *context, uint64_t number, bytes effects, fault *why) {
    const loading *self = context;
    if (number == self->old_states) TRY(leave_version_1_0(self->opened, why));
    return world_apply(self->opened, effects, FORWARDS, NULL, why);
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
    loading replayed = {self, 0};
    TRY(checkpoint_store_count_old_states(now->file, &replayed.old_states, why));
    TRY(edit_log_replay(now->file, now->last_edit, replay_edit, &replayed, why));
    if (now->last_edit < replayed.old_states) TRY(leave_version_1_0(self, why));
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
