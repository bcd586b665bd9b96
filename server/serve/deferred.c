/* What yields to the ground on the bulk lane: a large object tree, and then textures. */
#include "serve/server_state.h"

#include "base/numbers.h"
#include "base/shared.h"
#include "net/message_queue.h"

/* Pages go first, but after this many it is the turn of one piece, so that a client in motion gets those too. */
enum { PAGES_PER_TURN = 16, TREE_PIECE_BYTES = 32 * KIB };

void deferred_start_tree(connection *self, void *packed) {
    deferred *later = &self->later;
    shared_release(later->tree);
    later->tree = shared_retain(packed);
    later->tree_sent_bytes = 0;
}

static void answer(connection *self, const message *asked) {
    fault why;
    if (asked->type == MESSAGE_FETCH)
        fetching_take(self, asked);
    else if (watcher_sync(self->pages, asked->request, &why) != STATUS_OK)
        connection_answer(self, asked->request, STATUS_LIMIT, 0, why.text);
}

void deferred_take(connection *self, const message *asked) {
    deferred *later = &self->later;
    if (asked->type == MESSAGE_FETCH ? !asked->fetch.yields_to_ground : !later->tree && !self->has_missed_changes)
        answer(self, asked);
    else if (later->requests.size < CONNECTION_MAX_DEFERRED_BYTES)
        message_queue_push(&later->requests, asked);
    else
        connection_answer(self, asked->request, STATUS_LIMIT, 0, "too many requests are waiting their turn");
}

static void send_tree_piece(connection *self) {
    deferred *later = &self->later;
    size_t left = shared_size(later->tree) - later->tree_sent_bytes, size = MIN(left, (size_t)TREE_PIECE_BYTES);
    session_send(self->talk, &(message){.type = MESSAGE_MISSION,
                                        .mission = {self->trees_sent,
                                                    left - size,
                                                    {(const uint8_t *)later->tree + later->tree_sent_bytes, size}}});
    later->tree_sent_bytes += size;
    if (size == left) deferred_start_tree(self, NULL);
}

static void answer_oldest(connection *self) {
    buffer *requests = &self->later.requests;
    wire_reader in = wire_open(buffer_bytes(requests));
    message oldest;
    if (message_queue_next(&in, &oldest)) answer(self, &oldest);
    buffer_remove_front(requests, requests->size - in.rest.size);
}

void deferred_serve(connection *self) {
    deferred *later = &self->later;
    if (self->has_missed_changes && session_backlog_bytes(self->talk, LANE_CONTROL) > DELTA_MAX_BACKLOG_BYTES) return;
    if (self->has_missed_changes) joining_send_objects(self);
    while ((later->tree || later->requests.size) && session_has_room(self->talk, LANE_BULK)) {
        bool is_due = session_get_counters(self->talk).bulk_sent >= later->last_turn + PAGES_PER_TURN;
        if (watcher_owed_count(self->pages) && !is_due) return;
        (later->tree ? send_tree_piece : answer_oldest)(self);
        later->last_turn = session_get_counters(self->talk).bulk_sent;
    }
}

void deferred_free(deferred *self) {
    shared_release(self->tree);
    buffer_free(&self->requests);
}
