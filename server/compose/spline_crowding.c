#include "compose/spline_crowding.h"

#include "base/map.h"
#include "base/numbers.h"
#include "base/shared.h"

#include <math.h>

enum { SQUARE_M = 256, SQUARE_MAX_EDGES = 65536 };

/* An edge acts on all the ground within its width and a given shoulder, but seldom far out on a natural slope. So it
 * counts once more for each step of the former. */
enum { WEIGHT_STEP_M = 16, MAX_WEIGHT = 16 };

static uint64_t load_of(const spline_piece *piece) {
    double width_m = MAX(piece->stations[0].width, piece->stations[piece->count - 1].width);
    bool has_shoulder = piece->style.has_given_reach && piece->stretch == STRETCH_ON_GROUND;
    double covered_m = width_m / 2 + (has_shoulder ? piece->style.reach_m : 0);
    return (piece->count - 1) * (uint64_t)clamp(1 + covered_m / WEIGHT_STEP_M, 1, MAX_WEIGHT);
}

static int32_t square_of(double metres) {
    return (int32_t)floor(clamp(metres / SQUARE_M, -1e7, 1e7));
}

void spline_crowding_count(spline_crowding *self, const spline_piece *piece, bool is_added) {
    uint64_t own = load_of(piece);
    rect squares = {square_of(piece->box.x0), square_of(piece->box.y0), square_of(piece->box.x1) + 1,
                    square_of(piece->box.y1) + 1};
    for (int32_t y = squares.y0; y < squares.y1; y++) {
        for (int32_t x = squares.x0; x < squares.x1; x++) {
            const uint64_t *known = trie_get(self->loads, map_grid_key(x, y));
            uint64_t before = known ? *known : 0, after = is_added ? before + own : before - own;
            trie_put(&self->loads, map_grid_key(x, y), after ? shared_create(&after, sizeof after) : NULL);
            if ((before > SQUARE_MAX_EDGES) == (after > SQUARE_MAX_EDGES)) continue;
            self->crowded_count = is_added ? self->crowded_count + 1 : self->crowded_count - 1;
            if (is_added) self->crowded_x = piece->stations[0].x, self->crowded_y = piece->stations[0].y;
        }
    }
}

status spline_crowding_check(const spline_crowding *self, const object *blamed, fault *why) {
    if (!self->crowded_count) return STATUS_OK;
    return FAIL(why, STATUS_LIMIT,
                "with %s, roads and rivers would crowd the ground around %.0f %.0f past the limit of %d straight edges "
                "in a square of %d m; give them fewer points and bends there, or less width and shoulder",
                object_get_label(blamed).text, round(self->crowded_x) + 0.0, round(self->crowded_y) + 0.0,
                SQUARE_MAX_EDGES, SQUARE_M);
}
