/* Runs a function in a copy of this process, so that a library that crashes, hangs or eats memory on a bad file takes
 * nothing else with it. The copy has no other threads and no open files, so the function must take no lock that another
 * thread may hold; malloc is safe. */
#pragma once

#include "base/buffer.h"

typedef struct child child;

typedef struct child_desc {
    void (*run)(const void *context, buffer *out);
    const void *context;
    size_t max_memory_bytes; /* beyond what this process has */
    int max_seconds;         /* of processor time */
} child_desc;

status child_start(const child_desc *desc, child **out, fault *why);

/* Waits up to that long. True once it has ended. */
bool child_wait(child *self, int timeout_ms);

/* After it has ended: what the function put out, until the child is destroyed. STATUS_LIMIT if its time ran out,
 * STATUS_STOPPED if a user ended it, and STATUS_DAMAGED if it crashed or aborted. */
status child_result(const child *self, bytes *out);

/* Ends it if it is still running. Accepts NULL. */
void child_destroy(child *self);
