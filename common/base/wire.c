#include "base/wire.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

static uint64_t fail(wire_reader *in) {
    in->failed = true;
    return 0;
}

bytes wire_read_raw(wire_reader *in, size_t size) {
    if (size > in->rest.size) fail(in);
    if (in->failed || size == 0) return (bytes){0};
    bytes taken = {in->rest.data, size};
    in->rest = (bytes){in->rest.data + size, in->rest.size - size};
    return taken;
}

uint64_t wire_read_unsigned(wire_reader *in, uint64_t max) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        bytes next = wire_read_raw(in, 1);
        if (!next.size || (shift == 63 && next.data[0] > 1)) break;
        value |= (uint64_t)(next.data[0] & 0x7f) << shift;
        if (next.data[0] < 0x80) return value <= max ? value : fail(in);
    }
    return fail(in);
}

int64_t wire_read_range(wire_reader *in, int64_t min, int64_t max) {
    uint64_t zigzag = wire_read_unsigned(in, UINT64_MAX);
    int64_t value = (int64_t)((zigzag >> 1) ^ (0 - (zigzag & 1)));
    if (value < min || value > max) fail(in);
    return in->failed ? min : value;
}

uint64_t wire_read_word(wire_reader *in) {
    bytes word = wire_read_raw(in, 8);
    uint64_t value = 0;
    for (size_t i = 0; i < word.size; i++) value |= (uint64_t)word.data[i] << (8 * i);
    return value;
}

double wire_read_double(wire_reader *in) {
    uint64_t word = wire_read_word(in);
    double value;
    memcpy(&value, &word, sizeof value);
    return isfinite(value) ? value : (double)fail(in);
}

bytes wire_read_blob(wire_reader *in, size_t max_size) {
    return wire_read_raw(in, (size_t)wire_read_unsigned(in, max_size));
}

const char *wire_read_text(wire_reader *in, size_t max_length) {
    const uint8_t *end = wire_has_more(in) ? memchr(in->rest.data, 0, in->rest.size) : NULL;
    size_t length = end ? (size_t)(end - in->rest.data) : 0;
    if (!end || length > max_length || !text_is_utf8((bytes){in->rest.data, length})) {
        fail(in);
        return "";
    }
    return (const char *)wire_read_raw(in, length + 1).data;
}

void wire_write_unsigned(buffer *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7) *buffer_extend(out, 1) = (uint8_t)(value | 0x80);
    *buffer_extend(out, 1) = (uint8_t)value;
}

void wire_write_signed(buffer *out, int64_t value) {
    wire_write_unsigned(out, ((uint64_t)value << 1) ^ (value < 0 ? UINT64_MAX : 0));
}

void wire_write_word(buffer *out, uint64_t value) {
    uint8_t *word = buffer_extend(out, 8);
    for (int i = 0; i < 8; i++) word[i] = (uint8_t)(value >> (8 * i));
}

void wire_write_double(buffer *out, double value) {
    uint64_t word;
    memcpy(&word, &value, sizeof word);
    wire_write_word(out, word);
}

void wire_write_blob(buffer *out, bytes value) {
    wire_write_unsigned(out, value.size);
    buffer_append(out, value.data, value.size);
}

void wire_write_text(buffer *out, const char *value) {
    buffer_append(out, value, strlen(value) + 1);
}
