#include "terrain/range_coder.h"

enum { CODE_BYTES = 4 };

range_coder range_coder_write(void) {
    return (range_coder){.high = UINT32_MAX};
}

/* With zeros after it, this byte lies between `low` and `high`. */
static uint8_t last_byte(const range_coder *self) {
    return (uint8_t)((self->low >> 24) + 1);
}

void range_coder_end_write(range_coder *self, buffer *out) {
    *buffer_extend(&self->output, 1) = last_byte(self);
    wire_write_blob(out, buffer_bytes(&self->output));
    buffer_free(&self->output);
}

static void take_byte(range_coder *self) {
    self->code = self->code << 8 | (self->taken < self->input.size ? self->input.data[self->taken] : 0);
    self->taken++;
}

range_coder range_coder_read(wire_reader *in) {
    range_coder self = {.high = UINT32_MAX, .is_reading = true, .input = wire_read_blob(in, in->rest.size)};
    for (int i = 0; i < CODE_BYTES; i++) take_byte(&self);
    return self;
}

void range_coder_end_read(const range_coder *self, wire_reader *in) {
    if (self->taken != self->input.size + CODE_BYTES - 1 || self->code >> 24 != last_byte(self)) in->failed = true;
}

void range_coder_shift(range_coder *self) {
    while ((self->low ^ self->high) >> 24 == 0) {
        if (self->is_reading)
            take_byte(self);
        else
            *buffer_extend(&self->output, 1) = (uint8_t)(self->low >> 24);
        self->low <<= 8;
        self->high = self->high << 8 | UINT8_MAX;
    }
}

/* The lowest `count` bits of `value`, each as likely 0 as 1. */
static uint32_t code_plain_bits(range_coder *self, int count, uint32_t value) {
    uint32_t coded = 0;
    for (int i = count - 1; i >= 0; i--) coded = coded << 1 | range_code_bit(self, &(range_bit){0}, value >> i & 1);
    return coded;
}

uint32_t range_code_nonzero(range_coder *self, range_number *model, uint32_t value) {
    bool is_negative = range_code_bit(self, &model->negative, value >> 31);
    uint32_t size = is_negative ? 0 - value : value, coded = 1;
    int digits = 0; /* after the leading 1 */
    while (digits < 31 && range_code_bit(self, &model->longer[digits], size >> digits > 1)) digits++;
    if (digits > 0) {
        coded = 2 + range_code_bit(self, &model->second_digit[digits], size >> (digits - 1) & 1);
        coded = coded << (digits - 1) | code_plain_bits(self, digits - 1, size);
    }
    return is_negative ? 0 - coded : coded;
}
