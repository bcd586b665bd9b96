/* A level of a model as the GPU takes it: quads with four vertices of their own, each of which carries its finish. Any
 * run of quads can thus be drawn with one set of indices. shaders/thing.vert reads them. */
#pragma once

#include "base/memory.h"

#include <terrane.h>

enum { QUAD_TWO_SIDED = 1, QUAD_LEAF = 2 };

typedef struct quad_vertex {
    float position[3];
    uint8_t normal[2]; /* octahedral */
    uint8_t wind, flutter;
    float uv[2];
    uint8_t color[4];                  /* sRGB and alpha, with the finish's */
    uint8_t color_layer, normal_layer; /* counted from 1; 0 for none */
    uint8_t cutoff, flags;
} quad_vertex;

/* Its triangles are 0 1 3 and 0 3 2. One without a partner leaves the second without an area. */
typedef struct quad {
    quad_vertex corners[4];
} quad;

typedef ARRAY_OF(quad) quad_list;

/* Where a finish has its pictures; -1 for none. */
typedef struct finish_layers {
    int color, normal;
} finish_layers;

/* Appends to `out`. `layers` has an entry for each finish. */
void model_quads_make(const terrane_model *model, uint32_t level, const finish_layers *layers, quad_list *out);
