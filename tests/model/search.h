/* Looks for sequences that fail, and shrinks them. They run in child processes, so a crash is a failure like any other.
 */
#pragma once

#include "trial.h"

/* Runs the seeds from `first` on. Prints each failure, shrunk, and stops at the `max_failures`th. Returns how many it
 * met, and adds the steps of the seeds to `steps`. */
int search_seeds(uint64_t first, uint64_t count, int max_failures, tally *steps);

/* Prints the failure, if there is one. Every step must make sense. */
bool search_script_passes(const char *text);
