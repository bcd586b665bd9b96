/* What stands behind terrane_client: its parts, each with its own state. The files that implement terrane.h join them
 * up, and the parts never see the whole. Also for tests that bring their own time and transport. */
#pragma once

#include "stream/arguments.h"
#include "stream/people.h"
#include "stream/prediction.h"
#include "stream/ribbon_set.h"
#include "stream/spline_reach.h"
#include "stream/thing_index.h"
#include "stream/uplink.h"
#include "stream/view_set.h"

/* What terrane_info points to. */
typedef struct client_names {
    char user[PERSON_NAME_MAX_BYTES + 1];
    address_name address;
    bool is_on_loopback;
    key_text key, server_key;
} client_names;

struct terrane_client {
    mailbox post;
    uplink *link;
    bool no_threads; /* terrane_poll and terrane_idle tick the link */

    /* The rest belongs to the caller's thread. First how the connection stands, as of the last poll. */
    terrane_state state;
    link_report report;
    terrane_info info;
    client_names names;
    inbox unread; /* what a poll has left for the next */

    buffer outgoing; /* a message queue */
    request_table requests;
    object_mirror mirror;
    ribbon_set *ribbons;
    spline_reach spline_cover;
    texture_cache textures;
    model_cache models;
    thing_index things;
    page_table pages;
    view_set views;
    prediction prediction;
    people_state people;
    list feeds;
};

/* Owns the transport and the known server, also on failure. Starts no thread: call uplink_tick on `link` instead. */
terrane_client *client_create(const uplink_desc *desc, size_t memory_bytes, uint64_t now_ms);

/* Ends every call that may have asked for pages: hands the messages over, and brings `info` up to date. */
void client_flush(terrane_client *self);

/* Numbers the message as a request, and sends it. */
terrane_request client_send(terrane_client *self, message sent, terrane_error *error);

/* As terrane_find_splat, for any kind but the heights and photographs. */
const terrane_surface_page *ground_find_surface(const terrane_client *client, page_key key);

/* Holds the heights of `ground` in place of `hold`, which may be NULL. Only the new pages count against the
 * limit. NULL on failure, and `hold` then stays. */
terrane_hold *ground_move_hold(terrane_client *client, terrane_hold *hold, int level, area ground,
                               terrane_error *error);
