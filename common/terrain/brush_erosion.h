/* One shower on a patch of ground: water cuts gullies, and slopes too steep to stand shed scree. */
#pragma once

#include <stdint.h>

/* In place, on heights in millimetres that are `spacing_m` apart. Level ground stays as it is. */
void brush_erode(double *mm, int32_t width, int32_t height, double spacing_m);
