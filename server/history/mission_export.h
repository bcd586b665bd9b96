/* The world as a mission that says which edits it includes. */
#pragma once

#include "compose/snapshot.h"
#include "history/stroke_spool.h"

/* Appends the packed objects of an export of a committed snapshot. Its brushwork goes into the spool. */
status mission_export_make(const snapshot *source, stroke_spool *spool, buffer *out, fault *why);
