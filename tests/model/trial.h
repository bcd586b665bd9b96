/* Runs one sequence on a real server and on the model, in the current folder, and compares them after each step. */
#pragma once

#include "model.h"

enum { TALLY_MAX_ROWS = 40 };

/* How often each kind of step has passed, and how often it was refused. */
typedef struct tally {
    int count;
    struct {
        word name;
        uint64_t passed, refused;
    } rows[TALLY_MAX_ROWS];
} tally;

/* Kept up to date as the sequence runs, so that it tells of a crash too. */
typedef struct trial_report {
    script done; /* the steps that were run; after a failure, the last is the one that failed */
    complaint why;
    tally steps; /* only ever added to */
} trial_report;

/* Each starts from the same small world, and returns false at the first difference. */
bool trial_run_seed(uint64_t seed, trial_report *out);
bool trial_run_script(const script *steps, trial_report *out);
