/* Heights below level 0: the triangles of level 0, plus a residual that goes up through the layers.
 *
 * A layer with detail is applied to the fine heights themselves, and the residual is what level 0 lacks of the result.
 * Brushwork adds its own residual. Any other layer only passes on as much of the residual as its blend lets through.
 * Each sample is worked out from the layers around it alone, so pages with and without detail meet without a seam. */
#pragma once

#include "compose/composer.h"

/* Applies the steps from `start` up to `end` to what `part` of the page holds. They never end inside a group. */
typedef void step_runner(composer *tool, const page_plan *plan, size_t start, size_t end, rect part, height_page *page);

/* Working memory of one thread. Release it with free(). */
typedef struct fine_heights fine_heights;

fine_heights *fine_heights_create(step_runner *run, composer *tool);

/* `part` of the page has no holes yet. It gets them, and heights that are still to be quantized. */
void fine_heights_compose(fine_heights *self, const page_plan *plan, rect part, height_page *page);
