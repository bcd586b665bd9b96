/* Adaptive binary arithmetic coding, for payloads too small to carry zstd's code tables. It never propagates a carry.
 *
 * The same calls write and read, so that a model is spelled out once: each takes the value to write, which a reader
 * ignores, and returns the value written or read. */
#pragma once

#include "base/wire.h"

/* What has been learnt about one decision. Starts as {0}. */
typedef struct range_bit {
    int16_t lean; /* the chance of a 1 in 65536ths, less a half */
    uint16_t seen;
} range_bit;

/* The same for a signed number that is mostly small. Starts as {0}. */
typedef struct range_number {
    range_bit nonzero, negative, longer[32], second_digit[32];
} range_number;

typedef struct range_coder {
    uint32_t low, high, code;
    bool is_reading;
    bytes input;
    size_t taken; /* runs past the end of the input, where every byte counts as 0 */
    buffer output;
} range_coder;

range_coder range_coder_write(void);

/* Appends all that was written, as one blob, and releases the coder. */
void range_coder_end_write(range_coder *self, buffer *out);

/* Takes the next blob, which may be hostile: any bytes decode to something. */
range_coder range_coder_read(wire_reader *in);

/* Fails `in` unless the blob ends as its writer would have ended it. */
void range_coder_end_read(const range_coder *self, wire_reader *in);

/* Moves the leading bytes on which `low` and `high` agree. */
void range_coder_shift(range_coder *self);

enum { RANGE_SLOWEST_RATE = 7 };

static inline bool range_code_bit(range_coder *self, range_bit *model, bool bit) {
    uint32_t chance = (uint32_t)(model->lean + 32768);
    uint32_t middle = self->low + (uint32_t)((uint64_t)(self->high - self->low) * chance >> 16);
    if (self->is_reading) bit = self->code <= middle;
    self->high = bit ? middle : self->high;
    self->low = bit ? self->low : middle + 1;
    if ((self->low ^ self->high) >> 24 == 0) range_coder_shift(self);

    /* Learns fast at first, much as counting would. */
    int rate = 31 - __builtin_clz(model->seen + 3u);
    chance = bit ? chance + ((65535 - chance) >> rate) : chance - (chance >> rate);
    model->lean = (int16_t)((int32_t)chance - 32768);
    if (rate < RANGE_SLOWEST_RATE) model->seen++;
    return bit;
}

/* For a value known not to be 0. */
uint32_t range_code_nonzero(range_coder *self, range_number *model, uint32_t value);

/* `value` is signed, in two's complement. */
static inline uint32_t range_code_number(range_coder *self, range_number *model, uint32_t value) {
    return range_code_bit(self, &model->nonzero, value != 0) ? range_code_nonzero(self, model, value) : 0;
}
