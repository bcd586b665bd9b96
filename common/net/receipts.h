/* Which pieces have arrived: the receiver's window against replays, and the acks that tell the sender. */
#pragma once

#include "base/wire.h"

enum { ACK_MAX_RUNS = 64 };

typedef struct piece_run {
    uint64_t first, end;
} piece_run;

typedef struct ack {
    uint64_t delay_us; /* since the highest piece arrived */
    size_t run_count;
    piece_run runs[ACK_MAX_RUNS]; /* the highest first, with gaps between */
} ack;

/* Starts as {0}. */
typedef struct receipts {
    ack seen;
    uint64_t forgotten_end; /* numbers below it count as seen */
    uint64_t highest_us, owed_since_us, told_us;
    uint32_t owed_count; /* of pieces that no ack has named */
    bool has_new_gap;
} receipts;

/* For a genuine piece. False if it has come before, or is too old to tell. */
bool receipts_note(receipts *self, uint64_t number, uint64_t now_us);

/* An ack is overdue when it cannot wait for the end of the tick, because later ones would not reach back far enough. */
bool receipts_are_due(const receipts *self, uint64_t now_us);
bool receipts_are_overdue(const receipts *self);

/* At least one piece must have come. */
void receipts_write_ack(receipts *self, uint64_t now_us, buffer *out);

/* `encoded` may be hostile. False also if it names a piece from `sent_count` on. */
bool ack_read(bytes encoded, uint64_t sent_count, ack *out);
