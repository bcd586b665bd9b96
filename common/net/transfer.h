/* Two lanes each way as sealed pieces, paced, acknowledged and sent again by us. docs/transfer.md has the format.
 *
 * ENet's own reliable delivery has one small window and one queue for all channels, so it can neither fill a long link
 * nor let an edit overtake a page. */
#pragma once

#include "net/lane.h"
#include "net/noise.h"
#include "net/rate_limit.h"
#include "net/transport.h"

typedef struct transfer transfer;

typedef struct transfer_desc {
    transport *network;
    uint32_t peer;
    lane_sender *senders; /* LANE_COUNT of each, which outlive the transfer */
    lane_receiver *receivers;
    noise_key sending, receiving;
    uint64_t round_trip_us;                /* a first guess */
    double max_bytes_per_s;                /* 0 for no limit */
    rate_limit *shared;                    /* optional */
    uint64_t *bytes_sent, *bytes_received; /* pieces and acks are added to these, but not signs of life */
} transfer_desc;

transfer *transfer_create(const transfer_desc *desc);
void transfer_destroy(transfer *self);

/* Anyone can send a packet, so one that the peer did not seal, or that has come before, is ignored. False if the peer
 * itself breaks the rules. */
bool transfer_receive(transfer *self, bytes packet, uint64_t now_us);

/* Once a tick: looks for losses, and sends acks, signs of life and what is urgent. True if more waits. */
bool transfer_tick(transfer *self, uint64_t now_us);

/* After that: sends one more piece. False if none waits, or the pace or a limit is reached. */
bool transfer_send_piece(transfer *self, uint64_t now_us);

/* Hands the front of what the control lane has not delivered to the transport's own reliable delivery. */
void transfer_send_last_words(transfer *self, uint64_t now_us);

/* About the most that the next tick could send. */
size_t transfer_appetite_bytes(const transfer *self);

uint64_t transfer_last_heard_us(const transfer *self);

/* Of its records of pieces, which grow for as long as the peer acknowledges none. */
size_t transfer_flight_bytes(const transfer *self);
