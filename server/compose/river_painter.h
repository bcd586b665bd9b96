/* Carves the beds of rivers into a page of heights, and gives them banks. Their order does not matter: no dyke reaches
 * into another river, nor into a lake or the sea that the river has come down to. */
#pragma once

#include "compose/composer.h"

typedef struct river_painter river_painter;

/* One per thread. */
river_painter *river_painter_create(const kernels *loops);
void river_painter_destroy(river_painter *self);

/* A sample's result depends on its own height in `mm` alone. */
void river_painter_apply(river_painter *self, const page_plan *plan, rect part, int32_t *mm);
