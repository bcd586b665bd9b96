/* Works out what stands in one cell: a pure function of the scatters, the objects and the pages. */
#pragma once

#include "stream/scatter_obstacles.h"
#include "stream/scatter_points.h"
#include "stream/scatter_set.h"

/* Working memory. Starts as {0} with its first two members. */
typedef struct cell_maker {
    terrane_client *client;
    const scatter_set *scatters;

    scatter_ground ground;
    rule_list rules;
    scatter_points points;
    scatter_obstacles obstacles;
    ARRAY_OF(terrane_stand) stands;
    ARRAY_OF(terrane_instance) instances;
} cell_maker;

void cell_maker_free(cell_maker *self);

typedef struct cell_place {
    int level;
    int32_t x, y;
} cell_place;

/* False while something that it needs is not here; with `needs_finest`, that includes the finest ground. Otherwise
 * `*out` is one allocation for the caller to free, without its revision, or NULL for an empty cell. */
bool cell_maker_make(cell_maker *self, cell_place place, bool needs_finest, terrane_cell **out);

/* The same, much quicker, for a cell of which only finer ground has changed. */
bool cell_maker_reseat(cell_maker *self, const terrane_cell *old, bool needs_finest, terrane_cell **out);

/* Either may be NULL. */
bool cell_maker_are_equal(const terrane_cell *one, const terrane_cell *other);

typedef void survey_visitor(void *context, const terrane_scatter *scatter, const float *densities);

/* As terrane_placer_survey. */
bool cell_maker_survey(cell_maker *self, cell_place place, unsigned kinds, survey_visitor *visit, void *context);
