/* What the test does to the files in the current folder. These abort if the system refuses. */
#pragma once

#include "script.h"

/* The content of some files, to be written again later. Starts as {0}. */
typedef struct file_snapshot {
    int count;
    struct {
        char name[256];
        char *data;
        size_t size;
    } files[8];
} file_snapshot;

/* Of the files whose names start with `prefix`. */
void files_take_snapshot(const char *prefix, file_snapshot *out);
void files_write_snapshot(const file_snapshot *self);
void files_free_snapshot(file_snapshot *self);

/* Files and folders whose names start with `prefix`, except hidden ones. */
void files_remove(const char *prefix);

/* Writes a mission with nothing in its group. */
void files_begin_mission(void);

/* Does a `file:` step to the mission's text, as one would in an editor. The text is laid out as an export's is. */
void files_edit_mission(const step *asked);

/* Gives the mission a later time. Steps follow each other within one tick of a file system's clock, as people's do not.
 */
void files_touch_mission(void);
