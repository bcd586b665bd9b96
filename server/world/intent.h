/* Checks what someone asks for against the world as it is, and works out the effects. Nothing is changed. */
#pragma once

#include "terrain/brush.h"
#include "world/world.h"

/* A `layer_id` of 0 means the top brush layer. */
status intent_brush(world *self, uint32_t layer_id, const brush_dab *dab, buffer *effects, fault *why);

/* `pairs` holds texts, a field's name and its value in turn, and may be hostile. */
status intent_set(world *self, uint32_t object_id, bytes pairs, buffer *effects, fault *why);
