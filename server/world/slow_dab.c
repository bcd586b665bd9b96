#include "world/slow_dab.h"

#include "base/memory.h"
#include "world/dab_draft.h"
#include "world/height_survey.h"

#include <string.h>

enum { QUICK_READING_SIDE = 130, QUICK_SIDE = 322 }; /* samples, for radii of 64 and 160 m */

struct slow_dab {
    brush_dab dab;
    uint8_t shape[BRUSH_SHAPE_MAX_SIDE * BRUSH_SHAPE_MAX_SIDE];
    uint32_t layer_id;
    height_survey ground; /* empty unless the tool reads it */
    buffer effects;
};

bool slow_dab_is_worth_it(const brush_dab *dab) {
    size_t side = brush_reads_ground(dab->tool) ? QUICK_READING_SIDE : QUICK_SIDE;
    return dab_draft_is_for_heights(dab) && rect_count(brush_dab_samples(dab)) > side * side;
}

status slow_dab_begin(world *target, uint32_t layer_id, const brush_dab *dab, slow_dab **out, fault *why) {
    const layer *brushed = NULL;
    TRY(dab_draft_begin(target, layer_id, dab, &brushed, &(edit_draft){0}, why));
    slow_dab *self = *out = memory_alloc(1, sizeof *self);
    self->dab = *dab;
    self->layer_id = brushed->id;
    if (dab->shape_side)
        self->dab.shape = memcpy(self->shape, dab->shape, (size_t)dab->shape_side * (size_t)dab->shape_side);
    if (brush_reads_ground(dab->tool)) self->ground = height_survey_begin(target, dab_draft_ground(dab));
    return STATUS_OK;
}

void slow_dab_run(slow_dab *self) {
    composer *tool = composer_create(kernels_fastest());
    grid_codec *codec = grid_codec_create();
    int32_t *ground_mm = self->ground.count ? height_survey_compose(&self->ground, tool) : NULL;
    dab_draft_write_heights(&self->dab, self->layer_id, ground_mm, codec, &self->effects);
    free(ground_mm);
    grid_codec_destroy(codec);
    composer_destroy(tool);
}

status slow_dab_finish(world *target, slow_dab *self, edit_draft *out, fault *why) {
    const layer *brushed = NULL;
    TRY(dab_draft_begin(target, self->layer_id, &self->dab, &brushed, out, why));
    buffer_append(&out->effects, self->effects.data, self->effects.size);
    return STATUS_OK;
}

void slow_dab_destroy(slow_dab *self) {
    if (!self) return;
    height_survey_free(&self->ground);
    buffer_free(&self->effects);
    free(self);
}
