/* A file that is kept open, to lock it and to find it again after it has been renamed.
 *
 * Its locks last until it is closed or the process ends. Closing any descriptor of a file drops the process's POSIX
 * locks on it, such as SQLite's, but never these. */
#pragma once

#include "base/status.h"

#include <stdint.h>

typedef struct held_file held_file;

status held_file_open(const char *path, held_file **out, fault *why);

/* Opens it, after making it if `create`, and keeps other claims out. STATUS_DENIED if someone else has claimed it. */
status held_file_claim(const char *path, bool create, held_file **out, fault *why);
bool held_file_is_claimed(const char *path);

void held_file_close(held_file *self);

typedef enum byte_lock { BYTES_FREE, BYTES_SHARED, BYTES_EXCLUSIVE } byte_lock;

/* Conflicts with POSIX locks, also those of this process. Does not wait. */
bool held_file_lock_bytes(held_file *self, byte_lock kind, int64_t offset, int64_t count);

bool held_file_is_at(const held_file *self, const char *path);

/* The absolute path that it has now, to free(). NULL once that name has been removed. */
char *held_file_find(const held_file *self);

/* Cuts it to nothing. `path` is for the fault. */
status held_file_empty(held_file *self, const char *path, fault *why);
