#include "net/pacer.h"

#include "net/transport.h"

#include <math.h>

#define PIECE ((double)TRANSPORT_MAX_PACKET_BYTES)
#define FIRST_WINDOW_BYTES 65536.0
#define TINY_WINDOW_BYTES (4 * PIECE)
#define MAX_WINDOW_BYTES 8e6
#define DELAY_BACKOFF 0.96
#define LOSS_BACKOFF 0.9
#define CUBIC_BACKOFF 0.7
#define CUBIC_C 0.4
#define URGENT_LEAD_BYTES (4 * PIECE)

enum { QUEUE_LIMIT_US = 8000, STARTING_QUEUE_LIMIT_US = 20000, HARMLESS_JITTER_US = 1000, MAX_JITTER_US = 60000 };
enum { SHALLOW_QUEUE_US = 5000, SHALLOW_STEP_PIECES = 8, SHALLOW_PATIENT_ROUNDS = 8, SETTLED_PIECES = 2000 };
enum { MIN_BURST_US = 2000, BURST_US = 10000 /* a sender's longest tick */, ACK_SPACING_US = 4000 };
enum { MIN_SPAN_US = 10000, MIN_PAUSE_US = 12000, MIN_PAUSE_PERIOD_US = 100000, IDLE_US = 1000000 };
enum { FUTILE_BACKOFFS = 3, NEWCOMER_ROUNDS = 18, NEWCOMER_US = 2000000, RIVAL_MEMORY_US = 10000000 };
enum { DRAIN_MARGIN_US = 3000, BASE_CREEP_US = 300, PATIENT_ROUNDS = 4, NOISE_MEMORY_PIECES = 5000 };

static void set_window(pacer *self, double size) {
    self->window_bytes = clamp(size, 2 * PIECE, MAX_WINDOW_BYTES);
}

static void start_round(pacer *self, uint64_t now_us) {
    self->round.started_us = now_us;
    self->round.lost_count = 0;
    self->round.saw_queue = false;
}

pacer pacer_start(const flight *path, uint64_t now_us) {
    return (pacer){path,          FIRST_WINDOW_BYTES,         .is_starting = true, .base_us = path->round_trip_us,
                   .noise = 0.04, .round.started_us = now_us, .emptied_us = now_us};
}

/* Otherwise the window is not what limits the sender, and the link says nothing about it. */
static bool is_in_use(const pacer *self, uint64_t now_us) {
    return self->held_back_us && (double)(now_us - self->held_back_us) < 2 * self->path->round_trip_us + BURST_US;
}

/* Only where loss is rare can TCP be fast, and then each overflow of the queue costs it dearly. */
static bool is_clean(const pacer *self) {
    return self->noise < 0.004;
}

static double room_us(const pacer *self) {
    return self->has_overflowed && is_clean(self) ? self->deepest_us : INFINITY;
}

static double piece_us(const pacer *self) {
    return self->path->round_trip_us * PIECE / self->window_bytes;
}

/* A queue changes slowly, so what differs from one ack to the next is jitter. The round trip is raised by a few times
 * that even with no queue at all. */
static double jitter_allowance_us(const pacer *self) {
    return clamp(4 * (self->jitter_us - HARMLESS_JITTER_US), 0, MAX_JITTER_US);
}

static double unqueued_us(const pacer *self) {
    return self->base_us + jitter_allowance_us(self);
}

static double pause_us(const pacer *self) {
    return MAX(MIN_PAUSE_US, self->path->round_trip_us / 8 + piece_us(self));
}

static void back_off(pacer *self, double factor, bool is_for_loss, uint64_t now_us) {
    self->plateau_s = cbrt(self->window_bytes / PIECE * (1 - factor) / CUBIC_C);
    self->drain.is_on = true;
    self->drain.shows_rate = !self->is_competing && (double)self->path->open_bytes > self->window_bytes / 2;
    self->drain.expects_loss = is_for_loss || self->is_starting;
    self->drain.arrived_bytes = 0;
    self->drain.margin = is_for_loss ? LOSS_BACKOFF : 1; /* there may be no queue to live on */
    set_window(self, self->window_bytes * MAX(factor, 0.5));
    self->drain.ceiling_bytes = self->window_bytes;
    self->is_starting = false;
    self->calm_rounds = 0;
    start_round(self, now_us);
}

/* After a pause, an outage or a rival the link may be another. What was lost meanwhile says nothing about it. */
static void start_again(pacer *self, double window_bytes, uint64_t now_us) {
    set_window(self, MIN(self->window_bytes, window_bytes));
    if (self->is_competing) self->base_us = self->path->latest_us;
    self->is_starting = self->drain.expects_loss = true;
    self->is_competing = self->drain.shows_rate = false;
    self->held_back_us = 0;
    self->futile_backoffs = 0;
    self->drain.is_on = self->path->open_bytes > 0;
    start_round(self, now_us);
}

/* A window that had overshot by far comes down to what the link delivers. */
static void follow_drain(pacer *self, const flight_news *news, uint64_t now_us) {
    if (news->newest_sent_us > self->round.started_us) {
        self->drain.is_on = false;
        self->drain.ended_us = news->newest_sent_us;
        self->span.samples = 0;
        start_round(self, now_us);
        return;
    }
    size_t burst_count = self->drain.expects_loss ? 0 : news->lost_count - news->loss_runs; /* these passed too */
    self->drain.arrived_bytes += (double)news->arrived_bytes + PIECE * (double)burst_count;
    double elapsed_us = (double)(now_us - self->round.started_us);
    if (!self->drain.shows_rate || elapsed_us < MAX(self->base_us / 2, MIN_SPAN_US)) return;
    double bytes_per_us = self->drain.margin * self->drain.arrived_bytes / elapsed_us / (1 - self->noise);
    /* With hardly a queue to drain, acks show only what the overflow left of this flow, which is under its share. */
    double least = (self->noise_pieces > SETTLED_PIECES ? 1 : 0.5) * self->drain.ceiling_bytes;
    if (self->deepest_us >= SHALLOW_QUEUE_US) least = 0;
    set_window(self, clamp(bytes_per_us * (unqueued_us(self) + ACK_SPACING_US), least, self->drain.ceiling_bytes));
}

/* Newcomers keep a queue filled too, but not for long. A window that cannot shrink proves nothing. */
static bool has_rival(pacer *self, uint64_t now_us) {
    self->futile_backoffs += MAX(self->window_bytes / 2, self->emptied_window_bytes) > TINY_WINDOW_BYTES;
    bool is_known = self->paused_us && now_us - self->paused_us < RIVAL_MEMORY_US;
    double patience_us = is_known ? 0 : MIN(NEWCOMER_US, NEWCOMER_ROUNDS * self->base_us);
    return self->futile_backoffs > FUTILE_BACKOFFS && (double)(now_us - self->emptied_us) > patience_us;
}

/* A slow flow tolerates more, as one piece alone takes long on a slow link. So does one that is starting: those before
 * it yield meanwhile, and later its share would take long to grow. */
static void watch_delay(pacer *self, double sample_us, uint64_t now_us) {
    if (!self->span.samples++) self->span.started_us = now_us, self->span.lowest_us = sample_us;
    double lowest_us = self->span.lowest_us = MIN(self->span.lowest_us, sample_us);
    if ((double)(now_us - self->span.started_us) < MAX(self->base_us / 4, MIN_SPAN_US)) return;
    self->span.samples = 0;
    self->base_us = MIN(self->base_us, lowest_us);
    double limit_us = self->is_starting ? MAX(STARTING_QUEUE_LIMIT_US, self->base_us / 5)
                                        : clamp(0.3 * room_us(self), QUEUE_LIMIT_US / 4.0, QUEUE_LIMIT_US);
    double fullness = (lowest_us - unqueued_us(self)) / (limit_us + piece_us(self));
    self->round.saw_queue |= fullness > 0.4;
    if (fullness < 0.3) {
        self->futile_backoffs = 0;
        self->emptied_us = now_us;
        self->emptied_window_bytes = self->is_starting ? 0 : self->window_bytes;
        self->is_competing &= self->share * pause_us(self) > 2 * QUEUE_LIMIT_US; /* the base hides a queue */
    }
    if (fullness < 1 || self->is_competing || !is_in_use(self, now_us)) return;
    self->is_competing = has_rival(self, now_us);
    if (self->is_competing) {
        set_window(self, MAX(self->window_bytes, CUBIC_BACKOFF * self->emptied_window_bytes));
        self->is_starting = false;
        self->plateau_s = 0;
        self->share = 0.35;
        return;
    }
    back_off(self, DELAY_BACKOFF * unqueued_us(self) / (lowest_us + DRAIN_MARGIN_US), false, now_us);
    /* A base that was a lucky low is given up bit by bit, or a flow that had no such luck would take the link. A slow
     * flow sees the queue too coarsely to find the base again. */
    if (piece_us(self) < QUEUE_LIMIT_US / 2.0) self->base_us += BASE_CREEP_US + 0.15 * jitter_allowance_us(self);
}

/* Loss without a queue is noise. An overflow is much more than that (a CUSUM test), or half of all. Neighbours that are
 * lost together count once, so a burst is no overflow; but a start overflows in long runs. */
static void watch_loss(pacer *self, const flight_news *news, uint64_t now_us) {
    bool is_answered = self->drain.is_on || (news->lost_count && news->last_lost_sent_us <= self->drain.ended_us);
    if (is_answered && self->drain.expects_loss) return;
    double count = (double)(news->arrived_count + news->lost_count),
           runs = (double)MIN(news->lost_count, news->loss_runs * (self->is_starting ? 3 : 1));
    bool is_queued =
        MAX(self->path->latest_us, self->path->round_trip_us) > unqueued_us(self) + 2500 + piece_us(self) / 2;
    if (!is_queued && !self->is_starting && self->calm_rounds < 2) { /* later a very short queue may be full */
        self->noise_pieces = MIN(self->noise_pieces + count, NOISE_MEMORY_PIECES);
        self->noise = clamp(self->noise + (runs - self->noise * count) / (self->noise_pieces + 20), 0, 0.15);
    }
    self->excess_runs = MAX(0, self->excess_runs + runs - count * (2.2 * self->noise + 3 / (self->noise_pieces + 200)));
    self->round.lost_count += news->lost_count;
    double tolerance = !is_queued || !is_clean(self) ? 7 : self->is_competing ? 0 : 4.5;
    bool overflows = runs > 0 && self->excess_runs > tolerance;
    if (!overflows && (double)self->round.lost_count <= self->window_bytes / PIECE / 2 + 2) return;
    self->has_overflowed |= overflows;
    self->excess_runs = 0;
    self->drain.expects_loss = true;
    double emptying = LOSS_BACKOFF * MIN(1, unqueued_us(self) / self->path->latest_us);
    if (!is_answered) back_off(self, self->is_competing ? CUBIC_BACKOFF : emptying, true, now_us);
}

/* Others take a round trip to notice a pause, so it shortens the queue by its length times our share of the link.
 * If that is nearly all, the rival has left or was only a longer route. */
static void watch_share(pacer *self, const flight_news *news, uint64_t now_us) {
    double own_us = piece_us(self) * (double)news->arrived_bytes / PIECE;
    double gap_us = MAX(pause_us(self), (double)(news->newest_sent_us - self->last_sent_us) - own_us);
    self->share += 0.4 * (clamp((self->last_sample_us - news->round_trip_us) / gap_us, -0.2, 1.2) - self->share);
    if (self->share > 0.8) start_again(self, self->window_bytes / 4, now_us);
}

static void take_sample(pacer *self, const flight_news *news, uint64_t now_us) {
    double change_us = fabs(news->round_trip_us - self->last_sample_us);
    if (self->is_competing && self->last_sent_us < self->paused_us && news->newest_sent_us >= self->paused_us)
        watch_share(self, news, now_us);
    else if (self->last_sample_us > 0)
        self->jitter_us += (change_us - self->jitter_us) / (self->is_starting ? 8 : 32);
    self->base_us = MIN(self->base_us, news->round_trip_us + 2 * jitter_allowance_us(self));
    self->deepest_us = MAX(self->deepest_us, self->path->round_trip_us - self->base_us);
    self->last_sample_us = news->round_trip_us;
    self->last_sent_us = news->newest_sent_us;
}

/* In pieces a round trip. Large flows grow alike, so the smaller gains at each backoff. Long links have few backoffs,
 * and on short ones a slow rise lets one flow back off alone. A shallow queue must not be overshot. */
static double growth(const pacer *self, double pieces) {
    /* Only loss tells of such a queue, and late, since it must stand out from the noise. */
    if (self->has_overflowed && !is_clean(self) && self->deepest_us < SHALLOW_QUEUE_US)
        return SHALLOW_STEP_PIECES * exp2(clamp((self->calm_rounds - SHALLOW_PATIENT_ROUNDS) / 2.0, 0, 8));
    double boldness = MIN(1, pow(room_us(self) / (0.3 * self->base_us), 2));
    double step =
        boldness * MIN(0.55 * sqrt(pieces), 12) * clamp(MAX(self->base_us / 80000, 20000 / self->base_us), 1, 3);
    return MAX(0.5, step) * exp2(clamp((self->calm_rounds - PATIENT_ROUNDS) * boldness, 0, 8));
}

/* The slope of CUBIC's curve (RFC 9438), and a pull toward half of the link. A pause can show too small a share where
 * the queue is shorter than it, but never too large a one. */
static double competing_growth(const pacer *self, double pieces, uint64_t now_us) {
    double lack = 0.5 - self->share, round_trip_us = self->path->round_trip_us;
    if (lack < 0) return 0.3 * lack * pieces;
    double time_s = (double)(now_us - self->drain.ended_us) * 1e-6 - self->plateau_s;
    double slope = clamp(3 * CUBIC_C * time_s * time_s * round_trip_us * 1e-6, 1, 1 + pieces / 10);
    return slope + 4.5 * lack * lack * pieces * clamp((round_trip_us - self->base_us) / pause_us(self), 0, 1);
}

void pacer_take_news(pacer *self, const flight_news *news, uint64_t now_us) {
    if (!news->arrived_bytes && !news->lost_count) return;
    if (news->round_trip_us > 0) take_sample(self, news, now_us);
    if (self->drain.is_on) {
        watch_loss(self, news, now_us);
        follow_drain(self, news, now_us);
        return;
    }
    bool is_full = (double)(self->path->open_bytes + news->arrived_bytes) > self->window_bytes / 2;
    bool may_grow = is_in_use(self, now_us) && (is_full || self->is_starting);
    double pieces = self->window_bytes / PIECE;
    double step = self->is_competing ? competing_growth(self, pieces, now_us) : growth(self, pieces);
    double gain = self->is_starting ? 1 : MIN(step / pieces, self->is_competing ? 1 : 0.5);
    if (may_grow) set_window(self, self->window_bytes + gain * (double)news->arrived_bytes);
    if (news->round_trip_us > 0) watch_delay(self, news->round_trip_us, now_us);
    if (!self->drain.is_on) watch_loss(self, news, now_us);
    if (self->drain.is_on || news->newest_sent_us <= self->round.started_us) return;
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

/* Pauses go by the clock, at a power of two, so all of a server's flows on a link make them together. They then see
 * their joint share, and cannot take each other for rivals. */
void pacer_advance(pacer *self, uint64_t now_us) {
    bool was_idle = (double)(now_us - self->held_back_us) > IDLE_US + 4 * self->path->round_trip_us;
    if (self->held_back_us && (was_idle || (self->path->probes > 2 && self->path->is_measured))) {
        start_again(self, MAX(FIRST_WINDOW_BYTES, self->window_bytes / 4), now_us);
    }
    uint64_t into_us = now_us % ((uint64_t)2 << ilogb(MAX(1.5 * self->path->round_trip_us, MIN_PAUSE_PERIOD_US)));
    if (self->is_competing && (double)into_us < pause_us(self)) {
        self->paused_us = now_us - into_us;
        self->tokens = (token_bucket){MIN(self->tokens.bytes, 0), now_us};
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
