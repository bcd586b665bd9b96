#include "compose/brush_painter.h"

#include "terrain/splat_mix.h"

/* A coarse sample is full only if all that lies under it is, and above zero if anything is. */
void brush_painter_holes(const plan_step *steps, size_t count, double opacity, rect part, void *page) {
    uint8_t *holes = ((height_page *)page)->holes;
    for (const plan_step *step = steps; opacity >= 0.5 && step < steps + count; step++) {
        FOR_EACH_SAMPLE (i, part) {
            uint8_t bit = (uint8_t)(1 << (i % 8));
            if (step->plane_index == PLANE_HOLES && brush_sample(step->brushwork, i) >= CELL_FULL) holes[i / 8] |= bit;
            if (step->plane_index == PLANE_FILLS && brush_sample(step->brushwork, i) > 0) holes[i / 8] &= (uint8_t)~bit;
        }
    }
}

void brush_painter_tint(const plan_step *steps, size_t count, double opacity, rect part, void *colors) {
    color_page *page = colors;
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

void brush_painter_paint(const plan_step *steps, size_t count, double opacity, rect part, void *splats) {
    splat_page *page = splats;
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
