/* The network side of a client: connects, and again after a break; passes the caller's messages on, and sorts what
 * comes back. */
#pragma once

#include "net/invitation.h"
#include "net/known_server.h"
#include "net/transport.h"
#include "net/udp_address.h"
#include "stream/disk_cache.h"
#include "stream/mailbox.h"

typedef struct uplink uplink;

typedef struct uplink_desc {
    transport *network; /* already connecting to the server, as peer 0; the uplink takes it over */
    identity key;
    uint64_t client_id;
    char name[PERSON_NAME_MAX_BYTES + 1];
    address_name address;
    bool is_on_loopback;
    known_server expected; /* the uplink takes it over */
    bool is_invited;
    uint8_t secret[INVITATION_SECRET_BYTES];
    double connect_s;   /* how long to wait for the first answer; 0 for CONNECT_TIMEOUT_MS */
    double reconnect_s; /* how long to try after a break; 0 for not at all */
    disk_cache_desc disk;
} uplink_desc;

enum { NETWORK_TICK_MS = 10 }; /* for ENet's timers; packets and the caller end a wait at once */

uplink *uplink_create(const uplink_desc *desc, mailbox *post, uint64_t now_ms);
void uplink_destroy(uplink *self);

/* From now on, a thread of its own makes the two calls below. */
void uplink_start_thread(uplink *self);

/* Ticks, and sleeps until a packet comes, `wake` is rung or the time is up. */
void uplink_idle(uplink *self, waker *wake, int timeout_ms);

/* Never blocks. */
void uplink_tick(uplink *self, uint64_t now_ms);
