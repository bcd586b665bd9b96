#include "support/fake_network.h"

#include "base/list.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <string.h>

enum { MAX_LINKS = 64 };
enum { TO_SERVER, TO_CLIENT };

typedef struct parcel {
    list_node node;
    transport_event_kind kind;
    uint64_t arrival_ms, acknowledged_ms;
    size_t size;
    uint8_t content[];
} parcel;

typedef struct pipe {
    list travelling, delivered;
    uint64_t busy_until_us;
} pipe;

typedef struct endpoint {
    transport methods;
    fake_network *network;
    uint32_t link; /* for a client */
} endpoint;

struct fake_network {
    const uint64_t *now_ms;
    endpoint server;
    size_t peak_in_flight;
    uint32_t link_count;
    struct {
        fake_link properties;
        endpoint client;
        pipe pipes[2][LANE_COUNT];
        bool deaf[2];
    } links[MAX_LINKS];
};

static bool is_server(const endpoint *self) {
    return self == &self->network->server;
}

static void post(fake_network *self, uint32_t link, int way, lane_id lane, transport_event_kind kind, bytes content) {
    const fake_link *properties = &self->links[link].properties;
    pipe *route = &self->links[link].pipes[way][lane];
    route->busy_until_us = MAX(route->busy_until_us, *self->now_ms * 1000) +
                           (properties->bytes_per_ms ? content.size * 1000 / properties->bytes_per_ms : 0);
    parcel *sent = memory_alloc(1, sizeof *sent + content.size);
    sent->kind = kind;
    sent->arrival_ms = route->busy_until_us / 1000 + properties->delay_ms[lane];
    sent->acknowledged_ms = sent->arrival_ms + properties->delay_ms[lane];
    sent->size = content.size;
    if (content.size) memcpy(sent->content, content.data, content.size);
    list_append(&route->travelling, &sent->node, sent);
}

static bool poll_link(fake_network *self, uint32_t link, int way, transport_event *event) {
    for (lane_id lane = 0; lane < LANE_COUNT && !self->links[link].deaf[way]; lane++) {
        pipe *route = &self->links[link].pipes[way][lane];
        for (parcel *old; (old = list_first(&route->delivered)) && old->acknowledged_ms < *self->now_ms;) {
            free(list_take(&route->delivered));
        }
        parcel *next = list_first(&route->travelling);
        if (!next || next->arrival_ms > *self->now_ms) continue;
        list_append(&route->delivered, &next->node, next);
        *event = (transport_event){next->kind, way == TO_SERVER ? link : 0, lane, {next->content, next->size}};
        self->links[link].deaf[way] = next->kind == TRANSPORT_LOST;
        return true;
    }
    return false;
}

static bool fake_poll(transport *base, transport_event *event) {
    endpoint *self = (endpoint *)base;
    if (!is_server(self)) return poll_link(self->network, self->link, TO_CLIENT, event);
    for (uint32_t link = 0; link < self->network->link_count; link++) {
        if (poll_link(self->network, link, TO_SERVER, event)) return true;
    }
    return false;
}

static size_t fake_unacknowledged_bytes(const transport *base, uint32_t peer, lane_id lane) {
    const endpoint *self = (const endpoint *)base;
    const pipe *route = &self->network->links[is_server(self) ? peer : self->link].pipes[is_server(self)][lane];
    size_t total = 0;
    for (int i = 0; i < 2; i++) {
        LIST_FOR_EACH (node, i ? &route->travelling : &route->delivered) {
            total += ((const parcel *)node->item)->size;
        }
    }
    return total;
}

static void fake_send(transport *base, uint32_t peer, lane_id lane, bytes packet) {
    endpoint *self = (endpoint *)base;
    post(self->network, is_server(self) ? peer : self->link, is_server(self), lane, TRANSPORT_PACKET, packet);
    size_t in_flight = fake_unacknowledged_bytes(base, peer, lane);
    self->network->peak_in_flight = MAX(self->network->peak_in_flight, in_flight);
}

static void fake_drop(transport *base, uint32_t peer) {
    endpoint *self = (endpoint *)base;
    uint32_t link = is_server(self) ? peer : self->link;
    post(self->network, link, is_server(self), LANE_CONTROL, TRANSPORT_LOST, (bytes){0});
    self->network->links[link].deaf[!is_server(self)] = true;
}

static void fake_flush(transport *base) {
    (void)base;
}

static void fake_destroy(transport *base) {
    if (!is_server((endpoint *)base)) fake_drop(base, 0);
}

static endpoint make_endpoint(fake_network *network, uint32_t link) {
    return (endpoint){
        {fake_poll, fake_send, fake_unacknowledged_bytes, fake_drop, fake_flush, NULL, fake_destroy}, network, link};
}

fake_network *fake_network_create(const uint64_t *now_ms) {
    fake_network *self = memory_alloc(1, sizeof *self);
    self->now_ms = now_ms;
    self->server = make_endpoint(self, 0);
    return self;
}

void fake_network_destroy(fake_network *self) {
    for (uint32_t i = 0; i < self->link_count * 2 * LANE_COUNT; i++) {
        pipe *route = &self->links[i / (2 * LANE_COUNT)].pipes[i / LANE_COUNT % 2][i % LANE_COUNT];
        while (route->travelling.count) free(list_take(&route->travelling));
        while (route->delivered.count) free(list_take(&route->delivered));
    }
    free(self);
}

transport *fake_network_listen(fake_network *self) {
    return &self->server.methods;
}

transport *fake_network_connect(fake_network *self, fake_link link) {
    if (self->link_count == MAX_LINKS) abort();
    uint32_t index = self->link_count++;
    self->links[index].properties = link;
    self->links[index].client = make_endpoint(self, index);
    post(self, index, TO_SERVER, LANE_CONTROL, TRANSPORT_CONNECTED, (bytes){0});
    post(self, index, TO_CLIENT, LANE_CONTROL, TRANSPORT_CONNECTED, (bytes){0});
    return &self->links[index].client.methods;
}

size_t fake_network_peak_in_flight(const fake_network *self) {
    return self->peak_in_flight;
}
