#include "stream/solid_plots.h"

#include "base/numbers.h"
#include "stream/scatter_hold.h"
#include "stream/things.h"

#include <math.h>

enum { PLACER_SIDE_M = 6 * PLOT_SIDE_M, FOOT_MAX_PAGES = 64 };

typedef struct plot_placer {
    terrane_placer *placer;
    solid_plots *owner;
    area ground; /* around its plots */
} plot_placer;

static area ground_of(const solid_plot *plot) {
    const double *corner = plot->pieces.corner;
    return (area){corner[0], corner[1], corner[0] + PLOT_SIDE_M, corner[1] + PLOT_SIDE_M};
}

/* Where the scattered things that reach into some plots have their feet. */
static area feet_around(area plots) {
    area wide = area_widen(plots, SOLID_SCATTER_REACH_M - 0.001);
    return (area){WITHIN_WORLD(wide.x0), WITHIN_WORLD(wide.y0), WITHIN_WORLD(wide.x1), WITHIN_WORLD(wide.y1)};
}

static area ground_of_cell(const terrane_cell *cell) {
    double side_m = cell->side;
    return (area){cell->x * side_m, cell->y * side_m, (cell->x + 1) * side_m, (cell->y + 1) * side_m};
}

static void note_cell(void *context, const terrane_cell *before, const terrane_cell *after) {
    const plot_placer *self = context;
    area changed = ground_of_cell(after ? after : before);
    size_t cursor = 0;
    for (solid_plot *each; (each = map_next(&self->owner->by_place, &cursor));)
        each->cells_changed |= each->placer == self && area_overlaps(feet_around(ground_of(each)), changed);
}

static void cover(const plot_placer *self) {
    area feet = feet_around(self->ground);
    terrane_placer_cover(self->placer, feet.x0, feet.y0, feet.x1, feet.y1, NULL);
}

static void join_placer(solid_plots *self, solid_plot *plot) {
    for (size_t i = 0; i < self->placers.count && !plot->placer; i++) {
        area both = area_union(self->placers.items[i]->ground, ground_of(plot));
        if (MAX(both.x1 - both.x0, both.y1 - both.y0) <= PLACER_SIDE_M) plot->placer = self->placers.items[i];
    }
    if (!plot->placer) {
        plot_placer *made = plot->placer = memory_alloc(1, sizeof *made);
        terrane_placer_desc desc = {sizeof desc, note_cell, made,
                                    .only_solid = !(self->options & TERRANE_SOLIDS_PASSABLE)};
        *made = (plot_placer){terrane_placer_create(self->shapes.client, &desc, NULL), self, AREA_NONE};
        ARRAY_PUSH(&self->placers, made);
    }
    plot->placer->ground = area_union(plot->placer->ground, ground_of(plot));
    cover(plot->placer);
}

/* Whether the plot's cells are up to date. */
static bool place_cells(solid_plots *self, solid_plot *plot) {
    const mission *objects = self->shapes.client->mirror.objects;
    if (!plot->placer && !(self->options & TERRANE_SOLIDS_IN_VIEW) && objects &&
        objects->by_class[CLASS_TERRAIN_SCATTER].first)
        join_placer(self, plot);
    return !plot->placer || terrane_placer_update(plot->placer->placer, INFINITY) == 0;
}

static void release_holds(terrane_client *client, map *holds) {
    size_t cursor = 0;
    for (terrane_hold *each; (each = map_next(holds, &cursor));) terrane_release(client, each);
    map_free(holds, NULL);
}

/* A plot's next pieces in the making. */
typedef struct census {
    const solid_plots *owner;
    solid_plot *plot;
    solid_pieces pieces;
    map holds;
    bool is_whole;
} census;

/* A thing's height comes from the ground under its origin or its walls, which may be far outside the plot. Beyond the
 * client's limit of held pages, it stands on what is here. */
static void hold_foot(census *self, const terrane_thing *thing) {
    terrane_client *client = self->owner->shapes.client;
    int level = terrane_finest_level(client);
    rect pages = page_range_holding(page_samples_spanning(level, (area){thing->x0, thing->y0, thing->x1, thing->y1}));
    if (thing->kind == TERRANE_THING_MODEL || rect_count(pages) > FOOT_MAX_PAGES)
        pages = page_range_holding(page_samples_spanning(level, area_at(thing->x, thing->y)));
    FOR_EACH_PAGE (key, PAGE_HEIGHT, level, pages) {
        if (!page_key_is_valid(key) || map_get(&self->holds, page_key_id(key))) continue;
        area ground = page_key_area(key);
        terrane_hold *hold = map_remove(&self->plot->holds, page_key_id(key));
        if (!hold) hold = terrane_hold_fine_area(client, level, ground.x0, ground.y0, ground.x0, ground.y0, NULL);
        if (!hold) continue;
        map_put(&self->holds, page_key_id(key), hold);
        self->is_whole &= terrane_hold_is_ready(client, hold);
    }
}

static void count_thing(void *context, const terrane_thing *thing) {
    census *self = context;
    unsigned options = self->owner->options;
    if (!thing->has_box || !(thing->is_solid || options & TERRANE_SOLIDS_PASSABLE)) return;
    if (thing->is_on_ground && !(options & TERRANE_SOLIDS_IN_VIEW)) hold_foot(self, thing);
    solid_pieces_add_thing(&self->pieces, thing);
}

static void count_ribbon(void *context, const terrane_ribbon *ribbon) {
    census *self = context;
    if (ribbon->kind == TERRANE_RIBBON_DECK) solid_pieces_add_deck(&self->pieces, ribbon);
}

static void count_cells(census *self) {
    for (int level = 0; level < SCATTER_LEVELS; level++) {
        FOR_EACH_PAGE (at, PAGE_HEIGHT, level, scatter_hold_cells(level, feet_around(ground_of(self->plot)))) {
            const terrane_cell *cell = terrane_placer_find(self->plot->placer->placer, level, at.x, at.y);
            for (size_t i = 0; cell && i < cell->stand_count; i++)
                self->is_whole &= solid_pieces_add_stand(&self->pieces, cell, &cell->stands[i]);
        }
    }
}

/* False, keeping the pieces that it has, if something that they need has not come. */
static bool renew_pieces(solid_plots *self, solid_plot *plot) {
    terrane_client *client = self->shapes.client;
    area ground = ground_of(plot), wider = area_widen(ground, 1); /* for parapets and eaves */
    census next = {self, plot, {&self->shapes, {ground.x0, ground.y0}, .side_m = PLOT_SIDE_M}, .is_whole = true};
    bool are_known = terrane_find_things(client, wider.x0, wider.y0, wider.x1, wider.y1, count_thing, &next);
    terrane_find_ribbons(client, wider.x0, wider.y0, wider.x1, wider.y1, count_ribbon, &next);
    if (plot->placer) count_cells(&next);
    release_holds(client, &plot->holds);
    plot->holds = next.holds;
    bool is_whole = (are_known && next.is_whole) || self->options & TERRANE_SOLIDS_IN_VIEW;
    solid_pieces_free(is_whole ? &plot->pieces : &next.pieces);
    if (is_whole) plot->pieces = next.pieces, plot->has_models = false;
    return is_whole;
}

static void check_plot(solid_plots *self, solid_plot *plot) {
    terrane_client *client = self->shapes.client;
    area wider = area_widen(ground_of(plot), 1);
    bool has_cells = place_cells(self, plot);
    uint64_t things = terrane_things_revision(client, wider.x0, wider.y0, wider.x1, wider.y1),
             ribbons = terrane_ribbon_revision(client);
    bool is_same =
        plot->has_come && !plot->cells_changed && things == plot->things_revision && ribbons == plot->ribbon_revision;
    if (!is_same && renew_pieces(self, plot)) {
        plot->things_revision = things, plot->ribbon_revision = ribbons, plot->cells_changed = false;
        is_same = true;
    }
    plot->is_current = is_same && has_cells && (self->options & TERRANE_SOLIDS_IN_VIEW || things_are_known(client));
    plot->has_come |= plot->is_current;
    plot->checked_round = self->round, plot->checked_revision = client->info.revision;
}

solid_plot *solid_plots_use(solid_plots *self, int32_t x, int32_t y) {
    solid_plot *plot = map_get_or_add(&self->by_place, map_grid_key(x, y), sizeof *plot);
    bool is_new = !plot->pieces.shapes;
    if (is_new) {
        plot->pieces =
            (solid_pieces){&self->shapes, {(double)x * PLOT_SIDE_M, (double)y * PLOT_SIDE_M}, .side_m = PLOT_SIDE_M};
    }
    plot->used_round = self->round;
    if (is_new || plot->checked_revision != self->shapes.client->info.revision ||
        ((!plot->is_current || plot->cells_changed) && plot->checked_round != self->round))
        check_plot(self, plot);
    return plot;
}

static void drop_plot(solid_plots *self, solid_plot *plot) {
    const double *corner = plot->pieces.corner;
    map_remove(&self->by_place, map_grid_key((int32_t)(corner[0] / PLOT_SIDE_M), (int32_t)(corner[1] / PLOT_SIDE_M)));
    release_holds(self->shapes.client, &plot->holds);
    solid_pieces_free(&plot->pieces);
    free(plot);
}

/* Each covers only the plots that are left, and goes with the last of them. */
static void shrink_placers(solid_plots *self) {
    for (size_t i = 0; i < self->placers.count; i++) self->placers.items[i]->ground = AREA_NONE;
    size_t cursor = 0, kept = 0;
    for (const solid_plot *each; (each = map_next(&self->by_place, &cursor));) {
        if (each->placer) each->placer->ground = area_union(each->placer->ground, ground_of(each));
    }
    for (size_t i = 0; i < self->placers.count; i++) {
        plot_placer *each = self->placers.items[i];
        if (each->ground.x0 <= each->ground.x1) {
            cover(self->placers.items[kept++] = each);
            continue;
        }
        terrane_placer_destroy(each->placer);
        free(each);
    }
    self->placers.count = kept;
}

static size_t sweep(solid_plots *self, bool takes_all) {
    ARRAY_OF(solid_plot *) unused = {0};
    size_t cursor = 0, pending = 0;
    for (solid_plot *each; (each = map_next(&self->by_place, &cursor));) {
        bool is_kept = each->kept_until > self->round, is_used = each->used_round == self->round;
        if (takes_all || !(is_used || is_kept)) ARRAY_PUSH(&unused, each);
        if (takes_all || !is_used) continue;
        if (is_kept && !each->has_models) each->has_models = solid_pieces_fetch(&each->pieces);
        pending += !each->is_current || (is_kept && !each->has_models);
    }
    for (size_t i = 0; i < unused.count; i++) drop_plot(self, unused.items[i]);
    if (unused.count) shrink_placers(self);
    free(unused.items);
    return pending;
}

size_t solid_plots_end_round(solid_plots *self) {
    size_t pending = sweep(self, false);
    self->round++;
    return pending;
}

void solid_plots_free(solid_plots *self) {
    sweep(self, true);
    map_free(&self->by_place, NULL);
    map_free(&self->shapes.by_key, NULL);
    free(self->placers.items);
}
