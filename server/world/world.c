#include "world/world.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/text.h"

#include "store/edit_log.h"
#include "world/effect.h"

#include <string.h>

void world_news_free(world_news *self) {
    free(self->ground.items);
    buffer_free(&self->object_changes);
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
    status result = checkpoint_load(self->file, &self->checkpoint_edit, &packed, why);
    if (result == STATUS_OK) self->objects = mission_unpack(buffer_bytes(&packed));
    buffer_free(&packed);
    TRY(result);
    if (!self->objects) return FAIL(why, STATUS_DAMAGED, "the world's stored objects are malformed");
    self->last_edit = self->checkpoint_edit;
    TRY(edit_log_replay(self->file, self->checkpoint_edit, replay_edit, self, why));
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
    if (self->own_composer) composer_destroy(self->own_composer);
    free(self);
}

static status apply_stroke(world *self, const effect *applied, direction way, world_news *news, fault *why) {
    int32_t *differences = effect_unpack(applied, applied->packed_differences, self->codec);
    if (!differences) return FAIL(why, STATUS_DAMAGED, "a brush stroke is malformed");
    rect samples = applied->samples;
    status result = brushwork_add(self->strokes, plane_sheet(applied->layer_id, applied->plane_index), samples,
                                  differences, way, why);
    free(differences);
    ARRAY_PUSH(&news->ground, (area){samples.x0, samples.y0, samples.x1 - 1, samples.y1 - 1});
    news->changes_surface |=
        applied->plane_index >= PLANE_TINT || (self->stack && layer_stack_surface_follows_brushwork(self->stack));
    return result;
}

static status apply_change(world *self, mission_change change, world_news *news, fault *why) {
    status result = mission_change_apply(&change, self->objects);
    if (result != STATUS_OK)
        return FAIL(why, result, "cannot change object #%u: %s", change.object_id, status_text(result));
    self->objects_unsaved = true;
    mission_change_write_forward(&news->object_changes, &change);
    return STATUS_OK;
}

static status apply_one(world *self, const effect *applied, direction way, world_news *news, fault *why) {
    if (applied->kind == EFFECT_STROKE) return apply_stroke(self, applied, way, news, why);
    return apply_change(self, way == FORWARDS ? applied->change : mission_change_reverse(applied->change), news, why);
}

/* The stack must know of a layer's new plane, but that alone changes no ground. */
static bool adds_plane(const effect *each) {
    return each->kind == EFFECT_OBJECTS && each->change.kind == CHANGE_FIELD && strcmp(each->change.key, "planes") == 0;
}

/* Adds to `touched` each object, as the tree is now, through which the effects may change the ground. */
static void find_touched(const world *self, const effect_list *effects, map *touched) {
    for (size_t i = 0; i < effects->count; i++) {
        const effect *each = &effects->items[i];
        object *changed = each->kind == EFFECT_OBJECTS && !adds_plane(each)
                              ? mission_get(self->objects, each->change.object_id)
                              : NULL;
        if (changed && (each->change.kind != CHANGE_FIELD || object_is_layer(changed) ||
                        text_same(each->change.key, "internalName") || changed->kind == CLASS_TERRAIN)) {
            map_put(touched, changed->id, changed);
        }
    }
}

static void report_cover(const layer_stack *stack, const map *touched, world_news *news) {
    size_t cursor = 0;
    for (const object *each; (each = map_next(touched, &cursor));) layer_stack_cover(stack, each, &news->ground);
}

/* Only once all effects are in place, because half an edit need not make sense. */
static status follow_with_stack(world *self, const effect_list *effects, bool was_touched, world_news *news,
                                fault *why) {
    map touched = {0};
    find_touched(self, effects, &touched);
    layer_stack *next = NULL;
    status result = was_touched || touched.count
                        ? layer_stack_build(self->objects, self->blocks, self->stack, &touched, &next, why)
                        : STATUS_OK;
    if (next) {
        report_cover(next, &touched, news);
        news->changes_surface = true;
        layer_stack_cover_side_effects(next, self->stack, &news->ground);
        layer_stack_destroy(self->stack);
        self->stack = next;
        self->stack_number++;
    }
    map_free(&touched, NULL);
    return result;
}

static const effect *in_order(const effect_list *effects, size_t step, direction way) {
    return &effects->items[way == FORWARDS ? step : effects->count - 1 - step];
}

static status apply_all(world *self, const effect_list *effects, direction way, world_news *news, fault *why) {
    map touched = {0};
    if (self->stack) find_touched(self, effects, &touched);
    report_cover(self->stack, &touched, news);
    bool was_touched = touched.count > 0;
    for (size_t i = 0; i < effects->count; i++) was_touched |= adds_plane(&effects->items[i]);
    map_free(&touched, NULL);

    size_t done = 0;
    status result = STATUS_OK;
    while (done < effects->count && result == STATUS_OK) {
        result = apply_one(self, in_order(effects, done, way), way, news, why);
        done += result == STATUS_OK;
    }
    if (result == STATUS_OK && self->stack) result = follow_with_stack(self, effects, was_touched, news, why);
    if (result == STATUS_OK) return STATUS_OK;

    fault ignored; /* going back touches only what is in memory and fitted a moment ago */
    while (done > 0) apply_one(self, in_order(effects, --done, way), (direction)-way, news, &ignored);
    return result;
}

status world_apply(world *self, bytes effects, direction way, world_news *news, fault *why) {
    effect_list parsed = {0};
    status result = effect_read_all(effects, &parsed, why);
    if (result == STATUS_OK) result = apply_all(self, &parsed, way, news, why);
    if (result == STATUS_OK) self->last_edit += (uint64_t)way;
    free(parsed.items);
    return result;
}

page_plan world_plan(world *self, page_key key) {
    page_plan plan = layer_stack_plan(self->stack, self->strokes, key);
    plan.stack_number = self->stack_number;
    return plan;
}

int32_t *world_read_heights(world *self, rect samples) {
    if (!self->own_composer) self->own_composer = composer_create(kernels_fastest());
    int32_t *mm = memory_alloc(rect_count(samples), sizeof *mm);
    height_page *page = memory_alloc(1, sizeof *page);
    rect pages = page_range_holding(samples);
    for (page_key key = {PAGE_HEIGHT, 0, 0, pages.y0}; key.y < pages.y1; key.y++) {
        for (key.x = pages.x0; key.x < pages.x1; key.x++) {
            rect part = page_key_part(key, samples);
            page_plan plan = world_plan(self, key);
            composer_run(self->own_composer, &plan, part, page);
            page_plan_free(&plan);
            for (int32_t y = part.y0; y < part.y1; y++)
                memcpy(mm + rect_index(samples, key.x * PAGE_SIDE + part.x0, key.y * PAGE_SIDE + y),
                       page->mm + y * PAGE_SIDE + part.x0, (size_t)(part.x1 - part.x0) * sizeof *mm);
        }
    }
    free(page);
    return mm;
}
