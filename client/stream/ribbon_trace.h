/* Turns one road or river into ribbons. */
#pragma once

#include "base/memory.h"
#include "mission/mission.h"

#include <terrane.h>

/* Starts as {0}. The ribbons have neither material nor order yet. */
typedef struct traced_ribbons {
    ARRAY_OF(terrane_ribbon) ribbons;
    ARRAY_OF(terrane_ribbon_point) points;
    float widest;
} traced_ribbons;

/* What it lays outside bridges and tunnels is of the kind given. Stops once it has `max_points`. */
void ribbon_trace(const object *described, terrane_ribbon_kind kind, size_t max_points, traced_ribbons *out);

void traced_ribbons_free(traced_ribbons *self);
