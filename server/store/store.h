/* The world file. It keeps bytes and checks them; what they mean is the world's business.
 *
 * Any thread may call. Writes are durable when they return, and whole or not at all. Reads append to the caller's
 * buffer, and give STATUS_NOT_FOUND for what was never stored and STATUS_DAMAGED for what fails its checksum. */
#pragma once

#include "base/buffer.h"

typedef struct store store;

enum { STORE_FORMAT_VERSION = 1 };

/* By its first bytes. */
bool store_is_world_file(const char *path);

/* Both need a file that exists: an empty one, and a world. A file that is refused is left untouched. */
status store_create(const char *path, store **out, fault *why);
status store_open(const char *path, store **out, fault *why);

/* For a second process, whether or not the world is being served: sweeps nothing, and refuses every format but this
 * one. With STORE_READ, all reads see the world as it was at one moment. While it is open, nothing else in the process
 * may open the file, since closing any descriptor drops SQLite's locks. */
typedef enum store_purpose { STORE_READ, STORE_WRITE } store_purpose;
status store_visit(const char *path, store_purpose purpose, store **out, fault *why);

/* Moves everything into the one file, so that it can be renamed or copied alone. */
status store_consolidate(store *self, fault *why);
void store_close(store *self);

/* Removes what SQLite keeps beside a file while it is open. Only for a path where there is no world to keep. */
void store_remove_side_files(const char *path);

status store_put_setting(store *self, const char *name, bytes value, fault *why);
status store_get_setting(store *self, const char *name, buffer *out, fault *why);
