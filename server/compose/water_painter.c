#include "compose/water_painter.h"

#include "base/memory.h"
#include "compose/piece_feet.h"
#include "compose/still_water.h"

#include <math.h>
#include <string.h>

/* As in Manning's formula, speed grows with the root of the slope. */
#define SPEED_PER_ROOT_SLOPE 11.0
#define FASTEST_M_PER_S 8.0
#define CALMEST_M_PER_S 0.2 /* which still tells the direction */
#define END_TAPER_M 20.0    /* over which a river gives way to the one that it runs into */
#define LAKE_OFFSET 1e3
#define COARSE_STEP_M 0.004 /* of a river's surface, for each metre between samples */

/* Rivers that meet are averaged, each by how far inside it a sample is. The innermost gives the rest, but a
 * river that ends gives way there too. Otherwise its flow would climb the surface of the one that it joins. */
typedef struct river_mix {
    water_blend innermost; /* whose flow is of length 1 */
    double rank;           /* of that */
    double weight, surface_m, speed_m_per_s;
    bool is_raised; /* on a bridge, or otherwise free of the ground and its roads */
} river_mix;

struct water_painter {
    double spacing_m;
    river_mix samples[PAGE_SAMPLES];
    still_water still;
};

water_painter *water_painter_create(void) {
    return memory_alloc(1, sizeof(water_painter));
}

static double into_bank_m(const water_painter *self, const spline_piece *piece) {
    return self->spacing_m <= 2 && piece->stretch == STRETCH_ON_GROUND && !piece->style.leaves_ground
               ? WATER_INTO_BANK_M
               : 0;
}

static void take_river(void *context, const spline_piece *piece, const piece_foot *feet, size_t count) {
    water_painter *self = context;
    double way = piece->style.speed_m_per_s < 0 ? -1 : 1, margin_m = into_bank_m(self, piece);
    for (const piece_foot *foot = feet; foot < feet + count; foot++) {
        river_mix *mix = &self->samples[foot->index];
        double inside = (foot->half_width + margin_m - fabs(foot->offset)) / self->spacing_m;
        double speed = way * piece->style.speed_m_per_s + SPEED_PER_ROOT_SLOPE * sqrt(fabs(foot->fall));
        bool is_innermost = mix->weight == 0 || inside > mix->innermost.inside;
        bool meets = mix->weight > 0 && fabs(foot->z - mix->surface_m) < 2 + self->spacing_m / 2;
        if (!meets && !is_innermost) continue;
        double taper = MIN(foot->from_end_m / END_TAPER_M, 1.0),
               root = (inside + WATER_FRINGE_SAMPLES) * (taper * taper + 1e-3);
        double weight = root * root + 1e-12;
        mix->weight = (meets ? mix->weight : 0) + weight;
        mix->surface_m += weight / mix->weight * (foot->z - mix->surface_m);
        mix->speed_m_per_s += weight / mix->weight * (MIN(speed, FASTEST_M_PER_S) - mix->speed_m_per_s);
        double rank = inside > 0 ? weight : inside;
        mix->innermost.inside = is_innermost ? inside : mix->innermost.inside;
        if (meets && rank <= mix->rank) continue;
        mix->rank = rank;
        mix->innermost = (water_blend){piece->id,
                                       0,
                                       piece->style.depth_m,
                                       mix->innermost.inside,
                                       way * foot->offset / self->spacing_m,
                                       {way * foot->east, way * foot->north}};
        mix->is_raised = piece->stretch == STRETCH_BRIDGE || piece->style.leaves_ground;
    }
}

static void take_road(void *context, const spline_piece *piece, const piece_foot *feet, size_t count) {
    (void)piece;
    water_painter *self = context;
    for (const piece_foot *foot = feet; foot < feet + count; foot++) {
        river_mix *mix = &self->samples[foot->index];
        if (!mix->is_raised)
            mix->innermost.inside =
                MIN(mix->innermost.inside, (fabs(foot->offset) - foot->half_width) / self->spacing_m);
    }
}

static water_blend finish_river(const water_painter *self, int32_t index) {
    const river_mix *mix = &self->samples[index];
    water_blend made = mix->innermost;
    double speed = MAX(mix->speed_m_per_s * still_water_freedom(&self->still, index, mix->surface_m), CALMEST_M_PER_S);
    double step_m = COARSE_STEP_M * self->spacing_m;
    made.surface_m = self->spacing_m > 1 ? floor(mix->surface_m / step_m) * step_m : mix->surface_m;
    made.flow_m_per_s[0] *= speed, made.flow_m_per_s[1] *= speed;
    return made;
}

static void lay_rivers(water_painter *self, const page_plan *plan, rect part, water_page *page) {
    const piece_list *rivers = &plan->pieces[SPLINE_RIVER], *roads = &plan->pieces[SPLINE_ROAD];
    rect reached = {0};
    for (size_t i = 0; i < rivers->count; i++) {
        area box = area_widen(rivers->items[i]->box, WATER_REACH_SAMPLES * self->spacing_m);
        reached = rect_union(reached, rect_intersection(part, page_key_part_within(plan->key, box)));
    }
    FOR_EACH_SAMPLE (i, reached) self->samples[i] = (river_mix){0};
    double fringe_m = WATER_FRINGE_SAMPLES * self->spacing_m;
    for (size_t i = 0; i < rivers->count; i++) {
        const spline_piece *each = rivers->items[i];
        if (each->stretch == STRETCH_TUNNEL) continue;
        piece_feet_find(each, &(foot_search){plan->key, reached, into_bank_m(self, each) + fringe_m,
                                             !each->style.leaves_ground, take_river, self});
    }
    for (size_t i = 0; i < roads->count; i++) {
        if (roads->items[i]->stretch == STRETCH_ON_GROUND)
            piece_feet_find(roads->items[i], &(foot_search){plan->key, reached, fringe_m, true, take_road, self});
    }
    still_water_find(&self->still, plan, reached);
    FOR_EACH_SAMPLE (i, reached) {
        if (self->samples[i].weight == 0) continue;
        water_blend made = finish_river(self, i);
        page->samples[i] = water_sample_make(&made);
    }
}

/* A lake's outline may run far up its shore, so a river that is higher keeps even its fringe. */
static bool lake_wins(const water_sample *own, const water_sample *other) {
    bool is_river = other->flow[0] || other->flow[1];
    bool is_higher = own->surface_mm > other->surface_mm - WATER_FLUSH_M * 1000;
    if (own->inside < 0) return !is_river && own->inside > other->inside;
    return is_higher || (!is_river && other->inside < 0);
}

static void lay_lake(water_painter *self, const layer *laid, page_key key, rect part, water_page *page) {
    float *inside_m = self->still.scratch;
    rect near = lake_measure(&laid->lake, key, part, (WATER_FRINGE_SAMPLES + 0.5) * self->spacing_m, inside_m);
    water_sample own =
        water_sample_make(&(water_blend){laid->id, laid->lake.level_m, laid->lake.depth_m, .offset = LAKE_OFFSET});
    FOR_EACH_SAMPLE (i, near) {
        if (inside_m[i] < -WATER_FRINGE_SAMPLES * self->spacing_m) continue;
        water_sample *other = &page->samples[i];
        own.inside = (int8_t)round_to_int32(inside_m[i] / self->spacing_m * WATER_UNITS_PER_SAMPLE);
        bool is_joined = other->body && abs(own.surface_mm - other->surface_mm) < 250 * self->spacing_m;
        int8_t inside = (int8_t)MAX(own.inside, other->inside);
        if (!other->body || lake_wins(&own, other)) *other = own;
        if (is_joined) other->inside = inside;
    }
}

void water_painter_run(water_painter *self, const page_plan *plan, rect part, water_page *page) {
    self->spacing_m = page_spacing_m(plan->key.level);
    for (int32_t y = part.y0; y < part.y1; y++)
        memset(&page->samples[y * PAGE_SIDE + part.x0], 0, (size_t)(part.x1 - part.x0) * sizeof(water_sample));
    lay_rivers(self, plan, part, page);
    for (size_t i = 0; i < plan->lakes.count; i++) lay_lake(self, plan->lakes.items[i], plan->key, part, page);
}
