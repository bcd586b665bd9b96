/* Missions to start from, and what holds for any object tree. */
#pragma once

#include "fuzz.h"
#include "mission/mission.h"

/* Each is one outermost object, and ends with the brace that closes it. NULL-terminated. */
extern const char *const mission_samples[];

/* NULL if the text is refused. */
mission *mission_samples_read(bytes saved, bool is_script);

/* Every class, field and choice of the table. */
void mission_samples_list_words(buffer *out);

/* The same objects in the same places, with the same fields. */
void mission_samples_require_same(const mission *first, const mission *second);

/* Does what server and clients do with any tree that they are handed. */
void mission_samples_use(const mission *tree);
