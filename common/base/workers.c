#include "base/workers.h"

#include "base/memory.h"
#include "base/thread.h"

#include <assert.h>
#include <stdbool.h>

struct workers {
    workers_desc desc;
    thread **threads;
    void *own_scratch;
    size_t outstanding;

    mutex *lock;
    condition *has_work, *has_result;
    list waiting, finished;
    bool stopping;
};

static void *create_scratch(const workers *self) {
    return self->desc.create_scratch ? self->desc.create_scratch() : NULL;
}

static void work_until_stopped(void *context) {
    workers *self = context;
    void *scratch = create_scratch(self);
    mutex_lock(self->lock);
    while (!self->stopping) {
        job *work = list_take(&self->waiting);
        if (!work) {
            condition_wait(self->has_work, self->lock);
            continue;
        }
        mutex_unlock(self->lock);
        self->desc.run(work, scratch);
        mutex_lock(self->lock);
        list_append(&self->finished, &work->node, work);
        condition_wake_one(self->has_result);
        waker_ring(self->desc.finished);
    }
    mutex_unlock(self->lock);
    if (scratch) self->desc.destroy_scratch(scratch);
}

workers *workers_create(const workers_desc *desc) {
    workers *self = memory_alloc(1, sizeof *self);
    self->desc = *desc;
    self->lock = mutex_create();
    self->has_work = condition_create();
    self->has_result = condition_create();
    self->threads = memory_alloc((size_t)desc->thread_count, sizeof *self->threads);
    for (int i = 0; i < desc->thread_count; i++) self->threads[i] = thread_start(work_until_stopped, self);
    if (!desc->thread_count) self->own_scratch = create_scratch(self);
    return self;
}

void workers_destroy(workers *self) {
    assert(self->outstanding == 0);
    mutex_lock(self->lock);
    self->stopping = true;
    condition_wake_all(self->has_work);
    mutex_unlock(self->lock);
    for (int i = 0; i < self->desc.thread_count; i++) thread_join(self->threads[i]);
    if (self->own_scratch) self->desc.destroy_scratch(self->own_scratch);
    condition_destroy(self->has_work);
    condition_destroy(self->has_result);
    mutex_destroy(self->lock);
    free(self->threads);
    free(self);
}

void workers_submit(workers *self, job *work) {
    self->outstanding++;
    if (!self->desc.thread_count) self->desc.run(work, self->own_scratch);
    mutex_lock(self->lock);
    list_append(self->desc.thread_count ? &self->waiting : &self->finished, &work->node, work);
    mutex_unlock(self->lock);
    condition_wake_one(self->has_work);
}

static job *take_finished(workers *self, bool wait) {
    if (!self->outstanding) return NULL;
    mutex_lock(self->lock);
    while (wait && !self->finished.count) condition_wait(self->has_result, self->lock);
    job *work = list_take(&self->finished);
    mutex_unlock(self->lock);
    if (work) self->outstanding--;
    return work;
}

job *workers_collect(workers *self) {
    return take_finished(self, false);
}

job *workers_await(workers *self) {
    return take_finished(self, true);
}
