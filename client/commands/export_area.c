#include "commands/export_area.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>

#define EXPORT_MIN_STEP_M 0.01
#define FIT_TOLERANCE_M 0.0005 /* so that a step such as a third need not be typed to its last digit */

enum {
    PIECE_SPAN_SAMPLES = 512,         /* of the streamed level: a piece has at most 5 x 5 pages */
    MAX_PAGES_BEFORE_THINNING = 16384 /* a 16 km square at level 0 */
};

status export_area_read_corners(call *asked, area *out) {
    static const char *const names[] = {"X0", "Y0", "X1", "Y1"};
    double given[4];
    for (size_t i = 0; i < 4; i++) {
        TRY(call_number(asked, asked->arguments[1 + i], names[i], -WORLD_EXTENT_M, WORLD_EXTENT_M, &given[i]));
    }
    *out = (area){MIN(given[0], given[2]), MIN(given[1], given[3]), MAX(given[0], given[2]), MAX(given[1], given[3])};
    return STATUS_OK;
}

/* Rounded to the number that a person would type, since -0.3 + 3 * 0.1 lies in another cell than 0. */
static double advance(double start, double steps, double step) {
    return round((start + steps * step) * 1e9) / 1e9 + 0.0;
}

double export_area_y(const export_area *self, int32_t row) {
    return clamp(advance(self->ground.y1, -row, self->step), self->ground.y0, self->ground.y1);
}

void export_area_begin(export_area *self) {
    self->xs = memory_alloc((size_t)self->scan.width, sizeof *self->xs);
    for (int32_t column = 0; column < self->scan.width; column++)
        self->xs[column] = clamp(advance(self->ground.x0, column, self->step), self->ground.x0, self->ground.x1);
}

static ground_piece piece_of(const export_area *self, area ground) {
    return (ground_piece){ground, MAX(self->level, 0), MIN(self->level, 0), .has_surface = self->has_surface};
}

int export_area_level_at(const export_area *self, const terrane_client *client, double x, double y) {
    if (self->level >= 0) return self->level;
    ground_piece piece = piece_of(self, self->ground);
    return ground_fetch_level_at(client, &piece, x, y);
}

/* Samples count from the north-west corner of the grid. */
static ground_piece locate(const ground_scan *scan, rect samples) {
    const export_area *self = (const export_area *)scan;
    area ground = {self->xs[samples.x0], export_area_y(self, samples.y1 - 1), self->xs[samples.x1 - 1],
                   export_area_y(self, samples.y0)};
    return piece_of(self, ground);
}

static bool step_fits(area ground, double step) {
    return fabs(remainder(ground.x1 - ground.x0, step)) <= FIT_TOLERANCE_M &&
           fabs(remainder(ground.y1 - ground.y0, step)) <= FIT_TOLERANCE_M;
}

/* Widens a span to a whole number of steps, or narrows it where the world ends. */
static double fit_end(double start, double end, double step) {
    double steps = ceil((end - start - FIT_TOLERANCE_M) / step);
    return advance(start, advance(start, steps, step) > WORLD_EXTENT_M ? steps - 1 : steps, step);
}

static void suggest_corners(area ground, double step, fault *why) {
    fault_write(why, "%s the corners %.12g %.12g %.12g %.12g", why->text, ground.x0, ground.y0,
                fit_end(ground.x0, ground.x1, step), fit_end(ground.y0, ground.y1, step));
}

void export_area_suggest_step(const export_area *self, int32_t max_side, fault *why) {
    area ground = self->ground;
    int32_t least = (int32_t)ceil(MAX(ground.x1 - ground.x0, ground.y1 - ground.y0) / (max_side - 1));
    for (int32_t step = least; step <= 2 * least; step++) {
        if (!step_fits(ground, step)) continue;
        fault_write(why, "%s, such as step=%d", why->text, step);
        return;
    }
    fault_write(why, "%s, such as step=%d with", why->text, least);
    suggest_corners(ground, least, why);
}

static double default_step(call *asked, area ground, int32_t max_side) {
    double spacing_m = page_spacing_m(terrane_finest_level(asked->client)), step = spacing_m;
    while (step < 1 && MAX(ground.x1 - ground.x0, ground.y1 - ground.y0) / step >= max_side) step *= 2;
    if (step > spacing_m)
        call_note(asked, "the step is %g m, since the ground's own %g m would give more than %d samples a side", step,
                  spacing_m, max_side);
    return step;
}

/* Numbers agree with `height`, and are read from a coarser level only for a wide area with a wide step. */
static int choose_level(const export_area *self, int level, bool is_overview) {
    double span_x = self->ground.x1 - self->ground.x0, span_y = self->ground.y1 - self->ground.y0;
    int chosen = level;
    for (; level + 1 < TERRANE_LEVELS && ldexp(2, level) <= self->step; level++) {
        double page_m = ldexp(PAGE_SIDE, level);
        if (!is_overview && level < 0) continue; /* those cost only where there is detail */
        if (!is_overview && MAX(span_x / page_m, 1.0) * MAX(span_y / page_m, 1.0) <= MAX_PAGES_BEFORE_THINNING) break;
        chosen = level + 1;
    }
    return chosen;
}

status export_area_read(call *asked, bool is_overview, int32_t max_side, export_area *out) {
    *out = (export_area){.scan = {.piece_side = EXPORT_PIECE_MAX_SIDE, locate}, .step = 1};
    TRY(export_area_read_corners(asked, &out->ground));
    TRY(call_option_number(asked, "step", EXPORT_MIN_STEP_M, WORLD_EXTENT_M, &out->step));
    TRY(call_sync(asked));
    if (!call_option(asked, "step")) out->step = default_step(asked, out->ground, max_side);
    double span_x = out->ground.x1 - out->ground.x0, span_y = out->ground.y1 - out->ground.y0;
    if (!step_fits(out->ground, out->step)) {
        fault_write(&asked->why, "the area is %.10g x %.10g m, which is not a whole number of %.10g m steps; try",
                    span_x, span_y, out->step);
        suggest_corners(out->ground, out->step, &asked->why);
        return STATUS_INVALID;
    }
    out->scan.width = (int32_t)lround(span_x / out->step) + 1;
    out->scan.height = (int32_t)lround(span_y / out->step) + 1;
    out->level = choose_level(out, terrane_finest_level(asked->client), is_overview);
    while (out->scan.piece_side > 1 && out->scan.piece_side * out->step > ldexp(PIECE_SPAN_SAMPLES, out->level))
        out->scan.piece_side /= 2;
    return STATUS_OK;
}
