/* What every world has, whether or not its mission says so. */
#pragma once

#include "mission/mission.h"

/* Where new objects go: the one outermost group if there is such, else the top. */
object *mission_main_group(mission *self);

/* `name`, or the first of NAME2, NAME3 and so on that is free. */
object_label mission_free_name(const mission *self, const char *name);

/* The last active layer outside any StampGroup, or NULL. */
object *mission_top_layer(const mission *self);

/* Adds a Terrain, a LevelInfo, a Sun, materials and a brush layer above all stamps, wherever one is missing. */
void mission_add_defaults(mission *self);

/* 0, -1 or -2, by the spacing of its Terrain. */
int32_t mission_finest_level(const mission *self);
