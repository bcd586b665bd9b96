/* Throws a cloud of bodies. */
#pragma once

#include "physics/bodies.h"

typedef struct confetti_desc {
    size_t count;
    vector place;      /* the middle of the cloud's underside; where the ground is higher, it is too, but in a cave */
    vector velocity;   /* each body's differs a little, unless this is zero */
    solid_shape shape; /* SOLID_SHAPE_COUNT for all in turn */
    uint32_t seed;
} confetti_desc;

/* How far a cloud of that many reaches from its middle. */
double confetti_reach_m(size_t count);

/* A cloud ahead of an eye, flying the way that it looks. */
confetti_desc confetti_from_eye(const terrane_pose *eye, size_t count);

/* Returns the id of the first body. The others follow it. */
uint32_t confetti_throw(bodies *into, const environment *around, const confetti_desc *desc);

/* The unit vector that an eye looks along. */
vector confetti_aim(const terrane_pose *eye);
