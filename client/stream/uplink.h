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
    transport *network; /* already connecting to the server, as peer 0; outlives the uplink */
    mailbox *post;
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

uplink *uplink_create(const uplink_desc *desc, uint64_t now_ms);
void uplink_destroy(uplink *self);

/* Never blocks. */
void uplink_tick(uplink *self, uint64_t now_ms);
