/* Where roads and rivers may keep a dab from acting. Only the server knows how far they do, since it alone has the
 * ground that lies under them. */
#pragma once

#include "stream/object_mirror.h"
#include "terrain/brush.h"

/* Starts as {0}. It is worked out when first asked after a change of the objects. */
typedef struct spline_reach {
    uint64_t revision;
    struct {
        area *items;
        size_t count, capacity;
    } boxes;
} spline_reach;

void spline_reach_free(spline_reach *self);

/* False only if none can keep any part of the dab from acting. */
bool spline_reach_may_cover(spline_reach *self, const object_mirror *mirror, const brush_dab *dab);
