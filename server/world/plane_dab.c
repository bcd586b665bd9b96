#include "world/plane_dab.h"

#include "base/memory.h"
#include "base/shared.h"
#include "world/effect.h"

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

static status hold_pages(plane_dab *self, brushwork *strokes, int32_t index, fault *why) {
    rect pages = page_range_holding(brush_dab_samples(self->dab));
    for (page_key key = {PAGE_HEIGHT, 0, 0, pages.y0}; key.y < pages.y1; key.y++) {
        for (key.x = pages.x0; key.x < pages.x1; key.x++) {
            int32_t *page;
            TRY(brushwork_get(strokes, plane_sheet(self->layer_id, index), key, &page, why));
            ARRAY_PUSH(self, page);
        }
    }
    return STATUS_OK;
}

status plane_dab_begin(plane_dab *self, world *target, const layer *brushed, const brush_dab *dab, fault *why) {
    *self = (plane_dab){dab, .layer_id = brushed->id};
    for (int32_t index = 0, goal; index < PLANE_COUNT; index++) {
        if (!find_goal(dab, index, &goal) || !(goal || plane_set_has(&brushed->planes, index))) continue;
        plane_set_add(&self->planes, index);
        TRY(hold_pages(self, target->strokes, index, why));
    }
    return STATUS_OK;
}

void plane_dab_free(plane_dab *self) {
    for (size_t i = 0; i < self->count; i++) shared_release(self->items[i]);
    free(self->items);
    *self = (plane_dab){0};
}

/* Whoever writes to a page that is held here has to copy it first, so the same address means the same samples. */
bool plane_dab_equal(const plane_dab *a, const plane_dab *b) {
    return memcmp(&a->planes, &b->planes, sizeof a->planes) == 0 && a->count == b->count &&
           (!a->count || memcmp(a->items, b->items, a->count * sizeof *a->items) == 0);
}

/* Gathers one plane's samples, the southern row first. False if nobody has brushed there. */
static bool gather(int32_t *const *held, rect samples, int32_t *values) {
    bool has_any = false;
    rect pages = page_range_holding(samples);
    memset(values, 0, rect_count(samples) * sizeof *values);
    for (page_key key = {PAGE_HEIGHT, 0, 0, pages.y0}; key.y < pages.y1; key.y++) {
        for (key.x = pages.x0; key.x < pages.x1; key.x++, held++) {
            if (*held) page_key_copy_part(key, *held, samples, values);
            has_any |= *held != NULL;
        }
    }
    return has_any;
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

void plane_dab_write(const plane_dab *self, const cover *above, composer *tool, grid_codec *codec, buffer *effects) {
    rect samples = brush_dab_samples(self->dab);
    size_t pages_per_plane = rect_count(page_range_holding(samples)), next = 0;
    int32_t *values = memory_alloc(rect_count(samples), sizeof *values);
    int32_t *differences = memory_alloc(rect_count(samples), sizeof *differences);
    stroke_sink sink = {effects, codec, self->layer_id, .samples = samples};
    float *shown[PAGE_KIND_COUNT] = {0};
    for (int32_t index = 0, goal; next < self->count; index++) {
        if (!find_goal(self->dab, index, &goal) || !plane_set_has(&self->planes, index)) continue;
        bool is_brushed = gather(self->items + next, samples, values);
        next += pages_per_plane;
        if (!is_brushed && !goal) continue;
        page_kind kind = plane_page_kind(index);
        if (kind != PAGE_HEIGHT && !shown[kind]) shown[kind] = cover_measure(above, tool, kind);
        move_values(self->dab, plane_get_group(index) == GROUP_CELLS, goal, shown[kind], values, differences);
        if (index == PLANE_HEIGHTS) cover_cut_heights(above, tool, differences);
        stroke_sink_add(&sink, index, differences, values);
    }
    stroke_sink_finish(&sink);
    for (size_t i = 0; i < PAGE_KIND_COUNT; i++) free(shown[i]);
    free(differences);
    free(values);
}
