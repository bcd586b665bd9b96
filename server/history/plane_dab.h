/* A dab that moves a layer's holes, tint or paint towards goals: erase, paint, tint, hole and fill. */
#pragma once

#include "history/world.h"
#include "terrain/brush.h"

/* Appends its strokes, and what lets the layer use any plane that is new to it. */
status plane_dab_write(world *target, const layer *brushed, const brush_dab *dab, buffer *effects, fault *why);
