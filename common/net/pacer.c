#include "net/pacer.h"

#include "net/transport.h"

#include <math.h>

#define PIECE ((double)TRANSPORT_MAX_PACKET_BYTES)
#define FIRST_WINDOW_BYTES 65536.0
#define MIN_WINDOW_BYTES (2 * PIECE)
#define MAX_WINDOW_BYTES 8e6
#define DELAY_BACKOFF 0.96
#define LOSS_BACKOFF 0.88
#define URGENT_LEAD_BYTES (4 * PIECE)

enum {
    QUEUE_LIMIT_US = 8000,
    BURST_US = 10000, /* a sender's longest tick */
    MIN_BURST_US = 2000,
    ACK_SPACING_US = 4000,
    MIN_SPAN_US = 10000,
    HARMLESS_JITTER_US = 1000,
    MAX_JITTER_ALLOWANCE_US = 60000,
    MIN_LOSS_RUNS = 4,
    IDLE_US = 1000000,
    FUTILE_BACKOFFS = 3,
    PATIENT_ROUNDS = 5,
    NOISE_MEMORY_PIECES = 600,
};

static void set_window(pacer *self, double size) {
    self->window_bytes = clamp(size, MIN_WINDOW_BYTES, MAX_WINDOW_BYTES);
}

static void start_span(pacer *self, uint64_t now_us) {
    self->span.started_us = now_us;
    self->span.lowest_us = INFINITY;
    self->span.samples = 0;
}

static void start_round(pacer *self, uint64_t now_us) {
    self->round.started_us = now_us;
    self->round.count = self->round.lost_count = self->round.loss_runs = 0;
    self->round.saw_queue = false;
}

pacer pacer_start(const flight *path, uint64_t now_us) {
    pacer self = {path,
                  FIRST_WINDOW_BYTES,
                  .is_starting = true,
                  .base_us = path->round_trip_us,
                  .floor_us = path->round_trip_us,
                  .noise = 0.05};
    start_span(&self, now_us);
    start_round(&self, now_us);
    return self;
}

/* Otherwise the window is not what limits the sender, and the link says nothing about it. */
static bool is_in_use(const pacer *self, uint64_t now_us) {
    return self->held_back_us && (double)(now_us - self->held_back_us) < 2 * self->path->round_trip_us + BURST_US;
}

/* A slow flow tolerates more: one piece alone takes long on a slow link, and on a shared one it is the others who
 * should yield. So does one that is starting, or the queue of those before it would stop it at once. */
static double queue_limit_us(const pacer *self) {
    return (self->is_starting ? 2 : 1) * QUEUE_LIMIT_US + self->path->round_trip_us * PIECE / self->window_bytes;
}

/* A queue changes slowly, so what differs from one ack to the next is jitter. The round trip is raised by a few times
 * that even with no queue at all. */
static double jitter_allowance_us(const pacer *self) {
    return clamp(4 * (self->jitter_us - HARMLESS_JITTER_US), 0, MAX_JITTER_ALLOWANCE_US);
}

static double unqueued_us(const pacer *self) {
    return self->base_us + jitter_allowance_us(self);
}

static void back_off(pacer *self, double factor, uint64_t now_us) {
    self->drain.is_on = true;
    self->drain.shows_rate = (double)self->path->open_bytes > self->window_bytes / 2;
    self->drain.arrived_bytes = 0;
    self->drain.margin = 1;
    set_window(self, self->window_bytes * MAX(factor, 0.5));
    self->drain.ceiling_bytes = self->window_bytes;
    self->is_starting = false;
    self->rounds_since_backoff = self->calm_rounds = 0;
    start_round(self, now_us);
}

/* A window that had overshot by far comes down to what the link delivers. */
static void follow_drain(pacer *self, const flight_news *news, uint64_t now_us) {
    if (news->newest_sent_us > self->round.started_us) {
        self->drain.is_on = false;
        self->drain.ended_us = news->newest_sent_us;
        start_round(self, now_us);
        start_span(self, now_us);
        return;
    }
    self->drain.arrived_bytes += (double)news->arrived_bytes;
    double elapsed_us = (double)(now_us - self->round.started_us);
    if (!self->drain.shows_rate || elapsed_us < MAX(self->base_us / 2, MIN_SPAN_US)) return;
    double bytes_per_us = self->drain.margin * self->drain.arrived_bytes / elapsed_us / (1 - self->noise);
    set_window(self, MIN(self->drain.ceiling_bytes, bytes_per_us * (unqueued_us(self) + ACK_SPACING_US)));
}

/* Delay that backing off does not cure is not ours: a longer route, jitter, or a flow that fills any queue. */
static bool accepts_new_base(pacer *self, double lowest_us) {
    bool has_fallen = lowest_us < self->futile.lowest_us - queue_limit_us(self);
    if (!self->futile.count++ || has_fallen) {
        self->futile.count = 1;
        self->futile.lowest_us = lowest_us;
        self->futile.window_bytes = self->is_starting ? self->window_bytes / 2 : self->window_bytes;
    }
    if (self->futile.count <= FUTILE_BACKOFFS) return false;
    self->base_us = self->floor_us = MIN(lowest_us, self->futile.lowest_us);
    set_window(self, MIN(self->futile.window_bytes, 4 * self->window_bytes));
    self->futile.count = 0;
    self->calm_rounds = PATIENT_ROUNDS;
    return true;
}

/* Just after backing off the queue should be empty, so a base that was a lucky low in the jitter is given up bit by
 * bit. Otherwise a flow that came later, and had no such luck, would take the link. */
static void follow_base(pacer *self, double lowest_us) {
    self->floor_us = MIN(self->floor_us, lowest_us);
    if (!self->is_starting && !self->rounds_since_backoff) self->base_us += QUEUE_LIMIT_US / 8.0;
    self->base_us = MIN(MIN(self->base_us, lowest_us), self->floor_us + jitter_allowance_us(self));
}

static void watch_delay(pacer *self, double sample_us, uint64_t now_us) {
    self->span.lowest_us = MIN(self->span.lowest_us, sample_us);
    double elapsed_us = (double)(now_us - self->span.started_us), lowest_us = self->span.lowest_us;
    if (++self->span.samples < 2 || elapsed_us < MAX(self->base_us / 4, MIN_SPAN_US)) return;
    start_span(self, now_us);
    follow_base(self, lowest_us);
    double fullness = (lowest_us - unqueued_us(self)) / queue_limit_us(self);
    self->round.saw_queue |= fullness > 0.4;
    if (fullness < 1) {
        self->futile.count = 0;
    } else if (is_in_use(self, now_us) && !accepts_new_base(self, lowest_us)) {
        back_off(self, DELAY_BACKOFF * (unqueued_us(self) + ACK_SPACING_US) / (lowest_us + ACK_SPACING_US), now_us);
    }
}

static void learn_noise(pacer *self) {
    double count = (double)self->round.count;
    double change = ((double)self->round.lost_count - self->noise * count) / (count + NOISE_MEMORY_PIECES);
    self->noise = clamp(self->noise + change, 0.002, 0.15);
}

/* A queue too short to show as delay shows as loss, three standard deviations over the noise. A burst or two is not
 * that, unless it takes half of all. */
static void watch_loss(pacer *self, const flight_news *news, uint64_t now_us) {
    if (news->lost_count && news->last_lost_sent_us <= self->drain.ended_us) return; /* answered already */
    self->round.count += news->arrived_count + news->lost_count;
    self->round.lost_count += news->lost_count;
    self->round.loss_runs += news->loss_runs;
    double pieces = MAX((double)self->round.count, self->window_bytes / PIECE), expected = self->noise * pieces;
    double lost = (double)self->round.lost_count;
    bool is_steady = self->round.loss_runs >= MIN_LOSS_RUNS && lost > expected + 3 * sqrt(expected) + 2;
    if (!is_steady && lost <= pieces / 2 + 2) return;
    if (++self->lossy_rounds >= FUTILE_BACKOFFS) learn_noise(self);
    back_off(self, LOSS_BACKOFF, now_us);
    self->drain.margin = LOSS_BACKOFF; /* there is no queue to live on */
}

/* By the square root of the window, so that a small flow gains on a large one; and ever faster while no queue forms. */
static void grow(pacer *self, double arrived_bytes) {
    double step = 0.5 * sqrt(self->window_bytes * PIECE) * clamp(self->base_us / 80000, 1, 3) *
                  (1 << clamp_integer(self->calm_rounds - PATIENT_ROUNDS, 0, 8));
    set_window(self,
               self->window_bytes + arrived_bytes * (self->is_starting ? 1 : MIN(0.5, step / self->window_bytes)));
}

void pacer_take_news(pacer *self, const flight_news *news, uint64_t now_us) {
    if (!news->arrived_bytes && !news->lost_count) return;
    if (news->round_trip_us > 0) {
        if (self->last_sample_us > 0)
            self->jitter_us += (fabs(news->round_trip_us - self->last_sample_us) - self->jitter_us) / 32;
        self->last_sample_us = news->round_trip_us;
    }
    if (self->drain.is_on) {
        follow_drain(self, news, now_us);
        return;
    }
    bool is_full = (double)(self->path->open_bytes + news->arrived_bytes) > self->window_bytes / 2;
    bool may_grow = is_in_use(self, now_us) && (is_full || self->is_starting);
    if (may_grow) grow(self, (double)news->arrived_bytes);
    if (news->round_trip_us > 0) watch_delay(self, news->round_trip_us, now_us);
    if (!self->drain.is_on) watch_loss(self, news, now_us);
    if (self->drain.is_on || news->newest_sent_us <= self->round.started_us) return;
    if (self->rounds_since_backoff++ < 2) learn_noise(self); /* the link has room then */
    self->lossy_rounds = 0;
    self->calm_rounds = self->round.saw_queue ? 0 : self->calm_rounds + may_grow;
    start_round(self, now_us);
}

/* The smoothed round trip takes long to forget a queue that has gone. */
static double bytes_per_s(const pacer *self) {
    return (self->is_starting ? 1.5 : 1.15) * self->window_bytes * 1e6 /
           MIN(self->path->round_trip_us, self->path->latest_us);
}

double pacer_burst_bytes(const pacer *self) {
    return clamp(bytes_per_s(self) * BURST_US * 1e-6, PIECE, self->window_bytes);
}

/* After a pause or an outage the link may be another. What was lost meanwhile says nothing about it. */
static void start_again(pacer *self, uint64_t now_us) {
    set_window(self, MIN(self->window_bytes, MAX(FIRST_WINDOW_BYTES, self->window_bytes / 4)));
    self->is_starting = true;
    self->held_back_us = 0;
    self->futile.count = 0;
    self->drain.is_on = self->path->open_bytes > 0;
    self->drain.shows_rate = false;
    start_round(self, now_us);
}

void pacer_advance(pacer *self, uint64_t now_us) {
    bool has_paused = (double)(now_us - self->held_back_us) > IDLE_US + 4 * self->path->round_trip_us;
    if (self->held_back_us && (has_paused || (self->path->probes > 2 && self->path->is_measured))) {
        start_again(self, now_us);
    }
    double tick_us = MAX((double)(now_us - self->tokens.filled_us), MIN_BURST_US); /* little is saved up beyond it */
    double burst_bytes = clamp(bytes_per_s(self) * tick_us * 1e-6, PIECE, pacer_burst_bytes(self));
    token_bucket_fill(&self->tokens, now_us, bytes_per_s(self), burst_bytes);
}

bool pacer_allows(pacer *self, bool is_urgent, uint64_t now_us) {
    double lead = is_urgent ? URGENT_LEAD_BYTES : 0;
    if (self->tokens.bytes + lead > 0 && (double)self->path->open_bytes + PIECE / 2 < self->window_bytes + lead) {
        return true;
    }
    self->held_back_us = now_us;
    return false;
}

void pacer_note_sent(pacer *self, size_t size) {
    self->tokens.bytes -= (double)size;
}
