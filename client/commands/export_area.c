#include "commands/export_area.h"

#include "base/bounds.h"
#include "base/numbers.h"

#include <math.h>

enum {
    PIECE_SPAN_SAMPLES = 1024,        /* of the streamed level: at most 9 x 9 pages are held at a time */
    MAX_PAGES_BEFORE_THINNING = 16384 /* a 16 km square at level 0 */
};

status export_area_read_corners(call *asked, area *out) {
    static const char *const names[] = {"X0", "Y0", "X1", "Y1"};
    double given[4];
    for (size_t i = 0; i < 4; i++) {
        TRY(call_whole_number(asked, asked->arguments[1 + i], names[i], -WORLD_EXTENT_M, WORLD_EXTENT_M, &given[i]));
    }
    *out = (area){MIN(given[0], given[2]), MIN(given[1], given[3]), MAX(given[0], given[2]), MAX(given[1], given[3])};
    return STATUS_OK;
}

/* Widens a span to a whole number of steps, or narrows it where the world ends. */
static double fit_end(double start, double span, double step) {
    double end = start + ceil(span / step) * step;
    return end > WORLD_EXTENT_M ? end - step : end;
}

static void suggest_corners(area ground, double step, fault *why) {
    fault_write(why, "%s the corners %.0f %.0f %.0f %.0f", why->text, ground.x0, ground.y0,
                fit_end(ground.x0, ground.x1 - ground.x0, step), fit_end(ground.y0, ground.y1 - ground.y0, step));
}

void export_area_suggest_step(const export_area *self, int32_t max_side, fault *why) {
    double span_x = (self->width - 1) * self->step, span_y = (self->height - 1) * self->step;
    int32_t least = (int32_t)ceil(MAX(span_x, span_y) / (max_side - 1));
    for (int32_t step = least; step <= 2 * least; step++) {
        if (fmod(span_x, step) != 0 || fmod(span_y, step) != 0) continue;
        fault_write(why, "%s, such as step=%d", why->text, step);
        return;
    }
    fault_write(why, "%s, such as step=%d with", why->text, least);
    suggest_corners((area){self->west, self->north - span_y, self->west + span_x, self->north}, least, why);
}

status export_area_read(call *asked, bool is_overview, export_area *out) {
    area ground;
    TRY(export_area_read_corners(asked, &ground));
    const char *step = call_option(asked, "step");
    out->step = 1;
    if (step) TRY(call_whole_number(asked, step, "step", 1, WORLD_EXTENT_M, &out->step));
    double span_x = ground.x1 - ground.x0, span_y = ground.y1 - ground.y0;
    if (fmod(span_x, out->step) != 0 || fmod(span_y, out->step) != 0) {
        fault_write(&asked->why, "the area is %.0f x %.0f m, which is not a whole number of %.0f m steps; try", span_x,
                    span_y, out->step);
        suggest_corners(ground, out->step, &asked->why);
        return STATUS_INVALID;
    }
    out->west = ground.x0;
    out->north = ground.y1;
    out->width = (int32_t)(span_x / out->step) + 1;
    out->height = (int32_t)(span_y / out->step) + 1;

    /* Level 0 agrees with `height`. Numbers are read from a coarser one only for a wide area with a wide step. */
    for (; out->level + 1 < TERRANE_LEVELS && (2 << out->level) <= out->step; out->level++) {
        double page_m = TERRANE_PAGE_SIDE << out->level;
        if (!is_overview && MAX(span_x / page_m, 1.0) * MAX(span_y / page_m, 1.0) <= MAX_PAGES_BEFORE_THINNING) break;
    }
    out->piece_side = EXPORT_PIECE_MAX_SIDE;
    while (out->piece_side > 1 && out->piece_side * out->step > PIECE_SPAN_SAMPLES << out->level) {
        out->piece_side /= 2;
    }
    return STATUS_OK;
}

status export_area_visit(const export_area *self, export_visitor *visit, void *context) {
    for (int32_t row = 0; row < self->height; row += self->piece_side) {
        for (int32_t column = 0; column < self->width; column += self->piece_side) {
            rect piece = {column, row, MIN(column + self->piece_side, self->width),
                          MIN(row + self->piece_side, self->height)};
            TRY(visit(context, piece,
                      (area){self->west + column * self->step, self->north - (piece.y1 - 1) * self->step,
                             self->west + (piece.x1 - 1) * self->step, self->north - row * self->step}));
        }
    }
    return STATUS_OK;
}
