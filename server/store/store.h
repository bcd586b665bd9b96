/* The world file. It keeps bytes and checks them; what they mean is the world's business.
 *
 * Any thread may call. Writes are durable when they return, and whole or not at all. Reads append to the caller's
 * buffer, and give STATUS_NOT_FOUND for what was never stored and STATUS_DAMAGED for what fails its checksum.
 *
 * While a store is open, nothing else in the process may open its file: closing any descriptor drops SQLite's locks. */
#pragma once

#include "base/buffer.h"
#include "store/format.h"

typedef struct store store;

/* Both need a file that exists: an empty one, and a world. An older format is upgraded, and a file that is refused is
 * left untouched. The caller sees to it that no other process does the same. */
status store_create(const char *path, store **out, fault *why);
status store_open(const char *path, store **out, fault *why);

/* As a server would that knows these formats instead of format_released. */
status store_open_knowing(const char *path, format_history known, store **out, fault *why);

/* For a second process, whether or not the world is being served: sweeps nothing, and upgrades
 * nothing. With STORE_READ, all reads see the world as it was at one moment, and fail once signals_stop_requested. */
typedef enum store_purpose { STORE_READ, STORE_WRITE } store_purpose;
status store_visit(const char *path, store_purpose purpose, store **out, fault *why);

/* Likewise. The copy is one file, and appears whole or not at all. It replaces nothing. */
status store_back_up(const char *path, const char *copy_path, fault *why);

/* Moves everything into the one file, so that it can be renamed or copied alone. */
status store_consolidate(store *self, fault *why);
void store_close(store *self);

/* Removes what SQLite keeps beside a file while it is open. Only for a path where there is no world to keep. */
void store_remove_side_files(const char *path);

status store_put_setting(store *self, const char *name, bytes value, fault *why);
status store_get_setting(store *self, const char *name, buffer *out, fault *why);
