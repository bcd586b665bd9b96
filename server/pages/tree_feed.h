/* One client's side of the objects: its welcome, the changes since, and a fresh tree where those cannot be sent. */
#pragma once

#include "gateway/connection.h"
#include "pages/tree_cache.h"

/* The members are its own. */
typedef struct tree_feed {
    tree_cache *cache;
    connection *client;
    uint64_t trees_sent;
    bool is_owed_tree, may_ask;
    uint64_t owed_edit; /* that such a tree must have */
    packed_tree *sending;
    size_t sent_bytes;
} tree_feed;

tree_feed tree_feed_start(tree_cache *cache, connection *client);
void tree_feed_free(tree_feed *self);

/* Fills in the place and the objects, and sends it. False until those are ready. */
bool tree_feed_welcome(tree_feed *self, welcome_message welcome);

/* For OBJECTS. False if the client has been sent them. */
bool tree_feed_ask(tree_feed *self);

void tree_feed_tell(tree_feed *self, bytes object_changes);

/* True while the client lacks a tree that it will be sent. Then call the next two in each tick. */
bool tree_feed_is_behind(const tree_feed *self);

/* True if there are pieces to send. */
bool tree_feed_prepare(tree_feed *self);
void tree_feed_send_piece(tree_feed *self);
