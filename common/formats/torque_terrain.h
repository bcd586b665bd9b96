/* Torque's .ter files, of versions 3 and 7. */
#pragma once

#include "terrain/raster_format.h"

enum { TORQUE_CODES_PER_METRE = 32 };

/* Each array has side * side entries, and starts with the southern row. Starts as {0}. */
typedef struct torque_terrain {
    int32_t side;
    bool is_version_3;
    uint16_t *heights;
    uint8_t *indices; /* places among the names; INDEX_NONE for none */
    uint8_t *holes;   /* 1 for the cell north-east of a sample. Version 3 keeps these in its mission instead */
    uint8_t *weights; /* version 3: TORQUE_3_WEIGHTS such arrays */
    buffer names;     /* each ends with a line feed; in version 3 they are paths of textures, or empty */
} torque_terrain;

void torque_terrain_allocate(torque_terrain *self, int32_t side, bool is_version_3);
void torque_terrain_free(torque_terrain *self);

/* `content` may be hostile. The fault reads on from the file's name. Free `out` also after a failure. */
status torque_terrain_parse(bytes content, torque_terrain *out, fault *why);
void torque_terrain_write(const torque_terrain *self, buffer *out);

/* Cuts the holes that a mission's `emptySquares` lists. */
status torque_terrain_cut(torque_terrain *self, const char *empty_squares, fault *why);

/* As a raster it has side + 1 rows from the north, since Torque wraps the far edges around to the first samples. */
raster_description torque_terrain_describe(torque_terrain *self);
void torque_terrain_get_row(const torque_terrain *self, int32_t row, float *channels);
void torque_terrain_put_row(torque_terrain *self, int32_t row, const float *channels);
