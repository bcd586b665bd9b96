/* Writes heights to a file of another tool's. They are gathered on disk first, piece by piece, since a
 * 16-bit format needs their range before its first row. The file appears whole or not at all. */
#pragma once

#include "base/file.h"
#include "terrain/page_key.h"

typedef struct height_export height_export;

typedef struct height_export_desc {
    const char *path; /* its extension picks the format */
    int32_t width, height;
    double west, north, step; /* of the first sample's centre, in map coordinates */
    const char *crs;          /* "EPSG:code", WKT, or "" */
    bool is_map;              /* a shaded picture of the heights, as PNG */

    /* Where given, samples become fractions of this range. 16-bit formats otherwise take that of the heights. */
    bool has_range;
    double range[2];
} height_export_desc;

typedef struct height_export_result {
    double low, high; /* NaN if there was no ground */
    bool has_range;
    double range[2];
} height_export_result;

/* The texts in `desc` are copied. */
status height_export_open(const height_export_desc *desc, height_export **out, fault *why);
void height_export_close(height_export *self);

/* Whether the format can say that there is no ground. The others are given the height that a hole was cut from, since
 * any mark would be read as a pit. */
bool height_export_shows_holes(const height_export *self);

/* Pieces come in reading order. `heights` has the northern row first, and NaN in a hole that is shown. */
status height_export_put(height_export *self, rect piece, const float *heights, fault *why);

/* For spreading the work: while the file can take another row of those that were put, the second writes it. */
bool height_export_has_row(const height_export *self);
status height_export_write_row(height_export *self, fault *why);

/* After the last piece. Writes the rows that are left, and gives the file its name. */
status height_export_finish(height_export *self, height_export_result *out, fault *why);

/* The most samples along a side that a file of this name may have. */
int32_t height_export_max_side(const char *path);
