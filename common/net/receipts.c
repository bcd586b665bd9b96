#include "net/receipts.h"

#include "base/numbers.h"

#include <string.h>

enum {
    ACK_REACH = 256, /* runs that end further below the highest piece are left out */
    OVERDUE_PIECES = 32,
    STREAM_ACK_US = 3000,
    LONE_ACK_US = 15000, /* a single piece waits for an answer to travel with */
    DELAY_UNIT_US = 100,
    DELAY_MAX_UNITS = 100000,
};

static void insert_run(receipts *self, size_t place, piece_run added) {
    ack *seen = &self->seen;
    if (seen->run_count == ACK_MAX_RUNS) {
        self->forgotten_end = place == ACK_MAX_RUNS ? added.end : seen->runs[--seen->run_count].end;
        if (place == ACK_MAX_RUNS) return;
    }
    memmove(seen->runs + place + 1, seen->runs + place, (seen->run_count++ - place) * sizeof added);
    seen->runs[place] = added;
}

bool receipts_note(receipts *self, uint64_t number, uint64_t now_us) {
    piece_run *runs = self->seen.runs;
    size_t count = self->seen.run_count, below = 0;
    while (below < count && runs[below].first > number) below++;
    if (number < self->forgotten_end || (below < count && number < runs[below].end)) return false;

    bool joins_above = below > 0 && runs[below - 1].first == number + 1;
    bool joins_below = below < count && runs[below].end == number;
    if (joins_above && joins_below) {
        runs[below - 1].first = runs[below].first;
        memmove(runs + below, runs + below + 1, (--self->seen.run_count - below) * sizeof *runs);
    } else if (joins_above) {
        runs[below - 1].first--;
    } else if (joins_below) {
        runs[below].end++;
    } else {
        insert_run(self, below, (piece_run){number, number + 1});
        self->has_new_gap |= number > 0;
    }
    if (below == 0) self->highest_us = now_us;
    if (!self->owed_count++) self->owed_since_us = now_us;
    return true;
}

bool receipts_are_due(const receipts *self, uint64_t now_us) {
    if (!self->owed_count) return false;
    if (self->owed_count == 1 && !self->has_new_gap) return now_us - self->owed_since_us >= LONE_ACK_US;
    return now_us - self->told_us >= STREAM_ACK_US || self->owed_count >= OVERDUE_PIECES / 2;
}

bool receipts_are_overdue(const receipts *self) {
    return self->owed_count >= OVERDUE_PIECES;
}

void receipts_write_ack(receipts *self, uint64_t now_us, buffer *out) {
    const piece_run *runs = self->seen.runs;
    wire_write_unsigned(out, MIN((now_us - self->highest_us) / DELAY_UNIT_US, DELAY_MAX_UNITS));
    wire_write_unsigned(out, runs->end);
    for (size_t i = 0; i < self->seen.run_count && runs->end - runs[i].end <= ACK_REACH; i++) {
        if (i) wire_write_unsigned(out, runs[i - 1].first - runs[i].end);
        wire_write_unsigned(out, runs[i].end - runs[i].first);
    }
    self->owed_count = 0;
    self->has_new_gap = false;
    self->told_us = now_us;
}

bool ack_read(bytes encoded, uint64_t sent_count, ack *out) {
    wire_reader in = wire_open(encoded);
    out->delay_us = wire_read_unsigned(&in, DELAY_MAX_UNITS) * DELAY_UNIT_US;
    uint64_t end = wire_read_unsigned(&in, sent_count);
    for (out->run_count = 0; out->run_count < ACK_MAX_RUNS;) {
        uint64_t length = wire_read_unsigned(&in, end);
        if (!length) return false;
        out->runs[out->run_count++] = (piece_run){end - length, end};
        if (!wire_has_more(&in)) return wire_finish(&in);
        end -= length;
        end -= wire_read_unsigned(&in, end);
    }
    return false;
}
