#include "compose/fine_heights.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "terrain/page_cells.h"
#include "terrain/upsampling.h"

#include <string.h>

enum { COARSE_SIDE = PAGE_SIDE / 2 + 1 };

/* The arrays beside the pages hold the samples of `part` alone, without gaps. */
struct fine_heights {
    step_runner *run;
    composer *tool;
    const page_plan *plan;
    height_page *page;
    rect part, fine, coarse; /* the last two count from the origin */

    height_page coarser[PART_COUNT], plain;
    size_t steps_taken[PART_COUNT];
    int32_t gathered[COARSE_SIDE * COARSE_SIDE];
    int32_t upsampled[PAGE_SAMPLES]; /* level 0, as far up the stack as it has been composed */
    int32_t residual[PAGE_SAMPLES];
    bool has_residual, is_upsampled;
    float nearness[PAGE_SAMPLES];
};

/* A layer outside any group, with all that it holds. */
typedef struct unit {
    const layer *top;
    size_t start, end;
    bool has_detail, has_holes;
} unit;

fine_heights *fine_heights_create(step_runner *run, composer *tool) {
    fine_heights *self = memory_alloc(1, sizeof *self);
    self->run = run;
    self->tool = tool;
    return self;
}

static const layer *top_of(const layer *inner) {
    while (inner->group) inner = inner->group;
    return inner;
}

static bool brings_detail(const page_plan *plan, const layer *applied) {
    return plan->is_fine && applied->kind != LAYER_BRUSH && applied->detail & 1 << PAGE_HEIGHT;
}

static unit unit_at(const page_plan *plan, size_t start) {
    unit found = {top_of(plan->steps.items[start].applied), .start = start, .end = start};
    for (; found.end < plan->steps.count && top_of(plan->steps.items[found.end].applied) == found.top; found.end++) {
        const layer *each = plan->steps.items[found.end].applied;
        found.has_detail |= brings_detail(plan, each);
        found.has_holes |= each->kind == LAYER_STAMP && stamp_has_holes(&each->stamp);
    }
    return found;
}

static void begin(fine_heights *self, const page_plan *plan, rect part, height_page *page) {
    rect all = page_key_samples(plan->key);
    self->plan = plan, self->page = page, self->part = part;
    self->fine = (rect){all.x0 + part.x0, all.y0 + part.y0, all.x0 + part.x1, all.y0 + part.y1};
    self->coarse = upsampling_source(self->fine, -plan->key.level);
    self->has_residual = self->is_upsampled = false;
    memset(self->residual, 0, rect_count(part) * sizeof *self->residual);
    for (size_t n = 0; n < plan->coarser_count; n++) {
        rect own = page_key_part(plan->coarser[n].key, self->coarse);
        FOR_EACH_SAMPLE (i, own) self->coarser[n].mm[i] = plan->base_mm;
        self->steps_taken[n] = 0;
    }
}

static void upsample(fine_heights *self, int32_t *out) {
    upsampling_run(self->gathered, self->coarse, -self->plan->key.level, self->fine, out);
}

/* Composes level 0 on, through all units that are ranked below `rank`. */
static void advance_coarse(fine_heights *self, uint64_t rank) {
    for (size_t n = 0; n < self->plan->coarser_count; n++) {
        const page_plan *plan = &self->plan->coarser[n];
        rect part = page_key_part(plan->key, self->coarse);
        size_t start = self->steps_taken[n], end = start;
        while (end < plan->steps.count && top_of(plan->steps.items[end].applied)->rank < rank) end++;
        if (rect_is_empty(part) || (end == start && self->is_upsampled)) continue;
        self->run(self->tool, plan, start, end, part, &self->coarser[n]);
        page_key_copy_part(plan->key, self->coarser[n].mm, self->coarse, self->gathered);
        self->steps_taken[n] = end;
        self->is_upsampled = false;
    }
    if (!self->is_upsampled) upsample(self, self->upsampled);
    self->is_upsampled = true;
}

static int32_t within_limits(int64_t mm) {
    return (int32_t)clamp_integer(mm, -HEIGHT_MAX_MM, HEIGHT_MAX_MM);
}

static void run_unit(const fine_heights *self, unit applied, height_page *page) {
    self->run(self->tool, self->plan, applied.start, applied.end, self->part, page);
}

static void add_brushwork(fine_heights *self, unit brushed) {
    size_t n = 0;
    FOR_EACH_SAMPLE (i, self->part) self->page->mm[i] = self->residual[n++];
    run_unit(self, brushed, self->page);
    n = 0;
    FOR_EACH_SAMPLE (i, self->part) self->has_residual |= (self->residual[n++] = self->page->mm[i]) != 0;
}

/* The next stamp with detail among the steps from `*at` up to `end`, or NULL. */
static const stamp *next_fine_stamp(const page_plan *plan, size_t *at, size_t end) {
    while (*at < end) {
        const layer *each = plan->steps.items[(*at)++].applied;
        if (each->kind == LAYER_STAMP && brings_detail(plan, each)) return &each->stamp;
    }
    return NULL;
}

/* 1 as far as level 0 spreads a group's fine stamps, and 0 from a metre further on. */
static void measure_nearness(fine_heights *self, unit group) {
    double spacing_m = page_spacing_m(self->plan->key.level);
    memset(self->nearness, 0, rect_count(self->part) * sizeof *self->nearness);
    for (const stamp *each; (each = next_fine_stamp(self->plan, &group.start, group.end));) {
        float *out = self->nearness;
        for (int32_t y = self->fine.y0; y < self->fine.y1; y++) {
            double north = MAX(each->bounds.y0 - y * spacing_m, y * spacing_m - each->bounds.y1);
            for (int32_t x = self->fine.x0; x < self->fine.x1; x++, out++) {
                double east = MAX(each->bounds.x0 - x * spacing_m, x * spacing_m - each->bounds.x1);
                *out = MAX(*out, (float)MIN(DETAIL_REACH_M - MAX(east, north), 1.0));
            }
        }
    }
}

/* The residual is what the unit makes of the fine heights, less what it makes of level 0. For a unit with detail that
 * is level 0's own result. For any other it is worked out on the fine samples, so that no residual gives none. A group
 * goes from the one to the other, since its coarse members must add no detail away from its fine ones. */
static void apply_unit(fine_heights *self, unit applied) {
    bool is_mixed = applied.has_detail && applied.top->kind == LAYER_GROUP;
    advance_coarse(self, applied.top->rank);
    size_t n = 0;
    FOR_EACH_SAMPLE (i, self->part) {
        self->plain.mm[i] = self->upsampled[n];
        self->page->mm[i] = within_limits((int64_t)self->upsampled[n] + self->residual[n]);
        n++;
    }
    run_unit(self, applied, self->page);
    if (!applied.has_detail && !self->has_residual) return;
    if (!applied.has_detail || is_mixed) run_unit(self, applied, &self->plain);
    if (applied.has_detail) advance_coarse(self, applied.top->rank + 1);
    if (is_mixed) measure_nearness(self, applied);
    n = 0;
    self->has_residual = false;
    FOR_EACH_SAMPLE (i, self->part) {
        int32_t under = applied.has_detail ? self->upsampled[n] : self->plain.mm[i];
        if (is_mixed) under += round_to_int32((1.0 - self->nearness[n]) * (self->plain.mm[i] - under));
        self->has_residual |= (self->residual[n++] = self->page->mm[i] - under) != 0;
    }
}

/* Level 0 is upsampled as it is streamed, so that a finer spacing moves no ground. Where there is detail, rounding it
 * first would only add to the error. */
static void finish(fine_heights *self) {
    const page_plan *plan = self->plan;
    advance_coarse(self, UINT64_MAX);
    heights_quantize(self->gathered, rect_count(self->coarse), plan->coarser->step_mm);
    int32_t *streamed = self->plain.mm;
    upsample(self, streamed);
    size_t n = 0;
    FOR_EACH_SAMPLE (i, self->part) {
        self->page->mm[i] = self->residual[n] ? self->upsampled[n] + self->residual[n] : streamed[n];
        n++;
    }
    n = 0;
    for (const stamp *each; (each = next_fine_stamp(plan, &n, plan->steps.count));) {
        if (!each->source.blocks) continue;
        rect under = rect_intersection(self->part, page_key_part_within(plan->key, each->bounds));
        FOR_EACH_SAMPLE (i, under) {
            size_t at = rect_index(self->part, i % PAGE_SIDE, i / PAGE_SIDE);
            self->page->mm[i] = self->upsampled[at] + self->residual[at];
        }
    }
}

void fine_heights_compose(fine_heights *self, const page_plan *plan, rect part, height_page *page) {
    if (rect_is_empty(part)) return;
    begin(self, plan, part, page);
    for (unit next = {0}; next.end < plan->steps.count;) {
        next = unit_at(plan, next.end);
        if (next.top->kind == LAYER_BRUSH)
            add_brushwork(self, next);
        else if (next.has_detail || next.has_holes || self->has_residual)
            apply_unit(self, next);
    }
    finish(self);
}
