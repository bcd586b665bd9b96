/* Screenshots, and measures of them. */
#pragma once

#include "support/programs.h"

typedef struct image {
    int width, height;
    uint8_t (*rgb)[3]; /* the top row first; lasts until the test ends */
} image;

image image_load_png(const char *path);

/* Asks a client for a screenshot. */
image image_take(process *client);

static inline const uint8_t *image_pixel(image self, int x, int y) {
    return self.rgb[y * self.width + x];
}

int image_count_black(image self);

/* How many pixels differ by more than `tolerance` in some channel. */
int image_count_different(image a, image b, int tolerance);
