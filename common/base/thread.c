#include "base/thread.h"

#include "base/memory.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>

struct thread {
    pthread_t handle;
    void (*run)(void *context);
    void *context;
};

struct mutex {
    pthread_mutex_t handle;
};

struct condition {
    pthread_cond_t handle;
};

static void *enter(void *argument) {
    thread *self = argument;
    self->run(self->context);
    return NULL;
}

thread *thread_start(void (*run)(void *context), void *context) {
    thread *self = memory_alloc(1, sizeof *self);
    *self = (thread){.run = run, .context = context};
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&self->handle, NULL, enter, self) != 0) abort();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return self;
}

void thread_join(thread *self) {
    pthread_join(self->handle, NULL);
    free(self);
}

int thread_core_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

mutex *mutex_create(void) {
    mutex *self = memory_alloc(1, sizeof *self);
    if (pthread_mutex_init(&self->handle, NULL) != 0) abort();
    return self;
}

void mutex_destroy(mutex *self) {
    pthread_mutex_destroy(&self->handle);
    free(self);
}

void mutex_lock(mutex *self) {
    pthread_mutex_lock(&self->handle);
}

void mutex_unlock(mutex *self) {
    pthread_mutex_unlock(&self->handle);
}

condition *condition_create(void) {
    condition *self = memory_alloc(1, sizeof *self);
    if (pthread_cond_init(&self->handle, NULL) != 0) abort();
    return self;
}

void condition_destroy(condition *self) {
    pthread_cond_destroy(&self->handle);
    free(self);
}

void condition_wait(condition *self, mutex *held) {
    pthread_cond_wait(&self->handle, &held->handle);
}

void condition_wake_one(condition *self) {
    pthread_cond_signal(&self->handle);
}

void condition_wake_all(condition *self) {
    pthread_cond_broadcast(&self->handle);
}
