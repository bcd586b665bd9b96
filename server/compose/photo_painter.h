/* Composes photo pages: the photographs in their order, and then all paint over them. */
#pragma once

#include "compose/composer.h"
#include "terrain/photo_page.h"

/* Overwrites the strengths of `part`. The colours are coded as a whole, so they are made anew for all of the page,
 * unless `part` is less than that and the page has them from the same photographs. The plan's steps are photographs,
 * and for each brush layer how much it has painted in the middle of each cell, up to PAINT_FULL. */
void photo_painter_run(raster_reader *reader, const page_plan *plan, rect part, photo_page *page);
