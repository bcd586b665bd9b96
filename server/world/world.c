#include "world/world.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "mission/mission_codec.h"
#include "store/checkpoint_store.h"
#include "store/edit_log.h"

#include <math.h>

void world_news_free(world_news *self) {
    free(self->ground.items);
    buffer_free(&self->object_changes);
    buffer_free(&self->assets);
    *self = (world_news){0};
}

static status replay_edit(void *context, uint64_t number, bytes effects, fault *why) {
    (void)number;
    world_news unheard = {0};
    status result = world_apply(context, effects, FORWARDS, &unheard, why);
    world_news_free(&unheard);
    return result;
}

static status load(world *self, fault *why) {
    buffer packed = {0};
    status result = checkpoint_store_load(self->file, &self->checkpoint_edit, &packed, why);
    if (result == STATUS_OK) self->objects = mission_unpack(buffer_bytes(&packed));
    buffer_free(&packed);
    TRY(result);
    if (!self->objects) return FAIL(why, STATUS_DAMAGED, "the world's stored objects are malformed");
    self->last_edit = self->checkpoint_edit;
    brushwork_pass_over_damage(self->strokes, true);
    TRY(edit_log_replay(self->file, self->checkpoint_edit, replay_edit, self, why));
    brushwork_pass_over_damage(self->strokes, false);
    return layer_stack_build(self->objects, self->blocks, NULL, NULL, &self->stack, why);
}

status world_open(store *file, world **out, fault *why) {
    world *self = memory_alloc(1, sizeof *self);
    *self = (world){.file = file,
                    .strokes = brushwork_create(file, BRUSH_CACHE_PAGES),
                    .blocks = block_cache_create(file, BLOCK_CACHE_BYTES),
                    .codec = grid_codec_create()};
    status result = load(self, why);
    if (result == STATUS_OK)
        *out = self;
    else
        world_close(self);
    return result;
}

void world_close(world *self) {
    if (!self) return;
    layer_stack_destroy(self->stack);
    mission_destroy(self->objects);
    brushwork_destroy(self->strokes);
    block_cache_destroy(self->blocks);
    grid_codec_destroy(self->codec);
    map_free(&self->last_strokes, free);
    if (self->own_composer) composer_destroy(self->own_composer);
    free(self);
}

uint64_t world_history_bytes(const world *self) {
    const object *ground = mission_first(self->objects, CLASS_TERRAIN);
    return ground ? (uint64_t)ceil(object_number(ground, "historyMegabytes") * MIB) : UINT64_MAX;
}

page_plan world_plan(world *self, page_key key) {
    page_plan plan = layer_stack_plan(self->stack, self->strokes, key);
    plan.stack_number = self->stack_number;
    return plan;
}

composer *world_get_composer(world *self) {
    if (!self->own_composer) self->own_composer = composer_create(kernels_fastest());
    return self->own_composer;
}
