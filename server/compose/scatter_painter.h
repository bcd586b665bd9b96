/* Composes scatter pages. */
#pragma once

#include "compose/composer.h"
#include "compose/stamp_painter.h"
#include "terrain/scatter_page.h"

/* Overwrites `part` with the masks and the brushwork. `weights` is room for a page of them. */
void scatter_painter_run(stamp_painter *masks, const page_plan *plan, rect part, float *weights, scatter_page *page);

/* The samples of a finer page of heights whose cells lie within those of `part` of the scatter page. */
rect scatter_painter_part_under(page_key key, rect part, page_key finer);

/* Marks the cells that hold a hole of that page, within the part that the call above gave. */
void scatter_painter_open(page_key key, page_key finer, const height_page *heights, rect under, scatter_page *page);
