/* One version of a world's objects. It is a shared block that never changes once others see it, so any thread may read
 * it. Making the next version takes time for the change alone: a version that nobody reads any more is brought up to
 * date and used again. */
#pragma once

#include "base/buffer.h"
#include "mission/mission.h"

typedef struct object_tree {
    mission *objects;
    struct tree_recycler *recycler;
    uint64_t serial; /* 0 while it is being changed */
} object_tree;

/* Takes the objects over. */
object_tree *object_tree_create(mission *objects);

/* A version that the caller may change. Unless it is then published, it is simply freed with its last reference. */
object_tree *object_tree_branch(const object_tree *self);

/* `changes` are what has been applied to the branch, as mission_change_write_forward gives them. */
void object_tree_publish(object_tree *branch, const object_tree *origin, bytes changes);
