/* Which ribbons cover a place, and how far. shaders/roads.glsl does the same for the picture. */
#pragma once

#include "stream/ribbon_set.h"

#define ALL_RIBBONS (~0u)
#define RIBBON_EDGE_M 0.1 /* how wide an edge is, close up */

/* The upper first. The weights sum to at most 1, and are 0 where there is none. */
typedef struct ribbon_cover {
    terrane_share shares[2];
} ribbon_cover;

/* Edges are `blur_m` wide. `kinds` has a bit for each terrane_ribbon_kind that counts; decks never do. */
ribbon_cover ribbon_cover_at(ribbon_set *ribbons, unsigned kinds, double x, double y, double blur_m);
