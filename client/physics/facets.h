/* The triangles of solid things near a place, and the nearest points on them. */
#pragma once

#include "base/memory.h"
#include "physics/environment.h"

typedef struct facet {
    vector corners[3];
    vector normal; /* of its front */
} facet;

/* Starts as {0}. */
typedef struct facets {
    facet *items;
    size_t count, capacity;
} facets;

/* Replaces them with those that reach into a box. False if some have not come. Their order does not depend
 * on how they came, so a script gives the same result on any link. */
bool facets_gather(facets *self, const environment *around, vector low, vector high);
void facets_free(facets *self);

/* Changes when they do. */
uint64_t facets_signature(const facets *self);

/* Whether a point lies straight over or under the triangle, along its normal. */
bool facet_spans(const facet *self, vector point);

/* Whether the segment passes through it, and where. */
bool facet_is_crossed(const facet *self, vector from, vector to, vector *out);

vector facet_nearest(const facet *self, vector point);

typedef struct nearest_pair {
    vector on_facet, on_segment;
} nearest_pair;

nearest_pair facet_nearest_to_segment(const facet *self, vector from, vector to);
