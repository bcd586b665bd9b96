/* What stands behind terrane_client: its parts, each with its own state. The files that implement terrane.h join them
 * up, and the parts never see the whole. Also for tests that bring their own time and transport. */
#pragma once

#include "stream/arguments.h"
#include "stream/people.h"
#include "stream/prediction.h"
#include "stream/uplink.h"
#include "stream/view_set.h"

enum { NETWORK_TICK_MS = 10 }; /* for ENet's timers; packets and the caller end a wait at once */

struct terrane_client {
    mailbox post;
    transport *network;
    uplink *link;
    thread *network_thread;
    bool no_threads; /* terrane_poll and terrane_idle tick the link */

    /* The rest belongs to the caller's thread. First how the connection stands, as of the last poll. */
    terrane_state state;
    fault break_reason, disk_trouble;
    status break_code;
    uint64_t now_ms;
    terrane_info info;
    char user[PERSON_NAME_MAX_BYTES + 1];
    address_name address;
    key_text key, server_key;
    bool is_on_loopback, has_no_disk, is_uploading;
    inbox unread; /* what a poll has left for the next, from `read_bytes` on */
    size_t read_bytes;

    outbox outgoing;
    request_table requests;
    object_mirror mirror;
    texture_cache textures;
    page_table pages;
    view_set views;
    prediction prediction;
    people_state people;
    list feeds, holds;
    size_t held_pages;
};

/* Owns the transport and the known server, also on failure. Starts no thread: call uplink_tick on `link` instead. */
terrane_client *client_create(const uplink_desc *desc, size_t memory_bytes, uint64_t now_ms);

/* Ends every call that may have asked for pages: hands the messages over, and brings `info` up to date. */
void client_flush(terrane_client *self);

/* Numbers the message as a request, and sends it. */
terrane_request client_send(terrane_client *self, message sent, terrane_error *error);

/* Holds the level-0 heights of `ground` in place of `hold`, which may be NULL. Only the new pages count against the
 * limit. NULL on failure, and `hold` then stays. */
terrane_hold *ground_move_hold(terrane_client *client, terrane_hold *hold, area ground, terrane_error *error);
