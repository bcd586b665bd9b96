/* The part of river_course.h that looks at what lies around rivers. */
#include "history/river_course.h"

#include "base/numbers.h"
#include "history/surroundings.h"

#include <math.h>

#define SUNK_M 0.4 /* a draped surface lies so far below the lower bank */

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
    bool is_dug;
    double level_m = surroundings_still_level_m(self, node, &is_dug);
    if (isinf(level_m)) return;
    bool is_wet = is_dug || (node->is_fixed ? drape_ground_m(self->ground, node->x, node->y) : node->ground) < level_m;
    out->floor = level_m = floor(level_m * 100 + 1e-6) / 100; /* as heights are stored */
    out->is_in_outline = true;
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
        nearest_piece road = surroundings_find_nearest(self, SPLINE_ROAD, ~(1u << STRETCH_TUNNEL), node, reach_m);
        out->natural = lower_bank(self, line, index, out->half_width_m) - SUNK_M;
        if (road.gap_m < reach_m) out->cap = road.z - surroundings_headroom_m(road.stretch);
    }
    meet_still_water(self, node, out);
    if (!index || node->is_fixed || !out[-1].is_in_outline || out->floor >= out[-1].floor) return;
    out->floor = out[-1].floor; /* it may fall only once it has left that water */
    node->is_exact = node[-1].is_exact = true;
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

/* The surface of the other river where a tributary crosses its edge. That may be well upstream or downstream. */
static double find_entry_z(surroundings *self, const river_course *river, double mouth_z) {
    double z = mouth_z;
    for (int back_m = 1; back_m <= MOST_TAIL_M; back_m++) {
        course_node place = river_course_place_before_mouth(river, back_m);
        nearest_piece other = surroundings_find_nearest(self, SPLINE_RIVER, ~0u, &place, ENTRY_MARGIN_M);
        if (other.gap_m > ENTRY_MARGIN_M) break;
        z = other.z;
    }
    return z;
}

static void survey_river(surroundings *self, river_course *river) {
    const course *line = &river->line;
    area box = surroundings_turn_to(self, line);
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
        nearest_piece other = surroundings_find_nearest(self, SPLINE_RIVER, ~0u, &line->nodes.items[end], reach_m);
        if (!river_course_has_end(river, is_mouth) || other.gap_m >= reach_m) continue;
        double entry_z = is_mouth ? find_entry_z(self, river, other.z) : other.z;
        river_course_pin_end(river, is_mouth, (river_pin){other.half_width_m, other.z, entry_z, .may_rise = true});
    }
}

void river_surroundings_survey(drape_ground *ground, river_course *rivers, size_t count) {
    SCOPED(surroundings) around = surroundings_open(ground, CLASS_TERRAIN_ROAD);
    for (size_t i = 0; i < count; i++) spline_set_remove(&around.splines, rivers[i].line.draped->id, NULL);
    for (size_t i = 0; i < count; i++) survey_river(&around, &rivers[i]);
}
