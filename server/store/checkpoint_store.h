/* The objects and the brush pages as they were after one edit, which spares replaying all of the log. */
#pragma once

#include "store/store.h"

#define HISTORY_MIN_AGE_MS 86400000 /* or a flood of edits would push what came before it beyond a rollback */

typedef struct stored_brush_page {
    uint64_t sheet;
    uint64_t place;
    bytes data;
} stored_brush_page;

/* What changed since the checkpoint before. */
typedef struct stored_checkpoint {
    uint64_t edit; /* the last one included, which must be the last in the log */
    bytes mission; /* empty if unchanged */
    bytes assets;  /* the 32-byte hashes of those that `mission` names */
    const stored_brush_page *pages;
    size_t page_count;
    bool trims_history;     /* then edits that it includes are forgotten past this size, once they are old enough */
    uint64_t history_bytes; /* with 0, whatever their age */
} stored_checkpoint;

status checkpoint_store_save(store *self, const stored_checkpoint *saved, fault *why);
status checkpoint_store_load(store *self, uint64_t *edit, buffer *mission, fault *why);

/* How many states version 1.0 wrote: 0 in a later world, and otherwise one more than its last edit's number. */
status checkpoint_store_count_old_states(store *self, uint64_t *out, fault *why);

status checkpoint_store_load_brush_page(store *self, uint64_t sheet, uint64_t place, buffer *out, fault *why);

/* These append words: each sheet that has pages, and the place of each of its pages of level 0. */
status checkpoint_store_list_sheets(store *self, buffer *sheets, fault *why);
status checkpoint_store_list_brush_pages(store *self, uint64_t sheet, int32_t level, buffer *places, fault *why);
