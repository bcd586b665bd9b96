/* Tells whether the stored brush pages of each plane's own level are the sum of all strokes. It keeps one number for
 * each page: a weighted sum of its samples, to which each stroke adds its own. */
#pragma once

#include "history/effect.h"
#include "store/damage.h"

typedef struct brush_sums brush_sums;

/* Starts with the brushwork that the world was made with. Destroy it also after a failure. */
status brush_sums_create(store *file, brush_sums **out, fault *why);
void brush_sums_destroy(brush_sums *self);

status brush_sums_add(brush_sums *self, const effect *stroke, fault *why);

/* Once. Tells of each page that differs or is missing, and passes over those that fail their checksum. */
status brush_sums_compare(brush_sums *self, void (*differs)(void *context, const damage *found), void *context,
                          fault *why);
