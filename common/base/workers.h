/* A pool of threads that runs jobs in order of arrival and hands them back. One thread submits and collects. */
#pragma once

#include "base/list.h"
#include "base/waker.h"

typedef struct workers workers;

/* The first member of the caller's own struct. The pool sets no limit: callers bound what they submit. */
typedef struct job {
    list_node node;
} job;

typedef struct workers_desc {
    int thread_count; /* with 0, jobs run inside workers_submit, which makes a test repeatable */
    waker *finished;  /* optional; rung after each job */

    /* `scratch` belongs to the running thread alone. It is NULL if create_scratch is. */
    void (*run)(job *work, void *scratch);
    void *(*create_scratch)(void);
    void (*destroy_scratch)(void *scratch);
} workers_desc;

workers *workers_create(const workers_desc *desc);

/* Every job must have been collected. */
void workers_destroy(workers *self);

void workers_submit(workers *self, job *work);

/* A finished job, or NULL if there is none yet. */
job *workers_collect(workers *self);

/* Waits for a job to finish. NULL if none is outstanding. */
job *workers_await(workers *self);
