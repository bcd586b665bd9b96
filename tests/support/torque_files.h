/* Torque terrains and pictures for tests, written and read from the formats' descriptions, apart from the product. */
#pragma once

#include "support/check.h"

/* Arrays start with the southern row, and last until the test ends. */
typedef struct test_terrain {
    int side, name_count;
    uint16_t *codes;
    uint8_t *indices;
    const char *names[256];
} test_terrain;

/* With the materials "grass_a" and "rock_b", the first everywhere. */
test_terrain terrain_make(int side, int (*code_at)(int x, int y));

/* Each of these makes the folders on its path. */
void terrain_save(const test_terrain *self, const char *path);
void write_text_in_folder(const char *path, const char *text);

/* The side must be 256. The first two names get a weight of 255 - x and x. */
void terrain_save_version_3(const test_terrain *self, const char *path);

/* Version 7. */
test_terrain terrain_load(const char *path);

/* An 8-bit PNG with 1, 3 or 4 channels. `color_at` gives 0xRRGGBBAA, and row 0 is the top. */
void picture_save(const char *path, int width, int height, int channels, uint32_t (*color_at)(int column, int row));

/* The content of a file, until the test ends. */
bytes file_content(const char *path);
