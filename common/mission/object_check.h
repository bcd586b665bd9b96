/* The checks that a mission file and a live edit share. Faults name the object and the field. */
#pragma once

#include "mission/mission.h"

/* Whether `text` may be the value of `key`. Any text will do for a field that the table does not know. */
status object_check_field(const object *self, const char *key, const char *text, fault *why);

/* Whether the object, with what it holds, may lie inside `parent`. */
status object_check_place(const object *self, const object *parent, fault *why);

/* Whether the fields make sense together. */
status object_check(const object *self, fault *why);
