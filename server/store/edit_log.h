/* The numbered log of edits. */
#pragma once

#include "store/baseline_store.h"

/* Who sent an edit. No two edits share one. */
typedef struct edit_origin {
    uint8_t author[32];
    uint64_t client_id, sequence;
} edit_origin;

/* The numbers are stored. */
typedef enum story_kind { STORY_EDIT, STORY_UNDO, STORY_REDO, STORY_ROLLBACK } story_kind;

/* Some of one person's saved edits that are in force: those of a step, or all after a number. */
typedef struct edit_choice {
    uint8_t author[32];
    bool is_step;
    uint64_t client_id, step; /* of the step */
    uint64_t after, last;
} edit_choice;

/* What the history knows of an edit beside its effects. */
typedef struct edit_story {
    story_kind kind;
    uint64_t step; /* the sequence number that its stroke began with; 0 for an edit on its own */
    char name[65], what[160];
    bool builds_on_ground, has_place;
    int32_t place[4];  /* west, south, east, north */
    edit_choice taken; /* back, by any kind but STORY_EDIT */
} edit_story;

typedef struct log_entry {
    uint64_t number;
    int64_t time_ms;
    edit_origin origin;
    bytes effects;
    bytes assets;                    /* the 32-byte hashes of the assets that either side needs; a journal finds them */
    const stored_baseline *baseline; /* for a reload, saved along with it; borrowed until then */
    edit_story story;
    bytes layer_changes; /* for removed_layer_store; a journal finds them */
} log_entry;

status edit_log_append(store *self, const log_entry *entries, size_t count, fault *why);

/* Also finds one that has lately left the history. Gives 0 if there is only a later edit of the same client. */
status edit_log_find(store *self, const edit_origin *origin, uint64_t *number, fault *why);

/* Replaces what `effects` holds. STATUS_NOT_FOUND if the log ends before that edit. */
status edit_log_read(store *self, uint64_t number, buffer *effects, fault *why);

/* Calls `apply` for each edit after `after`, in order, until one fails. `apply` may use the store. */
typedef status log_visitor(void *context, uint64_t number, bytes effects, fault *why);
status edit_log_replay(store *self, uint64_t after, log_visitor *apply, void *context, fault *why);
