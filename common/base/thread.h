/* Threads and locks. Failing to get one aborts, like running out of memory. */
#pragma once

typedef struct thread thread;
typedef struct mutex mutex;
typedef struct condition condition;

/* The new thread takes no signals, so that they reach the program's own threads. */
thread *thread_start(void (*run)(void *context), void *context);
void thread_join(thread *self);

/* How many threads can run at once. */
int thread_core_count(void);

mutex *mutex_create(void);
void mutex_destroy(mutex *self);
void mutex_lock(mutex *self);
void mutex_unlock(mutex *self);

condition *condition_create(void);
void condition_destroy(condition *self);
void condition_wait(condition *self, mutex *held);
void condition_wake_one(condition *self);
void condition_wake_all(condition *self);
