/* What the files behind udp_transport.h share. Not for other rooms. */
#pragma once

#include "net/connection_limit.h"
#include "net/udp_transport.h"

/* The first member of both kinds of transport. */
typedef struct udp_base {
    transport methods;
    int socket;
    connection_limit *limit; /* NULL for a client */
} udp_base;

uint64_t udp_transport_now_us(const transport *base);

/* Asks for UDP_SOCKET_BUFFER_BYTES each way. */
void udp_transport_ask_for_buffers(int socket);

/* The first of `count` listeners on one address. With port 0, `port` receives the one that was picked. NULL, with errno
 * set, on failure. */
udp_base *udp_transport_listen_first(uint32_t host, uint16_t *port, connection_limit *limit, size_t count);

/* Listens on one address, on the port of another listener, whose `limit` it shares. NULL, with errno set, on
 * failure. */
udp_base *udp_transport_listen_beside(uint32_t host, uint16_t port, connection_limit *limit);

/* Listens on 0.0.0.0. With port 0, `port` receives the one that was picked. Only the first of a server's listeners
 * holds the port; the others take a share of the likely addresses. NULL, with errno set, on failure. */
udp_base *wildcard_listener_create(uint16_t *port, connection_limit *limit, bool is_first);
