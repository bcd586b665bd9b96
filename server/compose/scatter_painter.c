#include "compose/scatter_painter.h"

#include "terrain/any_page.h"

static void lay_mask(stamp_painter *masks, const layer *mask, page_key key, rect part, float *weights,
                     scatter_page *page) {
    static const int32_t no_heights[PAGE_SAMPLES];
    part = rect_intersection(part, page_key_part_within(key, mask->stamp.bounds));
    if (rect_is_empty(part)) return;
    stamp_painter_weigh(masks, &mask->stamp, key, part, (float[]){0, 0}, no_heights, weights);
    FOR_EACH_SAMPLE (i, part) scatter_sample_add_mask(&page->samples[i], mask->id, weights[i]);
}

void scatter_painter_run(stamp_painter *masks, const page_plan *plan, rect part, float *weights, scatter_page *page) {
    any_page_clear(PAGE_SCATTER, part, page);
    for (const plan_step *step = plan->steps.items; step && step < plan->steps.items + plan->steps.count; step++) {
        if (!step->brushwork) {
            lay_mask(masks, step->applied, plan->key, part, weights, page);
            continue;
        }
        FOR_EACH_SAMPLE (i, part)
            scatter_sample_brush(&page->samples[i], (uint16_t)(step->plane_index - PLANE_PLANTS),
                                 brush_sample(step->brushwork, i) * step->applied->brush_opacity / PAINT_FULL);
    }
}

rect scatter_painter_part_under(page_key key, rect part, page_key finer) {
    int32_t across = 1 << (key.level - finer.level), x = key.x * PAGE_SIDE, y = key.y * PAGE_SIDE;
    return page_key_part(
        finer, (rect){(x + part.x0) * across, (y + part.y0) * across, (x + part.x1) * across, (y + part.y1) * across});
}

void scatter_painter_open(page_key key, page_key finer, const height_page *heights, rect under, scatter_page *page) {
    int32_t up = key.level - finer.level;
    rect own = page_key_samples(key), fine = page_key_samples(finer);
    FOR_EACH_SAMPLE (i, under) {
        if (height_page_is_hole(heights, i))
            page->samples[rect_index(own, (fine.x0 + i % PAGE_SIDE) >> up, (fine.y0 + i / PAGE_SIDE) >> up)].flags |=
                SCATTER_OPEN;
    }
}
