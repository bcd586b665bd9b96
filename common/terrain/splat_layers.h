/* A splat page as one channel of weights for each material: the quick way for a few materials that blend everywhere,
 * and the shortest for a single one. */
#pragma once

#include "terrain/grid_codec.h"
#include "terrain/surface_page.h"

/* False, with nothing written, if the page has many materials, or if equal weights do not have the lower id first. */
bool splat_layers_encode(grid_codec *codec, const splat_page *page, buffer *out);

/* The input may be hostile; if `in` has failed afterwards, `out` holds nothing usable. */
void splat_layers_decode(grid_codec *codec, wire_reader *in, splat_page *out);

/* 0 where the sample does not hold the material. */
static inline int32_t splat_layers_weight(const splat_sample *sample, uint8_t id) {
    int32_t weight = 0;
    for (int slot = 0; slot < SPLAT_SLOTS; slot++) weight += sample->weights[slot] & -(sample->ids[slot] == id);
    return weight;
}
