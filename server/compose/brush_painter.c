#include "compose/brush_painter.h"

#include "terrain/splat_mix.h"

/* A coarse sample is full only if all that lies under it is, and above zero if anything is. */
static void apply_cells(const plan_step *step, rect part, uint8_t *holes) {
    FOR_EACH_SAMPLE (i, part) {
        uint8_t bit = (uint8_t)(1 << (i % 8));
        if (step->plane_index == PLANE_HOLES && brush_sample(step->brushwork, i) >= CELL_FULL) holes[i / 8] |= bit;
        if (step->plane_index == PLANE_FILLS && brush_sample(step->brushwork, i) > 0) holes[i / 8] &= (uint8_t)~bit;
    }
}

static void apply_tint(const plan_step *steps, size_t count, double opacity, rect part, color_page *page) {
    FOR_EACH_SAMPLE (i, part) {
        double levels[TINT_PLANES + 1] = {0}; /* the last is a plane that no tool uses */
        for (size_t n = 0; n < count; n++)
            levels[steps[n].plane_index - PLANE_TINT] = brush_sample(steps[n].brushwork, i);
        if (levels[3] <= 0) continue;
        float own[4] = {[3] = (float)(clamp(levels[3] / PAINT_FULL, 0, 1) * opacity)};
        for (int channel = 0; channel < 3; channel++) own[channel] = (float)clamp(levels[channel] / levels[3], 0, 1);
        color_lay_over(own, 1, page->rgba[i]);
    }
}

static void apply_paint(const plan_step *steps, size_t count, double opacity, rect part, splat_page *page) {
    FOR_EACH_SAMPLE (i, part) {
        splat_mix own;
        splat_mix_clear(&own);
        for (size_t n = 0; n < count && own.count < SPLAT_MIX_ROOM - SPLAT_SLOTS; n++)
            splat_mix_add(&own, (uint8_t)(steps[n].plane_index - PLANE_PAINT),
                          (float)brush_sample(steps[n].brushwork, i));
        if (own.count)
            page->samples[i] =
                splat_mix_over(&own, (float)(MIN(own.total / PAINT_FULL, 1.0f) * opacity), page->samples[i]);
    }
}

void brush_painter_apply(const plan_step *steps, size_t count, double opacity, page_kind kind, rect part, void *page) {
    if (kind == PAGE_SPLAT) apply_paint(steps, count, opacity, part, page);
    if (kind == PAGE_COLOR) apply_tint(steps, count, opacity, part, page);
    for (size_t n = 0; kind == PAGE_HEIGHT && opacity >= 0.5 && n < count; n++)
        apply_cells(&steps[n], part, ((height_page *)page)->holes);
}
