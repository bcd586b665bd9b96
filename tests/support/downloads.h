/* Downloads for tests: tiles of one known ground on any map, and archives of them. */
#pragma once

#include "support/rasters.h"
#include "support/worlds.h"

enum { DOWNLOAD_MAP = 32632, DOWNLOAD_WEST = 728000, DOWNLOAD_NORTH = 5154000 }; /* at the edge of UTM zone 32 */

/* Hills with slopes of up to 30 %, between 1,300 and 1,700 m, at a place on DOWNLOAD_MAP. */
double download_ground(double easting, double northing);

/* That ground on any map. `corner` is the north-west one of the first cell. */
test_raster download_tile_on(int epsg, const double corner[2], double step, int width, int height);

/* On DOWNLOAD_MAP, so many metres from DOWNLOAD_WEST and DOWNLOAD_NORTH. */
test_raster download_tile(double east_m, double south_m, double step, int side);

/* As a GeoTIFF, or as a PNG if it is named so. Makes the folders that the path needs. */
void download_save(test_raster tile, const char *path, const char *type);

/* Each packs files under the paths given, and removes them. The lists end with NULL. */
void download_zip(const char *archive, const char *const *paths);
void download_tar(const char *archive, const char *const *paths);
void download_gzip(const char *path); /* to PATH.gz */

/* The height, less download_ground, at the sample of a level that is nearest to a place given as for download_tile. */
double download_error(world_file made, int32_t level, double east_m, double south_m);

/* Requires download_ground along the diagonal of a square from DOWNLOAD_WEST and DOWNLOAD_NORTH, and closes the world.
 */
void download_expect_ground(world_file made, double side_m, double tolerance_m);

/* The same for a SOURCE, both on the command line and as a mission's `file`. */
void download_expect_source(const char *source, double side_m, double tolerance_m);

/* Requires both to refuse it with one message, which it returns. */
const char *download_refusal(const char *source);

#define FILES(...) ((const char *const[]){__VA_ARGS__, NULL})
