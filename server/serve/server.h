/* Serves one world. The thread that calls is the serving thread: it passes requests on to the other rooms' threads, and
 * their results back. It never waits for the network or the disk. */
#pragma once

#include "history/reload.h"
#include "net/identity.h"
#include "net/message.h"
#include "net/transport.h"

enum { SERVER_MAX_GATEWAYS = 64 };

typedef struct server server;

/* The world, the transports and the waker must outlive the server. */
typedef struct server_desc {
    world *served;
    source_reader source;
    transport *networks[SERVER_MAX_GATEWAYS]; /* each gets a gateway; NULL after the last */
    identity key;
    role guest_role;
    int thread_count;           /* for composing; with 0 there are no threads at all, and a run is repeatable */
    waker *wake;                /* optional; rung when another tick would find something to do */
    size_t max_clients;         /* but for admins; 0 for SERVER_MAX_CLIENTS */
    size_t cache_bytes;         /* 0 for PAGE_CACHE_BYTES */
    size_t client_bytes;        /* 0 for SERVER_MAX_CLIENT_BYTES */
    size_t step_max_bytes;      /* of the log, after which a stroke goes on as a new step; 0 for STEP_MAX_BYTES */
    int64_t epoch_ms;           /* the time of day when `now_ms` was 0, for the log of edits and for invitations */
    uint64_t salt;              /* a secret for hash tables whose keys clients choose */
    double (*work_clock)(void); /* optional; the calling thread's seconds, by which clients are held to a share of it */

    const char *address;    /* optional; where invitations lead, unless an admin has reached it by another way */
    bool address_is_public; /* then even so */

    /* What all clients together, in equal shares, and each alone may be sent, with all headers. 0 for no limit. Each
     * gateway gets an equal part of the first. */
    double max_mbit_per_s, max_client_mbit_per_s;
} server_desc;

/* NULL if the world's people or protected areas cannot be read. */
server *server_create(const server_desc *desc, uint64_t now_ms, fault *why);

/* Settles pending edits, then says goodbye to every client. */
void server_destroy(server *self);

void server_tick(server *self, uint64_t now_ms);

/* Replaces the description's `epoch_ms`. Call it before each tick: `now_ms` stands still while the machine is
 * suspended, and knows nothing of a clock that is set. */
void server_set_epoch(server *self, int64_t epoch_ms);

/* Sleeps until the next tick is due, or has something to do. For a server with threads. */
void server_wait(server *self);

/* Starts applying what has changed in the source, unless a reload is under way. The log gets the outcome. */
void server_reload(server *self);

/* Appends the counters in Prometheus's text format. */
void server_write_metrics(const server *self, buffer *out);
