/* What a reading of a source knew about its files: enough to tell whether any has changed since, and to spare the next
 * reading those that have not. */
#pragma once

#include "base/path.h"
#include "mission/mission.h"

typedef struct recorded_file {
    buffer request; /* what was asked for, and how */
    buffer state;   /* the names, sizes and times of the files that answered */
    buffer crs;     /* the map that the result is on */
    asset_hash asset;
} recorded_file;

/* Starts as {0}. */
typedef struct file_record {
    buffer state; /* of the source itself and then of all that is watched, as each was just before it was read */
    path_list watched;
    map files;
} file_record;

void file_record_free(file_record *self);
void file_record_write(const file_record *self, buffer *out);
void file_record_read(bytes saved, file_record *out); /* keeps what makes sense */

/* Appends a line for a file, for each file in a folder, or for each match of a pattern. */
void file_record_append_state(const char *path, buffer *out);

void file_record_watch(file_record *self, const char *path);

const recorded_file *file_record_find(const file_record *self, bytes request);
void file_record_add(file_record *self, bytes request, bytes state, const char *crs, const asset_hash *asset);
