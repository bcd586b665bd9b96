#include "net/udp_transport.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/text.h"

#include <enet/enet.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    DEFAULT_PORT = 28512,
    DATAGRAM_BYTES = 1200, /* fits through tunnels */
    SOCKET_BUFFER_BYTES = 4 << 20,
    SERVICE_CALLS_PER_TICK = 16,
    LINGER_MS = 500,
};

typedef struct peer_state {
    size_t unacknowledged[LANE_COUNT];
    bool known; /* announced to the caller, and not dropped since */
} peer_state;

typedef struct udp_transport {
    transport methods;
    ENetHost *host;
    peer_state *peers;
    ENetPacket *lent;
    int service_calls;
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

static bool udp_poll(transport *base, transport_event *out) {
    udp_transport *self = (udp_transport *)base;
    for (ENetEvent event;;) {
        enet_packet_destroy(self->lent);
        self->lent = NULL;
        if (!next_event(self, &event)) {
            self->service_calls = 0;
            return false;
        }
        self->lent = event.packet;
        *out = (transport_event){.peer = event.peer->incomingPeerID};
        peer_state *peer = &self->peers[out->peer];
        if (event.type == ENET_EVENT_TYPE_CONNECT) {
            /* The default throttle takes a small rise in delay for congestion, and can stall a peer for seconds. */
            enet_peer_throttle_configure(event.peer, 5000, 2, 0);
            peer->known = true;
            out->kind = TRANSPORT_CONNECTED;
        } else if (!peer->known) {
            continue;
        } else if (event.type == ENET_EVENT_TYPE_DISCONNECT) {
            peer->known = false;
            out->kind = TRANSPORT_LOST;
        } else {
            out->kind = TRANSPORT_PACKET;
            out->lane = event.channelID == LANE_BULK ? LANE_BULK : LANE_CONTROL;
            out->packet = (bytes){event.packet->data, event.packet->dataLength};
        }
        return true;
    }
}

/* ENet frees a reliable packet when it is acknowledged, or when its peer is gone. */
static void packet_freed(ENetPacket *packet) {
    *(size_t *)packet->userData -= packet->dataLength;
}

static void udp_send(transport *base, uint32_t peer, lane_id lane, bytes content) {
    udp_transport *self = (udp_transport *)base;
    ENetPacket *packet = enet_packet_create(content.data, content.size, ENET_PACKET_FLAG_RELIABLE);
    if (!packet) abort();
    self->peers[peer].unacknowledged[lane] += content.size;
    packet->userData = &self->peers[peer].unacknowledged[lane];
    packet->freeCallback = packet_freed;
    if (enet_peer_send(&self->host->peers[peer], (enet_uint8)lane, packet) != 0) enet_packet_destroy(packet);
}

static size_t udp_unacknowledged_bytes(const transport *base, uint32_t peer, lane_id lane) {
    return ((const udp_transport *)base)->peers[peer].unacknowledged[lane];
}

static void udp_drop(transport *base, uint32_t peer) {
    udp_transport *self = (udp_transport *)base;
    self->peers[peer].known = false;
    enet_peer_disconnect_later(&self->host->peers[peer], 0);
}

static void udp_flush(transport *base) {
    enet_host_flush(((udp_transport *)base)->host);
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
    enet_host_destroy(self->host);
    free(self->peers);
    free(self);
}

/* NULL, with errno set, on failure. */
static udp_transport *create(const ENetAddress *bound, size_t peer_count) {
    ENetHost *host = enet_initialize() == 0 ? enet_host_create(bound, peer_count, LANE_COUNT, 0, 0) : NULL;
    if (!host) return NULL;
    host->mtu = DATAGRAM_BYTES;
    /* ENet allocates whatever length a first fragment claims, up to these. */
    host->maximumPacketSize = 2 * PIECE_MAX_BYTES;
    host->maximumWaitingData = 8 * LANE_COUNT * LANE_MAX_IN_FLIGHT_BYTES;
    enet_socket_set_option(host->socket, ENET_SOCKOPT_RCVBUF, SOCKET_BUFFER_BYTES);
    enet_socket_set_option(host->socket, ENET_SOCKOPT_SNDBUF, SOCKET_BUFFER_BYTES);

    udp_transport *self = memory_alloc(1, sizeof *self);
    self->methods =
        (transport){udp_poll, udp_send, udp_unacknowledged_bytes, udp_drop, udp_flush, udp_wait, udp_destroy};
    self->host = host;
    self->peers = memory_alloc(peer_count, sizeof *self->peers);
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

status udp_transport_connect(const udp_address *address, transport **out, fault *why) {
    udp_transport *self = create(NULL, 1);
    if (!self) return FAIL(why, STATUS_NETWORK, "cannot open a UDP socket: %s", strerror(errno));
    if (!enet_host_connect(self->host, &(ENetAddress){address->host, address->port}, LANE_COUNT, 0)) abort();
    *out = &self->methods;
    return STATUS_OK;
}
