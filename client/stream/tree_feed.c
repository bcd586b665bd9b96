#include "stream/tree_feed.h"

#include "base/bounds.h"
#include "net/message_queue.h"

#include <xxhash.h>

static const message tree_request = {.type = MESSAGE_OBJECTS};

static void pass_on(tree_feed *self, bytes packed, uint64_t hash) {
    message_queue_push(&self->news->messages, &(message){.type = MESSAGE_MISSION, .mission.piece = packed});
    self->passed_hash = hash;
    self->passed_count++;
}

/* A tree includes every change that was sent before it. */
static void take_change(tree_feed *self, const message *change) {
    if (!self->number || change->change.tree_number > self->number) {
        message_queue_push(&self->early_changes, change);
    } else if (change->change.tree_number == self->number) {
        message_queue_push(&self->news->messages, change);
        self->passed_hash = 0;
        self->passed_count++;
    }
}

static void take_tree(tree_feed *self, bytes packed, uint64_t number) {
    pass_on(self, packed, XXH3_64bits(packed.data, packed.size));
    self->number = number;
    SCOPED(buffer) early = self->early_changes;
    self->early_changes = (buffer){0};
    wire_reader in = wire_open(buffer_bytes(&early));
    for (message next; message_queue_next(&in, &next);) take_change(self, &next);
}

void tree_feed_attach(tree_feed *self, session *server, const welcome_message *welcome) {
    self->server = server;
    self->offered_hash = welcome->tree_hash;
    if (self->passed_hash && self->passed_hash == welcome->tree_hash) {
        self->number = 1;
    } else if (welcome->is_whole) {
        take_tree(self, welcome->tree, 1);
    } else {
        if (!self->passed_count) pass_on(self, welcome->tree, 0);
        self->is_looking = true;
        disk_cache_look_up(self->disk, &tree_request);
    }
}

void tree_feed_detach(tree_feed *self) {
    buffer_free(&self->pieces);
    buffer_free(&self->early_changes);
    self->server = NULL;
    self->number = self->pieces_number = 0;
    self->is_looking = false;
}

void tree_feed_take_own(tree_feed *self, const mission_message *own) {
    if (own->tree_number == self->passed_count) self->passed_hash = XXH3_64bits(own->piece.data, own->piece.size);
}

void tree_feed_take_found(tree_feed *self, bytes content) {
    if (!self->is_looking) return;
    self->is_looking = false;
    if (content.size && XXH3_64bits(content.data, content.size) == self->offered_hash)
        take_tree(self, content, 1);
    else
        session_send(self->server, &tree_request);
}

/* The server gives a tree up, half sent, when it has a newer one. */
static status take_piece(tree_feed *self, const mission_message *sent, fault *why) {
    if (sent->tree_number != self->pieces_number) self->pieces.size = 0;
    self->pieces_number = sent->tree_number;
    self->is_looking = false;
    if (sent->tree_number <= self->number || self->pieces.size + sent->piece.size > BULK_MESSAGE_MAX_BYTES)
        return FAIL(why, STATUS_MALFORMED, "the server sent an object tree that is out of turn or too large");
    buffer_append(&self->pieces, sent->piece.data, sent->piece.size);
    if (sent->bytes_left) return STATUS_OK;
    take_tree(self, buffer_bytes(&self->pieces), sent->tree_number);
    disk_cache_put(self->disk, &tree_request, buffer_bytes(&self->pieces));
    buffer_free(&self->pieces);
    return STATUS_OK;
}

status tree_feed_receive(tree_feed *self, const message *received, fault *why) {
    if (received->type == MESSAGE_MISSION) return take_piece(self, &received->mission, why);
    take_change(self, received);
    if (self->early_changes.size <= CLIENT_MAX_WAITING_BYTES) return STATUS_OK;
    return FAIL(why, STATUS_LIMIT, "the server sends changes to objects that never arrive");
}
