#include "render/road_grid.h"

#include "base/numbers.h"
#include "render/camera.h"

#include <math.h>
#include <string.h>

enum {
    CELLS = ROAD_GRID_SIDE * ROAD_GRID_SIDE,
    MAX_PIECES = (1 << 18) - 1 /* so that a float holds a cell's number */
};
enum { STARTS_SQUARE = 256, ENDS_SQUARE = 512 };

#define TOLERANCE (1 / 48.0)    /* of a cell, which is about half a pixel */
#define MARGIN 0.2              /* of a cell: as far as an edge is ever blurred */
#define ROUNDING_M 3.0          /* as far as the corner of a junction reaches */
#define VANISHING_WIDTHS 8000.0 /* a road has faded at this many times its width */

typedef struct road_piece {
    float from[2], to[2];
    float half_widths[2], material, order; /* the material with the two flags */
    float skews[2], along[2];              /* how far its ends lean to meet the next pieces, for each metre aside */
} road_piece;

_Static_assert(sizeof(road_piece) == ROAD_PIECE_TEXELS * sizeof(road_texel), "a piece is whole texels");

typedef struct placing {
    uint32_t cell, piece;
} placing;

typedef struct builder {
    double x, y, cell_m, margin_m;
    ARRAY_OF(const terrane_ribbon *) ribbons;
    ARRAY_OF(road_piece) pieces;
    ARRAY_OF(placing) placings;
    uint32_t counts[CELLS];
} builder;

static void note_ribbon(void *context, const terrane_ribbon *ribbon) {
    builder *self = context;
    bool shows = ribbon->width * VANISHING_WIDTHS > self->cell_m * ROAD_GRID_REACH / 2;
    if (shows && ribbon->kind != TERRANE_RIBBON_DECK) ARRAY_PUSH(&self->ribbons, ribbon);
}

static int compare_higher_first(const void *a, const void *b) {
    const terrane_ribbon *first = *(const terrane_ribbon *const *)a, *second = *(const terrane_ribbon *const *)b;
    if (first->order != second->order) return first->order < second->order ? 1 : -1;
    return (first->along > second->along) - (first->along < second->along);
}

static int cell_at(double cells) {
    return (int)clamp(cells + 1, 0, ROAD_GRID_SIDE + 1) - 1;
}

/* Row by row, the part of the piece that comes within reach of the row says which cells it may touch. */
static void place_piece(builder *self, const road_piece *piece) {
    double per_m = 1 / self->cell_m;
    double reach = (MAX(piece->half_widths[0], piece->half_widths[1]) + self->margin_m) * per_m;
    double x = piece->from[0] * per_m, east = piece->to[0] * per_m - x;
    double y = piece->from[1] * per_m, north = piece->to[1] * per_m - y;
    double per_north = 1 / (fabs(north) > 1e-9 ? north : 1e-9);
    int top = MIN(cell_at(y + MAX(north, 0.0) + reach), ROAD_GRID_SIDE - 1);
    size_t placed = self->placings.count;
    for (int row = MAX(cell_at(y + MIN(north, 0.0) - reach), 0); row <= top; row++) {
        double enters = x + east * clamp((row - reach - y) * per_north, 0, 1);
        double leaves = x + east * clamp((row + 1 + reach - y) * per_north, 0, 1);
        int last = MIN(cell_at(MAX(enters, leaves) + reach), ROAD_GRID_SIDE - 1);
        for (int column = MAX(cell_at(MIN(enters, leaves) - reach), 0); column <= last; column++) {
            uint32_t cell = (uint32_t)(row * ROAD_GRID_SIDE + column);
            if (self->counts[cell] == ROAD_CELL_PIECES || self->placings.count == MAX_PIECES) continue;
            self->counts[cell]++;
            ARRAY_PUSH(&self->placings, (placing){cell, (uint32_t)self->pieces.count});
        }
    }
    if (self->placings.count > placed) ARRAY_PUSH(&self->pieces, *piece);
}

/* The tangent of half the turn from one piece to the next. */
static float skew_between(const road_piece *a, const road_piece *b) {
    float ax = a->to[0] - a->from[0], ay = a->to[1] - a->from[1];
    float bx = b->to[0] - b->from[0], by = b->to[1] - b->from[1];
    float lengths = sqrtf((ax * ax + ay * ay) * (bx * bx + by * by));
    return (float)clamp((ax * by - ay * bx) / MAX(lengths + ax * bx + ay * by, 1e-9f), -0.3, 0.3);
}

static void add_ribbon(builder *self, const terrane_ribbon *ribbon) {
    const terrane_ribbon_point *from = ribbon->points, *last = from + ribbon->count - 1;
    double x = ribbon->x - self->x, y = ribbon->y - self->y;
    float along = camera_wrap(ribbon->along, FINE_PERIOD_M), tolerance = (float)(TOLERANCE * self->cell_m);
    road_piece waiting = {0};
    for (const terrane_ribbon_point *to = from + 1; to <= last; to++) {
        if (to->error < tolerance) continue;
        int flags = (from == ribbon->points && ribbon->starts_square ? STARTS_SQUARE : 0) |
                    (to == last && ribbon->ends_square ? ENDS_SQUARE : 0);
        road_piece next = {{(float)(x + from->x), (float)(y + from->y)},
                           {(float)(x + to->x), (float)(y + to->y)},
                           {from->half_width, to->half_width},
                           (float)(ribbon->material | flags),
                           (float)ribbon->order,
                           .along = {along + from->along, along + to->along}};
        if (from > ribbon->points) {
            waiting.skews[1] = next.skews[0] = skew_between(&waiting, &next);
            place_piece(self, &waiting);
        }
        waiting = next;
        from = to;
    }
    place_piece(self, &waiting);
}

static void write_texels(builder *self, road_grid *out) {
    out->piece_count = self->placings.count;
    out->texels.count = CELLS / 4 + out->piece_count * ROAD_PIECE_TEXELS;
    out->texels.items = memory_grow(out->texels.items, &out->texels.capacity, out->texels.count, sizeof(road_texel));
    for (uint32_t cell = 0, first = 0; cell < CELLS; cell++) {
        uint32_t count = self->counts[cell];
        out->texels.items[cell / 4].numbers[cell % 4] = (float)(first * (ROAD_CELL_PIECES + 1) + count);
        self->counts[cell] = first;
        first += count;
    }
    for (size_t i = 0; i < self->placings.count; i++) {
        placing each = self->placings.items[i];
        memcpy(&out->texels.items[CELLS / 4 + self->counts[each.cell]++ * ROAD_PIECE_TEXELS],
               &self->pieces.items[each.piece], sizeof(road_piece));
    }
}

void road_grid_build(road_grid *self, const terrane_client *client, double x, double y, double cell_m) {
    SCOPED_MEMORY builder *work = memory_alloc(1, sizeof *work);
    self->x = work->x = x;
    self->y = work->y = y;
    work->cell_m = cell_m;
    double margin_m = work->margin_m = MAX(MARGIN * cell_m, ROUNDING_M), side_m = ROAD_GRID_SIDE * cell_m + margin_m;
    terrane_find_ribbons(client, x - margin_m, y - margin_m, x + side_m, y + side_m, note_ribbon, work);
    if (work->ribbons.count)
        qsort(work->ribbons.items, work->ribbons.count, sizeof *work->ribbons.items, compare_higher_first);
    for (size_t i = 0; i < work->ribbons.count; i++) add_ribbon(work, work->ribbons.items[i]);
    write_texels(work, self);
    free(work->ribbons.items);
    free(work->pieces.items);
    free(work->placings.items);
}
