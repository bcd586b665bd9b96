/* Keeps inert what a game stored in version 1.0 under one of mission/new_names.h. */
#pragma once

#include "mission/mission.h"

/* Renames those classes and fields, and leaves ids and places as they are. Appends the effects that would do the same,
 * and a line for each to `notes`. */
void set_aside_new_names(mission *objects, buffer *effects, buffer *notes);
