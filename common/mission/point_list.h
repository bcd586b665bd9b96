/* The text of `points` and `outline`: points separated by `;`, each `X Y [Z [WIDTH [bridge|tunnel]]]`. */
#pragma once

#include "base/buffer.h"

typedef enum stretch_kind { STRETCH_ON_GROUND, STRETCH_BRIDGE, STRETCH_TUNNEL } stretch_kind;

typedef struct control_point {
    double x, y;
    double z, width;      /* NaN where left to the default */
    stretch_kind stretch; /* from here to the next point */
} control_point;

/* Starts as {0}. */
typedef struct point_list {
    control_point *items;
    size_t count, capacity;
} point_list;

void point_list_free(point_list *self);

/* Appends the points of `text`, which may be hostile, and checks each on its own. The fault reads on from the field's
 * name, as do those below: `has "x" in point 3; expected a number`. */
status point_list_read(const char *text, point_list *out, fault *why);

/* Numbers read back exactly, so round them first. */
void point_list_write(const point_list *self, buffer *out);

/* A line has two points or more, and none lies on the one before it. It may cross itself, and end where it began. */
status point_list_check_line(const point_list *self, fault *why);

/* An outline is one ring or more, which neither cross nor touch. A point that repeats the first of its ring closes it,
 * and the next point starts another. The last ring needs no closing. Inside is what an odd number of rings surround. */
status point_list_check_rings(const point_list *self, fault *why);

/* How many corners the ring that starts at `first` has. The next ring starts at `first` + that + 1. */
size_t point_list_ring_size(const point_list *self, size_t first);

static inline bool control_point_same_place(const control_point *a, const control_point *b) {
    return a->x == b->x && a->y == b->y;
}

/* Like text_scan_number and text_append_numbers, and many times as fast for short decimals. */
bool point_list_scan_number(const char **cursor, double *out);
void point_list_write_number(double number, buffer *out);
