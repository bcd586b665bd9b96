/* Turns a drag into dabs. One falls due for each `spacing_m` travelled and for each `interval_s` that passes, at the
 * place where the pointer was at that moment, so the dabs do not depend on how often the pointer is reported. */
#pragma once

#include <stddef.h>

typedef struct trail_point {
    double x, y, time_s;
} trail_point;

typedef struct dab_trail {
    double spacing_m, interval_s;
    void (*dab)(void *context, double x, double y);
    void *context;

    trail_point last;
    double due; /* the share of the next dab that has been earned */
} dab_trail;

/* A step that would take more dabs is a leap, as from a ridge to the horizon behind it, and leaves no trail. */
enum { DAB_TRAIL_MAX_STEP = 200 };

/* Lays the first dab. */
void dab_trail_begin(dab_trail *self, trail_point start);
void dab_trail_extend(dab_trail *self, trail_point to);
