/* Named runs of bytes in one SQLite file, which several programs may use at once.
 *
 * Nothing here fails. An entry that is damaged is missing, a damaged file starts afresh, and a file that cannot be
 * used holds nothing. Calls may wait for the disk. One thread at a time. */
#pragma once

#include "base/buffer.h"

typedef struct cache_file cache_file;

/* Touches no file yet. Past the limit, the entries that were used least recently go. */
cache_file *cache_file_create(const char *path, uint64_t limit_bytes);
void cache_file_destroy(cache_file *self);

/* Appends the entry to `out`, or nothing if there is none. */
void cache_file_read(cache_file *self, bytes name, buffer *out);

/* `records` are pairs of blobs, a name and its content. An empty content only marks the entry as used. */
void cache_file_write(cache_file *self, bytes records);

/* Why the file cannot be used or written; "" while it can. */
const char *cache_file_trouble(const cache_file *self);
