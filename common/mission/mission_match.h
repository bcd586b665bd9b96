/* Tells which objects of two readings of a mission are the same ones, since a file holds no ids. */
#pragma once

#include "mission/mission.h"

/* Fills `earlier`, by the ids of `after`, with their counterparts in `before`. Objects of one class are matched by
 * name, wherever they lie. Unnamed ones are matched within their parent: first by content, then to the most alike. */
void mission_match(const mission *before, const mission *after, map *earlier);

/* The same for the unnamed children of one pair of objects. */
void mission_match_unnamed(const object *before, const object *after, map *earlier);

/* Of the classes, names and given fields of an object and all that it holds. A file counts by its content, not its
 * path. Not for hostile input. */
uint64_t object_content_hash(const object *self);

/* Likewise of its class and its own fields alone. */
uint64_t object_fields_hash(const object *self);

/* A queue of objects for each key, for pairing those that are alike in order. Taking gives NULL once it is empty. */
void object_queues_put(map *queues, uint64_t key, const object *added);
const object *object_queues_take(map *queues, uint64_t key);
size_t object_queues_count(const map *queues, uint64_t key);
void object_queues_free(map *queues);
