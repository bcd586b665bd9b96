#include "gateway/gateway.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "gateway/sessions.h"

enum { BUSY_TICK_MS = 5, CONNECTIONS_PER_REST_MS = 100 };

struct gateway {
    gateway_desc desc;
    handoff inbound, outbound;
    sessions *open; /* its thread's */
    thread *own;
    atomic_bool is_stopping;
};

/* In a crowd a datagram has always just come. Resting lets them gather, so that one tick and one call of the system
 * serve many. */
static void run(void *context) {
    gateway *self = context;
    transport *network = self->desc.network;
    while (!self->is_stopping) {
        bool is_heard = handoff_pass(&self->inbound) < GATEWAY_MAX_UNREAD_BYTES;
        if (is_heard) sessions_receive(self->open);
        handoff_pass(&self->inbound);
        int idle_ms = MAX(sessions_send(self->open), BUSY_TICK_MS);
        handoff_pass(&self->inbound);
        size_t crowd = sessions_get_counters(self->open).connections * self->desc.sibling_count;
        int rest_ms = is_heard ? (int)MIN(crowd / CONNECTIONS_PER_REST_MS, BUSY_TICK_MS) : 1;
        if (rest_ms) clock_sleep_ms(rest_ms);
        network->wait(network, self->outbound.reader_wake, idle_ms - rest_ms);
    }
}

gateway *gateway_create(const gateway_desc *desc) {
    gateway *self = memory_alloc(1, sizeof *self);
    waker *wake = desc->threaded ? waker_create() : NULL;
    if (desc->threaded && !wake) abort(); /* as for a thread that cannot be had */
    *self = (gateway){*desc, handoff_open(desc->has_events), .outbound = handoff_open(wake)};
    self->open = sessions_create(&self->desc, &self->inbound, &self->outbound);
    if (desc->threaded) self->own = thread_start(run, self);
    return self;
}

void gateway_destroy(gateway *self, const char *reason) {
    self->is_stopping = true;
    waker_ring(self->outbound.reader_wake);
    if (self->own) thread_join(self->own);
    handoff_pass(&self->outbound);
    sessions_destroy(self->open, reason);
    waker_destroy(self->outbound.reader_wake);
    handoff_close(&self->inbound);
    handoff_close(&self->outbound);
    free(self);
}

void gateway_receive(gateway *self) {
    if (!self->own) {
        sessions_receive(self->open);
        handoff_pass(&self->inbound);
    }
    handoff_take(&self->inbound);
}

bool gateway_next_event(gateway *self, gateway_event *out) {
    for (record next; handoff_next(&self->inbound, &next);) {
        if (next.kind == RECORD_CLOSED) handoff_add(&self->outbound, next.link, RECORD_RELEASE, NULL);
        if (next.link->is_given_up) continue;
        *out = (gateway_event){next.link, next.link->owner, .is_closed = next.kind == RECORD_CLOSED,
                               .size = next.encoded.size};
        return message_decode(next.encoded, &out->received);
    }
    return false;
}

void gateway_flush(gateway *self) {
    handoff_pass(&self->outbound);
    if (!self->own) sessions_send(self->open);
}

gateway_counters gateway_get_counters(const gateway *self) {
    return sessions_get_counters(self->open);
}
