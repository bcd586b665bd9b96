#include "stock_enet.h"

#include "base/memory.h"
#include "simulator/percentile.h"

#include <enet/enet.h>
#include <string.h>

enum { SMALL_CHANNEL, PAGE_CHANNEL, CHANNEL_COUNT };
enum { SMALL_EVERY_MS = 100 };

typedef struct run {
    uint64_t now_ms, started_ms, arrived_bytes;
    ENetPeer *receiver; /* at the server */
    bool was_disconnected;
    struct {
        double *items;
        size_t count, capacity;
    } delays_ms;
} run;

static void service(run *self, ENetHost *host, bool is_server) {
    for (ENetEvent event; enet_host_service(host, &event, 0) > 0; enet_packet_destroy(event.packet)) {
        self->was_disconnected |= event.type == ENET_EVENT_TYPE_DISCONNECT;
        if (event.type == ENET_EVENT_TYPE_CONNECT && is_server) {
            self->receiver = event.peer;
            self->started_ms = self->now_ms;
        } else if (event.type == ENET_EVENT_TYPE_RECEIVE && event.channelID == PAGE_CHANNEL) {
            self->arrived_bytes += event.packet->dataLength;
        } else if (event.type == ENET_EVENT_TYPE_RECEIVE) {
            uint64_t sent_ms;
            memcpy(&sent_ms, event.packet->data, sizeof sent_ms);
            ARRAY_PUSH(&self->delays_ms, (double)(self->now_ms - sent_ms));
        }
    }
}

static void send_reliably(ENetPeer *peer, enet_uint8 channel, const void *data, size_t size) {
    ENetPacket *packet = enet_packet_create(data, size, ENET_PACKET_FLAG_RELIABLE);
    if (enet_peer_send(peer, channel, packet) != 0) enet_packet_destroy(packet);
}

stock_outcome stock_enet_download(link_conditions link, bytes page, uint64_t wanted_bytes, uint64_t queued_bytes,
                                  uint64_t seed) {
    run self = {0};
    link_simulator *network = link_simulator_create(&self.now_ms, seed);
    ENetAddress address = {ENET_HOST_TO_NET_32(INADDR_LOOPBACK), SIMULATED_SERVER_PORT};
    ENetHost *server = enet_host_create(&address, 1, CHANNEL_COUNT, 0, 0);
    link_simulator_place_next_host(network, link_simulator_add_link(network, link));
    ENetHost *client = enet_host_create(NULL, 1, CHANNEL_COUNT, 0, 0);
    enet_host_connect(client, &address, CHANNEL_COUNT, 0);

    for (uint64_t sent_bytes = 0; self.arrived_bytes < wanted_bytes && !self.was_disconnected; self.now_ms++) {
        for (; self.receiver && sent_bytes < self.arrived_bytes + queued_bytes; sent_bytes += page.size) {
            send_reliably(self.receiver, PAGE_CHANNEL, page.data, page.size);
        }
        if (self.receiver && self.now_ms % SMALL_EVERY_MS == 0) {
            send_reliably(self.receiver, SMALL_CHANNEL, &self.now_ms, sizeof self.now_ms);
        }
        service(&self, server, true);
        service(&self, client, false);
    }
    stock_outcome outcome = {0.008 * (double)self.arrived_bytes / (double)(self.now_ms - self.started_ms),
                             self.was_disconnected, percentile(self.delays_ms.items, self.delays_ms.count, 50),
                             percentile(self.delays_ms.items, self.delays_ms.count, 95)};
    free(self.delays_ms.items);
    enet_host_destroy(client);
    enet_host_destroy(server);
    link_simulator_destroy(network);
    return outcome;
}
