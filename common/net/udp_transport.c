#include "net/udp_internal.h"

#include "base/bounds.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/socket.h"
#include "net/datagram_filter.h"

#include <enet/enet.h>
#include <errno.h>

#include <string.h>

enum {
    MAX_WAITING_BYTES = 1 << 20,
    SERVICE_CALLS_PER_TICK = 16,
    SPARE_SLOTS = 64,
    LINGER_MS = 500,
    HALF_OPEN_MS = 3000,
    PARTING_MS = 3000,
    NEVER_MS = 1 << 30,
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
    doorman own_door;   /* for a server that has no other */
    slot *slots;
    udp_address latest; /* to connect */
    peer_list given_up, sending;
    ENetPacket *lent;
    int service_calls;
    uint32_t flush_count;
    enet_uint32 swept_ms;
} udp_transport;

/* Each call of enet_host_service walks every slot, so events that are already there go first. A flood must not keep
 * the tick from ending. An error only means that one datagram was too large. */
static bool next_event(udp_transport *self, ENetEvent *event) {
    if (enet_host_check_events(self->host, event) > 0) return true;
    while (self->service_calls++ < SERVICE_CALLS_PER_TICK) {
        int result = enet_host_service(self->host, event, 0);
        if (result >= 0) return result > 0;
    }
    return false;
}

uint64_t udp_transport_now_us(const transport *base) {
    (void)base;
    return (uint64_t)(clock_seconds() * 1e6);
}

/* The transfer keeps its own pace and sends its own signs of life. ENet's throttle would drop its pieces in batches,
 * and a peer that asks for smaller datagrams would have them piled up as reliable fragments. */
static void take_over(ENetPeer *peer) {
    peer->mtu = DATAGRAM_MAX_BYTES;
    peer->packetThrottleDeceleration = 0;
    enet_peer_ping_interval(peer, NEVER_MS);
}

/* A connect that its sender abandons would hold a slot for half a minute. When slots run short, one missed answer
 * is enough, so that connects from forged addresses must come by the thousand each second to keep others out. */
static void sweep_half_open(udp_transport *self) {
    ENetHost *host = self->host;
    bool is_short = host->peerCount == TRANSPORT_MAX_PEERS;
    if (host->serviceTime - self->swept_ms < (is_short ? HALF_OPEN_MS / 30 : HALF_OPEN_MS / 3)) return;
    self->swept_ms = host->serviceTime;
    for (ENetPeer *peer = host->peers; peer < host->peers + host->peerCount; peer++) {
        if (peer->state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT && peer->earliestTimeout &&
            (is_short || host->serviceTime - peer->earliestTimeout > HALF_OPEN_MS)) {
            enet_peer_reset(peer);
        }
    }
}

/* ENet walks all slots several times a tick, and fills them from the front. So it is shown only
 * those in use and a few more; a connect that finds none free is asked again. */
static void fit_slots(udp_transport *self) {
    size_t used = self->host->peerCount;
    while (used && self->host->peers[used - 1].state == ENET_PEER_STATE_DISCONNECTED) used--;
    self->host->peerCount = MIN(used + SPARE_SLOTS, self->slot_count);
}

static void forget(udp_transport *self, uint32_t peer) {
    slot *left = &self->slots[peer];
    if (left->is_known && self->base.door) doorman_see_off(self->base.door, left->host);
    left->is_known = false;
}

/* A peer that does not answer would keep its slot for half a minute. */
static void part_from(ENetPeer *peer, transport_refusal refusal) {
    enet_peer_timeout(peer, 0, PARTING_MS, PARTING_MS);
    enet_peer_disconnect_later(peer, refusal);
}

static void take_connect(udp_transport *self, ENetPeer *peer, transport_event *out) {
    forget(self, out->peer);
    take_over(peer);
    self->latest = udp_address_of(peer->address.host, peer->address.port);
    out->address = self->latest.text;
    transport *methods = &self->base.methods;
    if (self->base.door)
        out->refusal = doorman_admit(self->base.door, peer->address.host, methods->now_us(methods) / 1000);
    out->kind = out->refusal ? TRANSPORT_TURNED_AWAY : TRANSPORT_CONNECTED;
    self->slots[out->peer] = (slot){!out->refusal, peer->address.host};
    if (out->refusal) part_from(peer, out->refusal);
}

static bool udp_poll(transport *base, transport_event *out) {
    udp_transport *self = (udp_transport *)base;
    if (self->given_up.count) {
        *out = (transport_event){TRANSPORT_LOST, .peer = self->given_up.items[--self->given_up.count]};
        return true;
    }
    /* ENet counts half-open and parting slots too, and refuses in silence. */
    if (self->base.door)
        self->host->duplicatePeers = MIN(self->base.door->max_per_address + ADDRESS_MAX_CLIENTS, TRANSPORT_MAX_PEERS);
    for (ENetEvent event;;) {
        enet_packet_destroy(self->lent);
        self->lent = NULL;
        if (!next_event(self, &event)) {
            self->service_calls = 0;
            sweep_half_open(self);
            fit_slots(self);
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
    enet_uint32 flags = how == DELIVERY_RELIABLE ? ENET_PACKET_FLAG_RELIABLE : ENET_PACKET_FLAG_UNSEQUENCED;
    ENetPacket *packet = enet_packet_create(content.data, content.size, flags);
    if (!packet) abort();
    ENetPeer *to = &self->host->peers[peer];
    if (enet_list_empty(&to->outgoingCommands)) ARRAY_PUSH(&self->sending, peer);
    if (enet_peer_send(to, 0, packet) != 0) enet_packet_destroy(packet);
}

static void udp_drop(transport *base, uint32_t peer) {
    udp_transport *self = (udp_transport *)base;
    forget(self, peer);
    part_from(&self->host->peers[peer], REFUSAL_NONE);
}

static void udp_expel(transport *base, uint32_t peer) {
    udp_transport *self = (udp_transport *)base;
    forget(self, peer);
    part_from(&self->host->peers[peer], REFUSAL_DISMISSED);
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
    self->host->peerCount = self->slot_count;
    for (size_t i = 0; i < self->host->peerCount; i++) {
        forget(self, (uint32_t)i);
        enet_peer_disconnect_now(&self->host->peers[i], 0);
        if (!enet_host_connect(self->host, &self->server, 1, 0)) abort();
    }
}

/* ENet sends one datagram to each peer in a walk over all slots, and walks again while any has more. A few downloads
 * in a crowd would pay for the whole crowd with each datagram, so it is shown those peers one at a time. Their
 * order changes each time, since a short queue that they share drops what comes last. */
static void udp_flush(transport *base) {
    udp_transport *self = (udp_transport *)base;
    ENetHost *host = self->host;
    ENetPeer *all = host->peers;
    size_t count = host->peerCount;
    host->peerCount = 1;
    for (size_t i = 0, first = scramble(self->flush_count++); i < self->sending.count; i++) {
        host->peers = &all[self->sending.items[(first + i) % self->sending.count]];
        enet_host_flush(host);
    }
    self->sending.count = 0;
    host->peers = all;
    host->peerCount = count;
    enet_host_flush(host);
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
    linger(self->host);
    for (size_t i = 0; i < self->host->peerCount; i++) enet_peer_disconnect_now(&self->host->peers[i], 0);
    self->host->peerCount = self->slot_count;
    enet_host_destroy(self->host);
    doorman_free(&self->own_door);
    free(self->slots);
    free(self->given_up.items);
    free(self->sending.items);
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
    self->base.methods = (transport){udp_transport_now_us, udp_poll,  udp_send, udp_drop,    udp_give_up,
                                     udp_reconnect,        udp_flush, udp_wait, udp_destroy, udp_expel};
    self->base.socket = host->socket;
    self->host = host;
    self->slot_count = peer_count;
    self->slots = memory_alloc(peer_count, sizeof *self->slots);
    return self;
}

static udp_base *listen_alone(uint32_t host, uint16_t *port) {
    udp_transport *self = create(&(ENetAddress){host, *port}, TRANSPORT_MAX_PEERS);
    if (!self) return NULL;
    self->base.door = &self->own_door;
    *port = self->host->address.port;
    return &self->base;
}

udp_base *udp_transport_listen_beside(uint32_t host, uint16_t port, doorman *door) {
    udp_transport *self = create(NULL, TRANSPORT_MAX_PEERS);
    if (!self) return NULL;
    self->base.door = door;
    if (socket_share_port(self->base.socket) && enet_socket_bind(self->base.socket, &(ENetAddress){host, port}) == 0)
        return &self->base;
    int reason = errno;
    udp_destroy(&self->base.methods);
    errno = reason;
    return NULL;
}

status udp_transport_listen(udp_address *address, transport **out, fault *why) {
    uint16_t port = address->port;
    udp_base *self =
        address->host == ENET_HOST_ANY ? wildcard_listener_create(&port) : listen_alone(address->host, &port);
    if (!self) {
        return FAIL(why, STATUS_NETWORK, "cannot listen on %s: %s", address->text,
                    errno == EADDRINUSE ? "the port is in use; stop what uses it, or pick another with --listen"
                                        : strerror(errno));
    }
    *address = udp_address_of(address->host, port);
    *out = &self->methods;
    self->door->max_clients = SERVER_MAX_CONNECTIONS;
    self->door->max_per_address = udp_address_is_loopback(address) ? SERVER_MAX_CONNECTIONS : ADDRESS_MAX_CLIENTS;
    return STATUS_OK;
}

void udp_transport_limit_addresses(transport *listener, size_t max_per_address) {
    ((udp_base *)listener)->door->max_per_address = max_per_address;
}

status udp_transport_check_buffers(const transport *listener, size_t wanted_bytes, fault *why) {
    socket_buffers granted = socket_get_buffers(((const udp_base *)listener)->socket);
    if (MIN(granted.receive_bytes, granted.send_bytes) >= wanted_bytes) return STATUS_OK;
    return FAIL(why, STATUS_LIMIT,
                "the kernel caps the socket's buffers at %zu KiB in and %zu KiB out, so a crowd may lose datagrams; "
                "to lift that, run `sysctl -w net.core.rmem_max=%zu net.core.wmem_max=%zu` and start again",
                granted.receive_bytes / 1024, granted.send_bytes / 1024, wanted_bytes, wanted_bytes);
}

status udp_transport_connect_many(const udp_address *address, size_t count, transport **out, fault *why) {
    udp_transport *self = create(NULL, count);
    if (!self) return FAIL(why, STATUS_NETWORK, "cannot open a UDP socket: %s", strerror(errno));
    self->server = (ENetAddress){address->host, address->port};
    udp_reconnect(&self->base.methods);
    *out = &self->base.methods;
    return STATUS_OK;
}

status udp_transport_connect(const udp_address *address, transport **out, fault *why) {
    return udp_transport_connect_many(address, 1, out, why);
}
