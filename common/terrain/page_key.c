#include "terrain/page_key.h"

#include "base/bounds.h"
#include "base/numbers.h"

#include <math.h>
#include <string.h>

/* A kind that is not named stops at level 0. */
static const int32_t finest_levels[PAGE_KIND_COUNT] = {
    [PAGE_HEIGHT] = PAGE_FINEST_LEVEL,        [PAGE_SPLAT] = PAGE_FINEST_LEVEL,
    [PAGE_COLOR] = PAGE_FINEST_LEVEL,         [PAGE_BRUSHED_SPLAT] = PAGE_FINEST_LEVEL,
    [PAGE_BRUSHED_COLOR] = PAGE_FINEST_LEVEL, [PAGE_PHOTO] = PHOTO_FINEST_LEVEL,
};

/* Pages run from -reach to reach - 1. */
static int32_t reach_in_pages(int32_t level) {
    return ((WORLD_EXTENT_M / PAGE_SIDE << -PHOTO_FINEST_LEVEL) >> (level - PHOTO_FINEST_LEVEL)) + PAGE_MARGIN;
}

bool page_key_is_valid(page_key key) {
    if (key.kind >= PAGE_KIND_COUNT || key.level < finest_levels[key.kind] || key.level >= PAGE_LEVELS) return false;
    int32_t reach = reach_in_pages(key.level);
    return rect_contains((rect){-reach, -reach, reach, reach}, key.x, key.y);
}

/* The low 16 bits of x and y, and the level, lie where world format 1 has them. What finer levels need of x and y
 * beyond that lies above, and is 0 for every page from level 0 up. */
enum { LEVEL_BITS = 5, HIGH_BITS = 6, LEVEL_AT = 32, HIGH_X_AT = LEVEL_AT + LEVEL_BITS };
enum { HIGH_Y_AT = HIGH_X_AT + HIGH_BITS, KIND_AT = HIGH_Y_AT + HIGH_BITS };

static uint64_t low_bits(int32_t value, int count) {
    return (uint32_t)value & ((1u << count) - 1);
}

static uint64_t high_bits(int32_t value) {
    return low_bits((int32_t)(((uint32_t)value + 0x8000) >> 16), HIGH_BITS);
}

/* The lowest `count` bits, as two's complement. */
static int32_t signed_bits(uint64_t bits, int count) {
    return (int32_t)low_bits((int32_t)(bits + (1u << (count - 1))), count) - (1 << (count - 1));
}

uint64_t page_key_id(page_key key) {
    return (uint64_t)key.kind << KIND_AT | high_bits(key.y) << HIGH_Y_AT | high_bits(key.x) << HIGH_X_AT |
           low_bits(key.level, LEVEL_BITS) << LEVEL_AT | low_bits(key.y, 16) << 16 | low_bits(key.x, 16);
}

page_key page_key_from_id(uint64_t id) {
    return (page_key){(page_kind)(id >> KIND_AT), signed_bits(id >> LEVEL_AT, LEVEL_BITS),
                      signed_bits(id >> HIGH_X_AT, HIGH_BITS) * 65536 + (int16_t)id,
                      signed_bits(id >> HIGH_Y_AT, HIGH_BITS) * 65536 + (int16_t)(id >> 16)};
}

void page_key_write(buffer *out, page_key key) {
    wire_write_unsigned(out, (uint64_t)key.kind << LEVEL_BITS | low_bits(key.level, LEVEL_BITS));
    wire_write_signed(out, key.x);
    wire_write_signed(out, key.y);
}

page_key page_key_read(wire_reader *in) {
    uint64_t kind_and_level = wire_read_unsigned(in, UINT16_MAX);
    page_key key = {(page_kind)(kind_and_level >> LEVEL_BITS), .level = signed_bits(kind_and_level, LEVEL_BITS)};
    key.x = (int32_t)wire_read_range(in, INT32_MIN, INT32_MAX);
    key.y = (int32_t)wire_read_range(in, INT32_MIN, INT32_MAX);
    if (!page_key_is_valid(key)) in->failed = true;
    return in->failed ? (page_key){0} : key;
}

area page_key_area(page_key key) {
    double spacing = page_spacing_m(key.level), span = (PAGE_SIDE - 1) * spacing;
    double x = key.x * spacing * PAGE_SIDE, y = key.y * spacing * PAGE_SIDE;
    return (area){x, y, x + span, y + span};
}

rect page_samples_spanning(int32_t level, area ground) {
    double spacing = page_spacing_m(level), reach = reach_in_pages(level) * PAGE_SIDE;
    return (rect){(int32_t)clamp(floor(ground.x0 / spacing), -reach, reach),
                  (int32_t)clamp(floor(ground.y0 / spacing), -reach, reach),
                  (int32_t)clamp(ceil(ground.x1 / spacing) + 1, -reach, reach),
                  (int32_t)clamp(ceil(ground.y1 / spacing) + 1, -reach, reach)};
}

rect page_range_holding(rect samples) {
    if (rect_is_empty(samples)) return (rect){0};
    return (rect){(int32_t)floor_divide(samples.x0, PAGE_SIDE), (int32_t)floor_divide(samples.y0, PAGE_SIDE),
                  (int32_t)floor_divide(samples.x1 - 1, PAGE_SIDE) + 1,
                  (int32_t)floor_divide(samples.y1 - 1, PAGE_SIDE) + 1};
}

rect page_key_part(page_key key, rect samples) {
    int32_t x = key.x * PAGE_SIDE, y = key.y * PAGE_SIDE;
    return rect_intersection((rect){samples.x0 - x, samples.y0 - y, samples.x1 - x, samples.y1 - y}, WHOLE_PAGE);
}

void page_key_copy_part(page_key key, const int32_t *page, rect samples, int32_t *out) {
    rect part = page_key_part(key, samples);
    for (int32_t y = part.y0; y < part.y1; y++) {
        memcpy(out + rect_index(samples, key.x * PAGE_SIDE + part.x0, key.y * PAGE_SIDE + y),
               page + y * PAGE_SIDE + part.x0, (size_t)(part.x1 - part.x0) * sizeof *out);
    }
}

rect page_key_part_within(page_key key, area ground) {
    double per_metre = 1 / page_spacing_m(key.level), x = key.x * PAGE_SIDE, y = key.y * PAGE_SIDE;
    /* Measured from the far side where rounding must go up, so that truncation does for both. */
    return (rect){PAGE_SIDE - (int32_t)clamp(x + PAGE_SIDE - ground.x0 * per_metre, 0, PAGE_SIDE),
                  PAGE_SIDE - (int32_t)clamp(y + PAGE_SIDE - ground.y0 * per_metre, 0, PAGE_SIDE),
                  (int32_t)clamp(ground.x1 * per_metre - x + 1, 0, PAGE_SIDE),
                  (int32_t)clamp(ground.y1 * per_metre - y + 1, 0, PAGE_SIDE)};
}

rect rect_intersection(rect a, rect b) {
    rect both = {MAX(a.x0, b.x0), MAX(a.y0, b.y0), MIN(a.x1, b.x1), MIN(a.y1, b.y1)};
    return rect_is_empty(both) ? (rect){0} : both;
}

rect rect_union(rect a, rect b) {
    if (rect_is_empty(a)) return b;
    if (rect_is_empty(b)) return a;
    return (rect){MIN(a.x0, b.x0), MIN(a.y0, b.y0), MAX(a.x1, b.x1), MAX(a.y1, b.y1)};
}

area area_union(area a, area b) {
    return (area){MIN(a.x0, b.x0), MIN(a.y0, b.y0), MAX(a.x1, b.x1), MAX(a.y1, b.y1)};
}
