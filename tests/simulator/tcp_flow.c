#include "simulator/tcp_flow.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "net/number_ring.h"

#include <math.h>

enum { PACKET_BYTES = 1500, ACK_BYTES = 64, FIRST_WINDOW = 10, DUPLICATE_THRESHOLD = 3 };
enum { DELAYED_ACK_MS = 40, MIN_TIMEOUT_MS = 1000, HYSTART_SAMPLES = 8, CAUTIOUS_ROUNDS = 5, CAUTIOUS_DIVISOR = 4 };
#define CUBIC_C 0.4
#define CUBIC_BETA 0.7

typedef struct tcp_segment {
    double sent_ms, arrival_ms; /* the latter is infinite if it is lost */
} tcp_segment;

typedef struct tcp_ack {
    double arrival_ms;
    uint64_t end; /* it tells the fate of every segment before this one */
} tcp_ack;

/* Windows count segments. */
struct tcp_flow {
    link_simulator *network;
    simulated_link *way;
    tcp_kind kind;
    number_ring segments, acks; /* those that are not settled, and those under way */
    uint64_t acked_end, recovery_end;
    double pipe, window, threshold;
    double smoothed_ms, variation_ms, timer_started_ms;
    int timeouts; /* in a row */
    struct {
        double started_ms, plateau, plateau_s, prior_window, reno_window; /* t_epoch, W_max, K, cwnd_prior, W_est */
        bool has_started;
    } cubic;
    struct {
        uint64_t round_end;
        double lowest_ms, last_lowest_ms, baseline_ms;
        int samples, cautious_rounds; /* the latter is 0 in plain slow start */
    } hystart;
    struct {
        uint64_t end, arrived_count;
        int owed_count;
        double owed_since_ms;
    } receiver;
};

tcp_flow *tcp_flow_create(link_simulator *network, simulated_link *way, tcp_kind kind) {
    tcp_flow *self = memory_alloc(1, sizeof *self);
    *self = (tcp_flow){network,
                       way,
                       kind,
                       {.item_size = sizeof(tcp_segment)},
                       {.item_size = sizeof(tcp_ack)},
                       .window = FIRST_WINDOW,
                       .threshold = INFINITY,
                       .hystart.lowest_ms = INFINITY};
    return self;
}

void tcp_flow_destroy(tcp_flow *self) {
    if (!self) return;
    number_ring_free(&self->segments);
    number_ring_free(&self->acks);
    free(self);
}

static const tcp_segment *segment_at(const tcp_flow *self, uint64_t number) {
    return number_ring_at(&self->segments, number);
}

static bool is_lost(const tcp_flow *self, uint64_t number) {
    return isinf(segment_at(self, number)->arrival_ms);
}

static void send_ack(tcp_flow *self) {
    self->receiver.owed_count = 0;
    double arrival_ms = link_simulator_cross(self->network, self->way, true, ACK_BYTES);
    if (!isinf(arrival_ms)) *(tcp_ack *)number_ring_push(&self->acks) = (tcp_ack){arrival_ms, self->receiver.end};
}

/* Every second segment is acked, and one behind a gap at once. */
static void receive(tcp_flow *self, double now_ms) {
    for (uint64_t number = MAX(self->receiver.end, self->segments.first); number < self->segments.end; number++) {
        if (is_lost(self, number)) continue;
        if (segment_at(self, number)->arrival_ms > now_ms) break;
        bool follows_gap = number > self->receiver.end;
        self->receiver.end = number + 1;
        self->receiver.arrived_count++;
        self->receiver.owed_since_ms = now_ms;
        if (++self->receiver.owed_count == 2 || follows_gap) send_ack(self);
    }
    if (self->receiver.owed_count && now_ms - self->receiver.owed_since_ms >= DELAYED_ACK_MS) send_ack(self);
}

/* Ends the first slow start a few rounds after the delay has begun to rise. */
static void watch_slow_start(tcp_flow *self, double sample_ms) {
    __typeof__(self->hystart) *state = &self->hystart;
    if (self->acked_end > state->round_end) {
        state->round_end = self->segments.end;
        state->last_lowest_ms = state->lowest_ms;
        state->lowest_ms = INFINITY;
        state->samples = 0;
        if (state->cautious_rounds && ++state->cautious_rounds > CAUTIOUS_ROUNDS) self->threshold = self->window;
    }
    state->lowest_ms = MIN(state->lowest_ms, sample_ms);
    if (++state->samples < HYSTART_SAMPLES) return;
    if (state->cautious_rounds) {
        if (state->lowest_ms < state->baseline_ms) state->cautious_rounds = 0;
    } else if (state->lowest_ms >= state->last_lowest_ms + clamp(state->last_lowest_ms / 8, 4, 16)) {
        state->baseline_ms = state->lowest_ms;
        state->cautious_rounds = 1;
    }
}

static void measure(tcp_flow *self, double sample_ms) {
    if (self->smoothed_ms == 0) self->smoothed_ms = sample_ms, self->variation_ms = sample_ms / 2;
    self->variation_ms += (fabs(sample_ms - self->smoothed_ms) - self->variation_ms) / 4;
    self->smoothed_ms += (sample_ms - self->smoothed_ms) / 8;
    if (self->kind == TCP_CUBIC && isinf(self->threshold)) watch_slow_start(self, sample_ms);
}

static double cubic_window(const tcp_flow *self, double time_ms) {
    return CUBIC_C * pow((time_ms - self->cubic.started_ms) / 1000 - self->cubic.plateau_s, 3) + self->cubic.plateau;
}

static void grow_cubic(tcp_flow *self, double now_ms) {
    if (!self->cubic.has_started) {
        self->cubic.has_started = true;
        self->cubic.started_ms = now_ms;
        self->cubic.plateau = MAX(self->cubic.plateau, self->window);
        self->cubic.plateau_s = cbrt((self->cubic.plateau - self->window) / CUBIC_C);
        self->cubic.reno_window = self->window;
    }
    bool has_recovered = self->cubic.reno_window >= self->cubic.prior_window;
    self->cubic.reno_window += (has_recovered ? 1 : 3 * (1 - CUBIC_BETA) / (1 + CUBIC_BETA)) / self->window;
    double target = clamp(cubic_window(self, now_ms + self->smoothed_ms), self->window, 1.5 * self->window);
    if (cubic_window(self, now_ms) < self->cubic.reno_window)
        self->window = MAX(self->window, self->cubic.reno_window);
    else
        self->window += (target - self->window) / self->window;
}

/* For one segment that has arrived. */
static void grow(tcp_flow *self, double now_ms) {
    if (self->window < self->threshold)
        self->window += self->hystart.cautious_rounds && isinf(self->threshold) ? 1.0 / CAUTIOUS_DIVISOR : 1;
    else if (self->kind == TCP_RENO)
        self->window += 1 / self->window;
    else
        grow_cubic(self, now_ms);
}

static void back_off(tcp_flow *self) {
    bool is_losing_ground = self->window < self->cubic.plateau; /* "fast convergence" */
    self->cubic.plateau = self->window * (is_losing_ground ? (1 + CUBIC_BETA) / 2 : 1);
    self->cubic.prior_window = self->window;
    self->cubic.has_started = false;
    self->window = self->threshold = MAX(2, self->window * (self->kind == TCP_CUBIC ? CUBIC_BETA : 0.5));
    self->recovery_end = self->segments.end;
}

static bool is_overtaken(const tcp_flow *self, uint64_t number) {
    int later_count = 0;
    while (++number < self->acked_end && later_count < DUPLICATE_THRESHOLD) later_count += !is_lost(self, number);
    return later_count == DUPLICATE_THRESHOLD;
}

static void take_ack(tcp_flow *self, uint64_t end, double now_ms) {
    if (end <= self->acked_end) return;
    for (; self->acked_end < end; self->acked_end++) {
        if (is_lost(self, self->acked_end)) continue;
        self->pipe--;
        if (self->acked_end >= self->recovery_end) grow(self, now_ms);
    }
    measure(self, now_ms - segment_at(self, end - 1)->sent_ms);
    self->timer_started_ms = now_ms;
    self->timeouts = 0;
    for (; self->segments.first < end; self->segments.first++) {
        if (!is_lost(self, self->segments.first)) continue;
        if (!is_overtaken(self, self->segments.first)) break;
        self->pipe--;
        if (self->segments.first >= self->recovery_end) back_off(self);
    }
}

static void watch_timer(tcp_flow *self, double now_ms) {
    double timeout_ms = ldexp(MAX(MIN_TIMEOUT_MS, self->smoothed_ms + 4 * self->variation_ms), self->timeouts);
    if (self->pipe == 0 || now_ms - self->timer_started_ms < timeout_ms) return;
    if (!self->timeouts++) back_off(self);
    self->window = 1;
    self->pipe = self->cubic.plateau = 0;
    self->segments.first = self->acked_end = self->recovery_end = self->segments.end;
}

void tcp_flow_step(tcp_flow *self, uint64_t now_ms) {
    double time_ms = (double)now_ms;
    receive(self, time_ms);
    for (; self->acks.first < self->acks.end; self->acks.first++) {
        const tcp_ack *next = number_ring_at(&self->acks, self->acks.first);
        if (next->arrival_ms > time_ms) break;
        take_ack(self, next->end, time_ms);
    }
    watch_timer(self, time_ms);
    if (self->pipe == 0) self->timer_started_ms = time_ms;
    for (; self->pipe + 1 <= self->window; self->pipe++) {
        double arrival_ms = link_simulator_cross(self->network, self->way, false, PACKET_BYTES);
        *(tcp_segment *)number_ring_push(&self->segments) = (tcp_segment){time_ms, arrival_ms};
    }
}

uint64_t tcp_flow_arrived_bytes(const tcp_flow *self) {
    return self->receiver.arrived_count * TCP_SEGMENT_BYTES;
}
