/* Finds out whether there is brushwork. What cannot be read counts as being there. */
#pragma once

#include "compose/brushwork.h"

/* Whether any sample of the sheet in that ground is not zero. */
bool brush_search_ground(const brushwork *strokes, uint64_t sheet, area ground);

/* Likewise for that plane of any layer, on any level, anywhere. Deleted layers count, since an undo may bring them
 * back. */
bool brush_search_plane(const brushwork *strokes, int32_t plane_index);
