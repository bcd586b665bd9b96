#include "formats/void_filler.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>
#include <string.h>

/* A ring of rows: the one before the current one, as many after it as a void and its rim can span, and a band being
 * read. */
enum { BAND_ROWS = 64, AHEAD_ROWS = VOID_MAX_SIDE + 2, RING_ROWS = 6 * BAND_ROWS, MAX_SMOOTHING_ROUNDS = 200 };
_Static_assert(1 + AHEAD_ROWS + BAND_ROWS <= RING_ROWS, "the ring is too small");

typedef enum mark { UNSEEN, IN_VOID, OPEN } mark;

typedef struct cell {
    int32_t x, y;
} cell;

struct void_filler {
    grid_source *source;
    bool is_mask;
    int32_t width, height, rows_read, rows_given;
    float *samples;
    uint8_t *marks;
    struct {
        cell *items;
        size_t count, capacity;
    } found;
    uint64_t filled;
};

static const cell steps[8] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}};

void_filler *void_filler_create(grid_source *source, bool is_mask) {
    void_filler *self = memory_alloc(1, sizeof *self);
    *self =
        (void_filler){.source = source, .is_mask = is_mask, .width = source->info.width, .height = source->info.height};
    size_t count = (size_t)self->width * (size_t)MIN(self->height, RING_ROWS);
    self->samples = memory_alloc(count, sizeof *self->samples);
    self->marks = memory_alloc(count, sizeof *self->marks);
    return self;
}

void void_filler_destroy(void_filler *self) {
    if (!self) return;
    free(self->samples);
    free(self->marks);
    free(self->found.items);
    free(self);
}

static size_t place_of(const void_filler *self, int32_t x, int32_t y) {
    return (size_t)(y % RING_ROWS) * (size_t)self->width + (size_t)x;
}

/* Gathers the void around `start`. Stops, and returns false, as soon as it proves to be open or large. */
static bool gather(void_filler *self, cell start) {
    rect bounds = {0};
    self->found.count = 0;
    self->marks[place_of(self, start.x, start.y)] = IN_VOID;
    ARRAY_PUSH(&self->found, start);
    for (size_t i = 0; i < self->found.count; i++) {
        cell at = self->found.items[i];
        bounds = rect_union(bounds, (rect){at.x, at.y, at.x + 1, at.y + 1});
        if (!rect_contains((rect){1, 1, self->width - 1, self->height - 1}, at.x, at.y)) return false;
        if (MAX(bounds.x1 - bounds.x0, bounds.y1 - bounds.y0) > VOID_MAX_SIDE) return false;
        for (const cell *step = steps; step < steps + 8; step++) {
            cell next = {at.x + step->x, at.y + step->y};
            size_t place = place_of(self, next.x, next.y);
            if (!isnan(self->samples[place]) || self->marks[place] == IN_VOID) continue;
            if (self->marks[place] == OPEN) return false;
            self->marks[place] = IN_VOID;
            ARRAY_PUSH(&self->found, next);
        }
    }
    return true;
}

/* From the rim in eight directions, by inverse distance. That is exact on a plane. */
static float guess(const void_filler *self, cell at) {
    double sum = 0, weights = 0;
    for (const cell *step = steps; step < steps + 8; step++) {
        int32_t distance = 1;
        while (self->marks[place_of(self, at.x + distance * step->x, at.y + distance * step->y)] == IN_VOID) distance++;
        sum += (double)self->samples[place_of(self, at.x + distance * step->x, at.y + distance * step->y)] / distance;
        weights += 1.0 / distance;
    }
    return (float)(sum / weights);
}

/* Every value is a mean of the rim, so none lies above or below it. */
static void fill(void_filler *self) {
    const cell *first = self->found.items, *end = first + self->found.count;
    for (const cell *at = first; at < end; at++) self->samples[place_of(self, at->x, at->y)] = guess(self, *at);
    for (size_t round = 0; round < MIN(self->found.count, MAX_SMOOTHING_ROUNDS); round++) {
        for (const cell *at = first; at < end; at++) {
            float sum = 0;
            for (int i = 0; i < 4; i++) sum += self->samples[place_of(self, at->x + steps[i].x, at->y + steps[i].y)];
            self->samples[place_of(self, at->x, at->y)] = sum / 4;
        }
    }
    self->filled += self->found.count;
}

static void settle_row(void_filler *self, int32_t y) {
    size_t row = place_of(self, 0, y);
    int missing = 0;
    for (int32_t x = 0; x < self->width; x++)
        missing |= self->samples[row + (size_t)x] != self->samples[row + (size_t)x];
    for (int32_t x = 0; missing && x < self->width; x++) {
        size_t place = row + (size_t)x;
        if (!isnan(self->samples[place]) || self->marks[place] == OPEN) continue;
        if (self->is_mask) {
            self->samples[place] = 0;
            continue;
        }
        if (x > 0 && self->marks[place - 1] == OPEN) {
            self->marks[place] = OPEN;
            continue;
        }
        bool enclosed = gather(self, (cell){x, y});
        if (enclosed) fill(self);
        for (size_t i = 0; i < self->found.count; i++) {
            self->marks[place_of(self, self->found.items[i].x, self->found.items[i].y)] = enclosed ? UNSEEN : OPEN;
        }
    }
}

status void_filler_next_row(void_filler *self, const float **out, fault *why) {
    while (self->rows_read < MIN(self->rows_given + AHEAD_ROWS, self->height)) {
        rect band = {0, self->rows_read, self->width, MIN(self->rows_read + BAND_ROWS, self->height)};
        size_t place = place_of(self, 0, band.y0);
        TRY(self->source->read(self->source, band, self->samples + place, why));
        memset(self->marks + place, UNSEEN, rect_count(band));
        self->rows_read = band.y1;
    }
    settle_row(self, self->rows_given);
    *out = self->samples + place_of(self, 0, self->rows_given++);
    return STATUS_OK;
}

uint64_t void_filler_filled_count(const void_filler *self) {
    return self->filled;
}
