/* What stands behind terrane_client. For this room, and for tests that bring their own time and transport. */
#pragma once

#include "mission/material_table.h"
#include "stream/company.h"
#include "stream/prediction.h"
#include "stream/surface.h"
#include "stream/texture_shelf.h"
#include "stream/uplink.h"
#include "stream/view.h"

struct terrane_client {
    mailbox post;
    transport *network;
    uplink *link;
    thread *network_thread;

    /* The rest belongs to the caller's thread. */
    terrane_state state;
    fault break_reason, disk_trouble;
    status break_code;
    uint64_t now_ms; /* as of the last poll */
    terrane_info info;
    char user[PERSON_NAME_MAX_BYTES + 1];
    address_name address;
    key_text key, server_key;
    bool is_on_loopback;
    mission *objects;
    uint64_t object_revision;
    material_table materials;
    surface_rules rules;
    texture_shelf textures;

    inbox unread; /* what a poll has left for the next, from `read_bytes` on */
    size_t read_bytes;
    outbox outgoing;
    page_table pages;
    view sight; /* the client's own */
    list views, holds, feeds;
    prediction ahead;
    company others;
    double visible_m;
    size_t held_pages, budget_bytes, view_bytes;
    size_t object_budget_bytes; /* 0 for no more than the protocol's limit */

    map requests;
    uint64_t last_request, running_verify;
    uint64_t stroke; /* the request that the open stroke began with, once there is one */
    struct open_request *taken;

    bool is_in_stroke, is_uploading, has_no_disk;
    bool objects_have_changed; /* since the network thread last saw them whole */
    bool has_seen_ground;      /* a view has been complete, so textures may follow */
};

/* Owns the transport and the known server, also on failure. Starts no thread: call uplink_tick on `link` instead. */
terrane_client *client_create(const uplink_desc *desc, size_t memory_bytes, uint64_t now_ms);

/* Ends every call that may have asked for pages: hands the messages over, and brings `info` up to date. */
void client_flush(terrane_client *self);

/* False for a kind of page that holds its default everywhere. */
bool client_world_has(const terrane_client *self, page_kind kind);

/* Fills `error`, if there is one, and returns false. */
bool client_refuse(terrane_error *error, terrane_code code, const char *format, ...) PRINTF_LIKE(3);

terrane_code client_code_of(uint64_t wire_status);

/* Numbers the message as a request, and sends it. */
terrane_request requests_send(terrane_client *self, message sent, terrane_error *error);

/* For the library's own requests, which must not end the life of the result that the caller last took. NULL while the
 * request is under way; otherwise valid until it is forgotten. */
const terrane_result *requests_peek(terrane_client *self, terrane_request request);

/* DONE, DATA and SYNCED. */
void requests_take_answer(terrane_client *self, const message *answer);
void requests_free(terrane_client *self);

/* Points the result at rows that the caller frees. */
void *rights_read_areas(bytes rows, terrane_result *out);
void *rights_read_invitations(bytes rows, terrane_result *out);

/* Holds the level-0 heights of `ground` in place of `hold`, which may be NULL. Only the new pages count against the
 * limit. NULL on failure, and `hold` then stays. */
terrane_hold *ground_move_hold(terrane_client *client, terrane_hold *hold, area ground, terrane_error *error);
