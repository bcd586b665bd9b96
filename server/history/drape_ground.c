#include "history/drape_ground.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "terrain/page_cells.h"

static const page_plan *plan_of(drape_ground *self, page_key key) {
    page_plan *plan = &self->plans[(key.x & 1) + 2 * (key.y & 1)];
    if (plan->stack && page_key_id(plan->key) == page_key_id(key)) return plan;
    page_plan_free(plan);
    *plan = snapshot_plan(&self->at->now, key);
    plan->step_mm = 1;
    for (int kind = 0; kind < SPLINE_KIND_COUNT; kind++) plan->pieces[kind].count = 0;
    return plan;
}

double drape_ground_m(drape_ground *self, double x, double y) {
    if (!self->page) self->page = memory_alloc(1, sizeof *self->page);
    double u, v;
    int32_t column = cell_holding(WITHIN_WORLD(x), &u), row = cell_holding(WITHIN_WORLD(y), &v), corners[4] = {0};
    rect cell = {column, row, column + 2, row + 2};
    FOR_EACH_PAGE (key, PAGE_HEIGHT, 0, page_range_holding(cell)) {
        composer_run(world_get_composer(self->at), plan_of(self, key), page_key_part(key, cell), self->page);
        page_key_copy_part(key, self->page->mm, cell, corners);
    }
    return cell_height_mm(corners, u, v) / 1000;
}

void drape_ground_free(drape_ground *self) {
    for (size_t i = 0; i < COUNT_OF(self->plans); i++) page_plan_free(&self->plans[i]);
    free(self->page);
}
