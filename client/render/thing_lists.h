/* What a frame draws of things, for each depth slice and each cascade of shadows. Levels of detail are chosen here. Two
 * that follow each other share the pixels between them over a stretch of distance, so no switch shows. */
#pragma once

#include "render/impostors.h"
#include "render/shadow_map.h"

#define FADE_SHARE 0.14f /* of the distance at which a level has taken over; shaders/card.vert repeats it */

/* One model where it stands. */
typedef struct thing {
    const gpu_model *model;
    float place[3]; /* from the eye */
    float angle;    /* radians */
    float scale[3];
    float tint; /* from -1 to 1 */
} thing;

typedef struct thing_batch {
    run_lists meshes, grass, stands; /* a stand's quads are the cards of its instances */
    run_list cards;                  /* of one quad each */
} thing_batch;

/* How a thing ends in the distance. */
typedef enum thing_end {
    END_IN_NOTHING,
    END_IN_STAND, /* whose cards another list has */
    END_IN_CARD
} thing_end;

typedef struct listed_thing {
    thing what;
    thing_end end;
    unsigned slices;
    float distance_m;
    float reach_m; /* its distance if it had scale 1, and likewise the one at which its meshes end */
    float end_m;
} listed_thing;

typedef struct thing_lists {
    thing_batch slices[DEPTH_SLICES], cascades[MAX_CASCADES];
    ARRAY_OF(listed_thing) seen_things;
    float detail; /* what finishing has multiplied the distances of all switches by */
    uint64_t instances;

    const scene *seen;
    const shadow_map *shadows;
    float focal_pixels, side_cosines[2];
} thing_lists;

void thing_lists_begin(thing_lists *self, const scene *seen, const shadow_map *shadows);
void thing_lists_free(thing_lists *self);

/* A bit for each depth slice in which a sphere may be seen. */
unsigned thing_lists_find_slices(const thing_lists *self, const float middle[3], float radius_m);

/* The sphere around a thing. Returns its radius. */
float thing_lists_bound(const thing *what, float middle[3]);

/* Notes a thing that is seen in these slices. `end_m` is for scale 1 and full detail. */
void thing_lists_add(thing_lists *self, const thing *what, unsigned slices, thing_end end, float end_m);

/* At once: a thing's shadow, as a mesh or as a card, and a tuft of grass, whose tint is how much it stands out. */
void thing_lists_add_shadow(thing_lists *self, const thing *what, unsigned cascades, bool may_be_card);
void thing_lists_add_grass(thing_lists *self, const thing *what, unsigned slices, float distance_m);

/* Of what is listed for the slices so far. */
size_t thing_lists_count_triangles(const thing_lists *self);

/* Lists the things that were noted, nearest first. All switches come nearer until their meshes fit into `triangles`. */
void thing_lists_finish(thing_lists *self, size_t triangles);
