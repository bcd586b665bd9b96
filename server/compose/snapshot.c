#include "compose/snapshot.h"

#include "base/shared.h"

snapshot snapshot_retain(const snapshot *self) {
    shared_retain(self->tree);
    shared_retain(self->stack);
    shared_retain(self->strokes);
    return *self;
}

void snapshot_release(snapshot *self) {
    shared_release(self->tree);
    shared_release(self->stack);
    shared_release(self->strokes);
    *self = (snapshot){0};
}

void snapshot_assign(snapshot *self, const snapshot *other) {
    snapshot kept = snapshot_retain(other);
    snapshot_release(self);
    *self = kept;
}

page_plan snapshot_plan(const snapshot *self, page_key key) {
    return layer_stack_plan(self->stack, self->strokes, key);
}
