#include "simulator/downloads.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <assert.h>

static downloads *create(bytes page) {
    downloads *self = memory_alloc(1, sizeof *self);
    self->page = page;
    self->step_ms = 1;
    return self;
}

static download *add(downloads *self, transport *client, uint64_t wanted_bytes) {
    assert(self->count < DOWNLOADS_MAX);
    download *added = &self->items[self->count++];
    *added = (download){self,
                        {added, client, .key = identity_generate()},
                        {added, self->server, .key = identity_generate()},
                        .wanted_bytes = wanted_bytes};
    return added;
}

downloads *downloads_simulate(bytes page, uint64_t seed) {
    downloads *self = create(page);
    self->network = link_simulator_create(&self->now_ms, seed);
    self->server = link_simulator_listen(self->network);
    return self;
}

/* Each gets its slot at the server before the next asks, so a download's place is its peer's number. */
download *downloads_add(downloads *self, simulated_link *way, uint64_t wanted_bytes) {
    while (self->count && !self->items[self->count - 1].server.talk) downloads_run(self, 1);
    return add(self, link_simulator_connect(self->network, way), wanted_bytes);
}

downloads *downloads_over(bytes page, transport *server, transport *client, uint64_t wanted_bytes) {
    downloads *self = create(page);
    self->server = server;
    add(self, client, wanted_bytes);
    return self;
}

void downloads_destroy(downloads *self) {
    for (download *each = self->items; each < self->items + self->count; each++) {
        session_destroy(each->client.talk);
        session_destroy(each->server.talk);
        each->client.network->destroy(each->client.network);
    }
    self->server->destroy(self->server);
    tcp_flow_destroy(self->rival);
    if (self->network) link_simulator_destroy(self->network);
    free(self);
}

static status take_page(void *context, const message *received, fault *why) {
    download_end *end = context;
    download *self = end->whole;
    if (received->page.ticket != self->arrived_bytes || !bytes_equal(received->page.packed, self->all->page)) {
        return FAIL(why, STATUS_MALFORMED, "a page came altered or out of turn");
    }
    self->arrived_bytes += received->page.packed.size;
    self->last_arrived_us = end->network->now_us(end->network);
    return STATUS_OK;
}

static void take_event(download_end *self, const transport_event *event) {
    fault why;
    if (event->kind == TRANSPORT_CONNECTED) {
        self->talk = session_create(&(session_desc){self->network, event->peer, self == &self->whole->client,
                                                    &self->key, take_page, .context = self});
    } else if (self->talk &&
               (event->kind == TRANSPORT_LOST || session_receive(self->talk, event->how, event->packet, &why))) {
        session_destroy(self->talk);
        self->talk = NULL;
        self->whole->has_failed = true;
    }
}

static void serve(download_end *end, bool is_sender) {
    download *self = end->whole;
    if (!end->talk) return;
    while (is_sender && self->queued_bytes < self->wanted_bytes && session_room_bytes(end->talk, LANE_BULK)) {
        if (!self->queued_bytes) self->first_queued_us = end->network->now_us(end->network);
        session_send(
            end->talk,
            &(message){.type = MESSAGE_PAGE, .page.ticket = self->queued_bytes, .page.packed = self->all->page});
        self->queued_bytes += self->all->page.size;
    }
    session_flush(end->talk);
}

static void step_rival(downloads *self) {
    tcp_flow_step(self->rival, self->now_ms);
    self->rival_bytes = tcp_flow_arrived_bytes(self->rival);
}

static void step(downloads *self) {
    self->now_ms = self->network ? self->now_ms + self->step_ms : self->server->now_us(self->server) / 1000;
    /* Whoever always sent first in a millisecond would get all the room in a full queue. */
    bool rival_leads = scramble((uint32_t)self->now_ms) & 1;
    if (self->rival && rival_leads) step_rival(self);
    transport_event event;
    while (self->server->poll(self->server, &event)) take_event(&self->items[event.peer].server, &event);
    for (download *each = self->items; each < self->items + self->count; each++) {
        serve(&each->server, !each->is_upload);
        transport *client = each->client.network;
        while (client->poll(client, &event)) take_event(&each->client, &event);
        serve(&each->client, each->is_upload);
        client->flush(client);
    }
    self->server->flush(self->server);
    if (self->rival && !rival_leads) step_rival(self);
}

void downloads_run(downloads *self, uint64_t duration_ms) {
    for (uint64_t end_ms = self->now_ms + duration_ms; self->now_ms < end_ms;) step(self);
}

bool downloads_finish(downloads *self, uint64_t patience_ms) {
    step(self);
    uint64_t end_ms = self->now_ms + patience_ms;
    for (const download *each = self->items; each < self->items + self->count; each++) {
        while (each->arrived_bytes < each->wanted_bytes) {
            if (each->has_failed || self->now_ms >= end_ms) return false;
            step(self);
        }
    }
    return true;
}

double download_mbit_per_s(const download *self) {
    if (!self->arrived_bytes) return 0;
    return 8 * (double)self->arrived_bytes / (double)(self->last_arrived_us - self->first_queued_us);
}
