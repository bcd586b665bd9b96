/* The protected areas, outlined on the ground, so that a refusal is no surprise. */
#pragma once

#include "editor/workbench.h"

enum { FENCES_MAX = 16 }; /* drawn at once; the nearest are */

typedef struct fence {
    char caption[160];
    double x0, y0, x1, y1;
    bool keeps_you_out;
} fence;

/* Starts as {0}. */
typedef struct fences {
    terrane_request request;
    double asked_s;
    fence nearest[FENCES_MAX];
    size_t count;
} fences;

void fences_draw(fences *self, workbench *bench);
