#include "stream/scatter_points.h"

#include "base/numbers.h"

/* Time counts the arrivals in a circle whose radius is the spacing. At this time the ground is nearly full. From then
 * on the circles shrink, so that a fixed share of the later arrivals stays. */
#define CROWDED_TIME 1.5

enum { TICKS_PER_ROUND = 1 << 16, MAX_GRID_SIDE = 64 };

typedef struct candidate {
    int32_t x, y;
    uint32_t tick, bits;
    int32_t next; /* in its cell of the grid; -1 for none */
} candidate;

/* In units. The plane is cut into bins, and in each round a bin gets one point on average. */
typedef struct layout {
    int32_t side, spacing, bins, bin_side, grid_step, grid_side;
    double circle_m2, time_per_tick;
} layout;

void scatter_points_free(scatter_points *self) {
    free(self->found.items);
    free(self->candidates.items);
    free(self->firsts.items);
}

/* How many of a circle's arrivals have stayed. Up to CROWDED_TIME that is 1 - exp(-time), here as a Padé quotient. */
static double count_stayed(double time) {
    double early = MIN(time, CROWDED_TIME), stayed = early / (1 + early / 2 + early * early / 12);
    return stayed + (time - early) * (1 - stayed);
}

static layout lay_out(const point_square *square) {
    layout self = {.side = square->side_m * POINT_UNITS_PER_M,
                   .spacing = round_to_int32(square->spacing_m * POINT_UNITS_PER_M),
                   .circle_m2 = PI * square->spacing_m * square->spacing_m};
    self.bins = self.spacing * 16 <= self.side ? 4 : 2;
    self.bin_side = self.side / self.bins;
    self.grid_step = MAX(self.spacing, self.side / MAX_GRID_SIDE);
    self.grid_side = self.side / self.grid_step + 3;
    double bin_m = (double)square->side_m / self.bins;
    self.time_per_tick = self.circle_m2 / (bin_m * bin_m) / TICKS_PER_ROUND;
    return self;
}

/* The count follows Poisson's law. With exactly one in each bin, more would be dropped along the bins' edges. */
static void draw_round(scatter_points *self, const layout *plan, int32_t i, int32_t j, uint32_t round,
                       uint32_t random) {
    static const uint16_t at_most[] = {24109, 48219, 60273, 64292, 65296, 65497}; /* of 65,536 */
    uint32_t within = (uint32_t)plan->bin_side - 1;
    for (uint32_t n = 0; n < COUNT_OF(at_most) && random >> 16 >= at_most[n]; n++) {
        uint32_t place = scramble(random + n), bits = scramble(place ^ 0x68e31da4u);
        int32_t x = i * plan->bin_side + (int32_t)(place & within),
                y = j * plan->bin_side + (int32_t)(place >> 16 & within);
        if (MIN(x, y) > -plan->spacing && MAX(x, y) < plan->side + plan->spacing)
            ARRAY_PUSH(&self->candidates,
                       (candidate){x, y, round * TICKS_PER_ROUND + bits % TICKS_PER_ROUND, bits, -1});
    }
}

/* All that can appear in the square, and all that can drop one of those. */
static void draw_candidates(scatter_points *self, const point_square *square, const layout *plan) {
    uint32_t bin_bits[6][6];
    for (int32_t j = -1; j <= plan->bins; j++) {
        for (int32_t i = -1; i <= plan->bins; i++)
            bin_bits[j + 1][i + 1] = scramble(scramble(square->seed + (uint32_t)(square->y * plan->bins + j)) +
                                              (uint32_t)(square->x * plan->bins + i));
    }
    self->candidates.count = 0;
    for (uint32_t round = 0;
         count_stayed(round * plan->time_per_tick * TICKS_PER_ROUND) < square->density * plan->circle_m2; round++) {
        for (int32_t j = -1; j <= plan->bins; j++) {
            for (int32_t i = -1; i <= plan->bins; i++) {
                draw_round(self, plan, i, j, round, scramble(bin_bits[j + 1][i + 1] + round * 0x9e3779b9u));
            }
        }
    }
}

static int32_t grid_place(const layout *plan, int32_t units) {
    return (units + plan->grid_step) / plan->grid_step;
}

/* Each cell's list runs from the earliest round to the latest. */
static void file_candidates(scatter_points *self, const layout *plan) {
    size_t cells = (size_t)plan->grid_side * (size_t)plan->grid_side;
    self->firsts.items = memory_grow(self->firsts.items, &self->firsts.capacity, cells, sizeof *self->firsts.items);
    for (size_t i = 0; i < cells; i++) self->firsts.items[i] = -1;
    for (size_t i = self->candidates.count; i-- > 0;) {
        candidate *each = &self->candidates.items[i];
        int32_t *first = &self->firsts.items[grid_place(plan, each->y) * plan->grid_side + grid_place(plan, each->x)];
        each->next = *first;
        *first = (int32_t)i;
    }
}

static bool is_dropped(const scatter_points *self, const layout *plan, const candidate *own, double time) {
    int64_t least = (int64_t)((double)plan->spacing * plan->spacing * CROWDED_TIME / MAX(time, CROWDED_TIME));
    int32_t column = grid_place(plan, own->x), row = grid_place(plan, own->y);
    for (int32_t near = 0; near < 9; near++) {
        int32_t step = (near + 4) % 9; /* its own cell is the likeliest */
        int32_t at = self->firsts.items[(row + step / 3 - 1) * plan->grid_side + column + step % 3 - 1];
        for (const candidate *other; at >= 0; at = other->next) {
            other = &self->candidates.items[at];
            if (other->tick / TICKS_PER_ROUND > own->tick / TICKS_PER_ROUND) break;
            int64_t east = other->x - own->x, north = other->y - own->y;
            if (east * east + north * north < least && other->tick <= own->tick && other != own) return true;
        }
    }
    return false;
}

void scatter_points_find(scatter_points *self, const point_square *square) {
    layout plan = lay_out(square);
    draw_candidates(self, square, &plan);
    file_candidates(self, &plan);
    self->found.count = 0;
    for (size_t i = 0; i < self->candidates.count; i++) {
        const candidate *each = &self->candidates.items[i];
        if (MIN(each->x, each->y) < 0 || MAX(each->x, each->y) >= plan.side) continue;
        double time = each->tick * plan.time_per_tick, density = count_stayed(time) / plan.circle_m2;
        if (density < square->density && !is_dropped(self, &plan, each, time))
            ARRAY_PUSH(&self->found, (scatter_point){each->x, each->y, scramble(each->bits), density});
    }
}
