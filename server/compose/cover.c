#include "compose/cover.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/shared.h"
#include "terrain/any_page.h"

#include <stdlib.h>
#include <string.h>

enum { NUDGE_MM = 256 };

static bool covers(const cover *self, const page_plan *plan, const plan_step *step) {
    const layer *above = step->applied;
    if (above->rank < self->brushed->rank || above->kind != LAYER_STAMP) return false;
    if (plan->key.kind != PAGE_HEIGHT) return above->stamp.surface;
    while (above->group) above = above->group;
    blend_mode blend = above->kind == LAYER_GROUP ? above->members.blend : above->stamp.rule.mode;
    return blend != BLEND_ADD && blend != BLEND_SUBTRACT;
}

static bool is_plane(const cover *self, const page_plan *plan, const plan_step *step) {
    (void)self, (void)plan;
    return step->plane_index != PLANE_HEIGHTS;
}

static void drop_steps(const cover *self, page_plan *plan,
                       bool (*goes)(const cover *, const page_plan *, const plan_step *)) {
    size_t kept = 0;
    for (size_t i = 0; i < plan->steps.count; i++) {
        if (goes(self, plan, &plan->steps.items[i]))
            shared_release(plan->steps.items[i].brushwork);
        else
            plan->steps.items[kept++] = plan->steps.items[i];
    }
    plan->steps.count = kept;
    for (size_t i = 0; i < plan->coarser_count; i++) drop_steps(self, &plan->coarser[i], goes);
}

void cover_make_plan_exact(page_plan *plan) {
    plan->step_mm = 1;
    for (size_t i = 0; i < plan->coarser_count; i++) plan->coarser[i].step_mm = 1;
}

static bool has_pieces_within(const page_plan *plan, rect samples) {
    rect part = page_key_part(plan->key, samples);
    for (const piece_list *pieces = plan->pieces; pieces < plan->pieces + SPLINE_KIND_COUNT; pieces++) {
        for (size_t i = 0; i < pieces->count; i++) {
            if (!rect_is_empty(rect_intersection(page_key_part_within(plan->key, pieces->items[i]->box), part)))
                return true;
        }
    }
    return false;
}

void cover_add_kind(cover *self, const snapshot *source, page_kind kind) {
    FOR_EACH_PAGE (key, kind, self->level, page_range_holding(self->samples)) {
        page_plan plan = snapshot_plan(source, key);
        cover_make_plan_exact(&plan);
        drop_steps(self, &plan, is_plane); /* other brushwork is no cover */
        bool is_covered = has_pieces_within(&plan, self->samples);
        for (size_t i = 0; i < plan.steps.count; i++) is_covered |= covers(self, &plan, &plan.steps.items[i]);
        if (is_covered)
            ARRAY_PUSH(self, plan);
        else
            page_plan_free(&plan);
    }
}

void cover_free(cover *self) {
    for (size_t i = 0; i < self->count; i++) page_plan_free(&self->items[i]);
    free(self->items);
    *self = (cover){0};
}

void cover_lift(const cover *self, page_plan *plan) {
    drop_steps(self, plan, covers);
    for (int kind = 0; kind < SPLINE_KIND_COUNT; kind++) plan->pieces[kind].count = 0;
}

/* Composes the page as if the brush layer had these planes too, each of them holding `values`. */
static void compose_with(const cover *self, composer *tool, const page_plan *plan, const int32_t planes[2],
                         const int32_t *values, any_page *out) {
    brush_samples *held = brush_samples_create(values);
    page_plan tried = *plan;
    memset(&tried.steps, 0, sizeof tried.steps);
    size_t next = 0;
    while (next < plan->steps.count && plan->steps.items[next].applied->rank <= self->brushed->rank)
        ARRAY_PUSH(&tried.steps, plan->steps.items[next++]);
    for (int i = 0; i < 2 && planes[i] >= 0; i++) ARRAY_PUSH(&tried.steps, (plan_step){self->brushed, planes[i], held});
    while (next < plan->steps.count) ARRAY_PUSH(&tried.steps, plan->steps.items[next++]);
    composer_run(tool, &tried, page_key_part(plan->key, self->samples), out);
    free(tried.steps.items);
    shared_release(held);
}

static size_t index_of(const cover *self, page_key key, int32_t i) {
    return rect_index(self->samples, key.x * PAGE_SIDE + i % PAGE_SIDE, key.y * PAGE_SIDE + i / PAGE_SIDE);
}

/* A page composed in several ways, and the brushwork that tells them apart. */
typedef struct trial {
    any_page pages[3];
    int32_t values[PAGE_SAMPLES];
} trial;

/* A difference may break through a `max` or `min` stamp at its end, while its start is hidden. Cutting it to what is
 * seen would keep just that start. So it also acts no further than its first `nudge` millimetres show. */
static int32_t cut_difference(int64_t whole, int64_t seen, int64_t nudge, int64_t seen_of_nudge) {
    if (!seen_of_nudge) return 0;
    int64_t most = whole * MIN(llabs(seen_of_nudge) + 1, llabs(nudge)) / llabs(nudge); /* 1 more, for rounding */
    return (int32_t)clamp_integer(seen, MIN(most, 0), MAX(most, 0));
}

void cover_cut_heights(const cover *self, composer *tool, int32_t *differences) {
    if (!self->count) return;
    static const int32_t heights[2] = {PLANE_HEIGHTS, -1};
    trial *tried = memory_alloc(1, sizeof *tried);
    for (const page_plan *plan = self->items; plan < self->items + self->count; plan++) {
        if (plan->key.kind != PAGE_HEIGHT) continue;
        rect part = page_key_part(plan->key, self->samples);
        composer_run(tool, plan, part, &tried->pages[0]);
        FOR_EACH_SAMPLE (i, part) tried->values[i] = differences[index_of(self, plan->key, i)];
        compose_with(self, tool, plan, heights, tried->values, &tried->pages[1]);
        FOR_EACH_SAMPLE (i, part) tried->values[i] = (int32_t)clamp_integer(tried->values[i], -NUDGE_MM, NUDGE_MM);
        compose_with(self, tool, plan, heights, tried->values, &tried->pages[2]);
        FOR_EACH_SAMPLE (i, part) {
            int32_t *whole = &differences[index_of(self, plan->key, i)], before = tried->pages[0].heights.mm[i];
            *whole = cut_difference(*whole, tried->pages[1].heights.mm[i] - before, tried->values[i],
                                    tried->pages[2].heights.mm[i] - before);
        }
    }
    free(tried);
}

/* From 0 to 1: the share of material 1, or the red that the colour adds. */
static float read_probe(const any_page *page, page_kind kind, int32_t i) {
    if (kind == PAGE_SPLAT) return (float)splat_sample_weight(&page->splat.samples[i], 1) / SPLAT_FULL;
    return (float)(page->colors.rgba[i][0] * page->colors.rgba[i][3]) / (255 * 255);
}

/* The layer is filled with material 2 and then 1, or with black and then red. What differs between them shows. */
float *cover_measure(const cover *self, composer *tool, page_kind kind) {
    static const int32_t probes[PAGE_KIND_COUNT][2][2] = {
        [PAGE_SPLAT] = {{PLANE_PAINT + 2, -1}, {PLANE_PAINT + 1, -1}},
        [PAGE_COLOR] = {{PLANE_TINT + 3, -1}, {PLANE_TINT, PLANE_TINT + 3}}};
    if (!self->count) return NULL;
    float *shown = memory_alloc(rect_count(self->samples), sizeof *shown);
    for (size_t i = 0; i < rect_count(self->samples); i++) shown[i] = 1;
    trial *tried = memory_alloc(1, sizeof *tried);
    for (size_t i = 0; i < PAGE_SAMPLES; i++) tried->values[i] = PAINT_FULL;
    for (const page_plan *plan = self->items; plan < self->items + self->count; plan++) {
        if (plan->key.kind != kind) continue;
        for (int n = 0; n < 2; n++) compose_with(self, tool, plan, probes[kind][n], tried->values, &tried->pages[n]);
        rect part = page_key_part(plan->key, self->samples);
        FOR_EACH_SAMPLE (i, part)
            shown[index_of(self, plan->key, i)] =
                (float)clamp(read_probe(&tried->pages[1], kind, i) - read_probe(&tried->pages[0], kind, i), 0, 1);
    }
    free(tried);
    return shown;
}
