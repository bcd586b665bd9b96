/* What an edit does about the world's size. */
#pragma once

#include "history/world.h"
#include "store/edit_log.h"

/* True if it only deletes, rolls back, or changes the limit on the history. */
bool edit_purpose_is_to_free_room(const log_entry *entry, const world_news *news);
