/* Keeps the pieces of the squares that someone asks about, each with the pages that its things stand on. Scattered
 * things come from placers. Neighbouring plots share one, since each must read all the world's scatters. */
#pragma once

#include "stream/solid_pieces.h"
#include "terrain/page_key.h"

enum { PLOT_SIDE_M = 64 };

typedef struct solid_plot {
    solid_pieces pieces;
    bool has_come;   /* once it has, it keeps what it knew while a change is on its way */
    bool is_current; /* and is also up to date */
    bool has_models; /* as of the last round that kept it */

    uint64_t used_round, kept_until;
    uint64_t checked_round, checked_revision, things_revision, ribbon_revision;
    bool cells_changed;
    struct plot_placer *placer;
    map holds; /* by page */
} solid_plot;

/* Starts as {0} with `shapes.client` and `options` set, and must not move. */
typedef struct solid_plots {
    solid_shapes shapes;
    unsigned options;
    map by_place;
    ARRAY_OF(struct plot_placer *) placers;
    uint64_t round;
} solid_plots;

/* The plot x, y, as far up to date as it can be. It lasts until the round ends. */
solid_plot *solid_plots_use(solid_plots *self, int32_t x, int32_t y);

/* As terrane_solids_update. */
size_t solid_plots_end_round(solid_plots *self);

void solid_plots_free(solid_plots *self);
