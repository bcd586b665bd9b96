/* Cuts a map's roads, rivers and lakes to where the world has data. Not for other rooms. */
#pragma once

#include "compose/survey_cover.h"

/* The objects have been checked. A line that leaves the data and returns becomes several of one name. Groups that
 * end up empty go too, except the outermost. Returns how many lay wholly outside. */
size_t map_clipping_apply(mission *drawn, survey_cover *data);
