/* A picture of bark and foliage while it is painted. It starts transparent. Places are in texels, from its top left. */
#pragma once

#include "plants/growth.h"

typedef struct sheet {
    uint8_t texels[PICTURE_SIDE][PICTURE_SIDE][4];
} sheet;

/* Opaque. */
void sheet_set(sheet *self, int x, int y, paint color);

/* Gives an area a colour and no alpha. A filter then finds that colour beside a leaf, in place of black. */
void sheet_prime(sheet *self, picture_area area, paint color);

/* A place, and a bearing from it in radians: 0 is up the picture, and more turns right. */
typedef struct sheet_pen {
    float x, y, bearing;
} sheet_pen;

static inline sheet_pen sheet_pen_moved(sheet_pen from, float far, float turn) {
    return (sheet_pen){from.x + far * sinf(from.bearing), from.y - far * cosf(from.bearing), from.bearing + turn};
}

/* These stay two texels within `area`, which is in the pen's coordinates. */
void sheet_draw_line(sheet *self, picture_area area, sheet_pen from, float length, float width, paint color);

/* Pointed, with a midrib, and one half in shade. One that would not fit is left out. */
void sheet_draw_leaf(sheet *self, picture_area area, sheet_pen from, float length, float width, paint color);

typedef struct sheet_bark {
    uint32_t seed;
    int columns, rows; /* of plates, over a square of the picture's size; powers of two */
    paint plate, furrow, lichen;
} sheet_bark;

/* `area` is as tall as the picture. */
void sheet_draw_bark(sheet *self, picture_area area, const sheet_bark *bark);
