#include "world/world.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "store/edit_log.h"
#include "world/effect.h"

typedef struct effect_list {
    effect *items;
    size_t count, capacity;
} effect_list;

void world_news_free(world_news *self) {
    free(self->ground.items);
    buffer_free(&self->object_changes);
    *self = (world_news){0};
}

status world_initialize(store *file, const mission *objects, fault *why) {
    buffer packed = {0};
    mission_pack(objects, &packed);
    status result = checkpoint_save(file, &(stored_checkpoint){.mission = buffer_bytes(&packed)}, why);
    buffer_free(&packed);
    return result;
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
    status result = checkpoint_load(self->file, &self->checkpoint_edit, &packed, why);
    if (result == STATUS_OK) self->objects = mission_unpack(buffer_bytes(&packed));
    buffer_free(&packed);
    TRY(result);
    if (!self->objects) return FAIL(why, STATUS_DAMAGED, "the world's stored objects are malformed");
    self->last_edit = self->checkpoint_edit;
    TRY(layer_stack_build(&self->stack, self->objects, self->blocks, why));
    return edit_log_replay(self->file, self->checkpoint_edit, replay_edit, self, why);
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
    layer_stack_free(&self->stack);
    mission_destroy(self->objects);
    brushwork_destroy(self->strokes);
    block_cache_destroy(self->blocks);
    grid_codec_destroy(self->codec);
    free(self);
}

static status apply_heights(world *self, const effect *applied, direction way, world_news *news, fault *why) {
    int32_t *differences = effect_unpack_differences(applied, self->codec);
    if (!differences) return FAIL(why, STATUS_DAMAGED, "a brush stroke is malformed");
    rect samples = applied->samples;
    status result = brushwork_add(self->strokes, applied->layer, samples, differences, way, why);
    free(differences);
    ARRAY_PUSH(&news->ground, (area){samples.x0, samples.y0, samples.x1 - 1, samples.y1 - 1});
    return result;
}

static status apply_field(world *self, field_change change, world_news *news, fault *why) {
    status result = field_change_apply(&change, self->objects);
    if (result != STATUS_OK) return FAIL(why, result, "cannot set %s: %s", change.key, status_text(result));
    self->objects_unsaved = true;
    field_change_write(&news->object_changes, &(field_change){change.object_id, change.key, .after = change.after});
    return STATUS_OK;
}

static status apply_one(world *self, const effect *applied, direction way, world_news *news, fault *why) {
    if (applied->kind == EFFECT_HEIGHTS) return apply_heights(self, applied, way, news, why);
    return apply_field(self, way == FORWARDS ? applied->field : field_change_reverse(applied->field), news, why);
}

/* Layers follow only once all fields are in place, because half an edit need not make sense. */
static status update_layers(world *self, const effect_list *effects, world_news *news, fault *why) {
    uint32_t done = 0;
    for (const effect *each = effects->items; each < effects->items + effects->count; each++) {
        if (each->kind != EFFECT_FIELD || each->field.object_id == done) continue;
        done = each->field.object_id;
        const object *changed = mission_get(self->objects, done);
        if (changed) TRY(layer_stack_update(&self->stack, changed, self->blocks, &news->ground, why));
    }
    return STATUS_OK;
}

static const effect *in_order(const effect_list *effects, size_t step, direction way) {
    return &effects->items[way == FORWARDS ? step : effects->count - 1 - step];
}

static status apply_all(world *self, const effect_list *effects, direction way, world_news *news, fault *why) {
    size_t done = 0;
    status result = STATUS_OK;
    while (done < effects->count && result == STATUS_OK) {
        result = apply_one(self, in_order(effects, done, way), way, news, why);
        done += result == STATUS_OK;
    }
    if (result == STATUS_OK) result = update_layers(self, effects, news, why);
    if (result == STATUS_OK) return STATUS_OK;

    fault ignored; /* going back touches only what is in memory and fitted a moment ago */
    while (done > 0) apply_one(self, in_order(effects, --done, way), (direction)-way, news, &ignored);
    update_layers(self, effects, news, &ignored);
    return result;
}

status world_apply(world *self, bytes effects, direction way, world_news *news, fault *why) {
    effect_list parsed = {0};
    wire_reader in = wire_open(effects);
    while (wire_has_more(&in)) ARRAY_PUSH(&parsed, effect_read(&in));
    status result = wire_finish(&in) && parsed.count ? apply_all(self, &parsed, way, news, why)
                                                     : FAIL(why, STATUS_DAMAGED, "the edit is malformed");
    if (result == STATUS_OK) self->last_edit += (uint64_t)way;
    free(parsed.items);
    return result;
}

page_plan world_plan(world *self, page_key key) {
    return layer_stack_plan(&self->stack, self->strokes, key);
}
