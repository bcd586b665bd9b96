/* What the generators of plants and rocks share: vectors, chance, and the pieces that their meshes are made of. */
#pragma once

#include "base/numbers.h"
#include "models/model.h"
#include "textures/canvas.h"
#include "textures/tiling_noise.h"

#include <math.h>

#define FULL_TURN ((float)(2 * PI))
#define GOLDEN_TURN 2.39996323f

typedef struct xyz {
    float x, y, z;
} xyz;

static inline xyz xyz_step(xyz from, xyz way, float far) {
    return (xyz){from.x + way.x * far, from.y + way.y * far, from.z + way.z * far};
}

static inline xyz xyz_between(xyz a, xyz b, float t) {
    return xyz_step(a, xyz_step(b, a, -1), t);
}

static inline float xyz_dot(xyz a, xyz b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline xyz xyz_cross(xyz a, xyz b) {
    return (xyz){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline float xyz_length(xyz a) {
    return sqrtf(xyz_dot(a, a));
}

/* Up, if it has no length. */
static inline xyz xyz_unit(xyz a) {
    float length = xyz_length(a);
    return length > 1e-9f ? xyz_step((xyz){0}, a, 1 / length) : (xyz){0, 0, 1};
}

/* Of length 1. `rise` is its Z. */
static inline xyz xyz_towards(float radians, float rise) {
    float level = sqrtf(1 - rise * rise);
    return (xyz){level * cosf(radians), level * sinf(radians), rise};
}

static inline float growth_mix(float from, float to, float t) {
    return from + t * (to - from);
}

/* A repeatable run of random numbers. C leaves the order of arguments open, so draw only one in a statement. */
typedef struct chance {
    uint32_t seed, drawn;
} chance;

static inline float chance_between(chance *self, float low, float high) {
    return growth_mix(low, high, tiling_random(self->seed, self->drawn++));
}

xyz chance_direction(chance *self);

/* A part of a picture, in texels. */
typedef struct picture_area {
    int left, top, width, height;
} picture_area;

enum { PICTURE_SIDE = 512 };

/* All of a vertex but its place in the picture. */
typedef struct growth_point {
    xyz at, normal;      /* the normal has any length */
    paint shade;         /* linear light, from 0 to 1 */
    float wind, flutter; /* likewise */
} growth_point;

/* `across` and `down` run from 0 to 1 over the area. */
uint32_t growth_add_vertex(model_draft *onto, const growth_point *point, picture_area area, float across, float down);

/* Joins the last `columns` x `rows` vertices, which came row by row. From its front, columns run right and rows up. */
void growth_join_grid(model_draft *onto, int columns, int rows);

/* A point on the axis of a trunk or a branch. */
typedef struct limb_joint {
    xyz at;
    float radius, shade, wind;
} limb_joint;

/* A tube with open ends. `bark` is as tall as the picture, so that it repeats along the limb. */
void growth_add_limb(model_draft *onto, const limb_joint *joints, int count, int sides, picture_area bark);

/* A trunk's radius at a share of its height, as a share of that at breast height. It flares into its roots. */
float growth_taper(float share);
