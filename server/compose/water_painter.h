/* Composes water pages, from lakes, rivers, and the roads that rivers pass under. The ground has no part in them. */
#pragma once

#include "compose/composer.h"
#include "terrain/water_page.h"

/* A river's water reaches this far into its banks, so that the ground's triangles make its edge. Coarser levels than
 * the second have no banks to speak of. */
#define WATER_INTO_BANK_M 1.25

/* Roads are narrower than a cell on levels above the first of these. A river is left out once it is narrower than about
 * a pixel. */
enum { WATER_COARSEST_ROAD_LEVEL = 3, WATER_WIDTHS_PER_SAMPLE = 12 };

typedef struct water_painter water_painter;

/* One per thread. Release it with free(). */
water_painter *water_painter_create(void);

void water_painter_run(water_painter *self, const page_plan *plan, rect part, water_page *page);
