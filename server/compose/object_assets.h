/* Which assets an object needs. */
#pragma once

#include "mission/mission.h"

/* Append a hash for each, perhaps more than once: of the object alone, and of it with all that it holds. */
void object_assets_list(const object *holder, buffer *hashes);
void object_assets_list_all(const object *root, buffer *hashes);
