/* A world after one edit: its objects, their layers and its brushwork. Nothing in it ever changes, so any thread may
 * use it. It holds a reference to each part, and successive snapshots share most of them. */
#pragma once

#include "compose/layer_stack.h"
#include "compose/object_tree.h"

/* The store and the block cache must outlive it. */
typedef struct snapshot {
    store *file;
    block_cache *blocks;
    uint64_t last_edit;
    mission *objects; /* of `tree` */
    object_tree *tree;
    layer_stack *stack; /* NULL while the log is replayed */
    brushwork *strokes;
} snapshot;

snapshot snapshot_retain(const snapshot *self);

/* Leaves it {0}, which may be released again. */
void snapshot_release(snapshot *self);

/* Releases `self`, and makes it a reference to `other`. */
void snapshot_assign(snapshot *self, const snapshot *other);

/* The plan must not outlive the block cache. */
page_plan snapshot_plan(const snapshot *self, page_key key);
