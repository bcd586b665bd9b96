/* Decides where a square of ground needs vertices, for a mesh of right triangles that halve each other (Evans,
 * Kirkpatrick and Townsend, "Right-triangulated irregular networks", 2001).
 *
 * Every sample but the square's corners is the middle of one hypotenuse, which the two triangles of a diamond share.
 * The map holds, for each, a bound on how far that diamond lies from the level-0 triangles anywhere, or ERROR_MAP_SPLIT
 * if it or any diamond within it lies too far.
 *
 * Squares agree on their common border without knowing of each other: each has a vertex there every ERROR_MAP_MARGIN
 * samples, and the choice of those between depends on no sample further away than that. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { ERROR_MAP_MARGIN = 32, ERROR_MAP_SPLIT = 1 << 29 };

/* Sample (x, y) has the index y * stride + x in every array, where x and y run from -ERROR_MAP_MARGIN to
 * side + ERROR_MAP_MARGIN. A cell has the index of its south-west corner. */
typedef struct error_map {
    int32_t side, stride;

    /* Filled by the caller. */
    int32_t *heights_mm;
    uint8_t *is_hole;

    /* In half millimetres. A cell that is split stands alone, cut as the picture cuts it, or is a hole. */
    int32_t *diamonds, *cells;
} error_map;

/* `side` is a power of two, at least twice the margin. Squares that are to meet lie on multiples of their side. */
error_map *error_map_create(int32_t side);
void error_map_destroy(error_map *self);

/* Half a millimetre of `max_error_m` is set aside for rounding the vertices to floats. */
void error_map_measure(error_map *self, double max_error_m);
