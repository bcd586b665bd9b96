#include "compose/composer.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/shared.h"
#include "compose/brush_painter.h"
#include "compose/fine_heights.h"
#include "compose/photo_painter.h"
#include "compose/river_painter.h"
#include "compose/road_painter.h"
#include "compose/scatter_painter.h"
#include "compose/stamp_painter.h"
#include "compose/surface_painter.h"
#include "compose/water_painter.h"
#include "terrain/any_page.h"

#include <math.h>
#include <string.h>

enum { SURFACE_EMERGES_MM = 250, CACHE_LINE_BYTES = 64 };

typedef void page_composer(composer *self, const page_plan *plan, rect part, void *page);
static page_composer compose_heights, compose_surface, compose_photo, compose_water, compose_scatter;

/* How each kind of page is composed. Those that walk the layers also say how stamps and brush layers act on them,
 * beside the heights that any may need. A brushed kind is planned as the kind that has the stamps too. */
static const struct {
    page_composer *compose;
    void (*lay_surface)(stamp_viewer *viewer, const stamp *painted, page_key key, rect part, const float *weights,
                        void *page);
    void (*lay_planes)(const plan_step *steps, size_t count, double opacity, rect part, void *page);
} painters[PAGE_KIND_COUNT] = {
    [PAGE_HEIGHT] = {compose_heights, NULL, brush_painter_holes},
    [PAGE_SPLAT] = {compose_surface, surface_painter_splat, brush_painter_paint},
    [PAGE_COLOR] = {compose_surface, surface_painter_color, brush_painter_tint},
    [PAGE_PHOTO] = {.compose = compose_photo},
    [PAGE_WATER] = {.compose = compose_water},
    [PAGE_SCATTER] = {.compose = compose_scatter},
};

/* The page itself, or a group that is being composed alone. */
typedef struct sheet {
    canvas target;
    const layer *group;
    rect part;
    float opacity; /* of all the groups down to this one */
} sheet;

struct composer {
    const kernels *loops;
    stamp_painter *painter;
    road_painter *roads;
    stamp_viewer viewer;
    fine_heights *fine; /* these three are made when first needed */
    river_painter *rivers;
    water_painter *water;
    const page_plan *plan;
    sheet sheets[MISSION_MAX_DEPTH + 1]; /* each group's memory is made when first needed */
    int depth;

    void *page;
    bool needs_heights;
    damage_place lack;
    int32_t heights_under_surface[PAGE_SAMPLES], heights_before[PAGE_SAMPLES];
    float weights[PAGE_SAMPLES], corner_weights[PAGE_SAMPLES];
};

void page_plan_free(page_plan *self) {
    for (size_t i = 0; i < self->steps.count; i++) shared_release(self->steps.items[i].brushwork);
    free(self->steps.items);
    free(self->lakes.items);
    free(self->pools.items);
    for (int kind = 0; kind < SPLINE_KIND_COUNT; kind++) piece_list_free(&self->pieces[kind]);
    for (size_t i = 0; i < self->coarser_count; i++) page_plan_free(&self->coarser[i]);
    free(self->coarser);
    for (size_t i = 0; i < self->holed.count; i++) page_plan_free(&self->holed.items[i]);
    free(self->holed.items);
    shared_release(self->stack);
    *self = (page_plan){0};
}

composer *composer_create(const kernels *loops) {
    composer *self = memory_alloc(1, sizeof *self);
    self->loops = loops;
    self->roads = road_painter_create(loops);
    self->viewer.reader.codec = grid_codec_create();
    self->painter = stamp_painter_create(loops, &self->viewer);
    return self;
}

void composer_destroy(composer *self) {
    free(self->painter);
    road_painter_destroy(self->roads);
    free(self->fine);
    river_painter_destroy(self->rivers);
    free(self->water);
    stamp_viewer_free(&self->viewer);
    for (size_t i = 1; i < COUNT_OF(self->sheets); i++) {
        free(self->sheets[i].target.mm);
        free(self->sheets[i].target.cover);
    }
    free(self);
}

static void add_brushwork(const brush_samples *differences, double opacity, rect part, int32_t *mm) {
    for (int32_t y = part.y0; y < part.y1; y++) {
        const int32_t *band = differences->bands[y / BRUSH_BAND_ROWS];
        const int32_t *added = band ? band + y % BRUSH_BAND_ROWS * PAGE_SIDE : NULL;
        for (int32_t x = part.x0, i = y * PAGE_SIDE + x; added && x < part.x1; x++, i++) {
            int64_t sum = (int64_t)mm[i] + (opacity == 1 ? added[x] : round_to_int32(added[x] * opacity));
            mm[i] = (int32_t)clamp_integer(sum, -HEIGHT_MAX_MM, HEIGHT_MAX_MM);
        }
    }
}

/* Takes in the south-western corners of the cells that `ground` reaches, since those hold their holes. */
static area with_cell_corners(area ground, page_key key) {
    return (area){ground.x0 - page_spacing_m(key.level), ground.y0 - page_spacing_m(key.level), ground.x1, ground.y1};
}

/* Opens the group, after those around it that are not open yet. `first` is the first step inside it. */
static void open_group(composer *self, const layer *group, const plan_step *first) {
    if (group == self->sheets[self->depth].group) return;
    open_group(self, group->group, first);
    const page_plan *plan = self->plan;
    area bounds = AREA_NONE;
    for (; first < plan->steps.items + plan->steps.count && layer_holds(group, first->applied); first++) {
        if (first->applied->kind == LAYER_STAMP) bounds = area_union(bounds, first->applied->stamp.bounds);
    }
    rect part = rect_intersection(self->sheets[self->depth].part,
                                  page_key_part_within(plan->key, with_cell_corners(bounds, plan->key)));
    sheet *top = &self->sheets[++self->depth];
    if (!top->target.mm)
        top->target = (canvas){memory_alloc(PAGE_SAMPLES, sizeof(int32_t)), memory_alloc(PAGE_SAMPLES, sizeof(float))};
    top->group = group;
    top->part = part;
    top->opacity = top[-1].opacity * (float)group->members.opacity;
    for (int32_t y = part.y0; y < part.y1; y++) {
        memset(top->target.mm + y * PAGE_SIDE + part.x0, 0, (size_t)(part.x1 - part.x0) * sizeof(int32_t));
        memset(top->target.cover + y * PAGE_SIDE + part.x0, 0, (size_t)(part.x1 - part.x0) * sizeof(float));
    }
}

/* How far a group moves the ground. Its heights have faded along with its cover already, so the cover is applied only
 * to what they meet; otherwise a falloff would count twice. */
static double group_change(blend_mode blend, double below, double own, double cover) {
    double replacing = own - cover * below;
    if (blend == BLEND_ADD) return own;
    if (blend == BLEND_SUBTRACT) return -own;
    if (blend == BLEND_MULTIPLY) return below * (own / 1000 - cover);
    if (blend == BLEND_MIN) return MIN(replacing, 0.0);
    return blend == BLEND_MAX ? MAX(replacing, 0.0) : replacing;
}

static void close_group(composer *self) {
    const sheet *top = &self->sheets[self->depth--];
    canvas from = top->target, to = self->sheets[self->depth].target;
    const layer *group = top->group;
    for (int32_t y = top->part.y0; y < top->part.y1; y++) {
        for (int32_t i = y * PAGE_SIDE + top->part.x0; i < y * PAGE_SIDE + top->part.x1; i++) {
            double own = from.mm[i] * group->members.height_scale + from.cover[i] * group->members.lift_mm;
            double change = group->members.opacity * group_change(group->members.blend, to.mm[i], own, from.cover[i]);
            to.mm[i] += round_to_int32(clamp(change, -HEIGHT_MAX_MM - to.mm[i], HEIGHT_MAX_MM - to.mm[i]));
            if (to.cover) to.cover[i] += (float)group->members.opacity * from.cover[i] * (1 - to.cover[i]);
        }
    }
}

/* A cell up to level 0 is judged at its centre. A coarser one is a hole only if the stamp acts fully on all its
 * corners. */
static void cut_hole(composer *self, const stamp *cutter, const sheet *top, rect part, uint8_t *holes) {
    static const float centre[2] = {0.5f, 0.5f}, corners[4][2] = {{0, 0}, {1, 0}, {0, 1}, {1, 1}};
    page_key key = self->plan->key;
    float least = key.level > 0 ? 0.999f * MAX(cutter->rule.opacity * top->opacity, 0.5f) : 0.5f;
    stamp_painter_weigh(self->painter, cutter, key, part, centre, top->target.mm, self->weights);
    for (int corner = 0; corner < (key.level > 0 ? 4 : 0); corner++) {
        stamp_painter_weigh(self->painter, cutter, key, part, corners[corner], top->target.mm, self->corner_weights);
        FOR_EACH_SAMPLE (i, part) self->weights[i] = MIN(self->weights[i], self->corner_weights[i]);
    }
    FOR_EACH_SAMPLE (i, part) holes[i / 8] |= (uint8_t)((self->weights[i] * top->opacity >= least) << (i % 8));
}

static void apply_holes(composer *self, const stamp *applied, const sheet *top) {
    if (!stamp_has_holes(applied)) return;
    page_key key = self->plan->key;
    rect part = rect_intersection(top->part, page_key_part_within(key, with_cell_corners(applied->bounds, key)));
    if (rect_is_empty(part)) return;
    uint8_t *holes = ((height_page *)self->page)->holes;
    if (applied->is_hole)
        cut_hole(self, applied, top, part, holes);
    else
        surface_painter_holes(&self->viewer, applied, key, part, holes);
}

static bool brings_surface(const layer *applied, page_kind kind) {
    const stamp_surface *surface = applied->kind == LAYER_STAMP ? applied->stamp.surface : NULL;
    return surface && (surface->has_materials || (kind == PAGE_COLOR && surface->has_colors));
}

/* Under min and max, the surface shows only where the stamp's own ground does. */
static void apply_with_surface(composer *self, const stamp *applied, const sheet *top) {
    page_key key = self->plan->key;
    rect part = rect_intersection(top->part, page_key_part_within(key, applied->bounds));
    if (rect_is_empty(part)) return;
    const int32_t *mm = top->target.mm;
    stamp_painter_weigh(self->painter, applied, key, part, (float[]){0, 0}, mm, self->weights);
    FOR_EACH_SAMPLE (i, part) self->weights[i] *= top->opacity, self->heights_before[i] = mm[i];
    if (self->needs_heights) stamp_painter_apply(self->painter, applied, key, part, top->target);
    if (stamp_is_conditional(applied)) {
        FOR_EACH_SAMPLE (i, part)
            self->weights[i] *=
                (float)MIN(abs(mm[i] - self->heights_before[i]), SURFACE_EMERGES_MM) / SURFACE_EMERGES_MM;
    }
    painters[key.kind].lay_surface(&self->viewer, applied, key, part, self->weights, self->page);
}

static void take_step(composer *self, const plan_step *step) {
    const layer *applied = step->applied;
    page_kind kind = self->plan->key.kind;
    bool has_surface = painters[kind].lay_surface && brings_surface(applied, kind);
    if (!has_surface && !self->needs_heights) return;
    while (!layer_holds(self->sheets[self->depth].group, applied)) close_group(self);
    open_group(self, applied->group, step);
    const sheet *top = &self->sheets[self->depth];
    if (step->brushwork) {
        add_brushwork(step->brushwork, applied->brush_opacity, top->part, top->target.mm);
    } else if (applied->kind == LAYER_LAKE) {
        if (applied->lake.depth_m > 0 && !applied->group) /* a group's heights are its own, and have no level */
            lake_dig(&applied->lake, self->plan->key, top->part,
                     stamp_presence(applied->narrow_m, self->plan->key.level), self->weights, top->target.mm);
    } else if (has_surface) {
        apply_with_surface(self, &applied->stamp, top);
    } else {
        if (kind == PAGE_HEIGHT) apply_holes(self, &applied->stamp, top);
        stamp_painter_apply(self->painter, &applied->stamp, self->plan->key, top->part, top->target);
    }
}

/* Returns the heights to compose on. */
static int32_t *clear(composer *self, rect part) {
    page_kind kind = self->plan->key.kind;
    height_page *heights = self->page;
    if (page_kind_rows[kind].default_sample) {
        any_page_clear(kind, part, self->page);
    } else if (rect_count(part) == PAGE_SAMPLES) {
        memset(heights->holes, 0, sizeof heights->holes);
    } else {
        FOR_EACH_SAMPLE (i, part) heights->holes[i / 8] &= (uint8_t) ~(1 << (i % 8));
    }
    int32_t *mm = kind == PAGE_HEIGHT ? heights->mm : self->heights_under_surface, base_mm = self->plan->base_mm;
    FOR_EACH_SAMPLE (i, part) mm[i] = base_mm;
    return mm;
}

/* Materials only cover colour, so without a source of it a page of colours is empty whatever the heights. */
static bool needs_heights(const page_plan *plan) {
    bool follows = false, has_content = plan->key.kind != PAGE_COLOR;
    for (size_t i = 0; i < plan->steps.count; i++) {
        const layer *each = plan->steps.items[i].applied;
        follows |= layer_surface_follows_heights(each);
        has_content |= each->kind == LAYER_STAMP ? each->stamp.surface && each->stamp.surface->has_colors
                                                 : plan->steps.items[i].plane_index != 0;
    }
    return follows && has_content;
}

static void begin(composer *self, const page_plan *plan, rect part, void *page) {
    self->plan = plan;
    self->page = page;
    if (!self->lack.is_set) self->lack = plan->lack;
    self->needs_heights = plan->key.kind == PAGE_HEIGHT || needs_heights(plan);
    self->sheets[0] = (sheet){{clear(self, part), NULL}, NULL, part, 1};
}

/* Layers lie scattered in memory, and a coarse page spends little time on each of thousands. */
static void prefetch_layer(const layer *next) {
    for (size_t at = 0; at < sizeof *next; at += CACHE_LINE_BYTES) __builtin_prefetch((const char *)next + at);
}

static void take_steps(composer *self, size_t start, size_t end) {
    const page_plan *plan = self->plan;
    for (size_t i = start, count; i < end; i += count) {
        const plan_step *first = &plan->steps.items[i];
        if (i + 2 < end) prefetch_layer(first[2].applied);
        for (count = 1; first->plane_index && i + count < end && first[count].applied == first->applied;) count++;
        if (first->plane_index)
            painters[plan->key.kind].lay_planes(first, count, first->applied->brush_opacity, self->sheets[0].part,
                                                self->page);
        else
            take_step(self, first);
    }
    while (self->depth) close_group(self);
    raster_reader_rest(&self->viewer.reader);
}

/* Lays what lies above all layers, and quantizes. */
static void finish_heights(composer *self, rect part, height_page *heights) {
    if (self->plan->pieces[SPLINE_RIVER].count) {
        if (!self->rivers) self->rivers = river_painter_create(self->loops);
        river_painter_apply(self->rivers, self->plan, part, heights->mm);
    }
    road_painter_apply(self->roads, &self->plan->pieces[SPLINE_ROAD], self->plan->key, part, heights->mm);
    heights->step_mm = self->plan->step_mm;
    heights->detail = self->plan->detail;
    for (int32_t y = part.y0; y < part.y1; y++)
        self->loops->quantize(heights->mm + y * PAGE_SIDE + part.x0, (size_t)(part.x1 - part.x0), heights->step_mm);
}

/* Stamps that a later one replaces need not be composed, unless they cut holes. */
static size_t first_shown_step(const page_plan *plan) {
    size_t first = 0;
    for (size_t i = 0; i < plan->steps.count; i++) {
        const layer *each = plan->steps.items[i].applied;
        if (each->kind != LAYER_STAMP || stamp_has_holes(&each->stamp)) break;
        if (i && !each->group && stamp_painter_replaces_all(&each->stamp, plan->key)) first = i;
    }
    return first;
}

static void run_steps(composer *self, const page_plan *plan, size_t start, size_t end, rect part, height_page *page) {
    self->plan = plan;
    self->page = page;
    self->sheets[0] = (sheet){{page->mm, NULL}, NULL, part, 1};
    take_steps(self, start, end);
}

static void compose_heights(composer *self, const page_plan *plan, rect part, void *page) {
    begin(self, plan, part, page);
    if (plan->coarser) {
        if (!self->fine) self->fine = fine_heights_create(run_steps, self);
        fine_heights_compose(self->fine, plan, part, page);
        self->plan = plan;
    } else {
        take_steps(self, first_shown_step(plan), plan->steps.count);
    }
    finish_heights(self, part, page);
}

static void compose_surface(composer *self, const page_plan *plan, rect part, void *page) {
    begin(self, plan, part, page);
    take_steps(self, 0, plan->steps.count);
}

static void compose_photo(composer *self, const page_plan *plan, rect part, void *page) {
    if (!self->lack.is_set) self->lack = plan->lack;
    photo_painter_run(&self->viewer.reader, plan, part, page);
}

static void compose_water(composer *self, const page_plan *plan, rect part, void *page) {
    if (!self->water) self->water = water_painter_create();
    water_painter_run(self->water, plan, part, page);
}

static void compose_scatter(composer *self, const page_plan *plan, rect part, void *page) {
    if (!self->lack.is_set) self->lack = plan->lack;
    scatter_painter_run(self->painter, plan, part, self->weights, page);
    raster_reader_rest(&self->viewer.reader);
    SCOPED_MEMORY height_page *heights = plan->holed.count ? memory_alloc(1, sizeof *heights) : NULL;
    for (size_t i = 0; i < plan->holed.count; i++) {
        const page_plan *finer = &plan->holed.items[i];
        rect under = scatter_painter_part_under(plan->key, part, finer->key);
        if (rect_is_empty(under)) continue;
        composer_run(self, finer, under, heights);
        scatter_painter_open(plan->key, finer->key, heights, under, page);
    }
}

void composer_run(composer *self, const page_plan *plan, rect part, void *page) {
    painters[plan->key.kind].compose(self, plan, part, page);
}

static size_t count_bedrock_steps(const page_plan *plan) {
    size_t count = 0;
    while (count < plan->steps.count && !plan->steps.items[count].brushwork) count++;
    return count;
}

bool page_plan_has_bedrock(const page_plan *self) {
    for (size_t i = count_bedrock_steps(self); i < self->steps.count; i++) {
        if (!self->steps.items[i].brushwork) return false;
    }
    return self->key.kind == PAGE_HEIGHT && !self->coarser;
}

void composer_find_bedrock(composer *self, const page_plan *plan, rect part, height_page *out) {
    begin(self, plan, part, out);
    take_steps(self, first_shown_step(plan), count_bedrock_steps(plan));
}

void composer_run_on_bedrock(composer *self, const page_plan *plan, const height_page *bedrock, rect part,
                             height_page *page) {
    begin(self, plan, part, page);
    FOR_EACH_SAMPLE (i, part) {
        page->mm[i] = bedrock->mm[i];
        page->holes[i / 8] |= (uint8_t)(bedrock->holes[i / 8] & (1 << (i % 8)));
    }
    take_steps(self, count_bedrock_steps(plan), plan->steps.count);
    finish_heights(self, part, page);
}

damage_place composer_take_lack(composer *self) {
    damage_place first = {0};
    damage_place_gather(&first, &self->lack);
    damage_place_gather(&first, &self->viewer.reader.lack);
    return first;
}
