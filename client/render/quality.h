/* What each quality setting spends. */
#pragma once

#include <stdbool.h>

typedef struct thing_quality {
    float reaches_m[3];      /* of the instances of each level of scatters */
    float detail;            /* multiplies the distances at which levels of detail and impostors take over */
    int triangles;           /* of the whole frame, past which scattered meshes give way to impostors sooner */
    float shadow_radii_m[3]; /* of the cascades; 0 ends them */
    int shadow_side;         /* of each, at most */
    int picture_side;        /* of each picture of a model */
    int canopy_blocks;       /* across each of its levels */
    bool has_mesh_shadows;   /* in the first cascade; otherwise cards cast all those of scatters */
    bool blends_views;       /* of an impostor; otherwise it shows the nearest */
} thing_quality;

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
    bool has_moving_water; /* and wind, which keep a still window drawing */
    thing_quality things;
} quality;

typedef enum quality_level { QUALITY_LOW, QUALITY_MEDIUM, QUALITY_HIGH, QUALITY_COUNT } quality_level;

extern const char *const quality_names[QUALITY_COUNT + 1];
extern const quality qualities[QUALITY_COUNT];
