/* A mission as it was last read or exported, with the ids that its objects have in the world. A reload applies what
 * differs between a baseline and the file. Any thread. */
#pragma once

#include "mission/mission.h"
#include "store/baseline_store.h"
#include "world/stroke_asset.h"

/* Starts as {0}. */
typedef struct baseline {
    char name[20]; /* LAST_READING, or an export's mark */
    mission *objects;
    buffer record; /* the reader's own notes on the files that it read */
} baseline;

void baseline_free(baseline *self);
status baseline_load(store *file, const char *name, baseline *out, fault *why);

/* Appends the last reading's record, without the cost of unpacking its objects. */
status baseline_load_record(store *file, buffer *out, fault *why);

/* Swaps `self`, the last reading, for the export that `read` started as, if that is a later one that is still kept. */
status baseline_choose(store *file, const mission *read, baseline *self, fault *why);

/* Borrows from itself, so it must not be moved. Starts as {0}. */
typedef struct packed_baseline {
    stored_baseline stored;
    buffer data, assets, names;
} packed_baseline;

/* `consumed` names the export that it takes the place of, or is empty. */
void baseline_pack(const baseline *self, const char *consumed, packed_baseline *out);
void packed_baseline_free(packed_baseline *self);

/* Turns a copy of the world's objects into those of an export: with its brushwork, and with a mark by which a reload
 * recognises it. Keeps that as a baseline. */
status baseline_export(store *file, mission *objects, const unsaved_strokes *unsaved, fault *why);

/* Takes out the fields that act only while a mission is read. */
void baseline_strip(object *holder);
