/* Where a TerrainPhoto lies, and how fine it is. The server and its clients read the same from its fields. */
#pragma once

#include "mission/frame.h"
#include "terrain/page_key.h"

typedef struct photo_place {
    frame own; /* from its middle */
    double width_m, height_m;
    area bounds;          /* in the world */
    int32_t finest_level; /* finer ones would add no detail; never above 0 */
} photo_place;

/* `outer` is the frame that its groups give it. */
photo_place photo_place_of(const object *photo, frame outer);

/* The cells of a page's samples. */
static inline area photo_place_page_area(page_key key) {
    area ground = page_key_area(key);
    return (area){ground.x0, ground.y0, ground.x1 + page_spacing_m(key.level), ground.y1 + page_spacing_m(key.level)};
}
