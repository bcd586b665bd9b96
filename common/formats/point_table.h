/* A text table whose rows are points: its separator, its header and which columns hold what. A bare matrix of heights
 * counts as a point for each cell. Not for other rooms. */
#pragma once

#include "formats/gdal_layout.h"

typedef struct point_table point_table;

/* Looks at the first lines. STATUS_UNSUPPORTED unless they hold rows of numbers. Every later fault goes to `why`. */
status point_table_open(const char *path, uint64_t max_bytes, point_table **out, fault *why);

/* Returns the first failure of reading, or else `result`. */
status point_table_close(point_table *self, status result);

/* By the header, whose units go to `claims`; else x, y and z are the first three columns of numbers. `heights` names
 * that column, or is "". */
status point_table_choose_columns(point_table *self, const char *heights, gdal_claims *claims);

/* True for points whose header, if any, does not name x and y. */
bool point_table_assumes_order(const point_table *self);

/* Without a header, x and y may follow a running number or the height. False if there is no other order. */
bool point_table_try_other_columns(point_table *self);

/* False for a matrix. */
bool point_table_has_places(const point_table *self);

/* A missing height is NaN. Rewind before the first. */
status point_table_next(point_table *self, double point[3], bool *is_there);
void point_table_rewind(point_table *self);

/* Names the line of the last point. */
status point_table_refuse(const point_table *self, const char *message);
