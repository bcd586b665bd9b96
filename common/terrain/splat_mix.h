/* Any number of materials at one place, on their way into the four slots of a splat sample. */
#pragma once

#include "terrain/surface_page.h"

enum { SPLAT_MIX_ROOM = 24 };

typedef struct splat_mix {
    size_t count;
    float total;
    uint8_t ids[SPLAT_MIX_ROOM];
    float weights[SPLAT_MIX_ROOM];
} splat_mix;

static inline void splat_mix_clear(splat_mix *self) {
    self->count = 0;
    self->total = 0;
}

/* A weight that is not above zero is ignored. At most SPLAT_MIX_ROOM - SPLAT_SLOTS different ids. */
void splat_mix_add(splat_mix *self, uint8_t id, float weight);

/* Lays the mix, which is not empty, over `below` with an opacity from 0 to 1, and keeps the four strongest. Uses it up.
 */
splat_sample splat_mix_over(splat_mix *self, float opacity, splat_sample below);
