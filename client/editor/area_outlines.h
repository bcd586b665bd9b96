/* The protected areas, outlined on the ground, so that a refusal is no surprise. */
#pragma once

#include "editor/workbench.h"

enum { AREA_OUTLINES_MAX = 16 }; /* drawn at once; the nearest are */

typedef struct area_outline {
    char caption[160];
    double x0, y0, x1, y1;
    bool keeps_you_out;
} area_outline;

/* Starts as {0}. */
typedef struct area_outlines {
    terrane_request request;
    double asked_s;
    area_outline nearest[AREA_OUTLINES_MAX];
    size_t count;
} area_outlines;

void area_outlines_draw(area_outlines *self, workbench *bench);
