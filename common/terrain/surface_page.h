/* What splat and colour pages hold. Samples lie where a height page's do, and rows run from south to north. */
#pragma once

#include "terrain/page_key.h"

enum { SPLAT_SLOTS = 4, SPLAT_FULL = 255, MATERIAL_AUTOMATIC = 0 /* the id that means "by slope and altitude" */ };

/* The strongest comes first, no id comes twice, and the weights sum to SPLAT_FULL. A slot without weight has id 0. */
typedef struct splat_sample {
    uint8_t ids[SPLAT_SLOTS], weights[SPLAT_SLOTS];
} splat_sample;

static const splat_sample SPLAT_DEFAULT = {{MATERIAL_AUTOMATIC}, {SPLAT_FULL}};

/* 0 where the sample does not hold the material. */
static inline int32_t splat_sample_weight(const splat_sample *sample, uint8_t id) {
    int32_t weight = 0;
    for (int slot = 0; slot < SPLAT_SLOTS; slot++) weight += sample->weights[slot] & -(sample->ids[slot] == id);
    return weight;
}

typedef struct splat_page {
    splat_sample samples[PAGE_SAMPLES];
} splat_page;

/* An sRGB colour, and how far it takes the place of the materials' mean colour. At strength 0 all four are 0. */
typedef struct color_page {
    uint8_t rgba[PAGE_SAMPLES][4];
} color_page;

/* Lays `own`, with levels from 0 to 1, over a sample of a colour page. Only `kept` of the strength below remains. */
void color_lay_over(const float own[4], float kept, uint8_t *sample);
