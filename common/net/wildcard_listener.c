/* A server on 0.0.0.0. A client takes answers only from the address that it asked, and so does its router. But a socket
 * that is bound to all addresses answers from the one that the routing table prefers, and ENet cannot name another.
 *
 * So each address in use gets a transport with a socket of its own, and this one numbers their peers as one. The socket
 * on 0.0.0.0 holds the port, and gets only the datagrams for an address that has no socket yet. Such a datagram is
 * lost, and the client repeats it half a second later. */
#include "net/udp_internal.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/machine.h"
#include "base/memory.h"
#include "base/shared.h"
#include "base/socket.h"

#include <enet/enet.h>
#include <errno.h>
#include <string.h>

enum {
    LISTENER_MAX_ADDRESSES = 32, /* in use at once; an idle one makes room for another */
    LEAST_LIFE_MS = 10000,       /* of an address's socket, in which its first client gets through */
    STRAYS_PER_TICK = 64
};

_Static_assert((int)LISTENER_MAX_ADDRESSES < (int)WAKER_MAX_SOCKETS, "the server waits on all of them");

typedef struct local_address {
    uint32_t host;
    udp_base *listener;
    uint64_t opened_ms;
    uint16_t numbers[TRANSPORT_MAX_PEERS]; /* by the listener's own; valid where the route leads back here */
} local_address;

typedef struct route {
    transport *listener; /* NULL while the number is free */
    uint32_t peer;
} route;

typedef struct wildcard_listener {
    udp_base base;
    uint16_t port;
    local_address addresses[LISTENER_MAX_ADDRESSES];
    size_t count, polled_count;
    size_t likely_count; /* the first addresses stay, since other listeners may share their peers */
    route routes[TRANSPORT_MAX_PEERS];
    bool has_warned;
} wildcard_listener;

static bool is_idle(const wildcard_listener *self, const local_address *address) {
    if (clock_ms() - address->opened_ms < LEAST_LIFE_MS) return false;
    for (size_t i = 0; i < TRANSPORT_MAX_PEERS; i++) {
        if (self->routes[i].listener == &address->listener->methods) return false;
    }
    return true;
}

static bool make_room(wildcard_listener *self) {
    for (size_t i = self->likely_count; i < self->count && self->count == LISTENER_MAX_ADDRESSES; i++) {
        local_address *each = &self->addresses[i];
        if (!is_idle(self, each)) continue;
        each->listener->methods.destroy(&each->listener->methods);
        *each = self->addresses[--self->count];
    }
    return self->count < LISTENER_MAX_ADDRESSES;
}

/* NULL, or why it cannot be. */
static const char *open_address(wildcard_listener *self, uint32_t host) {
    for (size_t i = 0; i < self->count; i++) {
        if (self->addresses[i].host == host) return NULL;
    }
    if (!make_room(self)) return "too many of this machine's addresses are in use; pick one with --listen";
    udp_base *listener = udp_transport_listen_beside(host, self->port, self->base.limit);
    if (!listener) return strerror(errno);
    self->addresses[self->count++] = (local_address){host, listener, .opened_ms = clock_ms()};
    return NULL;
}

static void take_strays(wildcard_listener *self) {
    uint32_t host;
    for (int i = 0; i < STRAYS_PER_TICK && socket_take_destination(self->base.socket, &host); i++) {
        const char *failure = open_address(self, host);
        if (!failure) continue;
        if (!self->has_warned)
            log_line(LOG_WARNING, "cannot answer at %s: %s", udp_address_of(host, self->port).text, failure);
        self->has_warned = true;
        return;
    }
}

static bool find_free_number(const wildcard_listener *self, uint32_t *out) {
    for (*out = 0; *out < TRANSPORT_MAX_PEERS; ++*out) {
        if (!self->routes[*out].listener) return true;
    }
    return false;
}

/* False if the caller is not to hear of the event. */
static bool renumber(wildcard_listener *self, local_address *at, transport_event *event) {
    route way = {&at->listener->methods, event->peer};
    uint32_t number = at->numbers[way.peer];
    if (self->routes[number].listener != way.listener || self->routes[number].peer != way.peer) {
        if (event->kind == TRANSPORT_PACKET || event->kind == TRANSPORT_LOST) return false;
        if (!find_free_number(self, &number)) {
            way.listener->give_up(way.listener, way.peer);
            return false;
        }
    }
    bool is_connected = event->kind == TRANSPORT_CONNECTED || event->kind == TRANSPORT_PACKET;
    self->routes[number] = is_connected ? way : (route){0};
    at->numbers[way.peer] = (uint16_t)number;
    event->peer = number;
    return true;
}

static bool wildcard_poll(transport *base, transport_event *event) {
    wildcard_listener *self = (wildcard_listener *)base;
    for (; self->polled_count < self->count; self->polled_count++) {
        local_address *at = &self->addresses[self->polled_count];
        while (at->listener->methods.poll(&at->listener->methods, event)) {
            if (renumber(self, at, event)) return true;
        }
    }
    self->polled_count = 0;
    if (self->base.socket != ENET_SOCKET_NULL) take_strays(self);
    return false;
}

static route *route_of(transport *base, uint32_t peer) {
    return &((wildcard_listener *)base)->routes[peer];
}

static void wildcard_send(transport *base, uint32_t peer, delivery how, bytes packet) {
    const route *way = route_of(base, peer);
    if (way->listener) way->listener->send(way->listener, way->peer, how, packet);
}

static void wildcard_drop(transport *base, uint32_t peer, transport_refusal why) {
    route *way = route_of(base, peer);
    if (way->listener) way->listener->drop(way->listener, way->peer, why);
    *way = (route){0};
}

static void wildcard_give_up(transport *base, uint32_t peer) {
    const route *way = route_of(base, peer);
    if (way->listener) way->listener->give_up(way->listener, way->peer);
}

static void wildcard_flush(transport *base) {
    wildcard_listener *self = (wildcard_listener *)base;
    for (size_t i = 0; i < self->count; i++) {
        transport *each = &self->addresses[i].listener->methods;
        each->flush(each);
    }
}

static void wildcard_wait(transport *base, waker *wake, int timeout_ms) {
    const wildcard_listener *self = (wildcard_listener *)base;
    int sockets[1 + LISTENER_MAX_ADDRESSES] = {self->base.socket};
    for (size_t i = 0; i < self->count; i++) sockets[1 + i] = self->addresses[i].listener->socket;
    waker_wait(wake, sockets, 1 + self->count, timeout_ms);
}

static void wildcard_destroy(transport *base) {
    wildcard_listener *self = (wildcard_listener *)base;
    for (size_t i = 0; i < self->count; i++) {
        transport *each = &self->addresses[i].listener->methods;
        each->destroy(each);
    }
    if (self->base.socket != ENET_SOCKET_NULL) enet_socket_destroy(self->base.socket);
    connection_limit_release(self->base.limit);
    free(self);
}

static ENetSocket hold_port(uint16_t *port) {
    ENetSocket socket = enet_initialize() == 0 ? enet_socket_create(ENET_SOCKET_TYPE_DATAGRAM) : ENET_SOCKET_NULL;
    if (socket == ENET_SOCKET_NULL) return socket;
    ENetAddress bound = {ENET_HOST_ANY, *port};
    if (!socket_note_destinations(socket) || enet_socket_bind(socket, &bound) != 0 ||
        enet_socket_get_address(socket, &bound) != 0 || !socket_share_port(socket)) {
        int reason = errno;
        enet_socket_destroy(socket);
        errno = reason;
        return ENET_SOCKET_NULL;
    }
    udp_transport_ask_for_buffers(socket); /* so that it shows what the others are granted */
    *port = bound.port;
    return socket;
}

udp_base *wildcard_listener_create(uint16_t *port, connection_limit *limit, bool is_first) {
    ENetSocket socket = is_first ? hold_port(port) : ENET_SOCKET_NULL;
    if (is_first && socket == ENET_SOCKET_NULL) return NULL;
    wildcard_listener *self = memory_alloc(1, sizeof *self);
    self->base = (udp_base){{udp_transport_now_us, wildcard_poll, wildcard_send, wildcard_drop, wildcard_give_up, NULL,
                             wildcard_flush, wildcard_wait, wildcard_destroy},
                            socket,
                            shared_retain(limit)};
    self->port = *port;

    /* The likely ones, whose clients then need not ask twice. */
    open_address(self, ENET_HOST_TO_NET_32(INADDR_LOOPBACK));
    open_address(self, machine_ipv4_address());
    self->likely_count = self->count;
    return &self->base;
}
