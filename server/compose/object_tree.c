#include "compose/object_tree.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/shared.h"
#include "base/thread.h"
#include "mission/mission_change.h"

enum { MAX_SPARES = 2, MAX_STEPS = 256, STEP_MAX_CHANGE_BYTES = 64 * KIB };

/* How one version came from another. */
typedef struct tree_step {
    uint64_t serial, origin;
    uint8_t *changes; /* shared */
} tree_step;

typedef struct spare_tree {
    mission *objects;
    uint64_t serial;
} spare_tree;

/* A shared block. */
typedef struct tree_recycler {
    mutex *lock;
    uint64_t last_serial;
    spare_tree spares[MAX_SPARES];
    tree_step steps[MAX_STEPS]; /* a ring, by serial */
} tree_recycler;

static void release_recycler(void *block) {
    tree_recycler *self = block;
    for (size_t i = 0; i < MAX_SPARES; i++) mission_destroy(self->spares[i].objects);
    for (size_t i = 0; i < MAX_STEPS; i++) shared_release(self->steps[i].changes);
    mutex_destroy(self->lock);
}

/* The newest are kept, since they are the quickest to bring up to date. */
static void release_tree(void *block) {
    object_tree *self = block;
    spare_tree going = {self->objects, self->serial};
    mutex_lock(self->recycler->lock);
    for (spare_tree *each = self->recycler->spares; each < self->recycler->spares + MAX_SPARES; each++) {
        spare_tree other = *each;
        if (going.serial > other.serial) *each = going, going = other;
    }
    mutex_unlock(self->recycler->lock);
    mission_destroy(going.objects);
    shared_release(self->recycler);
}

object_tree *object_tree_create(mission *objects) {
    tree_recycler *recycler = shared_create_holder(NULL, sizeof *recycler, release_recycler);
    recycler->lock = mutex_create();
    return shared_create_holder(&(object_tree){objects, recycler, ++recycler->last_serial}, sizeof(object_tree),
                                release_tree);
}

/* Takes the nearest spare that the version descends from, and gives the changes in between, the last first. */
static mission *take_ancestor(tree_recycler *self, uint64_t serial, uint8_t *way[MAX_STEPS], size_t *count) {
    for (*count = 0;; serial = self->steps[serial % MAX_STEPS].origin) {
        for (spare_tree *each = self->spares; each < self->spares + MAX_SPARES; each++) {
            mission *found = each->objects;
            if (each->serial == serial) return *each = (spare_tree){0}, found;
        }
        if (self->steps[serial % MAX_STEPS].serial != serial) return NULL;
        way[(*count)++] = shared_retain(self->steps[serial % MAX_STEPS].changes);
    }
}

object_tree *object_tree_branch(const object_tree *self) {
    uint8_t *way[MAX_STEPS];
    size_t count;
    mutex_lock(self->recycler->lock);
    mission *objects = take_ancestor(self->recycler, self->serial, way, &count);
    mutex_unlock(self->recycler->lock);
    while (count-- > 0) {
        for (wire_reader in = wire_open((bytes){way[count], shared_size(way[count])}); objects && wire_has_more(&in);) {
            mission_change change = mission_change_read(&in);
            mission_change_apply(&change, objects);
        }
        shared_release(way[count]);
    }
    object_tree branch = {objects ? objects : mission_copy(self->objects), .recycler = shared_retain(self->recycler)};
    return shared_create_holder(&branch, sizeof branch, release_tree);
}

void object_tree_publish(object_tree *branch, const object_tree *origin, bytes changes) {
    tree_recycler *recycler = branch->recycler;
    mutex_lock(recycler->lock);
    branch->serial = ++recycler->last_serial;
    tree_step *step = &recycler->steps[branch->serial % MAX_STEPS];
    shared_release(step->changes);
    *step = changes.size <= STEP_MAX_CHANGE_BYTES
                ? (tree_step){branch->serial, origin->serial, shared_create(changes.data, changes.size)}
                : (tree_step){0};
    mutex_unlock(recycler->lock);
}
