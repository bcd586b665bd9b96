/* What moving things share: the clock's step, gravity, the ground and the things around them, and the water. */
#pragma once

#include "base/map.h"
#include "physics/vector.h"

#include <terrane.h>

#define PHYSICS_STEP_S (1.0 / 60)
#define GRAVITY_M_PER_S2 9.81
#define TERMINAL_M_PER_S 60.0 /* of anything that falls through air */

typedef struct environment {
    terrane_client *client;
    terrane_probe *probe;
    terrane_solids *solids;

    map kept_pages, former_pages; /* holds of this round, and those of the last that it has not named yet */
} environment;

environment environment_open(terrane_client *client);
void environment_close(environment *self);

/* Each round, name every place whose ground and things are to be streamed, and then end the round: that lets go of
 * the rest, and tells whether all has come. Ground beyond the client's limit of held pages is left out. */
void environment_keep(environment *self, vector place);
bool environment_end_round(environment *self);

/* Of the ground's triangles within `reach_m` of a place: the world's where they have detail, and otherwise 1. */
double environment_spacing_m(const environment *self, vector place, double reach_m);

typedef struct ground_sample {
    terrane_ground kind;
    double height; /* also in a hole */
    vector normal;
    bool is_thing; /* a face of one, in place of the ground */
} ground_sample;

/* Beyond the world's edge, the ground is that at the edge. */
ground_sample environment_ground(const environment *self, double x, double y);

/* The first solid thing along a path. */
terrane_ray_result environment_trace(const environment *self, vector from, vector path, terrane_thing_hit *hit);

/* Whether a place under the ground is in a tunnel or a cave: it is if the floor of a thing lies a little below. */
terrane_ray_result environment_find_cave(const environment *self, vector place);

typedef struct water_touch {
    bool is_here;   /* false while its pages have not come */
    double surface; /* -INFINITY where there is none */
    vector flow;
} water_touch;

/* The water over or under a point. A point in the ground, and below that water's bottom, has none. */
water_touch environment_water(const environment *self, vector place);

/* What the air does to a velocity in one step. */
vector environment_drag(vector velocity);

vector environment_confine(vector place); /* to the world */
