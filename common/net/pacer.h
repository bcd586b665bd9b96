/* How fast to send: fills the link while keeping its queue short, and takes steady loss for noise.
 *
 * A window grows until the round trip rises over its base, and then shrinks by just enough to empty the queue
 * (Leith and others, "Delay-based AIMD congestion control", 2007). An empty queue shows every flow on the link the true
 * base, so they converge on equal shares. A queue that will not empty is held by a flow that heeds only loss. Then the
 * window competes, like CUBIC's, but for no more than half of the link. Pieces are spread over the round trip. */
#pragma once

#include "net/flight.h"
#include "net/token_bucket.h"

typedef struct pacer {
    const flight *path;
    double window_bytes;
    token_bucket tokens;
    bool is_starting;           /* the window doubles each round trip */
    bool is_competing;          /* with a flow that keeps the queue filled */
    bool has_overflowed;        /* so the queue is no deeper than has been seen */
    double base_us, deepest_us; /* the round trip with an empty queue, and the most that a queue has added */
    double jitter_us, last_sample_us;
    double noise, noise_pieces; /* runs of loss for each piece that met no queue, and how many such pieces tell so */
    double excess_runs;         /* beyond what the noise explains */
    int futile_backoffs, calm_rounds; /* since the queue was last empty, and since there last was one */
    double emptied_window_bytes;      /* when it was last empty */
    double share, plateau_s;          /* while competing: of the link; how long the window takes to regain its size */
    uint64_t emptied_us, paused_us;   /* the queue was last empty, and the last pause began */
    uint64_t last_sent_us;            /* of the piece that gave the last sample */
    uint64_t held_back_us;            /* when the window or the pace last kept a piece waiting */

    /* The lowest round trip of a short span looks past jitter. */
    struct {
        uint64_t started_us;
        double lowest_us;
        int samples;
    } span;

    /* Ends when a piece that was sent in it is heard of. */
    struct {
        uint64_t started_us;
        size_t lost_count;
        bool saw_queue;
    } round;

    /* The round after backing off still tells of the old window. While the queue drains, acks show the link's rate. */
    struct {
        bool is_on, shows_rate, expects_loss;
        uint64_t ended_us; /* when the piece that ended it was sent */
        double ceiling_bytes, arrived_bytes, margin;
    } drain;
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
