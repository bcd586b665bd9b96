/* The effects of the edits up to a committed snapshot, for working out what it was like before them. */
#pragma once

#include "history/effect.h"
#include "history/world.h"

/* The number of the last edit that the history has lost, or 0. */
status past_edits_find_horizon(const snapshot *self, uint64_t *out, fault *why);

/* Visits the effects of all edits after `after`, which is not before the horizon, from the oldest on. */
typedef status past_effect_visitor(void *context, uint64_t edit, const effect *each, fault *why);
status past_edits_walk(const snapshot *self, uint64_t after, past_effect_visitor *visit, void *context, fault *why);

/* A copy of the world's objects without the edits after `after`, except for those in `spared`, by their numbers. A
 * change that those have built on stays. */
status past_edits_rewind_objects(const snapshot *self, uint64_t after, const map *spared, mission **out, fault *why);

/* A copy of the world's objects as they last were with that object_content_hash and that many objects. Leaves `*out`
 * alone if the history has no such time, or the search takes too long. */
status past_edits_find_objects(const snapshot *self, uint64_t hash, size_t count, mission **out, fault *why);

/* The object as it was when it was last removed, in a mission of its own, or NULL if the history does not say. */
object *past_edits_find_removed(const snapshot *self, uint32_t id);
