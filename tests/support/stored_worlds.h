/* World files inside the test's own process: saving edits, harming the file, and checking it. */
#pragma once

#include "history/intent.h"
#include "history/journal.h"
#include "support/worlds.h"

/* An open world with a journal, whose edits are all by one author. */
typedef struct workshop {
    world_file opened;
    world *content;
    journal *edits;
    uint8_t author[32];
    uint64_t sequence;
    int64_t time_ms;
    int confirmed, refused;
    fault refusal; /* the last */
} workshop;

/* Takes the world over. It lasts until the test ends, but must be closed. */
workshop *workshop_open(world_file opened);
void workshop_close(workshop *self);

/* Submits without waiting. */
status workshop_submit(workshop *self, bytes effects, edit_story story);

/* These wait until the edit is saved or refused, and any checkpoint after it is written. A failure fills `why`. */
status workshop_save(workshop *self, status drafted, edit_draft *draft);
status workshop_raise(workshop *self, double x_m, double y_m, double metres);
status workshop_set(workshop *self, const char *name, const char *field, const char *value, const asset_hash *file);
status workshop_delete(workshop *self, const char *name);
status workshop_undo(workshop *self);

/* Uploads a square of seeded noise, as a client would. It takes about 2 bytes a sample. */
status workshop_upload(workshop *self, int32_t side, uint32_t seed, asset_hash *out);

/* On a file that nothing has open. Gives the first value of the last row, or 0. */
int64_t world_sql(const char *path, const char *script);

/* A line for each finding of --check; "" for none. */
const char *world_findings(const char *path);

size_t count_files(const char *pattern);

/* What was logged between the two. */
void log_capture_begin(void);
const char *log_capture_end(void);
int count_in(const char *text, const char *part);
