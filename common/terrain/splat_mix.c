#include "terrain/splat_mix.h"

#include "base/numbers.h"

#include <assert.h>

void splat_mix_add(splat_mix *self, uint8_t id, float weight) {
    if (!(weight > 0)) return;
    size_t place = 0;
    while (place < self->count && self->ids[place] != id) place++;
    if (place == self->count) {
        assert(self->count < SPLAT_MIX_ROOM);
        self->ids[self->count] = id;
        self->weights[self->count++] = 0;
    }
    self->weights[place] += weight;
    self->total += weight;
}

/* Brings the strongest `count` to the front, in order. Of equal ones the lower id goes first. */
static void sort_front(splat_mix *self, size_t count) {
    for (size_t place = 0; place < count; place++) {
        for (size_t other = place + 1; other < self->count; other++) {
            float weight = self->weights[other];
            uint8_t id = self->ids[other];
            if (weight < self->weights[place] || (weight == self->weights[place] && id > self->ids[place])) continue;
            self->weights[other] = self->weights[place], self->weights[place] = weight;
            self->ids[other] = self->ids[place], self->ids[place] = id;
        }
    }
}

splat_sample splat_mix_over(splat_mix *self, float opacity, splat_sample below) {
    float scale = opacity / self->total, sum = 0;
    for (size_t i = 0; i < self->count; i++) self->weights[i] *= scale;
    for (size_t slot = 0; slot < SPLAT_SLOTS; slot++)
        splat_mix_add(self, below.ids[slot], (1 - opacity) * (float)below.weights[slot] / SPLAT_FULL);
    sort_front(self, MIN(self->count, SPLAT_SLOTS));
    self->count = MIN(self->count, SPLAT_SLOTS);
    for (size_t i = 0; i < self->count; i++) sum += self->weights[i];
    if (!(sum > 0)) return below;

    int left = SPLAT_FULL; /* the strongest takes up what rounding the others leaves */
    for (size_t i = 1; i < self->count; i++) {
        int weight = (int)(self->weights[i] / sum * SPLAT_FULL + 0.5f);
        self->weights[i] = (float)weight;
        left -= weight;
    }
    self->weights[0] = (float)left;
    sort_front(self, self->count);
    splat_sample mixed = {{0}, {0}};
    for (size_t i = 0; i < self->count && self->weights[i] > 0; i++) {
        mixed.ids[i] = self->ids[i];
        mixed.weights[i] = (uint8_t)self->weights[i];
    }
    return mixed;
}
