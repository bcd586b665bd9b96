/* What UDP needs of the system beyond ENet's own socket calls. Addresses are IPv4, in network order. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Lets this account bind a second socket to the port of another. Call it for both: after binding the first, which then
 * still finds a port taken, and before binding the second. Sockets with the same address share its peers, and each peer
 * stays with one for as long as no socket is added or closed. */
bool socket_share_port(int socket);

/* Has the system note, for each datagram, which of this machine's addresses it came to. */
bool socket_note_destinations(int socket);

/* Throws the next datagram away, and gives that address. False if none is waiting. */
bool socket_take_destination(int socket, uint32_t *out);

enum { SOCKET_RUN_MAX_DATAGRAMS = 48 };

/* Datagrams to one address that lie in a row, all of one size but for a shorter last one. */
typedef struct socket_run {
    uint32_t host;
    uint16_t port; /* in the machine's order */
    size_t start, size, datagram_size;
} socket_run;

/* Hands many runs to the system in one call, and has it cut them up. Returns how many it has taken. The next one has
 * failed, perhaps only because this system or its network card cannot do that. */
size_t socket_send_runs(int socket, const uint8_t *datagrams, const socket_run *runs, size_t count);

typedef struct socket_buffers {
    size_t receive_bytes, send_bytes;
} socket_buffers;

/* What was granted, in the terms in which it was asked for. */
socket_buffers socket_get_buffers(int socket);
