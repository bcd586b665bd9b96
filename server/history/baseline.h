/* A mission as it was last read or exported, with the ids that its objects have in the world. A reload applies what
 * differs between a baseline and the file. Any thread. */
#pragma once

#include "history/dropped_objects.h"
#include "history/lineage.h"
#include "store/baseline_store.h"

/* Starts as {0}. */
typedef struct baseline {
    mission *objects;
    buffer record; /* the reader's own notes on the files that it read */
} baseline;

void baseline_free(baseline *self);

/* `name` is LAST_READING, or an export's mark. */
status baseline_load(store *file, const char *name, baseline *out, fault *why);

/* Appends the last reading's record, without the cost of unpacking its objects. */
status baseline_load_record(store *file, buffer *out, fault *why);

/* Keeps the objects of an export under its mark, but none of its files. */
status baseline_save_export(store *file, const mission *exported, fault *why);

/* A reading, with the records that are saved along with it. Borrows from itself, so it must not be moved. Starts as
 * {0}. */
typedef struct packed_baseline {
    stored_baseline stored, lineage, dropped;
    buffer data, assets, lineage_data, dropped_data, dropped_assets;
} packed_baseline;

void baseline_pack(const baseline *self, const lineage *runs, const dropped_objects *dropped, packed_baseline *out);
void packed_baseline_free(packed_baseline *self);

/* Takes out the fields that act only while a mission is read. */
void baseline_strip(object *holder);
