/* The one-try packets of a tick, sent in as few datagrams and system calls as will do. Not for other rooms. */
#pragma once

#include "base/socket.h"
#include "net/enet_internals.h"

/* Starts as {0}. */
typedef struct datagram_batch {
    bool sends_in_runs; /* otherwise each datagram goes through ENet's own socket call, for which a simulator stands in
                         */
    struct {
        struct batched_peer *items; /* by the peer's number */
        size_t count, capacity;
    } peers;
    struct {
        uint32_t *items;
        size_t count, capacity;
    } sending;
    struct {
        socket_run *items;
        size_t count, capacity;
    } runs;
    buffer packets, datagrams;
    uint32_t flush_count;
} datagram_batch;

void datagram_batch_free(datagram_batch *self);
void datagram_batch_add(datagram_batch *self, uint32_t peer, bytes packet);

/* Packets for a peer that is no longer connected are dropped. */
void datagram_batch_send(datagram_batch *self, ENetHost *host);
