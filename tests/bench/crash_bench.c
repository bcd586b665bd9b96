/* Whether a server that is killed at random moments loses anything. */
#include "bench.h"
#include "sibling_program.h"

#include "base/text.h"
#include "simulator/crash_trial.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *typed_rounds = "20", *typed_seed = "1";

BENCHMARK_OPTIONS({"--rounds", "N", "`crash`: how often to kill the server (default 20)", .value = &typed_rounds},
                  {"--seed", "N", "`crash`: chooses the edits and the moments (default 1)", .value = &typed_seed})

static status read_count(const char *name, const char *text, int *out, fault *why) {
    double number = 0;
    if (!text_to_number(text, &number) || number < 1 || number > 10000 || number != floor(number))
        return FAIL(why, STATUS_INVALID, "%s is \"%s\"; expected a whole number from 1 to 10000", name, text);
    *out = (int)number;
    return STATUS_OK;
}

BENCHMARK(crash) {
    (void)context;
    int rounds = 0, seed = 0;
    TRY(read_count("--rounds", typed_rounds, &rounds, why));
    TRY(read_count("--seed", typed_seed, &seed, why));
    char *program = sibling_program("terrane-server");
    crash_tally tally;
    status result = crash_trial_run(&(crash_trial_desc){program, rounds, (uint32_t)seed}, &tally, why);
    free(program);
    TRY(result);
    printf("kills      %d under edits, and %d while starting; --check passed after each round\n", tally.rounds,
           tally.kills_at_start);
    printf("edits      %d confirmed, and all there; of %d unanswered, %d are there whole and the rest not at all\n",
           tally.edits_confirmed, tally.edits_open, tally.open_edits_kept);
    printf("uploads    %d confirmed; %d cut short\n", tally.uploads_confirmed, tally.uploads_cut);
    return STATUS_OK;
}
