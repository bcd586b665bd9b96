/* Ground as maps show it: tinted from the lowest to the highest, and lit from the north-west. */
#pragma once

#include <stdint.h>

/* Writes three bytes; black where the height is NaN. */
void map_shade(double above_lowest_m, double span_m, double east_slope, double north_slope, uint8_t *rgb);
