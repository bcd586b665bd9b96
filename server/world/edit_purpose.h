/* What an edit does about the world's size. */
#pragma once

#include "store/edit_log.h"

typedef struct edit_purpose {
    bool may_pass_limit; /* it only deletes, rolls back, or limits the history */
    bool limits_history;
} edit_purpose;

edit_purpose edit_purpose_find(const log_entry *entry);
