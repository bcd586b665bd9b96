/* Child processes. Waits are bounded, and fail the test when their time is up. */
#pragma once

#include "support/check.h"

#include <sys/types.h>

typedef struct process process;

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The words of `first`, then of `more`, which may be NULL. A name that starts with "terrane-" is one of this build. */
process *process_start(const char *const *first, const char *const *more);
pid_t process_id(const process *self);

void process_write_line(process *self, const char *line);

/* NULL at the end of its output. */
const char *process_read_line(process *self);

/* Sends the signal, unless it is 0, ends its input, and waits. Returns the exit status, or 128 plus the signal. */
int process_finish(process *self, int signal_number);

/* Its standard error so far. */
const char *process_errors(const process *self);

/* Kills those that have not been finished. False if a sanitizer had found something in one, which is then printed. */
bool process_end_all(void);

/* For loops that wait for something: sleeps a little, and fails the test once `*patience` has run out. Start it at 0.
 */
void keep_waiting(double *patience, const char *for_what);
