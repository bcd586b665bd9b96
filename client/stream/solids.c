/* The part of terrane.h that finds the triangles of things. */
#include "stream/client.h"

#include "base/numbers.h"
#include "stream/solid_plots.h"

#include <math.h>

/* A ray that must wait asks for this many more plots, to hide the network's delay. */
enum { KEPT_ROUNDS = 60, PLOTS_AHEAD = 4 };

struct terrane_solids {
    solid_plots plots;
};

terrane_solids *terrane_solids_create(terrane_client *client, unsigned options) {
    terrane_solids *self = memory_alloc(1, sizeof *self);
    self->plots = (solid_plots){{.client = client}, .options = options};
    return self;
}

void terrane_solids_destroy(terrane_solids *solids) {
    if (solids) solid_plots_free(&solids->plots);
    free(solids);
}

size_t terrane_solids_update(terrane_solids *solids) {
    return solid_plots_end_round(&solids->plots);
}

static int32_t plot_at(double metres) {
    return (int32_t)floor(WITHIN_WORLD(metres) / PLOT_SIDE_M);
}

/* False for what is no rectangle, or too wide a one. A caller that never updates still uses only so much memory. */
static bool begin_search(terrane_solids *self, area ground, rect *plots) {
    double width_m = ground.x1 - ground.x0, length_m = ground.y1 - ground.y0;
    if (!(width_m >= 0 && width_m <= SOLIDS_MAX_SIDE_M && length_m >= 0 && length_m <= SOLIDS_MAX_SIDE_M)) return false;
    if (self->plots.by_place.count > SOLIDS_MAX_PLOTS) solid_plots_end_round(&self->plots);
    *plots = (rect){plot_at(ground.x0), plot_at(ground.y0), plot_at(ground.x1) + 1, plot_at(ground.y1) + 1};
    return true;
}

bool terrane_solids_keep(terrane_solids *solids, double x0, double y0, double x1, double y1) {
    rect plots;
    if (!begin_search(solids, (area){x0, y0, x1, y1}, &plots)) return false;
    FOR_EACH_PAGE (at, PAGE_HEIGHT, 0, plots)
        solid_plots_use(&solids->plots, at.x, at.y)->kept_until = solids->plots.round + KEPT_ROUNDS;
    return true;
}

bool terrane_solids_find(terrane_solids *solids, const double low[3], const double high[3],
                         void (*visit)(void *context, const terrane_triangle *found), void *context) {
    rect plots;
    if (!(low[2] <= high[2]) || !begin_search(solids, (area){low[0], low[1], high[0], high[1]}, &plots)) return false;
    const double from[] = {low[0], low[1], MAX(low[2], -1e9)}, to[] = {high[0], high[1], MIN(high[2], 1e9)};
    bool is_here = true;
    FOR_EACH_PAGE (at, PAGE_HEIGHT, 0, plots) {
        solid_plot *plot = solid_plots_use(&solids->plots, at.x, at.y);
        is_here &= plot->has_come && solid_pieces_find(&plot->pieces, from, to, visit, context);
    }
    return is_here;
}

/* Moves on to the ray's next plot, and returns how far it has come then. */
static double leave_plot(const terrane_ray *ray, int32_t plot[2]) {
    double exits_m[2];
    for (int k = 0; k < 2; k++) {
        double way = ray->direction[k];
        exits_m[k] = way == 0 ? INFINITY : ((plot[k] + (way > 0)) * (double)PLOT_SIDE_M - ray->origin[k]) / way;
    }
    int axis = exits_m[1] < exits_m[0];
    plot[axis] += ray->direction[axis] > 0 ? 1 : -1;
    return exits_m[axis];
}

static terrane_ray_result trace(solid_plots *plots, const terrane_ray *ray, terrane_thing_hit *hit) {
    bool waits = !(plots->options & TERRANE_SOLIDS_IN_VIEW);
    int32_t at[2] = {plot_at(ray->origin[0]), plot_at(ray->origin[1])};
    terrane_ray part = *ray;
    part.max_distance = 0;
    while (part.max_distance < ray->max_distance) {
        double come_m = part.max_distance;
        solid_plot *plot = solid_plots_use(plots, at[0], at[1]);
        double exit_m = leave_plot(ray, at);
        part.max_distance = clamp(exit_m, 0, ray->max_distance);
        if (!(plot->has_come && solid_pieces_trace(&plot->pieces, &part, hit)) && waits) {
            for (int i = 0; i < PLOTS_AHEAD && exit_m < ray->max_distance; i++, exit_m = leave_plot(ray, at))
                solid_plots_use(plots, at[0], at[1]);
            *hit = (terrane_thing_hit){.at.distance = come_m};
            return TERRANE_RAY_NOT_HERE_YET;
        }
        if (hit->object) return TERRANE_RAY_HIT;
    }
    hit->at.distance = ray->max_distance;
    return TERRANE_RAY_MISS;
}

terrane_ray_result terrane_solids_ray(terrane_solids *solids, const terrane_ray *ray, terrane_thing_hit *hit,
                                      terrane_error *error) {
    terrane_ray unit;
    if (!arguments_read_ray(ray, &unit, error)) return TERRANE_RAY_INVALID;
    unit.max_distance = MIN(unit.max_distance, (double)RAY_MAX_DISTANCE_M);
    begin_search(solids, (area){0}, &(rect){0});
    *hit = (terrane_thing_hit){0};
    terrane_ray_result result = trace(&solids->plots, &unit, hit);
    for (int k = 0; k < 3; k++) hit->at.position[k] = unit.origin[k] + unit.direction[k] * hit->at.distance;
    return result;
}
