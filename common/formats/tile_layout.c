#include "formats/tile_layout.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>

/* A way of counting gives way to a less usual one whose seams are at most this share of its own. */
#define CLEARLY_SMOOTHER 0.8
#define FITTING_STEPS 4 /* a true seam is about one step of the ground high */

enum { FIRST_UDIM = 1001, UDIM_COLUMNS = 10, LEAST_STRIDE = 8, MOST_PLACE = 1 << 20 };

typedef struct numbering {
    int64_t width; /* of the rows that one running number fills; 0 where the names have two numbers */
    bool is_transposed, counts_west, counts_north;
} numbering;

typedef struct attempt {
    numbering way;
    double mean_step; /* across its seams; INFINITY if it has none */
    bool has_rows;
} attempt;

typedef struct number_pair {
    int64_t of[2];
} number_pair;

static uint64_t key_of(int64_t column, int64_t row) {
    return (uint64_t)(uint32_t)column << 32 | (uint32_t)row;
}

static void place_tiles(tile_layout *self, const number_pair *numbers, numbering way) {
    for (size_t i = 0; i < self->count; i++) {
        const int64_t *own = numbers[i].of;
        int64_t place[2] = {way.width ? own[0] % way.width : own[0], way.width ? own[0] / way.width : own[1]};
        self->tiles[i].column =
            clamp_integer(place[way.is_transposed], -MOST_PLACE, MOST_PLACE) * (way.counts_west ? -1 : 1);
        self->tiles[i].row =
            clamp_integer(place[!way.is_transposed], -MOST_PLACE, MOST_PLACE) * (way.counts_north ? -1 : 1);
    }
}

static double measure_seam(const tile_layout *self, const numbered_tile *before, tile_edge last,
                           const numbered_tile *after, tile_edge first) {
    const float *a = before->edges + last * self->edge_samples, *b = after->edges + first * self->edge_samples;
    double sum = 0;
    for (size_t i = 0; i < self->edge_samples; i++) {
        double step = fabs((double)a[i] - b[i]);
        sum += step > self->tolerance ? step : 0;
    }
    return sum / (double)self->edge_samples;
}

static status try_numbering(tile_layout *self, const number_pair *numbers, numbering way, attempt *out, fault *why) {
    place_tiles(self, numbers, way);
    map places = {0};
    status result = STATUS_OK;
    for (numbered_tile *each = self->tiles; each < self->tiles + self->count && result == STATUS_OK; each++) {
        const numbered_tile *other = map_put(&places, key_of(each->column, each->row), each);
        if (other)
            result = FAIL(why, STATUS_INVALID, "%s and %s are numbered for the same place; leave one of them out",
                          other->path, each->path);
    }
    double sum = 0, seams = 0;
    *out = (attempt){.way = way};
    for (const numbered_tile *each = self->tiles; each < self->tiles + self->count; each++) {
        const numbered_tile *east = map_get(&places, key_of(each->column + 1, each->row)),
                            *south = map_get(&places, key_of(each->column, each->row + 1));
        if (east) sum += measure_seam(self, each, EDGE_EAST, east, EDGE_WEST), seams++;
        if (south) sum += measure_seam(self, each, EDGE_SOUTH, south, EDGE_NORTH), seams++, out->has_rows = true;
    }
    out->mean_step = seams > 0 ? sum / seams : INFINITY;
    map_free(&places, NULL);
    return result;
}

static bool fits(const tile_layout *self, const attempt *next) {
    double inner_step = 0;
    for (size_t i = 0; i < self->count; i++) inner_step += self->tiles[i].inner_step / (double)self->count;
    return next->mean_step <= FITTING_STEPS * inner_step;
}

/* In the order of their likelihood. Labels fix which number is the column, and hardly any tool counts westwards. */
static status try_directions(tile_layout *self, const number_pair *numbers, int64_t width, attempt *best, fault *why) {
    for (int i = 0; i < 8; i++) {
        numbering way = {width, .counts_north = i & 1, .is_transposed = i & 2, .counts_west = i & 4};
        if (way.is_transposed && !self->is_guessed) continue;
        attempt next;
        TRY(try_numbering(self, numbers, way, &next, why));
        bool is_better =
            next.mean_step < best->mean_step * (self->is_guessed || way.counts_west ? CLEARLY_SMOOTHER : 1);
        if (is_better && (!way.counts_west || fits(self, &next))) *best = next;
    }
    return STATUS_OK;
}

static bool varies(const tile_layout *self, size_t position) {
    for (size_t i = 1; i < self->count; i++) {
        if (self->tiles[i].name.numbers[position] != self->tiles[0].name.numbers[position]) return true;
    }
    return false;
}

/* Takes the last two numbers that differ among the names, and returns how many there are. */
static int read_numbers(tile_layout *self, number_pair *numbers) {
    for (size_t i = 0; i < self->count; i++)
        self->is_guessed |= !name_parts_find_place(&self->tiles[i].name, numbers[i].of);
    if (!self->is_guessed) return 2;
    int found = 0;
    for (size_t position = 0; position < NAME_MAX_NUMBERS && found < 2; position++) {
        if (!varies(self, position)) continue;
        for (size_t i = 0; i < self->count; i++) {
            if (position >= self->tiles[i].name.count) return 0;
            numbers[i] = (number_pair){{self->tiles[i].name.numbers[position], found ? numbers[i].of[0] : 0}};
        }
        found++;
    }
    return found;
}

/* Makes the numbers start at 0. Some tools name a tile by its first sample or its metres: 0, 512, 1024. */
static int64_t count_from_zero(const tile_layout *self, number_pair *numbers, int axis) {
    int64_t lowest = INT64_MAX, stride = 0;
    for (size_t i = 0; i < self->count; i++) lowest = MIN(lowest, numbers[i].of[axis]);
    for (size_t i = 0; i < self->count; i++) {
        for (int64_t other = numbers[i].of[axis] -= lowest; other;) {
            int64_t rest = stride % other;
            stride = other, other = rest;
        }
    }
    bool is_offset = stride >= LEAST_STRIDE && (self->is_guessed || stride >= 8 * LEAST_STRIDE);
    for (size_t i = 0; i < self->count && is_offset; i++) numbers[i].of[axis] /= stride;
    return lowest;
}

static status try_running_number(tile_layout *self, number_pair *numbers, int64_t lowest, attempt *best, fault *why) {
    int64_t span = 0;
    for (size_t i = 0; i < self->count; i++) span = MAX(span, numbers[i].of[0] + 1);
    if (lowest == FIRST_UDIM) TRY(try_directions(self, numbers, UDIM_COLUMNS, best, why));
    for (int64_t width = MIN(span, 2 * (int64_t)self->count); width > 1; width--) {
        if (span % width == 0) TRY(try_directions(self, numbers, width, best, why));
    }
    return STATUS_OK;
}

status tile_layout_solve(tile_layout *self, fault *why) {
    SCOPED_MEMORY number_pair *numbers = memory_alloc(self->count, sizeof *numbers);
    attempt best = {.mean_step = INFINITY};
    int number_count = read_numbers(self, numbers);
    int64_t lowest = count_from_zero(self, numbers, 0);
    count_from_zero(self, numbers, 1);
    if (number_count == 2) TRY(try_directions(self, numbers, 0, &best, why));
    if (number_count == 1) TRY(try_running_number(self, numbers, lowest, &best, why));
    if (self->is_guessed && !fits(self, &best)) {
        return FAIL(why, STATUS_INVALID,
                    "%s and %s have no place in a mosaic, since %s; if each is a heightmap of its own, name the one "
                    "that you want, and if they are tiles, name them like land_x0_y0.png",
                    self->tiles[0].path, self->tiles[1].path,
                    number_count ? "the edges fit in no order" : "they are neither georeferenced nor numbered");
    }
    place_tiles(self, numbers, best.way);
    self->has_rows = best.has_rows;
    self->is_transposed = best.way.is_transposed;
    self->counts_west = best.way.counts_west;
    self->counts_north = best.way.counts_north;
    self->repeats_edges = best.mean_step == 0 || isinf(best.mean_step);
    return STATUS_OK;
}
