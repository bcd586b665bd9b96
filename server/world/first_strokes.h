/* The brushwork that a world is made with. It is part of the first checkpoint, and so is no edit. */
#pragma once

#include "mission/mission.h"
#include "store/store.h"
#include "terrain/page_key.h"

/* Takes it from the `strokes` of a mission's brush layers. The store has its first checkpoint. */
status first_strokes_lay(store *file, const mission *read, fault *why);

/* Visits each page of it. Only as long as the history begins with the first edit. */
typedef status first_strokes_visitor(void *context, uint64_t sheet, page_key key, const int32_t *mm, fault *why);
status first_strokes_walk(store *file, first_strokes_visitor *visit, void *context, fault *why);
