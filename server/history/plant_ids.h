/* Gives scatters the numbers that their brushwork is stored under. A number that has been used is never given again, so
 * one scatter's plants cannot show as another's, whatever is deleted or brought back. */
#pragma once

#include "history/world.h"

/* Sets `*id`. If the scatter has none, it gets one, and that change is appended to `effects`. `scatter` is the caller's
 * to change: an object of `objects`, or a copy of one. */
status plant_ids_give(const mission *objects, const brushwork *strokes, object *scatter, buffer *effects, uint8_t *id,
                      fault *why);

/* For a scatter that comes from a file: keeps the id that it brings, unless another has it. `is_new` if the world has
 * never had this scatter, and must then have no brushwork under that id either. */
void plant_ids_adopt(object *scatter, bool is_new);
