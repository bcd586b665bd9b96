#include "net/udp_internal.h"

#include "base/bounds.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/shared.h"
#include "net/datagram_batch.h"
#include "net/datagram_filter.h"

#include <enet/enet.h>
#include <errno.h>
#include <string.h>

enum {
    MAX_WAITING_BYTES = 1 << 20,
    SERVICE_CALLS_PER_TICK = 16,
    DATAGRAMS_PER_SERVICE = 256, /* after which ENet stops reading */
    LINGER_MS = 500,
    PARTING_MS = 3000,
};

typedef struct peer_list {
    uint32_t *items;
    size_t count, capacity;
} peer_list;

typedef struct slot {
    bool is_known; /* announced to the caller, and neither lost nor dropped since */
    uint32_t host;
} slot;

typedef struct udp_transport {
    udp_base base;
    ENetHost *host;
    size_t slot_count;
    ENetAddress server; /* for a client */
    slot *slots;
    udp_address latest; /* to connect */
    peer_list given_up;
    datagram_batch one_try;
    ENetPacket *lent;
    int service_calls;
    bool is_drained, must_flush;
    enet_uint32 swept_ms;
} udp_transport;

/* Each call of enet_host_service walks every slot, so events that are already there go first, and no call follows one
 * that has read all that there was. A flood must not keep the tick from ending. An error only means that one datagram
 * was too large. */
static bool next_event(udp_transport *self, ENetEvent *event) {
    if (enet_host_check_events(self->host, event) > 0) return true;
    while (!self->is_drained && self->service_calls++ < SERVICE_CALLS_PER_TICK) {
        self->host->totalReceivedPackets = 0;
        int result = enet_host_service(self->host, event, 0);
        self->is_drained =
            event->type == ENET_EVENT_TYPE_RECEIVE && self->host->totalReceivedPackets < DATAGRAMS_PER_SERVICE;
        self->must_flush |= result > 0 && event->type != ENET_EVENT_TYPE_RECEIVE; /* it has not sent its acks then */
        if (result >= 0) return result > 0;
    }
    return false;
}

uint64_t udp_transport_now_us(const transport *base) {
    (void)base;
    return (uint64_t)(clock_seconds() * 1e6);
}

static void forget(udp_transport *self, uint32_t peer) {
    slot *left = &self->slots[peer];
    if (left->is_known && self->base.limit) connection_limit_leave(self->base.limit, left->host);
    left->is_known = false;
    self->must_flush = true; /* whatever is said in parting */
}

/* A peer that does not answer would keep its slot for half a minute. */
static void udp_drop(transport *base, uint32_t peer, transport_refusal why) {
    udp_transport *self = (udp_transport *)base;
    forget(self, peer);
    enet_peer_timeout(&self->host->peers[peer], 0, PARTING_MS, PARTING_MS);
    enet_peer_disconnect_later(&self->host->peers[peer], why);
}

static void take_connect(udp_transport *self, ENetPeer *peer, transport_event *out) {
    forget(self, out->peer);
    enet_internals_take_over(peer);
    self->latest = udp_address_of(peer->address.host, peer->address.port);
    out->address = self->latest.text;
    transport *methods = &self->base.methods;
    if (self->base.limit)
        out->refusal = connection_limit_admit(self->base.limit, peer->address.host, methods->now_us(methods) / 1000);
    out->is_nearly_full = self->base.limit && self->base.limit->clients > SERVER_MAX_CLIENTS;
    out->kind = out->refusal ? TRANSPORT_TURNED_AWAY : TRANSPORT_CONNECTED;
    self->slots[out->peer] = (slot){!out->refusal, peer->address.host};
    if (out->refusal) udp_drop(methods, out->peer, out->refusal);
}

static bool udp_poll(transport *base, transport_event *out) {
    udp_transport *self = (udp_transport *)base;
    if (self->given_up.count) {
        *out = (transport_event){TRANSPORT_LOST, .peer = self->given_up.items[--self->given_up.count]};
        return true;
    }
    /* ENet counts half-open and parting slots too, and refuses in silence. */
    if (self->base.limit)
        self->host->duplicatePeers = MIN(self->base.limit->max_per_address + ADDRESS_MAX_CLIENTS, TRANSPORT_MAX_PEERS);
    for (ENetEvent event;;) {
        enet_packet_destroy(self->lent);
        self->lent = NULL;
        if (!next_event(self, &event)) {
            self->service_calls = 0;
            self->is_drained = false;
            enet_internals_sweep_half_open(self->host, &self->swept_ms);
            enet_internals_fit_slots(self->host, self->slot_count);
            return false;
        }
        self->lent = event.packet;
        *out = (transport_event){.peer = event.peer->incomingPeerID};
        if (event.type == ENET_EVENT_TYPE_CONNECT) {
            take_connect(self, event.peer, out);
        } else if (!self->slots[out->peer].is_known) {
            continue;
        } else if (event.type == ENET_EVENT_TYPE_DISCONNECT) {
            forget(self, out->peer);
            out->refusal = event.data <= REFUSAL_DISMISSED ? (transport_refusal)event.data : REFUSAL_NONE;
            out->kind = TRANSPORT_LOST;
        } else {
            out->kind = TRANSPORT_PACKET;
            out->how = event.packet->flags & ENET_PACKET_FLAG_RELIABLE ? DELIVERY_RELIABLE : DELIVERY_ONE_TRY;
            out->packet = (bytes){event.packet->data, event.packet->dataLength};
        }
        return true;
    }
}

static void udp_send(transport *base, uint32_t peer, delivery how, bytes content) {
    udp_transport *self = (udp_transport *)base;
    if (how == DELIVERY_ONE_TRY) {
        datagram_batch_add(&self->one_try, peer, content);
        return;
    }
    ENetPacket *packet = enet_packet_create(content.data, content.size, ENET_PACKET_FLAG_RELIABLE);
    if (!packet) abort();
    if (enet_peer_send(&self->host->peers[peer], 0, packet) != 0) enet_packet_destroy(packet);
    self->must_flush = true;
}

static void udp_give_up(transport *base, uint32_t peer) {
    udp_transport *self = (udp_transport *)base;
    if (!self->slots[peer].is_known) return;
    forget(self, peer);
    enet_peer_disconnect_now(&self->host->peers[peer], 0);
    ARRAY_PUSH(&self->given_up, peer);
}

static void udp_reconnect(transport *base) {
    udp_transport *self = (udp_transport *)base;
    self->given_up.count = 0;
    enet_internals_show_slots(self->host, self->slot_count);
    for (size_t i = 0; i < self->host->peerCount; i++) {
        forget(self, (uint32_t)i);
        enet_peer_disconnect_now(&self->host->peers[i], 0);
        if (!enet_host_connect(self->host, &self->server, 1, 0)) abort();
    }
}

/* The end of a handshake goes ahead of the first pieces. */
static void udp_flush(transport *base) {
    udp_transport *self = (udp_transport *)base;
    if (self->must_flush) enet_host_flush(self->host);
    self->must_flush = false;
    datagram_batch_send(&self->one_try, self->host);
}

static void udp_wait(transport *base, waker *wake, int timeout_ms) {
    waker_wait(wake, &((udp_base *)base)->socket, 1, timeout_ms);
}

static bool is_parting(const ENetHost *host) {
    for (size_t i = 0; i < host->peerCount; i++) {
        if (host->peers[i].state == ENET_PEER_STATE_DISCONNECT_LATER) return true;
    }
    return false;
}

/* A peer that gets last words and the disconnect together throws the words away, so they are acknowledged first. */
static void linger(ENetHost *host) {
    enet_host_flush(host);
    for (enet_uint32 start = enet_time_get(); is_parting(host) && enet_time_get() - start < LINGER_MS;) {
        ENetEvent event;
        if (enet_host_service(host, &event, 2) > 0) enet_packet_destroy(event.packet);
    }
}

static void udp_destroy(transport *base) {
    udp_transport *self = (udp_transport *)base;
    enet_packet_destroy(self->lent);
    udp_flush(base);
    linger(self->host);
    for (size_t i = 0; i < self->host->peerCount; i++) enet_peer_disconnect_now(&self->host->peers[i], 0);
    enet_internals_show_slots(self->host, self->slot_count);
    enet_host_destroy(self->host);
    connection_limit_release(self->base.limit);
    free(self->slots);
    free(self->given_up.items);
    datagram_batch_free(&self->one_try);
    free(self);
}

static int intercept(ENetHost *host, ENetEvent *event) {
    (void)event;
    return !datagram_filter_admits(host->receivedData, host->receivedDataLength);
}

void udp_transport_ask_for_buffers(int socket) {
    enet_socket_set_option(socket, ENET_SOCKOPT_RCVBUF, UDP_SOCKET_BUFFER_BYTES);
    enet_socket_set_option(socket, ENET_SOCKOPT_SNDBUF, UDP_SOCKET_BUFFER_BYTES);
}

/* NULL, with errno set, on failure. */
static udp_transport *create(const ENetAddress *bound, size_t peer_count) {
    ENetHost *host = enet_initialize() == 0 ? enet_host_create(bound, peer_count, 1, 0, 0) : NULL;
    if (!host) return NULL;
    host->mtu = DATAGRAM_MAX_BYTES;
    host->intercept = intercept;
    host->maximumPacketSize = TRANSPORT_MAX_PACKET_BYTES;
    host->maximumWaitingData = MAX_WAITING_BYTES;
    udp_transport_ask_for_buffers(host->socket);

    udp_transport *self = memory_alloc(1, sizeof *self);
    self->base.methods = (transport){udp_transport_now_us, udp_poll,  udp_send, udp_drop,   udp_give_up,
                                     udp_reconnect,        udp_flush, udp_wait, udp_destroy};
    self->base.socket = host->socket;
    self->host = host;
    self->slot_count = peer_count;
    self->slots = memory_alloc(peer_count, sizeof *self->slots);
    return self;
}

udp_base *udp_transport_listen_first(uint32_t host, uint16_t *port, connection_limit *limit, size_t count) {
    udp_transport *self = create(&(ENetAddress){host, *port}, TRANSPORT_MAX_PEERS);
    if (!self) return NULL;
    self->base.limit = shared_retain(limit);
    self->one_try.sends_in_runs = count > 0;
    *port = self->host->address.port;
    if (count > 1) socket_share_port(self->base.socket);
    return &self->base;
}

udp_base *udp_transport_listen_beside(uint32_t host, uint16_t port, connection_limit *limit) {
    udp_transport *self = create(NULL, TRANSPORT_MAX_PEERS);
    if (!self) return NULL;
    self->base.limit = shared_retain(limit);
    self->one_try.sends_in_runs = true;
    if (socket_share_port(self->base.socket) && enet_socket_bind(self->base.socket, &(ENetAddress){host, port}) == 0)
        return &self->base;
    int reason = errno;
    udp_destroy(&self->base.methods);
    errno = reason;
    return NULL;
}

status udp_transport_connect_many(const udp_address *address, size_t count, transport **out, fault *why) {
    udp_transport *self = create(NULL, count);
    if (!self) return FAIL(why, STATUS_NETWORK, "cannot open a UDP socket: %s", strerror(errno));
    self->one_try.sends_in_runs = count > 1;
    self->server = (ENetAddress){address->host, address->port};
    udp_reconnect(&self->base.methods);
    *out = &self->base.methods;
    return STATUS_OK;
}

status udp_transport_connect(const udp_address *address, transport **out, fault *why) {
    return udp_transport_connect_many(address, 1, out, why);
}
