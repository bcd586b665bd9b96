/* The transport of real programs: ENet over UDP and IPv4. */
#pragma once

#include "net/transport.h"
#include "net/udp_address.h"

#define UDP_SOCKET_BUFFER_BYTES (4 * MIB) /* asked for, each way */

/* With port 0, `address` receives the port that was picked. On 0.0.0.0, each client is answered from the address that
 * it asked. */
status udp_transport_listen(udp_address *address, transport **out, fault *why);

/* The same for a crowd: `count` transports, one for each thread, among which the system shares the clients. They send
 * in batches, and have their limits in common. On 0.0.0.0 the first alone serves the machine's less usual addresses.
 * Destroy them together. */
status udp_transport_listen_many(udp_address *address, size_t count, transport **out, fault *why);

/* For one that listens. At first it takes ADDRESS_MAX_CLIENTS from one address, or on loopback all. */
void udp_transport_limit_addresses(transport *listener, size_t max_per_address);

/* For one that listens. STATUS_LIMIT, and how to mend it, if the system has granted its socket less than that. */
status udp_transport_check_buffers(const transport *listener, size_t wanted_bytes, fault *why);

/* The server becomes peer 0. */
status udp_transport_connect(const udp_address *address, transport **out, fault *why);

/* For putting load on a server: `count` connections to it from one socket, as peers 0 and up. */
status udp_transport_connect_many(const udp_address *address, size_t count, transport **out, fault *why);
