/* One file as the importer reads it, without a world around it. */
#pragma once

#include "formats/elevation_file.h"
#include "support/rasters.h"

/* Lasts until the test ends. */
typedef struct read_grid {
    test_raster heights; /* in metres, or as fractions of a heightRange; NaN where there is no data */
    raster_description description;
    const char *report;
} read_grid;

/* `request` may be NULL. */
read_grid grid_read(const char *path, const elevation_request *request);

/* Requires that it is refused, and returns the message. */
const char *grid_refusal(const char *path, const elevation_request *request);

/* Between samples, at a place on the grid's own map. */
double grid_height_at(const read_grid *self, double easting, double northing);

/* The same at a longitude and a latitude. */
double grid_height_on_globe(const read_grid *self, double longitude, double latitude);
