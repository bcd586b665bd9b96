/* Works out again the dabs that were fitted to ground which a takeback changes.
 *
 * Each edit keeps its place in the log. A takeback only switches earlier edits off or on, and says so in EFFECT_SWITCH.
 * The heights that a dab gives are its logged differences, if it is on, plus the corrections that takebacks have made
 * to it since. The ground that it would have met is found by going back from the present, so a flatten that nothing
 * follows still reaches its height. */
#pragma once

#include "history/edit_draft.h"
#include "history/world.h"

/* `draft` holds a takeback's other effects, which are yet to be applied to `real`. Adds its corrections. */
status replay_dabs(world *real, edit_draft *draft, fault *why);
