/* What each quality setting spends. */
#pragma once

#include <stdbool.h>

typedef struct quality {
    int reach;             /* samples of each level around the eye, which decides how crisp far ridges are */
    float error_pixels;    /* how far the worst sample of a patch may be from its place before a finer level shows */
    int triangles;         /* of the ground, past which every level ends nearer */
    int relief_blocks;     /* a frame's worth of relief that is merely out of date */
    int most_materials;    /* in one pixel */
    int reflection_steps;  /* in search of ground that water mirrors */
    int samples_across;    /* of a pixel */
    bool drafts_motion;    /* at half the width and height, while the eye moves in a window */
    bool is_anisotropic;   /* where the driver can */
    bool has_moving_water; /* which keeps a still window drawing */
} quality;

typedef enum quality_level { QUALITY_LOW, QUALITY_MEDIUM, QUALITY_HIGH, QUALITY_COUNT } quality_level;

extern const char *const quality_names[QUALITY_COUNT + 1];
extern const quality qualities[QUALITY_COUNT];
