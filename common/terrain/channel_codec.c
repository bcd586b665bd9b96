#include "terrain/channel_codec.h"

#include "base/numbers.h"
#include "terrain/error_streams.h"
#include "terrain/fitted_predictor.h"
#include "terrain/range_coder.h"

#include <stdlib.h>
#include <string.h>

/* The ranged methods follow each other by how much they damp, from 0 to MAX_DAMPING quarters. */
enum { METHOD_CONSTANT, METHOD_FITTED, METHOD_GRID, METHOD_RANGED, MAX_DAMPING = 3 };
enum { MAX_RANGED_DETAIL = 2048, RANGED_CONTEXTS = 12, FRACTION_BITS = 4, MAX_REMEMBERED_ERROR = 1 << 16 };

/* How many values differ from left + below - corner. */
static size_t count_detail(grid source) {
    size_t count = 0;
    for (size_t y = 0; y < source.height; y++) {
        const uint32_t *row = grid_row(source, y), *below = grid_row(source, y ? y - 1 : 0);
        uint32_t in_row = row[0] != below[0], has_below = y ? UINT32_MAX : 0;
        for (size_t x = 1; x < source.width; x++)
            in_row += row[x] - row[x - 1] != ((below[x] - below[x - 1]) & has_below);
        count += in_row;
    }
    return count;
}

static size_t ranged_context(const int32_t *errors, const int32_t *errors_below) {
    int32_t sum = 2 * (abs(errors[-1]) + abs(errors_below[0])) + abs(errors_below[-1]) + abs(errors_below[1]);
    int digits = 31 - __builtin_clz((unsigned)sum >> (FRACTION_BITS - 1) | 1);
    return sum == 0 ? 0 : (size_t)MIN(digits + 1, RANGED_CONTEXTS - 1);
}

/* Writes or reads the values; or, without a coder, estimates their cost.
 *
 * Left + below - corner adds up the rounding errors of three values, and those are most of what a smooth change holds.
 * Damping takes back a share of the neighbours' errors, which makes it exponential smoothing in two dimensions. */
static uint64_t code_ranged(range_coder *coder, grid values, int32_t damping) {
    range_number models[RANGED_CONTEXTS] = {0};
    int32_t history[2][1 + PAGE_SIDE + 1] = {{0}}; /* errors, with a fraction */
    static const uint32_t zeros[PAGE_SIDE];
    uint64_t cost = 0;
    for (size_t y = 0; y < values.height; y++) {
        uint32_t *row = grid_row(values, y), rise = 0;
        const uint32_t *below = y ? row - values.stride : zeros;
        int32_t *errors = history[y % 2] + 1;
        const int32_t *errors_below = history[1 - y % 2] + 1;
        for (size_t x = 0; x < values.width; x++, errors++, errors_below++) {
            int32_t lean = damping * (damping * errors_below[-1] - 4 * (errors[-1] + errors_below[0])) / 16;
            uint32_t plane = below[x] + rise;
            int32_t whole = (lean + (1 << (FRACTION_BITS - 1))) >> FRACTION_BITS;
            uint32_t error = coder && coder->is_reading ? 0 : row[x] - plane - (uint32_t)whole;
            if (coder) error = range_code_number(coder, &models[ranged_context(errors, errors_below)], error);
            if (coder && coder->is_reading) row[x] = plane + (uint32_t)whole + error;
            cost += (uint64_t)(31 - __builtin_clz(grid_zigzag(error) << 1 | 1));
            int32_t missed =
                (int32_t)clamp_integer((int32_t)(row[x] - plane), -MAX_REMEMBERED_ERROR, MAX_REMEMBERED_ERROR);
            *errors = x + y ? missed * (1 << FRACTION_BITS) - lean : 0; /* the first is a value, not an error */
            rise = row[x] - below[x];
        }
    }
    return cost;
}

/* The damping is chosen on the southern half, since the halves of a dab are alike. */
static void encode_ranged(grid source, buffer *out) {
    grid half = source;
    half.height = MIN(source.height, MAX(source.height / 2, 16));
    int32_t damping = 0;
    for (uint64_t best = code_ranged(NULL, half, 0); damping < MAX_DAMPING; damping++) {
        uint64_t cost = code_ranged(NULL, half, damping + 1);
        if (cost >= best) break;
        best = cost;
    }
    wire_write_unsigned(out, METHOD_RANGED + (uint64_t)damping);
    range_coder coder = range_coder_write();
    code_ranged(&coder, source, damping);
    range_coder_end_write(&coder, out);
}

/* Returns how many values were mispredicted. */
static size_t encode_fitted(grid_codec *codec, grid source, buffer *out) {
    uint32_t errors[PAGE_SAMPLES], missed = 0;
    fitted_predictor predictor = fitted_predictor_fit(source);
    fitted_predictor_subtract(&predictor, source, errors);
    wire_write_unsigned(out, METHOD_FITTED);
    fitted_predictor_write(&predictor, out);
    error_streams_encode(codec, errors, source.width, source.height, out);
    for (size_t y = 0; y < source.height; y++) {
        for (size_t x = 0; x < source.width; x++) missed += errors[y * PAGE_SIDE + x] != 0;
    }
    return missed;
}

/* Replaces what `out` holds from `start` on, if this is shorter. */
static void try_plain_grid(grid_codec *codec, grid source, size_t start, buffer *out) {
    size_t end = out->size;
    wire_write_unsigned(out, METHOD_GRID);
    grid_encode(codec, source, out);
    size_t size = out->size - end;
    if (start + size < end) memcpy(out->data + start, out->data + end, size);
    out->size = MIN(start + size, end);
}

void channel_encode(grid_codec *codec, grid source, buffer *out) {
    size_t detail = count_detail(source);
    if (detail == 0) {
        wire_write_unsigned(out, METHOD_CONSTANT);
        wire_write_signed(out, source.values[0]);
    } else if (detail <= MAX_RANGED_DETAIL) {
        encode_ranged(source, out);
    } else {
        /* Terraces, as from an 8-bit heightmap, have few different errors until a fitted predictor smears them. */
        size_t start = out->size;
        if (encode_fitted(codec, source, out) > detail) try_plain_grid(codec, source, start, out);
    }
}

void channel_decode(grid_codec *codec, wire_reader *in, grid target) {
    uint64_t method = wire_read_unsigned(in, METHOD_RANGED + MAX_DAMPING);
    if (method == METHOD_CONSTANT) {
        int32_t value = (int32_t)wire_read_range(in, INT32_MIN, INT32_MAX);
        for (size_t y = 0; y < target.height; y++) {
            for (size_t x = 0; x < target.width; x++) target.values[y * target.stride + x] = value;
        }
    } else if (method == METHOD_GRID) {
        grid_decode(codec, in, target);
    } else if (method == METHOD_FITTED) {
        uint32_t errors[PAGE_SAMPLES];
        fitted_predictor predictor = fitted_predictor_read(in);
        error_streams_decode(codec, in, target.width, target.height, errors);
        if (!in->failed) fitted_predictor_add(&predictor, errors, target);
    } else {
        range_coder coder = range_coder_read(in);
        if (!in->failed) code_ranged(&coder, target, (int32_t)(method - METHOD_RANGED));
        range_coder_end_read(&coder, in);
    }
}

rect channel_changed_part(const void *before, const void *after, int32_t sample_bits) {
    rect changed = {0};
    int32_t row_bytes = PAGE_SIDE / 8 * sample_bits;
    const uint8_t *a = before, *b = after;
    for (int32_t y = 0; sample_bits && y < PAGE_SIDE; y++, a += row_bytes, b += row_bytes) {
        if (memcmp(a, b, (size_t)row_bytes) == 0) continue;
        int32_t first = 0, last = row_bytes - 1;
        while (memcmp(a + first, b + first, 8) == 0) first += 8;
        while (memcmp(a + last - 7, b + last - 7, 8) == 0) last -= 8;
        while (a[first] == b[first]) first++;
        while (a[last] == b[last]) last--;
        int32_t first_bit = 8 * first + __builtin_ctz(a[first] ^ b[first]);
        int32_t last_bit = 8 * last + 31 - __builtin_clz(a[last] ^ b[last]);
        changed = rect_union(changed, (rect){first_bit / sample_bits, y, last_bit / sample_bits + 1, y + 1});
    }
    return changed;
}

void channel_part_write(buffer *out, rect part) {
    if (rect_is_empty(part)) {
        wire_write_unsigned(out, 0);
        return;
    }
    const int32_t fields[] = {part.x1 - part.x0, part.y1 - part.y0 - 1, part.x0, part.y0};
    for (int i = 0; i < 4; i++) wire_write_unsigned(out, (uint64_t)fields[i]);
}

rect channel_part_read(wire_reader *in) {
    int32_t width = (int32_t)wire_read_unsigned(in, PAGE_SIDE);
    if (width == 0) return (rect){0};
    int32_t height = (int32_t)wire_read_unsigned(in, PAGE_SIDE - 1) + 1;
    int32_t x = (int32_t)wire_read_unsigned(in, (uint64_t)(PAGE_SIDE - width));
    int32_t y = (int32_t)wire_read_unsigned(in, (uint64_t)(PAGE_SIDE - height));
    return in->failed ? (rect){0} : (rect){x, y, x + width, y + height};
}
