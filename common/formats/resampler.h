/* Reads one grid at the samples of another, which may lie on another map. Not for other rooms. */
#pragma once

#include "formats/grid_source.h"

/* How far a grid goes on past its samples. There it keeps its slope, so that it meets a neighbour without a step. */
typedef struct resampler_rim {
    double reach;         /* in samples, past the outermost ones */
    float least_coverage; /* beside missing data: the share of a place's four neighbours that must be there */
    bool stays_in_range;  /* of the samples read so far, so that a long reach makes no new lowest or highest point */
} resampler_rim;

enum { RESAMPLER_CERTAIN = 255 };

typedef struct resampler resampler;

/* Borrows both grids. `target` has its map already, and may get its layout later. Two grids without a map lie on one
 * plane. NULL if no way leads from one map to the other. */
resampler *resampler_create(grid_source *source, const grid_source *target, resampler_rim rim);
void resampler_destroy(resampler *self);

/* A place in the source, on the target's map. False if that does not reach it. */
bool resampler_project(const resampler *self, double column, double row, double out[2]);

/* The box on the target's map that holds the source with `margin` samples around it. */
bool resampler_find_outline(const resampler *self, double margin, area *out);

/* Fills `out` for a window of the target, with NaN where the source has nothing. `certainty` may be NULL. It gets
 * RESAMPLER_CERTAIN between samples, less the further a value was extrapolated, and 0 for NaN. */
status resampler_read(resampler *self, rect window, float *out, uint8_t *certainty, fault *why);
