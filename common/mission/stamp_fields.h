/* What a stamp's fields say, whichever of our classes and Torque's it has. */
#pragma once

#include "mission/mission.h"

/* The name of the field that does a TerrainStamp's `key` for this stamp, which may be one of Torque's. */
const char *stamp_field_name(const object *stamp, const char *key);

bool stamp_brings_materials(const object *stamp);
bool stamp_brings_colors(const object *stamp);
