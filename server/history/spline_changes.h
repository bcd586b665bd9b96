/* Brings a snapshot's roads and rivers up to date with its objects. Not for other rooms. */
#pragma once

#include "compose/snapshot.h"
#include "history/effect.h"

/* `after` has the objects that the effects made of `before`'s. Appends the ground that changes. */
status spline_changes_apply(const snapshot *before, snapshot *after, const effect_list *effects, area_list *ground,
                            fault *why);
