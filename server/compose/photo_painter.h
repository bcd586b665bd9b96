/* Composes photo pages: the photographs in their order, and then all paint over them. */
#pragma once

#include "compose/brush_levels.h"
#include "compose/composer.h"
#include "terrain/photo_page.h"

/* How much a brush layer has painted in the middle of each of the page's cells, with all materials together. A shared
 * reference, or NULL for nothing. */
brush_samples *photo_painter_find_paint(brush_levels *planes, page_key key);

/* Overwrites the strengths of `part`. The colours are coded as a whole, so they are made anew for all of the page,
 * unless `part` is less than that and the page has them from the same photographs. The plan's steps are photographs,
 * and the paint of brush layers. */
void photo_painter_run(raster_reader *reader, const page_plan *plan, rect part, photo_page *page);
