/* The world as a mission that says which edits it includes. */
#pragma once

#include "world/stroke_spool.h"

/* Turns a copy of the world's objects, taken with `unsaved` after `last_edit`, into those of an export. Its brushwork
 * goes into the spool. Any thread, as long as no checkpoint has started since. */
status mission_export_make(store *file, uint64_t last_edit, const unsaved_strokes *unsaved, mission *objects,
                           stroke_spool *spool, fault *why);
