#include "history/plane_dab.h"

#include "base/memory.h"
#include "base/shared.h"
#include "history/effect.h"

#include <string.h>

/* What the tool moves a plane towards. False for a plane that it leaves alone. */
static bool find_goal(const brush_dab *dab, int32_t index, int32_t *goal) {
    plane_group group = plane_get_group(index);
    *goal = 0;
    if (dab->tool == BRUSH_PAINT && index == PLANE_PAINT + dab->material) *goal = PAINT_FULL;
    if (dab->tool == BRUSH_TINT && group == GROUP_TINT && index < PLANE_TINT + TINT_PLANES)
        *goal = index < PLANE_TINT + 3 ? dab->rgb[index - PLANE_TINT] * (PAINT_FULL / 255) : PAINT_FULL;
    if ((dab->tool == BRUSH_HOLE && index == PLANE_HOLES) || (dab->tool == BRUSH_FILL && index == PLANE_FILLS))
        *goal = CELL_FULL;
    return dab->tool == BRUSH_ERASE || group == (dab->tool == BRUSH_PAINT  ? GROUP_PAINT
                                                 : dab->tool == BRUSH_TINT ? GROUP_TINT
                                                                           : GROUP_CELLS);
}

/* Gathers one plane's samples, the southern row first, and tells whether anyone has brushed there. */
static status gather(const brushwork *strokes, uint64_t sheet, rect samples, int32_t *values, bool *has_any,
                     fault *why) {
    FOR_EACH_PAGE (key, PAGE_HEIGHT, 0, page_range_holding(samples)) {
        brush_samples *page = NULL;
        TRY(brushwork_get(strokes, sheet, key, &page, why));
        brush_samples_read(page, key, samples, values);
        *has_any |= page != NULL;
        shared_release(page);
    }
    return STATUS_OK;
}

/* `shown` may be NULL. */
static void move_values(const brush_dab *dab, bool is_cells, int32_t goal, const float *shown, int32_t *values,
                        int32_t *differences) {
    rect samples = brush_dab_samples(dab);
    for (int32_t y = samples.y0; y < samples.y1; y++) {
        for (int32_t x = samples.x0; x < samples.x1; x++, values++, differences++) {
            double weight = *values == goal ? 0
                            : is_cells      ? brush_takes_cell(dab, x + 0.5, y + 0.5)
                                            : brush_weight(dab, x, y);
            if (shown) weight *= *shown++;
            *differences = round_to_int32(clamp(((double)goal - *values) * weight, -INT32_MAX, INT32_MAX));
            *values += *differences;
        }
    }
}

static void declare_planes(const mission *objects, uint32_t layer_id, const plane_set *planes, buffer *effects) {
    mission *scratch = mission_create();
    effect_write_planes(effects, mission_add_copy(&scratch->top, mission_get(objects, layer_id)), planes);
    mission_destroy(scratch);
}

status plane_dab_write(world *target, const layer *brushed, const brush_dab *dab, const cover *above, buffer *effects,
                       fault *why) {
    rect samples = brush_dab_samples(dab);
    SCOPED_MEMORY int32_t *values = memory_alloc(rect_count(samples), sizeof *values);
    SCOPED_MEMORY int32_t *differences = memory_alloc(rect_count(samples), sizeof *differences);
    stroke_sink sink = {effects, target->codec, brushed->id, .samples = samples};
    float *shown[PAGE_KIND_COUNT] = {0};
    plane_set planes = brushed->planes;
    status result = STATUS_OK;
    for (int32_t index = 0, goal; index < PLANE_COUNT && result == STATUS_OK; index++) {
        if (!find_goal(dab, index, &goal) || !(goal || plane_set_has(&planes, index))) continue;
        plane_set_add(&planes, index);
        bool is_brushed = false;
        result = gather(target->now.strokes, plane_sheet(brushed->id, index), samples, values, &is_brushed, why);
        if (!is_brushed && !goal) continue;
        page_kind kind = plane_page_kind(index);
        if (kind != PAGE_HEIGHT && !shown[kind]) shown[kind] = cover_measure(above, world_get_composer(target), kind);
        move_values(dab, plane_get_group(index) == GROUP_CELLS, goal, shown[kind], values, differences);
        if (index == PLANE_HEIGHTS) cover_cut_heights(above, world_get_composer(target), differences);
        stroke_sink_add(&sink, index, differences, values);
        memset(values, 0, rect_count(samples) * sizeof *values);
    }
    stroke_sink_finish(&sink);
    declare_planes(target->now.objects, brushed->id, &planes, effects);
    for (size_t i = 0; i < PAGE_KIND_COUNT; i++) free(shown[i]);
    return result;
}
