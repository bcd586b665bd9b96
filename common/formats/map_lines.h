/* The lines and outlines of a map on their way to being objects: cut, joined and thinned. Not for other rooms. */
#pragma once

#include "formats/map_tags.h"

typedef struct map_line {
    map_meaning meaning;
    char *name; /* may be empty */
    int64_t id;
    double tolerance_m; /* by which thinning may move it */
    point_list points;  /* each has its width; of an area, the rings */
} map_line;

/* Starts as {0}. */
typedef struct map_lines {
    map_line *items;
    size_t count, capacity;
    size_t point_count; /* that have been added */
} map_lines;

void map_lines_free(map_lines *self);

/* To a decimetre, which is finer than any map is true. Lines that share a point then share it exactly. */
double map_lines_round(double metres);

/* Adds a copy. */
void map_lines_add(map_lines *self, const map_line *added);

/* Adds the parts of a line that lie in the region. */
void map_lines_add_clipped(map_lines *self, const map_line *whole, area region);

/* Maps cut a road wherever a tag changes. This makes one line of those that go on as the same thing. A river keeps its
 * direction. A line that has gone into another is left without points. */
void map_lines_join(map_lines *self);

/* Leaves the points that a smooth curve needs to keep near each line, and all where lines meet or a tag changes. */
void map_lines_thin(map_lines *self);
