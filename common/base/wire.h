/* The one encoding of everything that is sent or stored, and the one bounded reader for it.
 *
 * Integers are LEB128, signed ones after zigzag. Fixed words and doubles are little-endian. Text is UTF-8 with a
 * closing zero. A blob is a length and that many bytes. */
#pragma once

#include "base/buffer.h"

/* The input may be hostile. After the first bad read the reader stays failed and every read returns a value inside
 * the range asked for, so callers read a whole record and check once. */
typedef struct wire_reader {
    bytes rest;
    bool failed;
} wire_reader;

static inline wire_reader wire_open(bytes input) {
    return (wire_reader){.rest = input};
}

uint64_t wire_read_unsigned(wire_reader *in, uint64_t max);
int64_t wire_read_range(wire_reader *in, int64_t min, int64_t max);
uint64_t wire_read_word(wire_reader *in);
double wire_read_double(wire_reader *in); /* fails unless finite */

/* These point into the input. After a failure they are empty. */
bytes wire_read_raw(wire_reader *in, size_t size);
bytes wire_read_blob(wire_reader *in, size_t max_size);
const char *wire_read_text(wire_reader *in, size_t max_length);

/* True while there is more to read and nothing has failed. */
static inline bool wire_has_more(const wire_reader *in) {
    return !in->failed && in->rest.size > 0;
}

/* True if nothing failed and nothing is left over. */
static inline bool wire_finish(const wire_reader *in) {
    return !in->failed && in->rest.size == 0;
}

void wire_write_unsigned(buffer *out, uint64_t value);
void wire_write_signed(buffer *out, int64_t value);
void wire_write_word(buffer *out, uint64_t value);
void wire_write_double(buffer *out, double value);
void wire_write_blob(buffer *out, bytes value);
void wire_write_text(buffer *out, const char *value);
