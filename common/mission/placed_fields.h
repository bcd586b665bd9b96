/* Where a TerrainModel or a TerrainBuilding stands, as its fields say. */
#pragma once

#include "mission/mission.h"
#include "mission/point_list.h"
#include "terrain/page_key.h"

static inline bool object_is_placed(const object *self) {
    return self->kind == CLASS_TERRAIN_MODEL || self->kind == CLASS_TERRAIN_BUILDING;
}

typedef struct model_place {
    double x, y, z, angle, scale[3];
} model_place;

model_place placed_read_model(const object *model);

/* The box around its origin, and around its file's box from `low` to `high`. */
area placed_model_box(const model_place *place, const float low[3], const float high[3]);

/* False past the limits of a building. Otherwise gives the box around the points. */
bool placed_fits_building(const point_list *outline, area *box);

/* Appends a building's outline, and gives the box around it. It fails past the limits of a building. */
status placed_read_outline(const object *building, point_list *out, area *box, fault *why);
