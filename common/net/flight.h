/* The pieces under way to a peer: learns from acks which arrived and which were lost, and tells their lanes.
 * It follows RFC 9002 (QUIC's loss detection), with the adaptive allowance for reordering of RFC 8985. */
#pragma once

#include "net/lane.h"
#include "net/receipts.h"

typedef struct flight {
    lane_sender *lanes;
    number_ring pieces;  /* `pieces.end` is the next piece's number */
    uint64_t first_open; /* the oldest that is neither acked nor lost */
    uint64_t acked_end;  /* one past the highest that is acked */
    uint64_t last_lost;  /* one past it */
    size_t open_bytes;
    double round_trip_us, variation_us, latest_us, reordering_us;
    bool is_measured;       /* until then the round trip is a guess */
    uint64_t last_event_us; /* a piece was sent or acked */
    int probes;             /* since the last news */
} flight;

/* What one ack, or the passing of time, has shown. */
typedef struct flight_news {
    size_t arrived_bytes, arrived_count;
    size_t lost_count, loss_runs; /* neighbours that are lost together are one run */
    uint64_t newest_sent_us;      /* of the pieces counted here */
    uint64_t last_lost_sent_us;
    double round_trip_us; /* 0 if it has not been measured */
} flight_news;

flight flight_start(lane_sender lanes[LANE_COUNT], double round_trip_us);
void flight_free(flight *self);

/* Returns the piece's number. */
uint64_t flight_add(flight *self, lane_id id, uint64_t segment_number, size_t size, uint64_t now_us);

/* Both add to `news`. */
void flight_take_ack(flight *self, const ack *received, uint64_t now_us, flight_news *news);
void flight_find_losses(flight *self, uint64_t now_us, flight_news *news);

/* No ack reveals a loss at the very end. After too long a silence this gives one piece up and returns true; a piece
 * must then be sent, whatever the pace. */
bool flight_needs_probe(flight *self, uint64_t now_us);

/* Has the lane take for lost every segment of it that is under way. */
void flight_recall(flight *self, lane_id id);
