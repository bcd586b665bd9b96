/* A simulated client with ground to stand on. */
#pragma once

#include "physics/physics_world.h"
#include "support/simulation.h"

#define ROUGH_LAND                                                                                                     \
    "new TerrainStamp(Land) { generator = ridged; featureSize = 64; heightRange = 0 25; size = 4400000 4400000; };"

/* Level ground at 0, with a hole of about 8 x 8 m around the origin. */
#define PIT "new TerrainStamp(Pit) { generator = flat; size = 8 8; hole = 1; };"

typedef struct footing {
    simulation *sim;
    terrane_client *client;
} footing;

footing footing_start(const char *objects);

/* On ground whose height within 100 m of the origin is a function of X, beside any other objects. */
footing footing_start_on_profile(double (*height_at)(double x), const char *objects);

/* Brings the level-0 pages of a rectangle, and leaves them in the cache. */
void footing_fetch(footing self, double x0, double y0, double x1, double y1);

/* Edits. Each returns when the client's pages show it. */
void footing_raise(footing self, double x, double y, double radius, double metres, double hardness);
void footing_set(footing self, const char *name, const char *field, const char *value);

/* Requires the ground to be here. */
double footing_height(footing self, double x, double y);

/* Lets time pass, waiting before each step for the ground that it needs. */
void footing_play(footing self, physics_world *play, walker_input input, double seconds);

/* Ends both. */
void footing_finish(footing self, physics_world *play);
