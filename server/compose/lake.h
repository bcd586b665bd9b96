/* A TerrainLake, ready to compose. A sample's result never depends on the part that is asked for. */
#pragma once

#include "mission/mission.h"
#include "terrain/page_key.h"

typedef struct lake_corner {
    double x, y;
    uint32_t next; /* in its ring */
} lake_corner;

typedef struct lake_shape {
    double level_m, depth_m;  /* the level is NaN until draping has found one */
    double shelf_m, reach_m;  /* how far a dug lake's bed slopes inside the outline, and its shore outside */
    area outline_box, bounds; /* the second takes in the shore */
    size_t count;
    const lake_corner *corners;
} lake_shape;

/* `corners` has room for as many as the first function gives. Without an outline, the lake has none. */
size_t lake_count_corners(const object *described);
lake_shape lake_read(const object *described, lake_corner *corners);

bool lake_holds(const lake_shape *self, double x, double y);

/* Writes the distance to the outline, negative outside and at most `most_m` in size, for the samples of `part` that it
 * returns. All others are further outside than that. */
rect lake_measure(const lake_shape *self, page_key key, rect part, double most_m, float *inside_m);

/* `scratch` holds a page. `presence` runs from 0 to 1. */
void lake_dig(const lake_shape *self, page_key key, rect part, double presence, float *scratch, int32_t *mm);
