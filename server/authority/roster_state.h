/* What the roster's two files share. */
#pragma once

#include "authority/roster.h"

struct roster {
    store *file;
    workers *background;
    uint64_t salt;
    map by_key, by_name;
    list absent_guests; /* whoever has been away longest comes first */
    list unsaved;
    size_t member_count;
    uint64_t save_due_ms;
    bool is_saving, has_failed_to_save;
};

person *roster_get_or_add(roster *self, const public_key *key);

/* These change only memory. The name is free, or theirs already, or was stored as theirs. */
void roster_put_name_first(roster *self, person *owner, const char *name);
void roster_release_names(roster *self, person *owner);
void roster_set_grant(roster *self, person *changed, grant given);

/* Call whenever a person has changed. It frees one of whom nothing is left to keep. */
void roster_file_away(roster *self, person *changed);
