/* intent_brush for a large dab on the heights, with the costly part on another thread.
 *
 * The dab works from the ground as it was when it began. Two that read the same ground and overlap in time would each
 * make the whole change, so begin one only when those before it have been submitted. */
#pragma once

#include "world/intent.h"

typedef struct slow_dab slow_dab;

/* False for a dab that takes only a few milliseconds, and for every tool that is not for heights. */
bool slow_dab_is_worth_it(const brush_dab *dab);

/* Copies the dab. All but slow_dab_run are for the world's thread, and the world must outlive it. */
status slow_dab_begin(world *target, uint32_t layer_id, const brush_dab *dab, slow_dab **out, fault *why);
void slow_dab_run(slow_dab *self);

/* Fails if the layer has gone or been hidden meanwhile. */
status slow_dab_finish(world *target, slow_dab *self, edit_draft *out, fault *why);
void slow_dab_destroy(slow_dab *self);
