/* Reads elevation files, a band of rows at a time. Only for files on this machine that its own user named. */
#pragma once

#include "base/status.h"

#include <stdint.h>

typedef struct elevation_file elevation_file;

/* What the samples stand for. */
typedef enum sample_meaning {
    SAMPLES_ARE_HEIGHTS,   /* metres = sample * scale + offset */
    SAMPLES_ARE_FRACTIONS, /* the same sum gives 0 to 1, and the file has no unit */
    SAMPLES_ARE_EITHER     /* floats without a unit: fractions if they all lie near 0 to 1, else metres */
} sample_meaning;

typedef struct elevation_facts {
    int32_t width, height;
    double spacing_x_m, spacing_y_m; /* on the ground; 1 where the file does not say */
    sample_meaning meaning;
    double scale, offset;
    const char *format;
    const char *assumed; /* what was guessed, in words; "" if nothing */

    bool on_a_map; /* the file knows its projection */
    /* Set where that projection is in true metres: its name as "EPSG:code" or WKT, and the map position of sample
     * (width / 2, height / 2). */
    const char *crs;
    double centre_easting, centre_northing;
} elevation_facts;

status elevation_file_open(const char *path, elevation_file **out, fault *why);
void elevation_file_close(elevation_file *self);

/* Valid until the file is closed. */
const elevation_facts *elevation_file_facts(const elevation_file *self);

/* Row 0 is the northern one, however the file is laid out. No-data becomes NaN. */
status elevation_file_read(elevation_file *self, int32_t first_row, int32_t row_count, float *out, fault *why);

/* True if two names that `crs` could hold mean one projection. */
bool elevation_same_crs(const char *a, const char *b);
