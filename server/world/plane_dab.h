/* A dab that moves a layer's planes towards goals: erase, paint, tint, hole and fill. It works from the brush pages as
 * they were when it began. All but plane_dab_write are for the world's thread. */
#pragma once

#include "terrain/brush.h"
#include "world/cover.h"

/* Starts as {0}. */
typedef struct plane_dab {
    const brush_dab *dab; /* borrowed */
    uint32_t layer_id;
    plane_set planes; /* that it may change */
    int32_t **items;  /* for each of those in turn, its shared pages under the dab; NULL where nobody has brushed */
    size_t count, capacity;
} plane_dab;

/* Free it also after a failure. */
status plane_dab_begin(plane_dab *self, world *target, const layer *brushed, const brush_dab *dab, fault *why);
void plane_dab_free(plane_dab *self);

/* Appends its strokes. */
void plane_dab_write(const plane_dab *self, const cover *above, composer *tool, grid_codec *codec, buffer *effects);

/* Whether two beginnings of one dab have found the same, and so would write the same. */
bool plane_dab_equal(const plane_dab *a, const plane_dab *b);
