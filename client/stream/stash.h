/* What servers have sent before, kept in the disk cache by a thread of its own, so that nobody waits for the disk.
 *
 * An entry is named by the message that would ask for it (WANT, OBJECTS or FETCH), and by the server's key, which the
 * handshake has proved. So no server can put anything in front of another's clients, or learn what they have seen. */
#pragma once

#include "base/waker.h"
#include "net/identity.h"
#include "net/message.h"

typedef struct stash stash;

typedef struct stash_desc {
    const char *path;     /* NULL to keep nothing */
    uint64_t limit_bytes; /* 0 for DISK_CACHE_BYTES */
    bool threaded;        /* otherwise the disk is used inside the calls, and a run is repeatable */
} stash_desc;

/* `wake` is rung when stash_next has something. */
stash *stash_create(const stash_desc *desc, waker *wake);

/* Writes what is left. */
void stash_destroy(stash *self);

/* Before any of the calls below. */
void stash_set_source(stash *self, const public_key *server_key, uint64_t world_id);

bool stash_keeps_anything(const stash *self);
void stash_put(stash *self, const message *asked, bytes content);

/* Each look-up comes back from stash_next, with an empty content if there is none. Both last until the next call. */
void stash_look_up(stash *self, const message *asked);
bool stash_next(stash *self, message *asked, bytes *content);

/* Hands what has gathered to the disk. Once a tick. */
void stash_tick(stash *self, uint64_t now_ms);

/* Why the disk cache does not work; "" while it does. */
const fault *stash_trouble(const stash *self);
