/* Tells which objects of two readings of a mission are the same ones, since a file holds no ids. */
#pragma once

#include "mission/mission.h"

/* Fills `earlier`, by the ids of `after`, with their counterparts in `before`. Objects of one class are matched by
 * name, wherever they lie. Unnamed ones are matched within their parent: first by content, then to the most alike. */
void mission_match(const mission *before, const mission *after, map *earlier);

/* Of the classes, names and given fields of an object and all that it holds. A file counts by its content, not its
 * path. Not for hostile input. */
uint64_t object_content_hash(const object *self);
