/* What intent_brush and slow_dab.h share. Not for other rooms. */
#pragma once

#include "world/intent.h"

/* Finds the layer, requires that it takes strokes, and describes the edit. */
status dab_draft_begin(world *target, uint32_t layer_id, const brush_dab *dab, const layer **brushed, edit_draft *out,
                       fault *why);

static inline bool dab_draft_is_for_heights(const brush_dab *dab) {
    return dab->tool < BRUSH_ERASE;
}

/* For a dab on the heights: what it looks at, and its stroke. `ground_mm` is NULL unless the tool reads it. Any
 * thread. */
rect dab_draft_ground(const brush_dab *dab);
void dab_draft_write_heights(const brush_dab *dab, uint32_t layer_id, const int32_t *ground_mm, grid_codec *codec,
                             buffer *effects);
