#include "compose/scatter_plan.h"

#include "base/shared.h"
#include "compose/brush_levels.h"
#include "compose/layer_stack_state.h"
#include "terrain/scatter_page.h"

static int compare_ids(const void *a, const void *b) {
    uint32_t first = ((const plan_step *)a)->applied->id, second = ((const plan_step *)b)->applied->id;
    return (first > second) - (first < second);
}

/* In the order of their ids, so that moving one within the tree changes nothing. */
static void plan_masks(const layer_stack *stack, page_plan *plan) {
    found_layers found = {0};
    layer_index_find(&stack->index, plan->key, 0, &found);
    for (size_t i = 0; i < found.count; i++) {
        if (found.items[i].found->kind == LAYER_MASK)
            ARRAY_PUSH(&plan->steps, (plan_step){.applied = found.items[i].found});
    }
    free(found.items);
    if (plan->steps.count) qsort(plan->steps.items, plan->steps.count, sizeof *plan->steps.items, compare_ids);
}

/* The pages of a finer level that lie within a page. */
static rect pages_within(page_key key, int32_t level) {
    int32_t across = 1 << (key.level - level);
    return (rect){key.x * across, key.y * across, (key.x + 1) * across, (key.y + 1) * across};
}

/* The samples of level 0 that a coarser page has. A filter would blur a small dab until it cleared nothing. */
static brush_samples *pick_samples(brush_levels *planes, int32_t index, page_key key) {
    SCOPED_MEMORY int32_t *values = NULL;
    int32_t side = PAGE_SIDE >> key.level;
    rect pages = pages_within(key, 0);
    FOR_EACH_PAGE (fine, PAGE_HEIGHT, 0, pages) {
        brush_samples *page = brush_levels_get(planes, index, fine);
        if (page && !values) values = memory_alloc(PAGE_SAMPLES, sizeof *values);
        int32_t first = ((fine.y - pages.y0) * PAGE_SIDE + fine.x - pages.x0) * side;
        FOR_EACH_SAMPLE (i, ((rect){0, 0, page ? side : 0, side}))
            values[first + i] = brush_sample(page, i << key.level);
        shared_release(page);
    }
    return values ? brush_samples_create(values) : NULL;
}

static void plan_plants(const layer *brushed, const brushwork *strokes, page_plan *plan) {
    brush_levels planes = {strokes, brushed->id, .planes = &brushed->planes};
    bool is_picked = plan->key.level > 0 && plan->key.level < SCATTER_LEVELS;
    for (int32_t index = PLANE_PLANTS; index < PLANE_MASKS; index++) {
        if (!plane_set_has(&brushed->planes, index)) continue;
        brush_samples *page = (is_picked ? pick_samples : brush_levels_get)(&planes, index, plan->key);
        if (page) ARRAY_PUSH(&plan->steps, (plan_step){brushed, index, page});
    }
    damage_place_gather(&plan->lack, &planes.lack);
}

static bool may_have_holes(const page_plan *heights) {
    for (const plan_step *each = heights->steps.items; each && each < heights->steps.items + heights->steps.count;
         each++) {
        if (each->plane_index == PLANE_HOLES ||
            (each->applied->kind == LAYER_STAMP && stamp_has_holes(&each->applied->stamp)))
            return true;
    }
    return false;
}

/* A coarse cell is a hole only if all of it is. Only the finest pages tell where any of it is. */
static void plan_holes(layer_stack *stack, const brushwork *strokes, page_planner *plan_heights, page_plan *plan) {
    FOR_EACH_PAGE (metre, PAGE_HEIGHT, 0, pages_within(plan->key, 0)) {
        if (!page_key_is_valid(metre)) continue;
        page_plan heights = plan_heights(stack, strokes, metre);
        bool is_needed = may_have_holes(&heights);
        page_plan_free(&heights);
        FOR_EACH_PAGE (finest, PAGE_HEIGHT, stack->finest_level,
                       is_needed ? pages_within(metre, stack->finest_level) : (rect){0}) {
            if (!page_key_is_valid(finest)) continue;
            heights = plan_heights(stack, strokes, finest);
            if (may_have_holes(&heights))
                ARRAY_PUSH(&plan->holed, heights);
            else
                page_plan_free(&heights);
        }
    }
}

void scatter_plan_complete(layer_stack *stack, const brushwork *strokes, page_planner *plan_heights, page_plan *plan) {
    plan_masks(stack, plan);
    for (size_t i = 0; i < stack->brush_layers.count; i++) {
        if (stack->brush_layers.items[i]->narrow_m > 0) plan_plants(stack->brush_layers.items[i], strokes, plan);
    }
    if (plan->key.level < SCATTER_LEVELS) plan_holes(stack, strokes, plan_heights, plan);
}
