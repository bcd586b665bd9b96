#include "render/model_quads.h"

#include "base/numbers.h"

#include <math.h>

enum { LOOK_AHEAD = 12 }; /* triangles; meshes are ordered for a vertex cache, so neighbours come soon */

static float to_srgb(float linear) {
    return linear <= 0.0031308f ? 12.92f * linear : 1.055f * powf(linear, 1 / 2.4f) - 0.055f;
}

static uint8_t to_byte(float share) {
    return (uint8_t)(255 * clamp(share, 0, 1) + 0.5);
}

/* Cigolle and others, "A Survey of Efficient Representations for Independent Unit Vectors" (2014). */
static void pack_normal(const float normal[3], uint8_t out[2]) {
    float sum = MAX(fabsf(normal[0]) + fabsf(normal[1]) + fabsf(normal[2]), 1e-6f);
    for (int i = 0; i < 2; i++) {
        float folded = normal[2] >= 0 ? normal[i] / sum : copysignf(1 - fabsf(normal[1 - i]) / sum, normal[i]);
        out[i] = (uint8_t)(127.5f + 127 * folded);
    }
}

static quad_vertex dress(const terrane_finish *finish, finish_layers layers) {
    return (quad_vertex){.color = {to_byte(to_srgb(finish->color[0])), to_byte(to_srgb(finish->color[1])),
                                   to_byte(to_srgb(finish->color[2])), to_byte(finish->color[3])},
                         .color_layer = (uint8_t)(layers.color + 1),
                         .normal_layer = (uint8_t)(layers.normal + 1),
                         .cutoff = to_byte(finish->alpha_cutoff),
                         .flags = finish->two_sided ? QUAD_TWO_SIDED : 0};
}

static quad make_quad(const terrane_model *model, const uint32_t indices[4], quad_vertex dressed) {
    quad made;
    for (int i = 0; i < 4; i++) dressed.flags |= model->vertices[indices[i]].flutter ? QUAD_LEAF : 0;
    for (int i = 0; i < 4; i++) {
        const terrane_vertex *from = &model->vertices[indices[i]];
        quad_vertex *to = &made.corners[i];
        *to = dressed;
        for (int c = 0; c < 3; c++) to->position[c] = from->position[c];
        for (int c = 0; c < 4; c++) to->color[c] = (uint8_t)((dressed.color[c] * from->color[c] + 127) / 255);
        pack_normal(from->normal, to->normal);
        to->wind = from->wind, to->flutter = from->flutter;
        to->uv[0] = from->uv[0], to->uv[1] = from->uv[1];
    }
    return made;
}

/* False, leaving `out`, unless the triangles share an edge and face the same way. */
static bool join(const uint32_t first[3], const uint32_t second[3], uint32_t out[4]) {
    for (int i = 0; i < 9; i++) {
        int a = i / 3, b = i % 3;
        if (first[a] != second[b] || first[(a + 2) % 3] != second[(b + 1) % 3]) continue;
        out[0] = first[a], out[1] = first[(a + 1) % 3], out[2] = second[(b + 2) % 3], out[3] = first[(a + 2) % 3];
        return true;
    }
    return false;
}

static void add_part(const terrane_model *model, const terrane_model_part *part, quad_vertex dressed, quad_list *out) {
    const uint32_t *indices = model->indices + part->first_index;
    size_t count = part->index_count / 3;
    uint32_t taken = 0; /* a bit for each triangle from the present one on */
    for (size_t i = 0; i < count; i++, taken >>= 1) {
        if (taken & 1) continue;
        const uint32_t *own = indices + 3 * i;
        uint32_t corners[4] = {own[0], own[1], own[2], own[2]};
        for (size_t ahead = 1; ahead <= LOOK_AHEAD && i + ahead < count; ahead++) {
            if (taken >> ahead & 1 || !join(own, own + 3 * ahead, corners)) continue;
            taken |= 1u << ahead;
            break;
        }
        ARRAY_PUSH(out, make_quad(model, corners, dressed));
    }
}

void model_quads_make(const terrane_model *model, uint32_t level, const finish_layers *layers, quad_list *out) {
    for (uint32_t i = 0; i < model->levels[level].part_count; i++) {
        const terrane_model_part *part = &model->parts[model->levels[level].first_part + i];
        add_part(model, part, dress(&model->finishes[part->finish], layers[part->finish]), out);
    }
}
