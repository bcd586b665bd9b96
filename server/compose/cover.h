/* What lies over a brush layer. A dab acts only as far as its layer shows through, so that it leaves nothing hidden.
 *
 * Heights are covered by any stamp or group above that does more than add or subtract. Paint and tint are covered by
 * the stamps above that bring a surface. How much shows is measured by composing, so every mask, fade and blend counts.
 */
#pragma once

#include "compose/snapshot.h"

/* Starts with its first three members. */
typedef struct cover {
    rect samples;
    const layer *brushed;
    int32_t level;    /* of the samples */
    page_plan *items; /* of the pages that are covered */
    size_t count, capacity;
} cover;

/* Adding a kind of page lets the calls below see what covers it. */
void cover_add_kind(cover *self, const snapshot *source, page_kind kind);
void cover_free(cover *self);

/* Lets a plan give its heights to the millimetre. */
void cover_make_plan_exact(page_plan *plan);

/* Takes the layers that cover out of a plan of heights, which leaves the ground that a dab is to shape. */
void cover_lift(const cover *self, page_plan *plan);

/* Cuts each of a dab's differences, the southern row first, to the part of it that would be seen. */
void cover_cut_heights(const cover *self, composer *tool, int32_t *differences);

/* For paint or tint: how far the layer shows at each sample, from 0 to 1. NULL if it shows fully. The caller frees it.
 */
float *cover_measure(const cover *self, composer *tool, page_kind kind);
