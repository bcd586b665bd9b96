/* The grid of places that an export covers, and the pieces in which it is streamed. Not for other rooms. */
#pragma once

#include "commands/ground_fetch.h"

enum { EXPORT_PIECE_MAX_SIDE = 512 };

typedef struct export_area {
    ground_scan scan; /* its user adds `read_run` */
    area ground;      /* the first sample lies on its north-west corner */
    double step;
    int level; /* one below 0 is read only where it has detail */
    bool has_surface;
    double *xs; /* of the columns; its user frees them */
} export_area;

/* From the arguments X0 Y0 X1 Y1 after the file's name, which may be any two opposite corners. */
status export_area_read_corners(call *asked, area *out);

/* From those, and the option `step`. An overview is read from the coarsest level that is as fine as its step. The
 * step is the world's spacing unless it is given, or a side would then have more than `max_side` samples. It syncs. */
status export_area_read(call *asked, bool is_overview, int32_t max_side, export_area *out);

/* The level to read at one of its places, once that is here. */
int export_area_level_at(const export_area *self, const terrane_client *client, double x, double y);

/* Lists `xs`. */
void export_area_begin(export_area *self);

/* Never outside `ground`. */
double export_area_y(const export_area *self, int32_t row);

/* Adds a step that would do, with corners if it needs others, to the refusal of a grid that is too large. */
void export_area_suggest_step(const export_area *self, int32_t max_side, fault *why);
