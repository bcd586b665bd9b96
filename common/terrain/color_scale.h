/* People write colours from 0 to 1, or from 0 to 255. The largest of the three numbers tells which. */
#pragma once

/* The most that a colour may hold and still count to 1. Light may be brighter than white, as Torque's suns are. */
enum { COLOR_BRIGHTEST_PAINT = 1, COLOR_BRIGHTEST_LIGHT = 8 };

/* The number that stands for white: 1 or 255. */
static inline double color_scale_white(const double rgb[3], int brightest) {
    return rgb[0] > brightest || rgb[1] > brightest || rgb[2] > brightest ? 255 : 1;
}
