/* Turns a snapshot of the layers over one page into that page. A pure function: it runs on any thread, and neither the
 * thread, the kernels nor the part asked for changes a bit of the result. */
#pragma once

#include "base/memory.h"
#include "compose/spline_set.h"
#include "terrain/height_page.h"

typedef struct plan_step {
    const layer *applied; /* a stamp or a brush layer */
    int32_t plane_index;
    brush_samples *brushwork; /* a shared page of that plane; a layer has a step for each, in their order */
} plan_step;

/* Holds all it needs, except the world's block cache. */
typedef struct page_plan {
    page_key key;
    int32_t base_mm, step_mm;
    void *stack; /* shared; it keeps the layers */
    struct {
        plan_step *items;
        size_t count, capacity;
    } steps;
    piece_list pieces[SPLINE_KIND_COUNT]; /* of the roads and rivers that shape its heights, after all steps */

    /* For a water page, and where there are rivers. A water page's roads are those that its rivers pass under. */
    ARRAY_OF(const layer *) lakes;
    water_pools pools;

    uint64_t stack_number; /* plans of one world that agree in it differ only in their brushwork and pieces */
    damage_place lack;     /* a brush page that could not be read, and is left out */

    bool is_fine;    /* the world's spacing is under a metre */
    uint32_t detail; /* as the height page will have it */

    /* For heights below level 0: the plans of the up to four pages of level 0 that they are upsampled from. The steps
     * of brushwork on the heights then hold only what level 0 lacks. */
    struct page_plan *coarser;
    size_t coarser_count;

    ARRAY_OF(struct page_plan) holed; /* for a scatter page: the finest pages of heights in it that may have holes */
} page_plan;

void page_plan_free(page_plan *self);

typedef struct composer composer;

/* One per thread. */
composer *composer_create(const kernels *loops);
void composer_destroy(composer *self);

/* Overwrites `part` of `page`, which is the struct of the plan's kind. Heights are quantized, and get their step. */
void composer_run(composer *self, const page_plan *plan, rect part, void *page);

/* Bedrock is a height page under all its brushwork and roads, before quantizing. Strokes leave it as it is, so whoever
 * keeps it need not compose the stamps again. There is none where a stamp lies above brushwork, nor below level 0. */
bool page_plan_has_bedrock(const page_plan *self);
void composer_find_bedrock(composer *self, const page_plan *plan, rect part, height_page *out);

/* Gives what composer_run would. */
void composer_run_on_bedrock(composer *self, const page_plan *plan, const height_page *bedrock, rect part,
                             height_page *page);

/* The first record that its pages have had to do without since the last call. Such a page is not the true ground. */
damage_place composer_take_lack(composer *self);
