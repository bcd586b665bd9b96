/* The world file. It keeps bytes and checks them; what they mean is the world's business.
 *
 * Any thread may call. Writes are durable when they return, and whole or not at all. Reads append to the caller's
 * buffer, and give STATUS_NOT_FOUND for what was never stored and STATUS_DAMAGED for what fails its checksum. */
#pragma once

#include "base/buffer.h"
#include "store/format.h"

typedef struct store store;

/* Both need a file that exists: an empty one that the caller has claimed, and a world, which is claimed until it is
 * closed. An older format is upgraded, and a file that is refused is left untouched. Only the world's own log is ever
 * applied to it. */
status store_create(const char *path, store **out, fault *why);
status store_open(const char *path, store **out, fault *why);

/* As a server would that knows these formats instead of format_released. */
status store_open_knowing(const char *path, format_history known, store **out, fault *why);

enum { STORE_TEND_INTERVAL_MS = 250 };

/* For a store from store_open, at that interval; it may wait for the disk. Once edits pause, the file alone gets all of
 * them. A file that was renamed is followed, and one that was removed is saved under a new name, which is logged. Every
 * write does the last two as well. False once the store is of no more use, as when its file was overwritten. */
bool store_tend(store *self);

/* Fails unless all that was written is in a file that has a name. Closing tries the same, but cannot tell. */
status store_secure(store *self, fault *why);

/* For a second process, whether or not the world is being served: sweeps nothing, and upgrades
 * nothing. With STORE_READ, all reads see the world as it was at one moment, and fail once signals_stop_requested. */
typedef enum store_purpose { STORE_READ, STORE_WRITE } store_purpose;
status store_visit(const char *path, store_purpose purpose, store **out, fault *why);

/* Likewise. The copy is one file, and appears whole or not at all. It replaces nothing. */
status store_back_up(const char *path, const char *copy_path, fault *why);

/* Puts a copy of the world at `copy_path` in the place of the one at `path`, which may be missing or damaged, but not
 * served. `*kept` is the name that the old file has then, to free(), or NULL. After a failure the old file is in place.
 */
status store_restore(const char *path, const char *copy_path, char **kept, fault *why);

/* Fails with STATUS_DAMAGED if the file was parted from its log while that held edits, as by `cp` during editing. */
status store_check_complete(store *self, fault *why);

/* Moves everything into the one file, so that it can be renamed or copied alone. */
status store_consolidate(store *self, fault *why);
void store_close(store *self);

/* Where its file is now, to free(). */
char *store_path(store *self);

status store_put_setting(store *self, const char *name, bytes value, fault *why);
status store_get_setting(store *self, const char *name, buffer *out, fault *why);
