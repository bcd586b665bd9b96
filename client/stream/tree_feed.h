/* Gets the object tree by the cheapest way, and passes trees and their changes on to the caller in order. */
#pragma once

#include "net/session.h"
#include "stream/disk_cache.h"
#include "stream/mailbox.h"

/* Starts as {0} with `news` and `disk` set. */
typedef struct tree_feed {
    inbox *news;
    disk_cache *disk;
    uint64_t passed_count; /* trees and changes */
    uint64_t passed_hash;  /* of the caller's tree; 0 for an outline, and while changes have left it unknown */

    /* Of this connection. */
    session *server;
    uint64_t offered_hash;
    uint64_t number; /* of the caller's tree; 0 until it has one */
    bool is_looking;
    buffer pieces;
    uint64_t pieces_number;
    buffer early_changes; /* the control lane can overtake the tree that they change */
} tree_feed;

void tree_feed_attach(tree_feed *self, session *server, const welcome_message *welcome);

/* Also frees all that it holds. */
void tree_feed_detach(tree_feed *self);

/* MISSION and CHANGE. They may be hostile. */
status tree_feed_receive(tree_feed *self, const message *received, fault *why);

/* The caller's own MISSION: its tree, packed, after `tree_count` trees and changes. The next connection may find that
 * to be the server's still. */
void tree_feed_take_own(tree_feed *self, const mission_message *own);

/* The disk cache's answer to OBJECTS. */
void tree_feed_take_found(tree_feed *self, bytes content);
