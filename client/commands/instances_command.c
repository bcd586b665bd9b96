/* Lists scattered things. */
#include "commands/command.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>

/* Ground is placed a square at a time, so that too many instances are noticed before they take much memory. */
#define SQUARE_M 256.0
#define SLICE_MS 2.0

typedef struct listed_instance {
    terrane_id scatter;
    double position[3];
    terrane_instance own;
} listed_instance;

typedef struct listing {
    terrane_placer *placer;
    double x0, y0, x1, y1;
    int32_t square;
    ARRAY_OF(listed_instance) found;
} listing;

static void release_listing(call *self) {
    listing *state = self->state;
    terrane_placer_destroy(state->placer);
    free(state->found.items);
}

static int compare_instances(const void *a, const void *b) {
    const listed_instance *first = a, *second = b;
    const double keys[][2] = {{first->scatter, second->scatter},
                              {first->position[1], second->position[1]},
                              {first->position[0], second->position[0]}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i][0] != keys[i][1]) return keys[i][0] < keys[i][1] ? -1 : 1;
    }
    return 0;
}

static status reply(call *self) {
    listing *state = self->state;
    if (state->found.count)
        qsort(state->found.items, state->found.count, sizeof *state->found.items, compare_instances);
    json_t *list = call_reply(self, "instances", json_array());
    for (const listed_instance *each = state->found.items; each && each < state->found.items + state->found.count;
         each++) {
        char label[16];
        snprintf(label, sizeof label, "#%u", each->scatter);
        const char *name = terrane_get_object(self->client, each->scatter).name;
        if (!name || !*name) name = label;
        double angle = floor(each->own.angle * 100.0) / 100, scale = round(each->own.scale * 1e4) / 1e4;
        json_array_append_new(list, json_pack("{s:s, s:o, s:f, s:f, s:I}", "scatter", name, "position",
                                              command_json_vector(each->position), "angle", angle, "scale", scale,
                                              "variant", (json_int_t)each->own.variant));
        buffer_print(&self->text, "%s %.3f %.3f %.3f, angle %.2f, scale %.4g\n", name, each->position[0],
                     each->position[1], each->position[2], angle, scale);
    }
    if (!state->found.count) buffer_print(&self->text, "none\n");
    return STATUS_OK;
}

/* By the millimetres that are printed, so that the lists of adjoining rectangles add up. */
static void gather(listing *self, const terrane_cell *cell) {
    for (const terrane_stand *stand = cell->stands; stand < cell->stands + cell->stand_count; stand++) {
        for (const terrane_instance *each = stand->instances; each < stand->instances + stand->count; each++) {
            double x = round(((double)cell->x * cell->side + each->x) * 1000) / 1000,
                   y = round(((double)cell->y * cell->side + each->y) * 1000) / 1000;
            if (x >= self->x0 && x < self->x1 && y >= self->y0 && y < self->y1)
                ARRAY_PUSH(&self->found, (listed_instance){stand->scatter.object, {x, y, each->z}, *each});
        }
    }
}

static status place_squares(call *self) {
    listing *state = self->state;
    int32_t west = (int32_t)floor(state->x0 / SQUARE_M), south = (int32_t)floor(state->y0 / SQUARE_M),
            across = (int32_t)ceil(state->x1 / SQUARE_M) - west,
            count = across * ((int32_t)ceil(state->y1 / SQUARE_M) - south);
    for (; state->square < count; state->square++) {
        int32_t column = west + state->square % across, row = south + state->square / across;
        double x = column * SQUARE_M, y = row * SQUARE_M, last = SQUARE_M - 1;
        if (!terrane_placer_cover(state->placer, clamp(state->x0, x, x + last), clamp(state->y0, y, y + last),
                                  MIN(state->x1, x + last), MIN(state->y1, y + last), &self->error))
            return FAIL(&self->why, STATUS_INVALID, "%s", self->error.text);
        call_show_progress(self, "placing", "instances", (double)state->square / count);
        for (size_t left, before = SIZE_MAX; (left = terrane_placer_update(state->placer, SLICE_MS)); before = left)
            TRY(left < before ? call_yield(self) : CALL_PENDING);
        size_t cursor = 0;
        for (const terrane_cell *each; (each = terrane_placer_next(state->placer, &cursor));) gather(state, each);
        if (state->found.count > INSTANCES_MAX_LISTED)
            return FAIL(&self->why, STATUS_LIMIT,
                        "more than %d things stand there; ask for less ground, or for one scatter",
                        INSTANCES_MAX_LISTED);
    }
    return reply(self);
}

status command_instances(call *self) {
    double x[2], y[2];
    terrane_placer_desc desc = {.size = sizeof desc};
    for (size_t i = 0; i < 2; i++) TRY(call_place(self, 2 * i, &x[i], &y[i]));
    if (fabs(x[1] - x[0]) > INSTANCES_MAX_SIDE_M || fabs(y[1] - y[0]) > INSTANCES_MAX_SIDE_M)
        return FAIL(&self->why, STATUS_LIMIT, "the rectangle may be at most %d m each way", INSTANCES_MAX_SIDE_M);
    TRY(call_sync(self));
    if (self->count > 4) TRY(call_scatter(self, self->arguments[4], &desc.only_scatter));
    *(listing *)call_keep(self, sizeof(listing), release_listing) =
        (listing){terrane_placer_create(self->client, &desc, NULL), MIN(x[0], x[1]), MIN(y[0], y[1]), MAX(x[0], x[1]),
                  .y1 = MAX(y[0], y[1])};
    return call_then(self, place_squares);
}
