/* How fast to send: fills the link while keeping its queue short, and takes steady loss for noise.
 *
 * A window grows until the round trip rises over its base, and then shrinks by just enough to empty the queue
 * (Leith and others, "Delay-based AIMD congestion control", 2007). An empty queue shows every flow on the link the true
 * base, so they converge on equal shares. Pieces are spread evenly over the round trip. */
#pragma once

#include "net/flight.h"
#include "net/token_bucket.h"

typedef struct pacer {
    const flight *path;
    double window_bytes;
    token_bucket tokens;
    bool is_starting; /* the window doubles each round trip */
    double base_us;   /* the round trip with an empty queue */
    double floor_us;  /* the lowest that it has been on this route */
    double jitter_us, last_sample_us;
    double noise; /* the share of pieces that is lost however slowly we send */

    /* The lowest round trip of a short span looks past jitter. */
    struct {
        uint64_t started_us;
        double lowest_us;
        int samples;
    } span;

    /* Ends when a piece that was sent in it is heard of. */
    struct {
        uint64_t started_us;
        size_t count, lost_count, loss_runs;
        bool saw_queue;
    } round;
    int rounds_since_backoff, calm_rounds, lossy_rounds;
    uint64_t held_back_us; /* when the window or the pace last kept a piece waiting */

    /* The round after backing off still tells of the old window. While the queue drains, acks come at the link's rate.
     */
    struct {
        bool is_on, shows_rate;
        uint64_t ended_us; /* when the piece that ended it was sent */
        double ceiling_bytes, arrived_bytes, margin;
    } drain;

    /* Backoffs in a row that did not bring the round trip down. */
    struct {
        int count;
        double window_bytes, lowest_us;
    } futile;
} pacer;

pacer pacer_start(const flight *path, uint64_t now_us);

void pacer_take_news(pacer *self, const flight_news *news, uint64_t now_us);

/* Once a tick, before sending. */
void pacer_advance(pacer *self, uint64_t now_us);

/* Ask only with a piece waiting. An urgent one may run a little ahead, and the others make up for it. */
bool pacer_allows(pacer *self, bool is_urgent, uint64_t now_us);
void pacer_note_sent(pacer *self, size_t size);

/* The most that one tick may send. */
double pacer_burst_bytes(const pacer *self);
