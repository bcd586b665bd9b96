/* Only the server can tell how far a brush layer shows through the stamps above it, since that takes their files. */
#pragma once

#include "mission/mission.h"
#include "terrain/brush.h"

/* False only if nothing above the layer can keep any part of the dab from acting. An id of 0 is the top brush layer. */
bool layer_cover_may_reach(const mission *objects, uint32_t layer_id, const brush_dab *dab);
