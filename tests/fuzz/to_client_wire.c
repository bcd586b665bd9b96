#include "to_client_wire.h"

#include "base/memory.h"
#include "base/wire.h"

typedef struct wire_end {
    transport base;
    const uint64_t *now_ms;
    struct wire_end *other; /* NULL once that is destroyed */
    bool is_connected;
    buffer events, lent;
    wire_reader unread; /* of `lent` */
} wire_end;

static void push(wire_end *self, transport_event event) {
    if (!self) return;
    wire_write_unsigned(&self->events, event.kind);
    wire_write_unsigned(&self->events, event.how);
    wire_write_blob(&self->events, event.packet);
}

static uint64_t read_clock(const transport *base) {
    return *((const wire_end *)base)->now_ms * 1000;
}

static bool take_event(transport *base, transport_event *event) {
    wire_end *self = (wire_end *)base;
    if (!wire_has_more(&self->unread)) {
        buffer_free(&self->lent);
        self->lent = self->events;
        self->events = (buffer){0};
        self->unread = wire_open(buffer_bytes(&self->lent));
    }
    *event = (transport_event){.kind = (transport_event_kind)wire_read_unsigned(&self->unread, UINT8_MAX)};
    event->how = (delivery)wire_read_unsigned(&self->unread, UINT8_MAX);
    event->packet = wire_read_blob(&self->unread, SIZE_MAX);
    return !self->unread.failed;
}

static void send_packet(transport *base, uint32_t peer, delivery how, bytes packet) {
    wire_end *self = (wire_end *)base;
    if (self->is_connected) push(self->other, (transport_event){TRANSPORT_PACKET, peer, how, .packet = packet});
}

static void tell_both(wire_end *self, transport_event_kind kind) {
    wire_end *ends[] = {self, self->other};
    for (size_t i = 0; i < COUNT_OF(ends) && ends[i]; i++) {
        ends[i]->is_connected = kind == TRANSPORT_CONNECTED;
        push(ends[i], (transport_event){.kind = kind});
    }
}

static void part(transport *base, uint32_t peer) {
    (void)peer;
    tell_both((wire_end *)base, TRANSPORT_LOST);
}

static void drop(transport *network, uint32_t peer, transport_refusal refusal) {
    (void)refusal;
    part(network, peer);
}

static void connect_ends(transport *base) {
    tell_both((wire_end *)base, TRANSPORT_CONNECTED);
}

static void flush(transport *base) {
    (void)base;
}

static void destroy(transport *base) {
    wire_end *self = (wire_end *)base;
    if (self->other) self->other->other = NULL;
    buffer_free(&self->events);
    buffer_free(&self->lent);
    free(self);
}

void to_client_wire_create(const uint64_t *now_ms, transport **server, transport **client) {
    wire_end *ends[] = {memory_alloc(1, sizeof(wire_end)), memory_alloc(1, sizeof(wire_end))};
    const transport calls = {.now_us = read_clock,
                             .poll = take_event,
                             .send = send_packet,
                             .drop = drop,
                             .give_up = part,
                             .reconnect = connect_ends,
                             .flush = flush,
                             .destroy = destroy};
    for (int i = 0; i < 2; i++) *ends[i] = (wire_end){calls, now_ms, .other = ends[1 - i]};
    *server = &ends[0]->base;
    *client = &ends[1]->base;
    connect_ends(*client);
}
