#include "net/flight.h"

#include "base/numbers.h"

#include <math.h>

enum {
    MIN_REORDERING_US = 1000,
    ACK_WAIT_US = 30000, /* the longest that a receiver holds an ack back, with its tick */
    MAX_PROBE_GAP_US = 500000,
    LOST_MEMORY_US = 1000000, /* how long after being sent a lost piece can still teach us about reordering */
};

typedef enum piece_state { PIECE_OPEN, PIECE_LOST, PIECE_ARRIVED } piece_state;

typedef struct sent_piece {
    uint64_t sent_us, segment_number;
    uint16_t size;
    uint8_t lane, state;
} sent_piece;

static sent_piece *piece_at(const flight *self, uint64_t number) {
    return number_ring_at(&self->pieces, number);
}

flight flight_start(lane_sender lanes[LANE_COUNT], double round_trip_us) {
    return (flight){lanes, .pieces = {.item_size = sizeof(sent_piece)}, .round_trip_us = round_trip_us,
                    .variation_us = round_trip_us / 4, .latest_us = round_trip_us};
}

void flight_free(flight *self) {
    number_ring_free(&self->pieces);
}

uint64_t flight_add(flight *self, lane_id id, uint64_t segment_number, size_t size, uint64_t now_us) {
    *(sent_piece *)number_ring_push(&self->pieces) =
        (sent_piece){now_us, segment_number, (uint16_t)size, (uint8_t)id, PIECE_OPEN};
    self->open_bytes += size;
    self->last_event_us = now_us;
    return self->pieces.end - 1;
}

static void measure(flight *self, double sample_us) {
    if (!self->is_measured) self->round_trip_us = sample_us, self->variation_us = sample_us / 4;
    self->is_measured = true;
    self->latest_us = sample_us;
    self->variation_us += (fabs(sample_us - self->round_trip_us) - self->variation_us) / 4;
    self->round_trip_us += (sample_us - self->round_trip_us) / 8;
}

static void note_arrived(flight *self, sent_piece *piece, uint64_t now_us, flight_news *news) {
    if (piece->state == PIECE_OPEN) {
        self->open_bytes -= piece->size;
        news->arrived_count++;
    } else {
        double lateness_us = (double)(now_us - piece->sent_us) - self->round_trip_us;
        self->reordering_us = MIN(MAX(self->reordering_us, 1.25 * lateness_us), self->round_trip_us);
    }
    piece->state = PIECE_ARRIVED;
    news->arrived_bytes += piece->size;
    news->newest_sent_us = MAX(news->newest_sent_us, piece->sent_us);
    lane_note_arrived(&self->lanes[piece->lane], piece->segment_number);
    self->probes = 0;
    self->last_event_us = now_us;
}

void flight_take_ack(flight *self, const ack *received, uint64_t now_us, flight_news *news) {
    uint64_t end = received->runs->end;
    if (end > self->acked_end) {
        double elapsed_us = (double)(now_us - piece_at(self, end - 1)->sent_us);
        news->round_trip_us = MAX(1, elapsed_us - (double)received->delay_us);
        measure(self, news->round_trip_us);
        self->acked_end = end;
    }
    for (const piece_run *run = received->runs; run < received->runs + received->run_count; run++) {
        for (uint64_t number = MAX(run->first, self->pieces.first); number < run->end; number++) {
            sent_piece *piece = piece_at(self, number);
            if (piece->state != PIECE_ARRIVED) note_arrived(self, piece, now_us, news);
        }
    }
}

static void note_lost(flight *self, sent_piece *piece) {
    piece->state = PIECE_LOST;
    self->open_bytes -= piece->size;
    lane_note_lost(&self->lanes[piece->lane], piece->segment_number);
}

static void forget_settled(flight *self, uint64_t now_us) {
    for (; self->pieces.first < MIN(self->first_open, self->acked_end); self->pieces.first++) {
        const sent_piece *oldest = piece_at(self, self->pieces.first);
        if (oldest->state == PIECE_LOST && now_us - oldest->sent_us < LOST_MEMORY_US) return;
    }
}

void flight_find_losses(flight *self, uint64_t now_us, flight_news *news) {
    double patience_us = MAX(self->round_trip_us, self->latest_us) +
                         MAX(self->reordering_us, MAX(self->round_trip_us / 16, MIN_REORDERING_US));
    for (; self->first_open < self->pieces.end; self->first_open++) {
        sent_piece *oldest = piece_at(self, self->first_open);
        if (oldest->state != PIECE_OPEN) continue;
        if (self->first_open >= self->acked_end || (double)(now_us - oldest->sent_us) < patience_us) break;
        note_lost(self, oldest);
        news->lost_count++;
        news->loss_runs += self->last_lost != self->first_open;
        news->newest_sent_us = MAX(news->newest_sent_us, oldest->sent_us);
        news->last_lost_sent_us = oldest->sent_us;
        self->last_lost = self->first_open + 1;
        self->reordering_us *= 0.995; /* until a piece proves it too short again */
    }
    forget_settled(self, now_us);
}

bool flight_needs_probe(flight *self, uint64_t now_us) {
    if (!self->open_bytes) return false;
    double wait_us = self->round_trip_us + MAX(4 * self->variation_us, self->reordering_us) + ACK_WAIT_US;
    wait_us = MAX(wait_us, MIN(wait_us * (1 << MIN(self->probes, 8)), MAX_PROBE_GAP_US));
    if ((double)(now_us - self->last_event_us) < wait_us) return false;

    sent_piece *chosen = NULL;
    for (uint64_t number = self->first_open; number < self->pieces.end; number++) {
        sent_piece *piece = piece_at(self, number);
        if (piece->state == PIECE_OPEN && (!chosen || piece->lane < chosen->lane)) chosen = piece;
    }
    if (chosen) note_lost(self, chosen);
    self->probes++;
    return true;
}

void flight_recall(flight *self, lane_id id) {
    for (uint64_t number = self->first_open; number < self->pieces.end; number++) {
        sent_piece *piece = piece_at(self, number);
        if (piece->state == PIECE_OPEN && piece->lane == id) note_lost(self, piece);
    }
}
