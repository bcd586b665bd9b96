/* intent_brush in three steps, so that the costly one in the middle can run on another thread.
 *
 * A dab on the heights works from the ground as it was when it began. Two that read the same ground and overlap in time
 * would each make the whole change, so begin one only when those before it have been submitted. Any other dab is worked
 * out again at its finish if the brushwork under it has changed. */
#pragma once

#include "world/intent.h"

typedef struct dab_work dab_work;

/* False for a dab that takes only a few milliseconds. */
bool dab_work_is_slow(const brush_dab *dab);

/* Copies the dab. All but dab_work_run are for the world's thread, and the world must outlive it. Destroy `*out` also
 * after a failure. */
status dab_work_begin(world *target, uint32_t layer_id, const brush_dab *dab, dab_work **out, fault *why);
void dab_work_run(dab_work *self);

/* Fails if the layer has gone or been hidden meanwhile. */
status dab_work_finish(world *target, dab_work *self, edit_draft *out, fault *why);
void dab_work_destroy(dab_work *self);
