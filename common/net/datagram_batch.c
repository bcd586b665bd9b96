#include "net/datagram_batch.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <string.h>

/* A peer's packets form a chain, each after its link. Places count from 1. */
typedef struct batched_peer {
    size_t first, last;
} batched_peer;

typedef struct packet_link {
    size_t next, size;
} packet_link;

void datagram_batch_free(datagram_batch *self) {
    free(self->peers.items);
    free(self->sending.items);
    free(self->runs.items);
    buffer_free(&self->packets);
    buffer_free(&self->datagrams);
}

void datagram_batch_add(datagram_batch *self, uint32_t peer, bytes packet) {
    while (self->peers.count <= peer) ARRAY_PUSH(&self->peers, (batched_peer){0});
    batched_peer *chain = &self->peers.items[peer];
    size_t place = self->packets.size + 1;
    if (chain->first) {
        memcpy(self->packets.data + chain->last - 1, &place, sizeof place);
    } else {
        chain->first = place;
        ARRAY_PUSH(&self->sending, peer);
    }
    chain->last = place;
    buffer_append(&self->packets, &(packet_link){.size = packet.size}, sizeof(packet_link));
    buffer_append(&self->packets, packet.data, packet.size);
}

/* Makes a datagram of what has been written from `start` on, and lengthens the last run by it where it can. */
static void end_datagram(datagram_batch *self, const ENetPeer *to, size_t start, bool is_first) {
    size_t size = self->datagrams.size - start;
    socket_run *last = is_first ? NULL : &self->runs.items[self->runs.count - 1];
    if (last && size <= last->datagram_size && last->size % last->datagram_size == 0 &&
        last->size / last->datagram_size < SOCKET_RUN_MAX_DATAGRAMS)
        last->size += size;
    else
        ARRAY_PUSH(&self->runs, (socket_run){to->address.host, to->address.port, start, size, size});
}

static void frame_chain(datagram_batch *self, ENetPeer *to, size_t place) {
    size_t first = self->datagrams.size, start = first;
    for (packet_link link; place; place = link.next) {
        memcpy(&link, self->packets.data + place - 1, sizeof link);
        bytes packet = {self->packets.data + place - 1 + sizeof link, link.size};
        if (enet_internals_frame(to, packet, start, &self->datagrams)) continue;
        end_datagram(self, to, start, start == first);
        start = self->datagrams.size;
        enet_internals_frame(to, packet, start, &self->datagrams);
    }
    end_datagram(self, to, start, start == first);
}

static void send_singly(const datagram_batch *self, const socket_run *run, ENetSocket socket) {
    for (size_t at = 0; at < run->size; at += run->datagram_size) {
        ENetBuffer datagram = {.data = self->datagrams.data + run->start + at,
                               .dataLength = MIN(run->datagram_size, run->size - at)};
        enet_socket_send(socket, &(ENetAddress){run->host, run->port}, &datagram, 1);
    }
}

/* The peers' order changes each time, since a short queue that they share drops what comes last. */
void datagram_batch_send(datagram_batch *self, ENetHost *host) {
    for (size_t i = 0, first = scramble(self->flush_count++); i < self->sending.count; i++) {
        uint32_t peer = self->sending.items[(first + i) % self->sending.count];
        ENetPeer *to = &host->peers[peer];
        if (to->state == ENET_PEER_STATE_CONNECTED || to->state == ENET_PEER_STATE_DISCONNECT_LATER)
            frame_chain(self, to, self->peers.items[peer].first);
        self->peers.items[peer].first = 0;
    }
    for (size_t sent = 0; sent < self->runs.count;) {
        if (self->sends_in_runs)
            sent +=
                socket_send_runs(host->socket, self->datagrams.data, self->runs.items + sent, self->runs.count - sent);
        if (sent < self->runs.count) send_singly(self, &self->runs.items[sent++], host->socket);
    }
    self->sending.count = self->runs.count = self->packets.size = self->datagrams.size = 0;
}
