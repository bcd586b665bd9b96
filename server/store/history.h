/* The log of edits as people ask about it: who did what, and what can be taken back.
 *
 * An undo or a redo marks the edits that it takes back with its number in `taken_by`, for good: a redo is a new step,
 * which the next undo takes. A rollback marks them in `rolled_by`. Undoing it puts the undo's number there, negated,
 * which frees them; redoing that puts the redo's there, and so on. */
#pragma once

#include "store/edit_log.h"

/* `entry->effects` is filled by history_walk_chosen and the last two walks, and lasts for the call. STATUS_ENOUGH
 * ends a walk early without a failure. Visitors may not use the store. */
typedef status history_visitor(void *context, const log_entry *entry, bool is_undone, fault *why);

/* Both give the newest edit of the step, or STATUS_NOT_FOUND. */
status history_find_undoable(store *self, const uint8_t author[32], log_entry *out, fault *why);
status history_find_redoable(store *self, const uint8_t author[32], log_entry *out, fault *why);

/* By a name that one key has edited under, or by the first digits of a key. */
status history_find_author(store *self, const char *user, uint8_t author[32], fault *why);

/* The numbers of the oldest and the newest edit that are saved; 0 for none. */
status history_find_range(store *self, uint64_t *oldest, uint64_t *newest, fault *why);

/* Each goes from the newest to the oldest. */
status history_walk(store *self, uint64_t before, history_visitor *visit, void *context, fault *why);
status history_walk_chosen(store *self, const edit_choice *choice, history_visitor *visit, void *context, fault *why);

/* The edits and redos in force whose numbers lie between `after` and `before`, the newest first. */
status history_walk_work(store *self, uint64_t after, uint64_t before, history_visitor *visit, void *context,
                         fault *why);

/* Every edit that may give or take a material's id, the oldest first. Those name a field splatId or splatIds. */
status history_walk_material_ids(store *self, history_visitor *visit, void *context, fault *why);
