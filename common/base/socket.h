/* What UDP needs of the system beyond ENet's own socket calls. Addresses are IPv4, in network order. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Lets this account bind a socket to one address on the port of another that is bound to all. Call it for both: after
 * binding the first, which then still finds a port taken, and before binding the second. */
bool socket_share_port(int socket);

/* Has the system note, for each datagram, which of this machine's addresses it came to. */
bool socket_note_destinations(int socket);

/* Throws the next datagram away, and gives that address. False if none is waiting. */
bool socket_take_destination(int socket, uint32_t *out);

typedef struct socket_buffers {
    size_t receive_bytes, send_bytes;
} socket_buffers;

/* What was granted, in the terms in which it was asked for. */
socket_buffers socket_get_buffers(int socket);
