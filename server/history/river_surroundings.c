/* The part of river_course.h that looks at what lies around rivers. */
#include "history/river_course.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/shared.h"

#include <math.h>

#define SUNK_M 0.4 /* a draped surface lies so far below the lower bank */
#define UNDER_ROAD_M 0.6
#define UNDER_BRIDGE_M 1.2

typedef struct surroundings {
    drape_ground *ground;
    spline_set *splines; /* the world's, with the roads that are being draped, and without the rivers */
    ARRAY_OF(lake_shape) new_lakes;
    ARRAY_OF(const lake_shape *) lakes; /* near one river */
    water_pools pools;                  /* likewise */
    piece_list pieces;
} surroundings;

/* The nearest place on some pieces. */
typedef struct nearest_piece {
    double gap_m; /* from its edge */
    double z, half_width_m;
    stretch_kind stretch;
} nearest_piece;

static void open_surroundings(surroundings *self, const river_course *rivers, size_t count) {
    self->splines = shared_retain(layer_stack_splines(self->ground->at->now.stack));
    for (size_t i = 0; i < count; i++) spline_set_remove(&self->splines, rivers[i].line.draped->id, NULL);
    for (size_t i = 0; i < self->ground->company->count; i++) {
        const object *each = self->ground->company->items[i].draped;
        if (each->kind == CLASS_TERRAIN_ROAD) /* past the limit, the edit itself is refused */
            (void)spline_set_update(&self->splines, each, NULL, &(fault){{0}});
        if (each->kind != CLASS_TERRAIN_LAKE || !object_value(each, "enabled").choice) continue;
        ARRAY_PUSH(&self->new_lakes, lake_read(each, memory_alloc(lake_count_corners(each), sizeof(lake_corner))));
    }
}

static void surroundings_free(surroundings *self) {
    shared_release(self->splines);
    for (size_t i = 0; i < self->new_lakes.count; i++) free((void *)self->new_lakes.items[i].corners);
    free(self->new_lakes.items);
    free(self->lakes.items);
    free(self->pools.items);
    piece_list_free(&self->pieces);
}

static area box_of(const course *line) {
    area box = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (const course_node *node = line->nodes.items; node < line->nodes.items + line->nodes.count; node++)
        box = area_union(box, (area){node->x, node->y, node->x, node->y});
    return box;
}

static void gather_still_water(surroundings *self, area box) {
    self->lakes.count = self->pools.count = 0;
    spline_set_find_pools(self->splines, box, &self->pools);
    for (size_t i = 0; i < self->new_lakes.count; i++) {
        if (area_overlaps(self->new_lakes.items[i].outline_box, box))
            ARRAY_PUSH(&self->lakes, &self->new_lakes.items[i]);
    }
    const snapshot *now = &self->ground->at->now;
    LIST_FOR_EACH (node, &now->objects->by_class[CLASS_TERRAIN_LAKE]) {
        const lake_shape *each = layer_stack_find_lake(now->stack, ((const object *)node->item)->id);
        if (each && area_overlaps(each->outline_box, box)) ARRAY_PUSH(&self->lakes, each);
    }
}

static nearest_piece find_nearest(surroundings *self, spline_kind kind, const course_node *node, double reach_m) {
    nearest_piece best = {.gap_m = INFINITY};
    self->pieces.count = 0;
    spline_set_find(self->splines, kind, area_widen((area){node->x, node->y, node->x, node->y}, reach_m),
                    &self->pieces);
    for (size_t i = 0; i < self->pieces.count; i++) {
        const spline_piece *piece = self->pieces.items[i];
        if (kind == SPLINE_ROAD && piece->stretch == STRETCH_TUNNEL) continue;
        for (const station *a = piece->stations, *b = a + 1; b < piece->stations + piece->count; a++, b++) {
            double run_x = b->x - a->x, run_y = b->y - a->y, x = node->x - a->x, y = node->y - a->y;
            double t = clamp((x * run_x + y * run_y) / (run_x * run_x + run_y * run_y), 0, 1);
            x -= t * run_x, y -= t * run_y;
            double half_width_m = (a->width + t * (b->width - a->width)) / 2,
                   gap_m = sqrt(x * x + y * y) - half_width_m;
            if (gap_m < best.gap_m)
                best = (nearest_piece){gap_m, a->z + t * (b->z - a->z), half_width_m, piece->stretch};
        }
    }
    return best;
}

static double lower_bank(const surroundings *self, const course *line, size_t index, double half_width_m) {
    const course_node *node = &line->nodes.items[index], *before = node - (index > 0),
                      *after = node + (index + 1 < line->nodes.count);
    double east = after->x - before->x, north = after->y - before->y;
    double scale = half_width_m / MAX(sqrt(east * east + north * north), 1e-6);
    double left = drape_ground_m(self->ground, node->x - scale * north, node->y + scale * east);
    double right = drape_ground_m(self->ground, node->x + scale * north, node->y - scale * east);
    return MIN(node->ground, MIN(left, right));
}

static void meet_still_water(const surroundings *self, course_node *node, river_bounds *out) {
    const water_pool *pool = water_pools_find(&self->pools, node->x, node->y);
    double level_m = pool ? pool->surface_m : -INFINITY;
    bool is_dug = false;
    for (size_t i = 0; i < self->lakes.count; i++) {
        const lake_shape *each = self->lakes.items[i];
        if (each->level_m > level_m && lake_holds(each, node->x, node->y))
            level_m = each->level_m, is_dug = each->depth_m > 0;
    }
    if (isinf(level_m)) return;
    bool is_wet = is_dug || (node->is_fixed ? drape_ground_m(self->ground, node->x, node->y) : node->ground) < level_m;
    out->floor = level_m = floor(level_m * 100 + 1e-6) / 100; /* as heights are stored */
    out->lifts_given = is_wet && node->along == 0;
    if (!node->is_fixed) out->natural = MAX(out->natural, level_m);
    if (!is_wet) return;
    out->cap = MIN(out->cap, level_m), node->is_exact = true;
    if (node->along > 0 && !node[-1].is_fixed) /* the shore lies between the two */
        out[-1].cap = MIN(out[-1].cap, level_m), node[-1].is_exact = true;
}

static void survey_node(surroundings *self, river_course *river, size_t index) {
    const course *line = &river->line;
    course_node *node = &line->nodes.items[index];
    river_bounds *out = &river->bounds[index];
    out->natural = node->is_fixed ? node->z : INFINITY, out->cap = INFINITY, out->floor = -INFINITY;
    if (index && index + 1 < line->nodes.count && node[-1].stretch != STRETCH_ON_GROUND &&
        node->stretch != STRETCH_ON_GROUND)
        return;
    if (!node->is_fixed) {
        double reach_m = index ? node->along - node[-1].along : 0;
        nearest_piece road = find_nearest(self, SPLINE_ROAD, node, reach_m);
        out->natural = lower_bank(self, line, index, out->half_width_m) - SUNK_M;
        if (road.gap_m < reach_m) out->cap = road.z - (road.stretch == STRETCH_BRIDGE ? UNDER_BRIDGE_M : UNDER_ROAD_M);
    }
    meet_still_water(self, node, out);
}

/* A river that is draped again stays at the height of the tributaries that end in it, unless its ground has moved far.
 */
static void keep_tributaries(surroundings *self, river_course *river, area box) {
    const course *line = &river->line;
    self->pieces.count = 0;
    spline_set_find(self->splines, SPLINE_RIVER, box, &self->pieces);
    for (size_t n = 0; n < self->pieces.count; n++) {
        const station *mouth = &self->pieces.items[n]->stations[self->pieces.items[n]->count - 1];
        size_t nearest = 0;
        double least = INFINITY;
        for (size_t i = 0; self->pieces.items[n]->is_last && i < line->nodes.count; i++) {
            double east = line->nodes.items[i].x - mouth->x, north = line->nodes.items[i].y - mouth->y;
            if (east * east + north * north < least) least = east * east + north * north, nearest = i;
        }
        river_bounds *held = &river->bounds[nearest];
        if (sqrt(least) > held->half_width_m + mouth->width / 2 || line->nodes.items[nearest].is_fixed ||
            mouth->z < held->natural - 2 * MOST_BACKWATER_M || mouth->z > held->natural + MOST_BACKWATER_M)
            continue;
        held->cap = MIN(held->cap, mouth->z), held->floor = MAX(held->floor, mouth->z);
        line->nodes.items[nearest].is_exact = true;
    }
}

static void survey_river(surroundings *self, river_course *river) {
    const course *line = &river->line;
    area box = box_of(line);
    gather_still_water(self, box);
    for (size_t i = 0, stretch = 0; i < line->nodes.count; i++) {
        while (stretch < line->stretch_count && line->stretches[stretch + 1].first_node <= i) stretch++;
        double width_m = line->curve.points.items[line->first_stretch + stretch].width;
        river->bounds[i].half_width_m = (isnan(width_m) ? line->curve.width : width_m) / 2;
        survey_node(self, river, i);
    }
    keep_tributaries(self, river, box);
    for (int is_mouth = 0; is_mouth < 2; is_mouth++) {
        size_t end = is_mouth ? line->nodes.count - 1 : 0;
        double reach_m = river->bounds[end].half_width_m;
        nearest_piece other = find_nearest(self, SPLINE_RIVER, &line->nodes.items[end], reach_m);
        if (river_course_has_end(river, is_mouth) && other.gap_m < reach_m)
            river_course_pin_end(river, is_mouth, other.half_width_m, other.z, true);
    }
}

void river_surroundings_survey(drape_ground *ground, river_course *rivers, size_t count) {
    SCOPED(surroundings) around = {.ground = ground};
    open_surroundings(&around, rivers, count);
    for (size_t i = 0; i < count; i++) survey_river(&around, &rivers[i]);
}
