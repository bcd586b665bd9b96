/* What the store's files share. Not for other rooms. */
#pragma once

#include "store/custody.h"
#include "store/damage.h"
#include "store/log_mark.h"
#include "store/sql.h"

#include <stdatomic.h>

enum { HASH_BYTES = 32 };

/* WAL lets the reader go on while the writer waits for the disk. */
struct store {
    char *path; /* it changes only under both connections' locks */
    format_history known;
    bool is_exclusive;             /* no other process can open the file */
    bool had_log;                  /* SQLite's, when the store was opened */
    uint64_t marked_edit;          /* the last that had been confirmed by then, if the file says so */
    sql_connection writer, reader; /* a visitor that only reads has no writer */
    custody *held;                 /* NULL unless it is served */
    damage_list *damaged;
    uint64_t max_bytes;
    _Atomic uint64_t used_bytes;
};

/* For a store that is disconnected, and that no other thread uses meanwhile. The first is for an empty file. */
status connections_open_new(store *self, fault *why);
status connections_open_served(store *self, fault *why);
status connections_open_reading(store *self, fault *why);
status connections_open_writing(store *self, fault *why);

/* sql_transaction on the writer, for work that may change the world's size by much. */
status store_write(store *self, sql_work *work, const void *context, fault *why);

/* Deletes the pages of each removed layer whose removal has left the history. Sets `*has_freed` if there was one. */
status removed_layer_store_sweep(store *self, bool *has_freed, fault *why);

/* The rest is for use inside a transaction. Hashes follow each other without gaps. */
status asset_store_write_named(sql_connection *writer, bytes hashes, uint64_t edit, fault *why);

status removed_layer_store_write(sql_connection *writer, bytes changes, uint64_t edit, fault *why);

struct log_entry;
status history_mark_taken(sql_connection *writer, const struct log_entry *entry, fault *why);
status history_trim(sql_connection *writer, uint64_t checkpoint_edit, uint64_t most_bytes, fault *why);

/* `saved` is a stored_baseline. */
status baseline_store_write(sql_connection *writer, const void *saved, fault *why);
