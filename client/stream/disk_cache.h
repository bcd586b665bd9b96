/* What servers have sent before, kept on disk by a thread of its own, so that nobody waits for the disk.
 *
 * An entry is named by the message that would ask for it (WANT, OBJECTS or FETCH), and by the server's key, which the
 * handshake has proved. So no server can put anything in front of another's clients, or learn what they have seen. */
#pragma once

#include "base/waker.h"
#include "net/identity.h"
#include "net/message.h"

typedef struct disk_cache disk_cache;

typedef struct disk_cache_desc {
    const char *path;     /* NULL to keep nothing */
    uint64_t limit_bytes; /* 0 for DISK_CACHE_BYTES */
    bool threaded;        /* otherwise the disk is used inside the calls, and a run is repeatable */
    fault trouble;        /* why there is no path, if one was wanted */
} disk_cache_desc;

/* `wake` is rung when disk_cache_next has something. */
disk_cache *disk_cache_create(const disk_cache_desc *desc, waker *wake);

/* Writes what is left. */
void disk_cache_destroy(disk_cache *self);

/* Before any of the calls below. */
void disk_cache_set_source(disk_cache *self, const public_key *server_key, uint64_t world_id);

bool disk_cache_keeps_anything(const disk_cache *self);
void disk_cache_put(disk_cache *self, const message *asked, bytes content);

/* Each look-up comes back from disk_cache_next, with an empty content if there is none. Both last until the next call.
 */
void disk_cache_look_up(disk_cache *self, const message *asked);
bool disk_cache_next(disk_cache *self, message *asked, bytes *content);

/* Hands what has gathered to the disk. Once a tick. */
void disk_cache_tick(disk_cache *self, uint64_t now_ms);

/* Why the disk cache does not work; "" while it does. */
const fault *disk_cache_trouble(const disk_cache *self);
