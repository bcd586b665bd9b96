/* One road or river, cut into the pieces that a spline_set files. */
#pragma once

#include "compose/spline_set.h"

/* A shared block. */
typedef struct traced_spline {
    spline curve;
    spline_kind kind;
    spline_style style;
    double length_m; /* of its chords */
    ARRAY_OF(spline_piece *) pieces;
    size_t *first_piece; /* of each stretch, and then their number */
} traced_spline;

bool traced_spline_takes(const object *described);

/* The classes that it takes, and after the last CLASS_FOREIGN. */
class_id traced_spline_class(size_t index);

/* It has no pieces yet. NULL for an object that is hidden, or has yet to be draped. */
traced_spline *traced_spline_read(const object *described);

/* Gives it its pieces. Stretches that are as in `before`, which may be NULL, share that one's. */
void traced_spline_trace(traced_spline *self, uint32_t id, const traced_spline *before);
