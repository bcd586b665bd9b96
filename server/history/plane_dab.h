/* A dab that moves a layer's planes towards goals: erase, paint, tint, hole and fill. */
#pragma once

#include "compose/cover.h"
#include "history/world.h"
#include "terrain/brush.h"

/* Appends its strokes, and what lets the layer use any plane that is new to it. */
status plane_dab_write(world *target, const layer *brushed, const brush_dab *dab, const cover *above, buffer *effects,
                       fault *why);
