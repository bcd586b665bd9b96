/* Minimises the integral of (z - ground)^2 + SMOOTHING_M^4 (z'')^2, with a bound on each step's rise. That is a convex
 * problem with five diagonals, which a primal-dual interior point method (Wright, 1997) solves in time linear in the
 * nodes. Every iterate keeps the bounds. */
#include "history/grade_fit.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>

#define SMOOTHING_M 10.0 /* bumps shorter than six times this lose more than half their height */
#define START_SHARE 0.95
#define SPAN_STIFFNESS 1000.0
#define SHORTEST_BEND_M 0.25
#define STIFFENED_M 24.0      /* to either side of a kink */
#define BEND_M 18.0           /* in which a road may go from level to its full grade */
#define LEAST_BEND_GRADE 0.12 /* a gentler road bends like one of this grade */
#define MOST_STIFFENING 1e4   /* of such a road */
enum { MAX_ROUNDS = 200, MAX_STIFFENED_NODES = 64 };

/* Of a node, and of the step from it to the next. */
typedef struct row {
    double cost[3];                 /* the objective's matrix: the diagonal, and the two beside it */
    double pull;                    /* the objective's linear part */
    double bound;                   /* on the rise; 0 between two fixed nodes, where there is none */
    double duals[2], dual_moves[2]; /* of the upper and the lower bound */
    double factors[3], move;
    double z; /* above the first node's ground */
    bool is_fixed;
} row;

/* Two rows of zeros lie before and after them. */
typedef struct problem {
    row *rows;
    size_t count;
} problem;

double grade_fit_weight(const course_node *nodes, size_t count, size_t index) {
    const course_node *node = &nodes[index];
    bool has_before = index > 0, has_after = index + 1 < count;
    double weight = has_before && has_after ? 0 : 1; /* even a bridge ends on the ground */
    if (has_before && node[-1].stretch == STRETCH_ON_GROUND) weight += (node->along - node[-1].along) / 2;
    if (has_after && node->stretch == STRETCH_ON_GROUND) weight += (node[1].along - node->along) / 2;
    return weight;
}

static void add_objective(problem *self, const course_node *nodes, double base) {
    for (size_t i = 0; i < self->count; i++) {
        row *each = &self->rows[i];
        double weight = grade_fit_weight(nodes, self->count, i);
        each->cost[0] += weight, each->pull = weight * (MAX(nodes[i].ground, nodes[i].lowest) - base);
        if (i == 0 || i + 1 == self->count) continue;
        double before = MAX(nodes[i].along - nodes[i - 1].along, SHORTEST_BEND_M);
        double after = MAX(nodes[i + 1].along - nodes[i].along, SHORTEST_BEND_M);
        double stiffness =
            pow(SMOOTHING_M, 4) * 2 / (before + after) * (weight > 0 ? 1 + nodes[i].stiffening : SPAN_STIFFNESS);
        double true_before = nodes[i].along - nodes[i - 1].along, true_after = nodes[i + 1].along - nodes[i].along;
        double softening = MIN(true_before / before, true_after / after); /* keeps the matrix well conditioned */
        const double bend[3] = {softening / true_before, -softening / true_before - softening / true_after,
                                softening / true_after};
        for (int a = 0; a < 3; a++) {
            for (int b = a; b < 3; b++) each[a - 1].cost[b - a] += stiffness * bend[a] * bend[b];
        }
    }
}

/* Sets the bounds, and heights that are strictly within them: even climbs between fixed nodes, and level beyond. */
static void start_inside(problem *self, const course_node *nodes, double base) {
    row *rows = self->rows;
    for (size_t first = 0, last; first + 1 < self->count; first = last) {
        double room = 0;
        for (last = first; last == first || (last + 1 < self->count && !nodes[last].is_fixed); last++)
            room += rows[last].bound = MAX(nodes[last].most_grade * (nodes[last + 1].along - nodes[last].along), 1e-7);
        double end = nodes[last].is_fixed ? nodes[last].z : nodes[first].is_fixed ? nodes[first].z : base;
        double start = nodes[first].is_fixed ? nodes[first].z : end;
        rows[first].z = start - base;
        for (size_t i = first; i < last; i++) {
            rows[i + 1].z = rows[i].z + (end - start) * rows[i].bound / room;
            rows[i].bound *=
                nodes[i].is_fixed && nodes[i + 1].is_fixed ? 0 : MAX(1.0, 1.001 * fabs(end - start) / room);
        }
    }
    for (size_t i = 0; i < self->count; i++) rows[i].is_fixed = nodes[i].is_fixed;
}

static double slack(const row *each, int side) {
    return each->bound - (side ? -1 : 1) * (each[1].z - each->z);
}

/* Sets each `move` to Newton's step towards the centre at `barrier`, or to the unbounded optimum for 0. */
static void find_moves(problem *self, double barrier) {
    double stiffness_before = 0, force_before = 0;
    for (row *each = self->rows; each < self->rows + self->count; each++) {
        double stiffness = 0, force = 0;
        if (barrier > 0 && each->bound > 0) {
            double up = 1 / slack(each, 0), down = 1 / slack(each, 1);
            stiffness = each->duals[0] * up + each->duals[1] * down, force = barrier * (up - down);
        }
        double slope = each->cost[0] * each->z + each->cost[1] * each[1].z + each->cost[2] * each[2].z +
                       each[-1].cost[1] * each[-1].z + each[-2].cost[2] * each[-2].z - each->pull + force_before -
                       force;
        const double *one = each[-1].factors, *two = each[-2].factors;
        double pivot =
            each->cost[0] + stiffness + stiffness_before - one[1] * one[1] * one[0] - two[2] * two[2] * two[0];
        each->factors[0] = pivot = each->is_fixed ? 1 : MAX(pivot, 1e-9);
        each->factors[1] =
            each->is_fixed || each[1].is_fixed ? 0 : (each->cost[1] - stiffness - one[1] * one[2] * one[0]) / pivot;
        each->factors[2] = each->is_fixed || each[2].is_fixed ? 0 : each->cost[2] / pivot;
        each->move = each->is_fixed ? 0 : -slope - one[1] * each[-1].move - two[2] * each[-2].move;
        stiffness_before = stiffness, force_before = force;
    }
    for (row *each = self->rows + self->count; each-- > self->rows;)
        each->move = each->move / each->factors[0] - each->factors[1] * each[1].move - each->factors[2] * each[2].move;
}

static bool try_unbounded(problem *self) {
    find_moves(self, 0);
    for (const row *each = self->rows; each + 1 < self->rows + self->count; each++) {
        if (each->bound > 0 && !(fabs(each[1].z + each[1].move - each->z - each->move) <= each->bound)) return false;
    }
    for (size_t i = 0; i < self->count; i++) self->rows[i].z += self->rows[i].move;
    return true;
}

/* Goes as far along the moves as keeps slacks and duals positive, and returns that share. */
static double take_step(problem *self, double barrier) {
    double most = 1; /* the inverse of the share */
    for (row *each = self->rows; each + 1 < self->rows + self->count; each++) {
        for (int side = 0; side < 2 && each->bound > 0; side++) {
            double per_slack = 1 / slack(each, side), used = (side ? -1 : 1) * (each[1].move - each->move) * per_slack;
            each->dual_moves[side] = barrier * per_slack + each->duals[side] * (used - 1);
            most = MAX(most, MAX(used, -each->dual_moves[side] / each->duals[side]) / 0.99);
        }
        if (!isfinite(each->move) || !isfinite(most)) return 0;
    }
    for (row *each = self->rows; each < self->rows + self->count; each++) {
        each->z += each->move / most;
        for (int side = 0; side < 2; side++) each->duals[side] += each->dual_moves[side] / most;
    }
    return 1 / most;
}

/* Moves the heights as near to the unbounded optimum as one pass can while they stay well within the bounds, which
 * saves most rounds. Returns how hard the optimum still pulls. */
static double approach_optimum(problem *self) {
    row *rows = self->rows;
    double pull = 0;
    for (size_t first = 0, last; first + 1 < self->count; first = last) {
        double room = 0;
        for (last = first; last == first || (last + 1 < self->count && !rows[last].is_fixed); last++)
            room += rows[last].bound;
        room *= START_SHARE;
        bool is_tight = rows[first].is_fixed && rows[last].is_fixed && fabs(rows[last].z - rows[first].z) >= room;
        for (row *each = rows + first; each <= rows + last; each++) {
            double target = each->z + each->move, z = target;
            if (each > rows + first) {
                double step = START_SHARE * each[-1].bound;
                z = clamp(z, each[-1].z - step, each[-1].z + step), room -= step;
            }
            if (each->is_fixed) continue;
            if (!is_tight) each->z = rows[last].is_fixed ? clamp(z, rows[last].z - room, rows[last].z + room) : z;
            pull += fabs(target - each->z);
        }
    }
    return pull;
}

static void follow_central_path(problem *self) {
    double force = 0.01 + approach_optimum(self), share = 0;
    for (row *each = self->rows; each + 1 < self->rows + self->count; each++) {
        for (int side = 0; side < 2 && each->bound > 0; side++) each->duals[side] = force / slack(each, side);
    }
    for (int round = 0; round < MAX_ROUNDS; round++) {
        double gap = 0, bounds = 0, strongest = 0;
        for (const row *each = self->rows; each + 1 < self->rows + self->count; each++) {
            for (int side = 0; side < 2 && each->bound > 0; side++, bounds++) {
                gap += each->duals[side] * slack(each, side);
                strongest = MAX(strongest, each->duals[side] * each->bound);
            }
        }
        /* Any nearer to the bounds, and the factors would drown in rounding. */
        double least = 1e-3 + 1e-6 * strongest;
        if (share > 0.9 && gap / bounds < 2 * least) return;
        double barrier = MAX((share > 0.5 ? 0.1 : 0.4) * gap / bounds, least);
        find_moves(self, barrier);
        if ((share = take_step(self, barrier)) == 0) return;
    }
}

bool grade_fit_stiffen(course_node *nodes, size_t count) {
    SCOPED_MEMORY double *factors = memory_alloc(count + 1, sizeof *factors);
    bool has_kink = false;
    for (size_t i = 1; i + 1 < count; i++) {
        double before = nodes[i].along - nodes[i - 1].along, after = nodes[i + 1].along - nodes[i].along;
        double turn = (nodes[i + 1].z - nodes[i].z) / after - (nodes[i].z - nodes[i - 1].z) / before;
        double excess =
            fabs(turn) * BEND_M / MAX(nodes[i].most_grade, LEAST_BEND_GRADE) / MAX((before + after) / 2, 1.0);
        if (excess < 1.1 || (nodes[i].is_fixed && (nodes[i - 1].is_fixed || nodes[i + 1].is_fixed))) continue;
        has_kink = true;
        for (size_t near = i - MIN(i, (size_t)MAX_STIFFENED_NODES); near < MIN(i + MAX_STIFFENED_NODES, count);
             near++) {
            if (fabs(nodes[near].along - nodes[i].along) < STIFFENED_M)
                factors[near] = MAX(factors[near], MIN(excess * excess * excess, 20.0));
        }
    }
    /* A kink between two junctions never goes, and a steep path that is made ever stiffer leaves its hillside. */
    for (size_t i = 0; i < count; i++) {
        double most = MOST_STIFFENING * pow(LEAST_BEND_GRADE / MAX(nodes[i].most_grade, LEAST_BEND_GRADE), 4);
        nodes[i].stiffening = MIN((1 + nodes[i].stiffening) * MAX(factors[i], 1.0) - 1, most);
    }
    return has_kink;
}

void grade_fit_nodes(course_node *nodes, size_t count) {
    if (count < 2) return;
    SCOPED_MEMORY row *padded = memory_alloc(count + 4, sizeof *padded);
    problem fitting = {padded + 2, count};
    double base = nodes[0].ground;
    add_objective(&fitting, nodes, base);
    start_inside(&fitting, nodes, base);
    if (!try_unbounded(&fitting)) follow_central_path(&fitting);
    for (size_t i = 0; i < count; i++) {
        if (!nodes[i].is_fixed) nodes[i].z = base + fitting.rows[i].z;
    }
}
