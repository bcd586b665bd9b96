/* Making a terrane_model, the plain form of everything that stands on the ground. terrane.h gives its structs, so that
 * games get them without a copy. This room takes nothing else from there. */
#pragma once

#include "base/buffer.h"
#include "base/memory.h"

#include <terrane.h>

/* Starts as {0}. Push vertices, finishes and indices with ARRAY_PUSH, and close each part and each level. */
typedef struct model_draft {
    ARRAY_OF(terrane_vertex) vertices;
    ARRAY_OF(uint32_t) indices;
    ARRAY_OF(terrane_finish) finishes;
    ARRAY_OF(terrane_picture) pictures; /* it owns their data */
    ARRAY_OF(terrane_model_part) parts;
    ARRAY_OF(terrane_model_level) levels;
    uint32_t first_solid_index, solid_index_count;
    float trunk_radius_m, trunk_height_m;
} model_draft;

/* Opaque, rough, one-sided and without pictures. The colour is in linear light. */
static inline terrane_finish model_plain_finish(float red, float green, float blue) {
    return (terrane_finish){{red, green, blue, 1}, .color_picture = -1, .normal_picture = -1, .roughness = 1};
}

/* These return its place. */
uint32_t model_add_vertex(model_draft *self, terrane_vertex added);
uint32_t model_add_finish(model_draft *self, terrane_finish added);
int32_t model_add_picture(model_draft *self, terrane_picture added); /* copies the data */

void model_add_triangle(model_draft *self, uint32_t a, uint32_t b, uint32_t c);

/* The triangles since the last part become one, unless there are none. */
void model_close_part(model_draft *self, uint32_t finish);

/* The parts since the last level become one. */
void model_close_level(model_draft *self, float error_m);

/* Makes the triangles of a closed level the ones to collide with. */
void model_make_solid(model_draft *self, size_t level);

/* Works out the box and the key, and leaves the draft empty. The model is one allocation: release it with free(). */
terrane_model *model_complete(model_draft *self);

void model_draft_free(model_draft *self);

/* The size of that allocation. */
size_t model_memory_bytes(const terrane_model *self);

size_t model_count_triangles(const terrane_model *self, size_t level);

/* A vector out of the triangle's front, twice as long as its area. */
void model_span_triangle(const terrane_vertex *a, const terrane_vertex *b, const terrane_vertex *c, double out[3]);

/* As terrane_picture_pixels. A WebP picture may be hostile. */
bool model_read_pixels(const terrane_picture *picture, uint8_t *rgba);
