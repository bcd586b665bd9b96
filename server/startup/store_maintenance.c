#include "startup/store_maintenance.h"

#include "base/memory.h"
#include "base/workers.h"

struct store_maintenance {
    job turn;
    store *file;
    workers *worker;
    bool is_busy, is_lost;
    uint64_t due_ms;
};

static void take_turn(job *turn, void *scratch) {
    (void)scratch;
    store_maintenance *self = (store_maintenance *)turn;
    self->is_lost = !store_tend(self->file);
}

store_maintenance *store_maintenance_create(store *file) {
    store_maintenance *self = memory_alloc(1, sizeof *self);
    self->file = file;
    self->worker = workers_create(&(workers_desc){.thread_count = 1, .run = take_turn});
    return self;
}

void store_maintenance_destroy(store_maintenance *self) {
    workers_await(self->worker);
    workers_destroy(self->worker);
    free(self);
}

bool store_maintenance_tick(store_maintenance *self, uint64_t now_ms) {
    if (self->is_busy && !workers_collect(self->worker)) return true;
    if (self->is_lost) return false;
    self->is_busy = now_ms >= self->due_ms;
    if (!self->is_busy) return true;
    self->due_ms = now_ms + STORE_TEND_INTERVAL_MS;
    workers_submit(self->worker, &self->turn);
    return true;
}
