#include "terrain/error_streams.h"

#include "base/numbers.h"

#include <string.h>

enum { GRADES = 12, MARGIN = 2, MAX_REMEMBERED_ERROR = 1023, MIN_STREAM_SIZE = 2000 };

/* A small error is its own token. A larger one's token gives its length and leading digits, and the other digits, which
 * are as good as random, are kept apart. That keeps code tables short. */
enum {
    PLAIN_BITS = 4,
    LEADING_BITS = 2,
    PLAIN_TOKENS = 1 << PLAIN_BITS,
    TOKENS = PLAIN_TOKENS + ((32 - PLAIN_BITS) << LEADING_BITS)
};

/* For each column, a fading mean of the errors so far, times 4. */
typedef struct roughness {
    uint16_t columns[MARGIN + PAGE_SIDE + MARGIN];
} roughness;

/* Takes in row `y`, and grades the next: one grade for each doubling of the error to be expected. */
static void grade_next_row(roughness *self, const uint32_t *errors, size_t width, size_t y, uint8_t *restrict grades) {
    uint16_t *columns = self->columns + MARGIN;
    for (size_t x = 0; x < width; x++) {
        uint16_t error = errors[x] > MAX_REMEMBERED_ERROR ? MAX_REMEMBERED_ERROR : (uint16_t)errors[x];
        columns[x] = (uint16_t)(y ? columns[x] - (columns[x] + 1) / 2 + 2 * error : 4 * error);
    }
    for (size_t i = 0; i < MARGIN; i++) self->columns[i] = columns[0], columns[width + i] = columns[width - 1];
    for (int x = 0; x < PAGE_SIDE; x++) {
        const uint16_t *at = columns + x;
        int16_t expected = (int16_t)((uint16_t)(3 * (at[-2] + at[-1] + at[1] + at[2]) + 4 * at[0]) / 2), grade = 0;
#pragma GCC unroll 12
        for (int i = 0; i < GRADES - 1; i++) grade = (int16_t)(grade + (expected >= 16 << i));
        grades[x] = (uint8_t)grade;
    }
}

/* Neighbouring grades share a stream until it is long enough to pay for its table. */
typedef struct stream_plan {
    uint8_t of_grade[GRADES];
    size_t count, sizes[GRADES];
} stream_plan;

/* Bit g of `cuts` starts a new stream after grade g. */
static stream_plan plan_from_cuts(uint64_t cuts) {
    stream_plan plan = {.count = 1};
    for (int grade = 0; grade < GRADES; grade++) {
        plan.of_grade[grade] = (uint8_t)(plan.count - 1);
        plan.count += cuts >> grade & 1;
    }
    return plan;
}

static uint64_t choose_cuts(const size_t counts[GRADES], size_t left) {
    uint64_t cuts = 0;
    for (size_t grade = 0, size = 0; grade < GRADES; grade++) {
        size += counts[grade];
        left -= counts[grade];
        if (size >= MIN_STREAM_SIZE && left >= MIN_STREAM_SIZE / 2) cuts |= 1u << grade, size = 0;
    }
    return cuts;
}

typedef struct digit_writer {
    uint8_t data[4 * PAGE_SAMPLES + sizeof(uint64_t)];
    size_t bits;
    uint64_t waiting;
} digit_writer;

static uint8_t split_large_error(uint32_t error, digit_writer *out) {
    unsigned length = 31 - (unsigned)__builtin_clz(error), count = length - LEADING_BITS, used = out->bits % 8;
    out->waiting |= (uint64_t)(error & ((1u << count) - 1)) << used;
    memcpy(out->data + out->bits / 8, &out->waiting, sizeof out->waiting);
    out->waiting >>= (used + count) & ~7u;
    out->bits += count;
    return (uint8_t)(PLAIN_TOKENS + ((length - PLAIN_BITS - 1) << LEADING_BITS) + (error >> count));
}

static void count_grades(uint8_t grades[][PAGE_SIDE], size_t width, size_t height, size_t counts[GRADES]) {
    for (int grade = 0; grade < GRADES; grade++) {
        counts[grade] = 0;
        for (size_t y = 0; y < height; y++) {
            uint8_t in_row = 0;
            for (size_t x = 0; x < width; x++) in_row = (uint8_t)(in_row + (grades[y][x] == (uint8_t)grade));
            counts[grade] += in_row;
        }
    }
}

void error_streams_encode(grid_codec *codec, const uint32_t *errors, size_t width, size_t height, buffer *out) {
    roughness seen = {{0}};
    uint8_t grades[PAGE_SIDE][PAGE_SIDE];
    memset(grades[0], GRADES - 1, PAGE_SIDE);
    for (size_t y = 0; y + 1 < height; y++) grade_next_row(&seen, errors + y * PAGE_SIDE, width, y, grades[y + 1]);

    size_t counts[GRADES];
    count_grades(grades, width, height, counts);
    uint64_t cuts = choose_cuts(counts, width * height);
    stream_plan plan = plan_from_cuts(cuts);
    for (int grade = 0; grade < GRADES; grade++) plan.sizes[plan.of_grade[grade]] += counts[grade];

    uint8_t tokens[PAGE_SAMPLES];
    size_t next[GRADES] = {0};
    for (size_t i = 1; i < plan.count; i++) next[i] = next[i - 1] + plan.sizes[i - 1];
    digit_writer digits;
    digits.bits = digits.waiting = 0;
    for (size_t y = 0; y < height; y++, errors += PAGE_SIDE) {
        for (size_t x = 0; x < width; x++) {
            uint8_t token = errors[x] < PLAIN_TOKENS ? (uint8_t)errors[x] : split_large_error(errors[x], &digits);
            tokens[next[plan.of_grade[grades[y][x]]]++] = token;
        }
    }
    wire_write_unsigned(out, cuts);
    for (size_t i = 0; i + 1 < plan.count; i++) wire_write_unsigned(out, plan.sizes[i]);
    grid_codec_pack(codec, tokens, plan.sizes, plan.count, out);
    wire_write_blob(out, (bytes){digits.data, (digits.bits + 7) / 8});
}

typedef struct digit_reader {
    bytes data;
    size_t bits; /* runs past the end of the data, where every digit counts as 0 */
} digit_reader;

static uint32_t join_large_error(unsigned token, digit_reader *in) {
    unsigned count = ((token - PLAIN_TOKENS) >> LEADING_BITS) + PLAIN_BITS - LEADING_BITS;
    uint64_t digits = 0;
    size_t at = in->bits / 8;
    if (at + sizeof digits <= in->data.size)
        memcpy(&digits, in->data.data + at, sizeof digits);
    else if (at < in->data.size)
        memcpy(&digits, in->data.data + at, in->data.size - at);
    digits >>= in->bits % 8;
    in->bits += count;
    uint32_t leading = 1u << LEADING_BITS | token % (1u << LEADING_BITS);
    return leading << count | ((uint32_t)digits & ((1u << count) - 1));
}

void error_streams_decode(grid_codec *codec, wire_reader *in, size_t width, size_t height, uint32_t *errors) {
    size_t total = width * height, next[GRADES] = {0}, ends[GRADES] = {0};
    stream_plan plan = plan_from_cuts(wire_read_unsigned(in, (1u << (GRADES - 1)) - 1));
    for (size_t i = 0; i + 1 < plan.count; i++)
        next[i + 1] = ends[i] = next[i] + wire_read_unsigned(in, total - next[i]);
    ends[plan.count - 1] = total;

    uint8_t tokens[PAGE_SAMPLES + PAGE_SIDE], grades[PAGE_SIDE], highest = 0;
    memset(tokens + total, 0, PAGE_SIDE); /* a stream may overrun by a row before that is seen */
    grid_codec_unpack(codec, in, tokens, total);
    digit_reader digits = {wire_read_blob(in, 4 * total), 0};
    if (in->failed) return;
    for (size_t i = 0; i < total; i++) highest = MAX(highest, tokens[i]);
    in->failed = highest >= TOKENS;

    roughness seen = {{0}};
    memset(grades, GRADES - 1, PAGE_SIDE);
    for (size_t y = 0; y < height && !in->failed; y++, errors += PAGE_SIDE) {
        for (size_t x = 0; x < width; x++) {
            uint8_t token = tokens[next[plan.of_grade[grades[x]]]++];
            errors[x] = token < PLAIN_TOKENS ? token : join_large_error(token, &digits);
        }
        for (size_t i = 0; i < plan.count; i++) in->failed |= next[i] > ends[i];
        grade_next_row(&seen, errors, width, y, grades);
    }
    in->failed |= (digits.bits + 7) / 8 != digits.data.size;
}
