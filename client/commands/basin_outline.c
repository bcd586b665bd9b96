/* The part of basin.h that draws an outline. */
#include "commands/basin.h"

#include "base/numbers.h"

#include <math.h>
#include <terrane.h>

#define SHORE_M 48.0     /* how far the outline runs up from the water */
#define SHORE_DIP 0.05   /* it stops where the ground falls away more steeply, as beyond a dam's crest */
#define LEAST_SLACK 0.02 /* in samples, like the next */
enum { LEAST_SHORE = 6, SLACK_SEARCH = 6 };

typedef struct corner {
    double x, y;
    double slack_m; /* how far the outline may stray from it */
    bool ends_ring, is_kept;
} corner;

typedef struct corner_list {
    corner *items;
    size_t count, capacity;
} corner_list;

static bool is_inner(const basin *self, int32_t sample) {
    int32_t x = sample % self->side, y = sample / self->side;
    return MIN(x, y) > 0 && MAX(x, y) < self->side - 1;
}

/* Ground that is below the level, but no part of the lake. */
static bool is_other_hollow(const basin *self, int32_t sample) {
    return self->heights_mm[sample] < self->level_mm && !(self->marks[sample] & BASIN_WET);
}

static bool is_shore(const basin *self, int32_t from, int32_t to) {
    if (self->marks[from] & BASIN_WET) return true;
    if (!is_inner(self, to) || self->heights_mm[from] - self->heights_mm[to] > SHORE_DIP * self->spacing_m * 1000)
        return false;
    for (int direction = 0; direction < 6; direction++) {
        if (is_other_hollow(self, basin_neighbour(self, to, direction))) return false;
    }
    return !is_other_hollow(self, to);
}

static void cover_shore(basin *self) {
    ARRAY_OF(int32_t) queue = {0};
    for (int32_t i = 0; i < self->side * self->side; i++) {
        if (self->marks[i] & BASIN_WET) self->marks[i] |= BASIN_COVERED;
        for (int direction = 0; self->marks[i] & BASIN_WET && direction < 6; direction++) {
            if (self->marks[basin_neighbour(self, i, direction)] & BASIN_WET) continue;
            ARRAY_PUSH(&queue, i);
            break;
        }
    }
    size_t next = 0;
    for (int rounds = (int)MAX(SHORE_M / self->spacing_m, LEAST_SHORE); rounds > 0; rounds--) {
        for (size_t end = queue.count; next < end; next++) {
            for (int direction = 0; direction < 6; direction++) {
                int32_t from = queue.items[next], to = basin_neighbour(self, from, direction);
                if (self->marks[to] & BASIN_COVERED || !is_shore(self, from, to)) continue;
                self->marks[to] |= BASIN_COVERED;
                ARRAY_PUSH(&queue, to);
            }
        }
    }
    free(queue.items);
}

/* An island is inside, so that it can be dug away, unless it has a hollow of its own. */
static void mark_outside(basin *self) {
    ARRAY_OF(int32_t) stack = {0};
    for (int32_t i = 0; i < self->side * self->side; i++) {
        if (self->marks[i] & BASIN_OUTSIDE || (is_inner(self, i) && !is_other_hollow(self, i))) continue;
        self->marks[i] |= BASIN_OUTSIDE;
        ARRAY_PUSH(&stack, i);
        while (stack.count) {
            int32_t from = stack.items[--stack.count];
            for (int direction = 0; direction < 6; direction++) {
                int32_t to = basin_neighbour(self, from, direction);
                if (to < 0 || to >= self->side * self->side || self->marks[to] & (BASIN_OUTSIDE | BASIN_COVERED))
                    continue;
                self->marks[to] |= BASIN_OUTSIDE;
                ARRAY_PUSH(&stack, to);
            }
        }
    }
    free(stack.items);
}

static double find_slack(const basin *self, int32_t sample) {
    int32_t x = sample % self->side, y = sample / self->side, nearest = SLACK_SEARCH * SLACK_SEARCH;
    for (int32_t j = MAX(y - SLACK_SEARCH, 0); j <= MIN(y + SLACK_SEARCH, self->side - 1); j++) {
        for (int32_t i = MAX(x - SLACK_SEARCH, 0); i <= MIN(x + SLACK_SEARCH, self->side - 1); i++) {
            if (self->heights_mm[j * self->side + i] < self->level_mm)
                nearest = MIN(nearest, (i - x) * (i - x) + (j - y) * (j - y));
        }
    }
    return MAX(0.8 * (sqrt(nearest) - 1), LEAST_SLACK) * self->spacing_m;
}

/* Goes round with one foot inside and one outside. A ring crosses each edge of a triangle at most once, so none touch.
 */
static void trace_ring(basin *self, int32_t start, corner_list *out) {
    int32_t inside = start;
    int direction = 0;
    do {
        int32_t outside = basin_neighbour(self, inside, direction), next = basin_neighbour(self, inside, direction + 1);
        double x, y, far_x, far_y, share = is_other_hollow(self, outside) ? 0.1 : 0.5;
        basin_locate(self, inside, &x, &y);
        basin_locate(self, outside, &far_x, &far_y);
        ARRAY_PUSH(out,
                   (corner){x + share * (far_x - x), y + share * (far_y - y), .slack_m = find_slack(self, inside)});
        if (direction == 0) self->marks[inside] |= BASIN_TRACED;
        bool turns = self->marks[next] & BASIN_OUTSIDE;
        direction = (direction + (turns ? 1 : 5)) % 6;
        inside = turns ? inside : next;
    } while (inside != start || direction != 0);
}

/* Douglas and Peucker's method, for the corners between two that stay. */
static void keep_needed(corner *first, corner *last, double slack_share) {
    while (last - first > 1) {
        double east = last->x - first->x, north = last->y - first->y, worst = 1e-6;
        corner *furthest = NULL;
        for (corner *each = first + 1; each < last; each++) {
            double x = each->x - first->x, y = each->y - first->y;
            double along = clamp((x * east + y * north) / (east * east + north * north), 0, 1);
            double excess = hypot(x - along * east, y - along * north) - slack_share * each->slack_m;
            if (excess > worst) worst = excess, furthest = each;
        }
        if (!furthest) return;
        furthest->is_kept = true;
        bool first_is_shorter = furthest - first < last - furthest; /* which bounds the depth */
        keep_needed(first_is_shorter ? first : furthest, first_is_shorter ? furthest : last, slack_share);
        *(first_is_shorter ? &first : &last) = furthest;
    }
}

static void write_rings(corner_list *rings, double slack_share, buffer *out) {
    corner *first = rings->items;
    for (corner *each = first; each < rings->items + rings->count; each++) {
        each->is_kept = each == first || each->ends_ring;
        if (!each->ends_ring) continue;
        for (ptrdiff_t third = 0; third < 3; third++) {
            first[(each - first) * third / 3].is_kept = true;
            keep_needed(first + (each - first) * third / 3, first + (each - first) * (third + 1) / 3, slack_share);
        }
        first = each + 1;
    }
    for (size_t i = 0; i < rings->count; i++) {
        const corner *each = &rings->items[i];
        if (each->is_kept) buffer_print(out, "%s%.10g %.10g", i ? "; " : "", each->x, each->y);
    }
}

status basin_write_outline(basin *self, buffer *out, fault *why) {
    cover_shore(self);
    mark_outside(self);
    corner_list rings = {0};
    for (int32_t i = 0; i + 1 < self->side * self->side; i++) {
        if (self->marks[i] & (BASIN_OUTSIDE | BASIN_TRACED) || !(self->marks[i + 1] & BASIN_OUTSIDE)) continue;
        size_t first = rings.count;
        trace_ring(self, i, &rings);
        corner closing = rings.items[first];
        closing.ends_ring = true;
        ARRAY_PUSH(&rings, closing);
    }
    /* Fewer corners can make a ring cross itself. */
    static const double slack_shares[] = {1, 0.4, 0.1, 0};
    terrane_error error;
    bool is_valid = false;
    for (size_t i = 0; i < COUNT_OF(slack_shares) && !is_valid; i++) {
        out->size = 0;
        write_rings(&rings, slack_shares[i], out);
        is_valid =
            terrane_check_field("TerrainLake", "outline", buffer_text(out), NULL, &error) != TERRANE_FIELD_INVALID;
    }
    free(rings.items);
    return is_valid ? STATUS_OK
                    : FAIL(why, STATUS_LIMIT, "the shore of that lake is too intricate: its %s", error.text);
}
