/* Which material a road or a river's bed has. */
#pragma once

#include "mission/material_table.h"

/* One of the world's, or a built-in one, or neither where it lays nothing. */
typedef struct road_material {
    uint8_t id;
    built_in built_in;
} road_material;

/* For a TerrainRoad, a TerrainRiver, a DecalRoad or a MeshRoad. A road whose material has gone is of asphalt. */
road_material road_material_of(const object *described, const material_table *materials);
