/* What every world has, whether or not its mission says so. */
#pragma once

#include "mission/mission.h"

/* Adds a Terrain, a LevelInfo, a Sun, materials and a brush layer above all stamps, wherever one is missing. */
void mission_add_defaults(mission *self);
