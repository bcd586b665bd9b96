/* Whether a stored world is whole: the file, each record in it, and what they say of each other. */
#pragma once

#include "store/store.h"

typedef struct check_summary {
    size_t finding_count;
    uint64_t record_count, last_edit;
    bool has_summed_log; /* which takes all of it, from the first edit on */
} check_summary;

/* Nothing may change the store meanwhile, as it is seen from here. */
check_summary world_check(store *file, void (*found)(void *context, const char *line), void *context);
