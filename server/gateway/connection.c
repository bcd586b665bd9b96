#include "gateway/handoff.h"

void connection_set_owner(connection *self, void *owner) {
    self->owner = owner;
}

void connection_admit(connection *self) {
    self->is_admitted = true;
}

void connection_close(connection *self, status code, const char *reason) {
    self->is_given_up = true;
    handoff_add(self->to_gateway, self, RECORD_CLOSED, &(message){MESSAGE_GOODBYE, .goodbye = {code, reason}});
}

static void queue(connection *self, record_kind kind, const message *sent) {
    lane_id id = message_rows[sent->type].lane;
    size_t size = handoff_add(self->to_gateway, self, kind, sent);
    self->queued_bytes[id] += size;
    *self->all_queued_bytes += size;
    self->bulk_count += id == LANE_BULK;
}

void connection_send(connection *self, const message *sent) {
    queue(self, RECORD_MESSAGE, sent);
}

void connection_send_unhurried(connection *self, const message *sent) {
    queue(self, RECORD_UNHURRIED, sent);
}

size_t connection_backlog_bytes(const connection *self, lane_id id) {
    return (size_t)(self->queued_bytes[id] - self->settled_bytes[id]);
}

bool connection_has_room(connection *self) {
    bool has_room = self->queued_bytes[LANE_BULK] < self->room_end;
    if (!has_room) self->wants_room = true;
    return has_room;
}

uint64_t connection_bulk_count(const connection *self) {
    return self->bulk_count;
}

/* A lane's buffer grows by doubling. */
size_t connection_memory_bytes(const connection *self) {
    return 2 * (connection_backlog_bytes(self, LANE_CONTROL) + connection_backlog_bytes(self, LANE_BULK)) +
           self->held_bytes;
}

const public_key *connection_key(const connection *self) {
    return &self->key;
}

const char *connection_address(const connection *self) {
    return self->address;
}
