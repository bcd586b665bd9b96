/* Kills a real server on loopback at random moments, under edits and uploads, and judges what it has kept. */
#pragma once

#include "base/status.h"

#include <stdint.h>

typedef struct crash_trial_desc {
    const char *server_program;
    int rounds;
    uint32_t seed;
} crash_trial_desc;

typedef struct crash_tally {
    int rounds, kills_at_start;
    int edits_confirmed, edits_open, open_edits_kept; /* open: sent, and not answered before the kill */
    int uploads_confirmed, uploads_cut;
} crash_tally;

/* Makes crash.mis, crash.world and crash.log in the current folder. Fails at the first loss, and says what it is. */
status crash_trial_run(const crash_trial_desc *desc, crash_tally *out, fault *why);
