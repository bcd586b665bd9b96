/* What moving things share: the clock's step, gravity, the ground around them, and the water. */
#pragma once

#include "base/map.h"
#include "physics/vector.h"
#include "physics/waters.h"

#include <terrane.h>

#define PHYSICS_STEP_S (1.0 / 60)
#define GRAVITY_M_PER_S2 9.81
#define TERMINAL_M_PER_S 60.0 /* of anything that falls through air */

typedef struct surroundings {
    terrane_client *client;
    terrane_probe *probe;

    map kept_pages, former_pages; /* holds of this round, and those of the last that it has not named yet */

    waters water;
} surroundings;

surroundings surroundings_open(terrane_client *client);
void surroundings_close(surroundings *self);

/* Each round, name every place whose ground is to be streamed, and then end the round: that lets go of the rest, takes
 * note of changed water, and tells whether all has come. Ground beyond the client's limit of held pages is left out. */
void surroundings_keep(surroundings *self, vector place);
bool surroundings_end_round(surroundings *self);

typedef struct ground_sample {
    terrane_ground kind;
    double height; /* also in a hole */
    vector normal;
} ground_sample;

/* Beyond the world's edge, the ground is that at the edge. */
ground_sample surroundings_ground(const surroundings *self, double x, double y);

/* What the air does to a velocity in one step. */
vector surroundings_drag(vector velocity);

vector surroundings_confine(vector place); /* to the world */
