/* A dab that changes a layer's heights: those that shape the ground, and erase.
 *
 * In a finer world, a dab changes level 0 first. It then looks at the finer samples only where it has a sharp edge or
 * has to act on detail, and stores what they still lack. So a wide, soft dab costs what it does in a world of 1 m. */
#pragma once

#include "compose/cover.h"
#include "history/world.h"
#include "terrain/brush.h"

/* `above` covers the dab's samples of level 0, and names the layer. Appends the strokes. */
status height_dab_write(world *target, const brush_dab *dab, const cover *above, buffer *effects, fault *why);
