#include "startup/world_keeper.h"

#include "base/memory.h"
#include "base/workers.h"

struct world_keeper {
    job turn;
    store *file;
    workers *worker;
    bool is_busy, is_lost;
    uint64_t due_ms;
};

static void take_turn(job *turn, void *scratch) {
    (void)scratch;
    world_keeper *self = (world_keeper *)turn;
    self->is_lost = !store_tend(self->file);
}

world_keeper *world_keeper_create(store *file) {
    world_keeper *self = memory_alloc(1, sizeof *self);
    self->file = file;
    self->worker = workers_create(&(workers_desc){.thread_count = 1, .run = take_turn});
    return self;
}

void world_keeper_destroy(world_keeper *self) {
    workers_await(self->worker);
    workers_destroy(self->worker);
    free(self);
}

bool world_keeper_tick(world_keeper *self, uint64_t now_ms) {
    if (self->is_busy && !workers_collect(self->worker)) return true;
    if (self->is_lost) return false;
    self->is_busy = now_ms >= self->due_ms;
    if (!self->is_busy) return true;
    self->due_ms = now_ms + STORE_TEND_INTERVAL_MS;
    workers_submit(self->worker, &self->turn);
    return true;
}
