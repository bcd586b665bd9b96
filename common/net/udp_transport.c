#include "net/udp_transport.h"

#include "base/bounds.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

#include <enet/enet.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    DEFAULT_PORT = 28512,
    DATAGRAM_BYTES = TRANSPORT_MAX_PACKET_BYTES + 28, /* ENet would cut a larger packet up, and make it reliable */
    SOCKET_BUFFER_BYTES = 4 << 20,
    MAX_WAITING_BYTES = 1 << 20,
    SERVICE_CALLS_PER_TICK = 16,
    SPARE_SLOTS = 64,
    LINGER_MS = 500,
    HALF_OPEN_MS = 3000,
    NEVER_MS = 1 << 30,
};

typedef struct peer_list {
    uint32_t *items;
    size_t count, capacity;
} peer_list;

typedef struct udp_transport {
    transport methods;
    ENetHost *host;
    size_t slot_count;
    ENetAddress server; /* for a client */
    bool *known;        /* for each peer: announced to the caller, and neither lost nor dropped since */
    peer_list given_up, sending;
    ENetPacket *lent;
    int service_calls;
    enet_uint32 swept_ms;
} udp_transport;

static void write_address_text(udp_address *address) {
    char host[20] = "?";
    enet_address_get_host_ip(&(ENetAddress){.host = address->host}, host, sizeof host);
    snprintf(address->text, sizeof address->text, "%s:%u", host, address->port);
}

status udp_address_parse(const char *text, udp_address *out, fault *why) {
    char host[256] = "127.0.0.1";
    size_t length = strcspn(text, ":");
    const char *digits = text[length] ? text + length + 1 : NULL;
    double port = DEFAULT_PORT;
    bool port_is_bad = digits && (digits[strspn(digits, "0123456789")] || !text_to_number(digits, &port));
    bool host_is_a_number = length && strspn(text, "0123456789") == length;
    if (port_is_bad || port > UINT16_MAX || host_is_a_number || length >= sizeof host) {
        return FAIL(why, STATUS_INVALID, "\"%.80s\" is not an address; expected HOST:PORT in IPv4, such as %s", text,
                    DEFAULT_ADDRESS);
    }
    if (length) snprintf(host, sizeof host, "%.*s", (int)length, text);
    ENetAddress found;
    if (enet_address_set_host_ip(&found, host) != 0 && enet_address_set_host(&found, host) != 0) {
        return FAIL(why, STATUS_NETWORK, "cannot find an IPv4 address for \"%s\"", host);
    }
    *out = (udp_address){.host = found.host, .port = (uint16_t)port};
    write_address_text(out);
    return STATUS_OK;
}

bool udp_address_is_loopback(const udp_address *address) {
    return ENET_NET_TO_HOST_32(address->host) >> 24 == 127;
}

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

static uint64_t udp_now_us(const transport *base) {
    (void)base;
    return (uint64_t)(clock_seconds() * 1e6);
}

/* The transfer keeps its own pace and sends its own signs of life. ENet's throttle would drop its pieces in batches,
 * and a peer that asks for smaller datagrams would have them piled up as reliable fragments. */
static void take_over(ENetPeer *peer) {
    peer->mtu = DATAGRAM_BYTES;
    peer->packetThrottleDeceleration = 0;
    enet_peer_ping_interval(peer, NEVER_MS);
}

/* A connect that its sender abandons would hold a slot for half a minute. */
static void sweep_half_open(udp_transport *self) {
    ENetHost *host = self->host;
    if (host->serviceTime - self->swept_ms < HALF_OPEN_MS / 3) return;
    self->swept_ms = host->serviceTime;
    for (ENetPeer *peer = host->peers; peer < host->peers + host->peerCount; peer++) {
        if (peer->state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT && peer->earliestTimeout &&
            host->serviceTime - peer->earliestTimeout > HALF_OPEN_MS) {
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

static bool udp_poll(transport *base, transport_event *out) {
    udp_transport *self = (udp_transport *)base;
    if (self->given_up.count) {
        *out = (transport_event){TRANSPORT_LOST, .peer = self->given_up.items[--self->given_up.count]};
        return true;
    }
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
        bool *known = &self->known[out->peer];
        if (event.type == ENET_EVENT_TYPE_CONNECT) {
            take_over(event.peer);
            *known = true;
            out->kind = TRANSPORT_CONNECTED;
        } else if (!*known) {
            continue;
        } else if (event.type == ENET_EVENT_TYPE_DISCONNECT) {
            *known = false;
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
    self->known[peer] = false;
    enet_peer_disconnect_later(&self->host->peers[peer], 0);
}

static void udp_give_up(transport *base, uint32_t peer) {
    udp_transport *self = (udp_transport *)base;
    if (!self->known[peer]) return;
    self->known[peer] = false;
    enet_peer_disconnect_now(&self->host->peers[peer], 0);
    ARRAY_PUSH(&self->given_up, peer);
}

static void udp_reconnect(transport *base) {
    udp_transport *self = (udp_transport *)base;
    self->given_up.count = 0;
    self->host->peerCount = self->slot_count;
    for (size_t i = 0; i < self->host->peerCount; i++) {
        self->known[i] = false;
        enet_peer_disconnect_now(&self->host->peers[i], 0);
        if (!enet_host_connect(self->host, &self->server, 1, 0)) abort();
    }
}

/* ENet sends one datagram to each peer in a walk over all slots, and walks again while any has more. A few downloads
 * in a crowd would pay for the whole crowd with each datagram, so it is shown those peers one at a time. */
static void udp_flush(transport *base) {
    udp_transport *self = (udp_transport *)base;
    ENetHost *host = self->host;
    ENetPeer *all = host->peers;
    size_t count = host->peerCount;
    for (host->peerCount = 1; self->sending.count; enet_host_flush(host)) {
        host->peers = &all[self->sending.items[--self->sending.count]];
    }
    host->peers = all;
    host->peerCount = count;
    enet_host_flush(host);
}

static void udp_wait(transport *base, waker *wake, int timeout_ms) {
    waker_wait(wake, ((udp_transport *)base)->host->socket, timeout_ms);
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
    free(self->known);
    free(self->given_up.items);
    free(self->sending.items);
    free(self);
}

/* NULL, with errno set, on failure. */
static udp_transport *create(const ENetAddress *bound, size_t peer_count) {
    ENetHost *host = enet_initialize() == 0 ? enet_host_create(bound, peer_count, 1, 0, 0) : NULL;
    if (!host) return NULL;
    host->mtu = DATAGRAM_BYTES;
    /* ENet allocates whatever length a first fragment claims, up to these. */
    host->maximumPacketSize = TRANSPORT_MAX_PACKET_BYTES;
    host->maximumWaitingData = MAX_WAITING_BYTES;
    enet_socket_set_option(host->socket, ENET_SOCKOPT_RCVBUF, SOCKET_BUFFER_BYTES);
    enet_socket_set_option(host->socket, ENET_SOCKOPT_SNDBUF, SOCKET_BUFFER_BYTES);

    udp_transport *self = memory_alloc(1, sizeof *self);
    self->methods = (transport){udp_now_us,    udp_poll,  udp_send, udp_drop,   udp_give_up,
                                udp_reconnect, udp_flush, udp_wait, udp_destroy};
    self->host = host;
    self->slot_count = peer_count;
    self->known = memory_alloc(peer_count, sizeof *self->known);
    return self;
}

status udp_transport_listen(udp_address *address, transport **out, fault *why) {
    udp_transport *self = create(&(ENetAddress){address->host, address->port}, SERVER_MAX_CLIENTS);
    if (!self) {
        return FAIL(why, STATUS_NETWORK, "cannot listen on %s: %s", address->text,
                    errno == EADDRINUSE ? "the port is in use; stop what uses it, or pick another with --listen"
                                        : strerror(errno));
    }
    address->port = self->host->address.port;
    write_address_text(address);
    *out = &self->methods;
    return STATUS_OK;
}

status udp_transport_connect_many(const udp_address *address, size_t count, transport **out, fault *why) {
    udp_transport *self = create(NULL, count);
    if (!self) return FAIL(why, STATUS_NETWORK, "cannot open a UDP socket: %s", strerror(errno));
    self->server = (ENetAddress){address->host, address->port};
    udp_reconnect(&self->methods);
    *out = &self->methods;
    return STATUS_OK;
}

status udp_transport_connect(const udp_address *address, transport **out, fault *why) {
    return udp_transport_connect_many(address, 1, out, why);
}
