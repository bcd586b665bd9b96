#include "compose/layer_stack_state.h"

#include "base/memory.h"
#include "base/shared.h"
#include "compose/brush_levels.h"
#include "compose/brush_search.h"
#include "compose/photo_painter.h"
#include "compose/scatter_plan.h"
#include "compose/water_plan.h"
#include "terrain/upsampling.h"

#include <string.h>

static void list_layer(void *listed, uint64_t id, void *each) {
    (void)id;
    ARRAY_PUSH((layer_list *)listed, each);
}

/* In no order. Free its items. */
static layer_list list_all(const layer_stack *self) {
    layer_list all = {0};
    trie_walk(self->by_id, list_layer, &all);
    return all;
}

void layer_stack_read_materials(const layer_stack *self, const mission *objects, material_table *out) {
    *out = self->materials;
    for (size_t id = 0; id <= MATERIAL_MAX_ID; id++) {
        if (self->material_sources[id]) out->by_id[id].source = mission_get(objects, self->material_sources[id]);
    }
}

void layer_stack_cover(const layer_stack *self, const brushwork *strokes, const object *root, area_list *ground) {
    for (const object *each = root; each; each = mission_next_within(root, each)) {
        const layer *found = trie_get(self->by_id, each->id);
        if (found) layer_add_boxes(found, strokes, ground);
    }
}

/* Only the ranks of two full builds tell whether a Torque block has kept its place. */
static bool differs_by_others(const layer *now, const layer_stack *previous) {
    const layer *before = trie_get(previous->by_id, now->id);
    if (now->kind != LAYER_STAMP || !now->stamp.surface || !before || !before->stamp.surface) return false;
    const surface_ids *ids = &now->stamp.surface->ids, *then = &before->stamp.surface->ids;
    return (now->stamp.source.info.layout >= LAYOUT_TORQUE &&
            (now->rank != before->rank || previous->number != previous->full_number)) ||
           ids->whole != then->whole || ids->base != then->base ||
           memcmp(ids->by_channel, then->by_channel, sizeof ids->by_channel) != 0 ||
           memcmp(ids->by_place, then->by_place, sizeof ids->by_place) != 0;
}

void layer_stack_cover_side_effects(const layer_stack *self, const layer_stack *previous, area_list *ground) {
    if (self->full_number == previous->full_number) return;
    if (self->base_mm != previous->base_mm || self->precision_mm != previous->precision_mm ||
        self->finest_level != previous->finest_level)
        ARRAY_PUSH(ground, EVERYWHERE);
    layer_list all = list_all(self);
    for (size_t i = 0; i < all.count; i++) {
        if (differs_by_others(all.items[i], previous)) layer_add_boxes(all.items[i], NULL, ground);
    }
    free(all.items);
}

bool layer_stack_surface_follows_brushwork(const layer_stack *self) {
    return self->surface_follows_brushwork;
}

bool layer_stack_stamp_lays(const stamp *laid, uint8_t material_id) {
    if (!laid->surface) return false;
    const surface_ids *ids = &laid->surface->ids;
    for (int i = 0; i < STAMP_SPLAT_MAPS * SPLAT_CHANNELS; i++) {
        if (ids->by_channel[i / SPLAT_CHANNELS][i % SPLAT_CHANNELS] == material_id) return true;
    }
    return ids->whole == material_id || ids->base == material_id ||
           memchr(ids->by_place, material_id, sizeof ids->by_place);
}

bool layer_stack_lays_material(const layer_stack *self, const brushwork *strokes, uint8_t material_id, area ground) {
    int32_t paint = PLANE_PAINT + material_id;
    layer_list all = list_all(self);
    bool lays = false;
    for (size_t i = 0; i < all.count && !lays; i++) {
        const layer *each = all.items[i];
        if (each->kind == LAYER_STAMP)
            lays = area_overlaps(each->stamp.bounds, ground) && layer_stack_stamp_lays(&each->stamp, material_id);
        for (int32_t index = paint; each->kind == LAYER_BRUSH && index < PLANE_COUNT; index += PLANES_PER_LEVEL)
            lays |= plane_set_has(&each->planes, index) &&
                    brush_search_ground(strokes, plane_sheet(each->id, index), ground);
    }
    free(all.items);
    return lays;
}

const layer *layer_stack_find_brush(const layer_stack *self, uint32_t id) {
    const layer_list *brushed = &self->brush_layers;
    const layer *found = id || !brushed->count ? trie_get(self->by_id, id) : brushed->items[brushed->count - 1];
    return found && found->kind == LAYER_BRUSH ? found : NULL;
}

const stamp *layer_stack_find_stamp(const layer_stack *self, uint32_t id) {
    const layer *found = trie_get(self->by_id, id);
    return found && found->kind == LAYER_STAMP ? &found->stamp : NULL;
}

const lake_shape *layer_stack_find_lake(const layer_stack *self, uint32_t id) {
    const layer *found = trie_get(self->by_id, id);
    return found && found->kind == LAYER_LAKE && found->narrow_m > 0 ? &found->lake : NULL;
}

static void note_if_larger(void *largest, uint64_t id, void *value) {
    (void)id;
    const layer *each = value, *best = *(const layer **)largest;
    if (each->kind != LAYER_STAMP || each->narrow_m == 0) return;
    if (!best || each->narrow_m > best->narrow_m || (each->narrow_m == best->narrow_m && each->rank < best->rank))
        *(const layer **)largest = each;
}

const stamp *layer_stack_largest_stamp(const layer_stack *self) {
    const layer *largest = NULL;
    trie_walk(self->by_id, note_if_larger, &largest);
    return largest ? &largest->stamp : NULL;
}

static bool is_needed(const layer_stack *self, int32_t plane_index, page_kind kind) {
    return plane_page_kind(plane_index) == kind || (plane_index == PLANE_HEIGHTS && self->surface_follows_brushwork);
}

static void plan_brushwork(const layer_stack *self, page_plan *plan, const brushwork *strokes, plan_step step) {
    const layer *brushed = step.applied;
    page_key key = plan->key;
    brush_levels planes = {strokes, brushed->id, .planes = &brushed->planes};
    for (; step.plane_index < (key.kind == PAGE_SPLAT ? PLANE_PLANTS : PLANE_PAINT); step.plane_index++) {
        if (!plane_set_has(&brushed->planes, step.plane_index) || !is_needed(self, step.plane_index, key.kind))
            continue;
        bool is_detail = key.kind == PAGE_HEIGHT && key.level < 0 && step.plane_index == PLANE_HEIGHTS;
        step.brushwork =
            is_detail ? brush_levels_get_detail(&planes, key) : brush_levels_get(&planes, step.plane_index, key);
        if (step.brushwork) ARRAY_PUSH(&plan->steps, step);
    }
    damage_place_gather(&plan->lack, &planes.lack);
}

/* Paint covers photographs wherever their layers lie. */
static void plan_paint_on_photos(const layer_stack *self, page_plan *plan, const brushwork *strokes) {
    for (size_t i = 0; plan->steps.count && i < self->brush_layers.count; i++) {
        const layer *brushed = self->brush_layers.items[i];
        brush_levels planes = {strokes, brushed->id, .planes = &brushed->planes};
        brush_samples *paint = brushed->narrow_m > 0 ? photo_painter_find_paint(&planes, plan->key) : NULL;
        if (paint) ARRAY_PUSH(&plan->steps, (plan_step){brushed, PLANE_PAINT, paint});
        damage_place_gather(&plan->lack, &planes.lack);
    }
}

static int compare_ranks(const void *a, const void *b) {
    const struct found_layer *first = a, *second = b;
    return (first->rank > second->rank) - (first->rank < second->rank);
}

int32_t layer_stack_finest_level(const layer_stack *self) {
    return self->finest_level;
}

int32_t layer_stack_step_mm(const layer_stack *self, int32_t level) {
    return height_page_step_mm(self->precision_mm, level);
}

double layer_stack_reach_m(const layer_stack *self, int32_t level) {
    return level < 0 || (level == 0 && self->finest_level < 0) ? DETAIL_REACH_M : 0;
}

/* `found` lies over the page, or is a brush layer. */
static uint32_t layer_detail_over(const layer *found, const brushwork *strokes, page_key key) {
    if (found->kind != LAYER_BRUSH) return found->detail;
    return brush_levels_detail(&(brush_levels){strokes, found->id, .planes = &found->planes}, key);
}

static page_plan plan_page(layer_stack *self, const brushwork *strokes, page_key key, bool finds_detail) {
    page_plan plan = {key,
                      self->base_mm,
                      layer_stack_step_mm(self, key.level),
                      .stack = shared_retain(self),
                      .stack_number = self->number,
                      .is_fine = self->finest_level < 0};
    found_layers found = {0};
    layer_index_find(&self->index, key, layer_stack_reach_m(self, key.level), &found);
    for (size_t i = 0; i < self->brush_layers.count; i++) {
        const layer *each = self->brush_layers.items[i];
        if (each->narrow_m > 0) ARRAY_PUSH(&found, (struct found_layer){each->rank, each});
    }
    if (found.count) qsort(found.items, found.count, sizeof *found.items, compare_ranks);
    for (size_t i = 0; i < found.count; i++) {
        plan_step step = {.applied = found.items[i].found};
        if (step.applied->kind == LAYER_MASK || (step.applied->kind == LAYER_PHOTO) != (key.kind == PAGE_PHOTO))
            continue;
        if (finds_detail) plan.detail |= layer_detail_over(step.applied, strokes, key);
        if (step.applied->kind == LAYER_BRUSH)
            plan_brushwork(self, &plan, strokes, step);
        else if (!i || step.applied != found.items[i - 1].found)
            ARRAY_PUSH(&plan.steps, step);
    }
    if (key.kind == PAGE_PHOTO) plan_paint_on_photos(self, &plan, strokes);
    free(found.items);
    return plan;
}

spline_set *layer_stack_splines(const layer_stack *self) {
    return self->splines;
}

static void plan_pieces(const layer_stack *self, page_plan *plan) {
    int32_t level = plan->key.level;
    area ground = area_widen(page_key_area(plan->key), layer_stack_reach_m(self, level));
    for (spline_kind kind = 0; kind < SPLINE_KIND_COUNT; kind++) {
        spline_set_find_shaping(self->splines, kind, ground, level, &plan->pieces[kind]);
        if (plan->pieces[kind].count && plan->is_fine && level == 0) plan->detail |= 1 << PAGE_HEIGHT;
    }
    water_plan_complete(self, plan);
}

/* It is composed as the kind that has the stamps too, without their steps. */
static page_plan plan_brushes_alone(layer_stack *self, const brushwork *strokes, page_key key) {
    key.kind = page_kind_with_stamps(key.kind);
    page_plan plan = plan_page(self, strokes, key, false);
    size_t kept = 0;
    for (size_t i = 0; i < plan.steps.count; i++) {
        if (plan.steps.items[i].brushwork) plan.steps.items[kept++] = plan.steps.items[i];
    }
    plan.steps.count = kept;
    return plan;
}

page_plan layer_stack_plan(layer_stack *self, const brushwork *strokes, page_key key) {
    if (key.kind != page_kind_with_stamps(key.kind)) return plan_brushes_alone(self, strokes, key);
    if (key.kind == PAGE_WATER || key.kind == PAGE_SCATTER) {
        page_plan plan = {key, .stack = shared_retain(self), .stack_number = self->number};
        if (key.kind == PAGE_WATER)
            water_plan_complete(self, &plan);
        else
            scatter_plan_complete(self, strokes, layer_stack_plan, &plan);
        return plan;
    }
    page_plan plan = plan_page(self, strokes, key, key.kind == PAGE_HEIGHT && key.level == 0 && self->finest_level < 0);
    if (key.kind == PAGE_HEIGHT && self->splines) plan_pieces(self, &plan);
    if (key.kind != PAGE_HEIGHT || key.level >= 0) return plan;
    rect pages = page_range_holding(upsampling_source(page_key_samples(key), -key.level));
    plan.coarser = memory_alloc(rect_count(pages), sizeof *plan.coarser);
    FOR_EACH_PAGE (coarse, PAGE_HEIGHT, 0, pages) {
        page_plan under = plan.coarser[plan.coarser_count++] = plan_page(self, strokes, coarse, false);
        if (under.lack.is_set) plan.lack = under.lack;
    }
    return plan;
}
