/* The files that SQLite keeps beside a world, and the names of those that Terrane puts there. */
#pragma once

#include "base/status.h"

#define LOG_SUFFIX "-wal"
#define INDEX_SUFFIX "-shm"
#define RESCUED_LABEL "rescued"

/* Of the world at `path`. A missing log is empty too, and an unreadable one is not. */
bool side_files_log_is_empty(const char *path);

/* For a file whose log holds nothing of worth. */
void side_files_remove(const char *path);

/* For side files that do not belong to the file at `path`, if there is one. A log with content may hold another file's
 * edits, so it is renamed to STEM.stray-N-wal, and that is logged. */
status side_files_set_aside(const char *path, fault *why);

/* The first FOLDER/STEM.LABEL-N.SUFFIX that is free, for the world at `path`. To free(). */
char *side_files_free_name(const char *folder, const char *path, const char *label, const char *suffix);

/* The latest file beside `path` into which a world of that name was saved after its removal, to free(); or NULL. */
char *side_files_find_rescued(const char *path);
