/* Shows how far a long job is, on standard error: a bar on a terminal, and a line now and then anywhere else. A job
 * that ends soon shows nothing. */
#pragma once

#include <stdbool.h>

typedef struct progress {
    const char *verb, *subject;
    double next_s;
    bool bar_is_shown;
} progress;

progress progress_begin(const char *verb, const char *subject);
void progress_update(progress *self, double fraction);
void progress_end(progress *self);
