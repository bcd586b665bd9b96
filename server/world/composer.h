/* Turns a snapshot of the layers over one page into heights. A pure function: it runs on any thread, and neither the
 * thread nor the part asked for changes a bit of the result. */
#pragma once

#include "terrain/height_page.h"
#include "world/stamp.h"

typedef struct plan_step {
    int32_t *brushwork; /* a shared page of differences, or NULL for a stamp */
    double brush_opacity;
    stamp stamp;
} plan_step;

/* Owns all it needs, except the world's block cache. */
typedef struct page_plan {
    page_key key;
    int32_t base_mm, step_mm;
    struct {
        plan_step *items; /* from the bottom up */
        size_t count, capacity;
    } steps;
} page_plan;

void page_plan_free(page_plan *self);

typedef struct composer composer;

/* One per thread. */
composer *composer_create(void);
void composer_destroy(composer *self);

/* Overwrites `part` of `page` with quantized heights, and sets the page's step. */
void composer_run(composer *self, const page_plan *plan, rect part, height_page *page);
