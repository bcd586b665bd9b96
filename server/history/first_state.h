/* What a world is made with. It is the first checkpoint, and so is no edit. */
#pragma once

#include "history/baseline.h"
#include "terrain/page_key.h"

/* Gives a fresh store the mission's objects, the `strokes` of its brush layers, and its first baseline. Roads and
 * rivers are draped. */
status first_state_save(store *file, const baseline *read, fault *why);

/* Visits each page of those strokes. Only as long as the history begins with the first edit. */
typedef status first_strokes_visitor(void *context, uint64_t sheet, page_key key, const int32_t *mm, fault *why);
status first_state_walk_strokes(store *file, first_strokes_visitor *visit, void *context, fault *why);
