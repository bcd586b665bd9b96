/* Classes and fields that shape the ground now, but that version 1.0 kept as a game's own. An upgrade sets them aside
 * under a game's name, where they go on meaning nothing. */
#pragma once

#include "mission/mission.h"

/* Each returns the name to set it aside under, or NULL for any other class or field. */
const char *new_names_class_aside(const char *class_name);
const char *new_names_field_aside(const object *holder, const char *key);

/* Each returns that name only if `earlier`, which may be NULL, has set aside the same object, or the same value. */
const char *new_names_find_class(const mission *earlier, const char *class_name, const char *name);
const char *new_names_find_field(const mission *earlier, const object *holder, const char *key, const char *text);
