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

/* The mean of one channel over a square around a pixel. */
double image_mean(image self, int x, int y, int radius, int channel);

/* The light that an sRGB value from 0 to 255 stands for. */
double image_linear(double shown);

/* Pixels for one unit across at one unit ahead: the picture is 60 degrees high. */
static inline double image_focal_pixels(image self) {
    return self.height / 2.0 / tan(M_PI / 6);
}

/* Saves a PNG whose pixels `paint` gives as red * 65536 + green * 256 + blue. */
void image_save(const char *path, int width, int height, double (*paint)(int column, int row));
void image_save_plain(const char *path, int side, int color);
