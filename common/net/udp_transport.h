/* The transport of real programs: ENet over UDP and IPv4. */
#pragma once

#include "net/transport.h"

#define DEFAULT_ADDRESS "127.0.0.1:28512"

typedef struct udp_address {
    uint32_t host; /* in network order */
    uint16_t port;
    char text[32]; /* as digits */
} udp_address;

/* HOST:PORT, HOST or :PORT; what is left out is taken from DEFAULT_ADDRESS. Looking up a name may block.
 * STATUS_INVALID means that the form is wrong. */
status udp_address_parse(const char *text, udp_address *out, fault *why);

bool udp_address_is_loopback(const udp_address *address);

/* With port 0, `address` receives the port that was picked. */
status udp_transport_listen(udp_address *address, transport **out, fault *why);

/* The server becomes peer 0. */
status udp_transport_connect(const udp_address *address, transport **out, fault *why);

/* For putting load on a server: `count` connections to it from one socket, as peers 0 and up. */
status udp_transport_connect_many(const udp_address *address, size_t count, transport **out, fault *why);
