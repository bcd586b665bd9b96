/* The part of intent.h that turns a dab into strokes on a layer's planes. */
#include "world/intent.h"

#include "base/memory.h"
#include "world/dab_draft.h"
#include "world/effect.h"
#include "world/height_survey.h"

typedef struct dab_job {
    world *target;
    const layer *brushed;
    const brush_dab *dab;
    rect samples;
    int32_t *differences;
    edit_draft *out;
} dab_job;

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

static status move_plane(dab_job *self, int32_t index, int32_t goal, fault *why) {
    uint64_t sheet = plane_sheet(self->brushed->id, index);
    int32_t *values = NULL;
    status result = brushwork_read(self->target->strokes, sheet, self->samples, &values, why);
    bool is_cells = plane_get_group(index) == GROUP_CELLS;
    size_t i = 0;
    for (int32_t y = self->samples.y0; y < self->samples.y1; y++) {
        for (int32_t x = self->samples.x0; x < self->samples.x1; x++, i++) {
            double weight = values[i] == goal ? 0
                            : is_cells        ? brush_takes_cell(self->dab, x + 0.5, y + 0.5)
                                              : brush_weight(self->dab, x, y);
            self->differences[i] = round_to_int32(clamp(((double)goal - values[i]) * weight, -INT32_MAX, INT32_MAX));
            values[i] += self->differences[i];
        }
    }
    if (result == STATUS_OK)
        effect_write_stroke(&self->out->effects, self->target->codec, sheet, self->samples, self->differences,
                            index ? values : NULL);
    free(values);
    return result;
}

static status move_planes(dab_job *self, fault *why) {
    plane_set used = {{0}};
    for (int32_t index = 0, goal; index < PLANE_COUNT; index++) {
        if (!find_goal(self->dab, index, &goal) || !(goal || plane_set_has(&self->brushed->planes, index))) continue;
        TRY(move_plane(self, index, goal, why));
        plane_set_add(&used, index);
    }
    size_t strokes_size = self->out->effects.size;
    mission *scratch = mission_create();
    effect_write_planes(&self->out->effects,
                        mission_add_copy(&scratch->top, mission_get(self->target->objects, self->brushed->id)), &used);
    mission_destroy(scratch);
    self->out->only_brushwork = self->out->effects.size == strokes_size;
    return STATUS_OK;
}

static void shape_ground(world *self, uint32_t layer_id, const brush_dab *dab, edit_draft *out) {
    int32_t *ground_mm = brush_reads_ground(dab->tool) ? height_survey_read(self, dab_draft_ground(dab)) : NULL;
    dab_draft_write_heights(dab, layer_id, ground_mm, self->codec, &out->effects);
    free(ground_mm);
}

status intent_brush(world *self, uint32_t layer_id, const brush_dab *dab, edit_draft *out, fault *why) {
    dab_job job = {self, .dab = dab, .samples = brush_dab_samples(dab), .out = out};
    TRY(dab_draft_begin(self, layer_id, dab, &job.brushed, out, why));
    if (dab_draft_is_for_heights(dab)) {
        shape_ground(self, job.brushed->id, dab, out);
        return STATUS_OK;
    }
    job.differences = memory_alloc(rect_count(job.samples), sizeof *job.differences);
    status result = move_planes(&job, why);
    free(job.differences);
    return result;
}
