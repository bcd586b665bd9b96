/* Named runs of bytes in one SQLite file, which several programs may use at once.
 *
 * Nothing here fails. An entry that is damaged is missing, a damaged file starts afresh, and a file that cannot be
 * used holds nothing. Calls may wait for the disk. One thread at a time. */
#pragma once

#include "base/buffer.h"

typedef struct disk_cache disk_cache;

/* Touches no file yet. Past the limit, the entries that were used least recently go. */
disk_cache *disk_cache_create(const char *path, uint64_t limit_bytes);
void disk_cache_destroy(disk_cache *self);

/* Appends the entry to `out`, or nothing if there is none. */
void disk_cache_read(disk_cache *self, bytes name, buffer *out);

/* `records` are pairs of blobs, a name and its content. An empty content only marks the entry as used. */
void disk_cache_write(disk_cache *self, bytes records);

/* Why the file cannot be used or written; "" while it can. */
const char *disk_cache_trouble(const disk_cache *self);
