/* In a finer world, level 0 takes as much of a dab as it can show: all of a soft one, and the core of a hard one. The
 * rest goes to the finest level, which masks those samples. A sample that is masked stays so, and each later dab moves
 * it too. That way an undo can tell who has been there since. */
#include "history/plane_dab.h"

#include "base/memory.h"
#include "compose/brush_levels.h"
#include "compose/cover.h"
#include "compose/damage_report.h"
#include "history/effect.h"

#include <string.h>

enum {
    LEAST_COARSE_FADE_MM = 8000,  /* triangles of 1 m miss such a fade by 6 parts in 255 at most */
    LEAST_COARSE_PIXEL_MM = 4000, /* of a shape */
    SAMPLE_REACH_MM = 1500        /* how far a sample of level 0 shows on finer levels */
};

/* What a dab does to one group of planes. */
typedef struct group_job {
    world *real;
    const brush_dab *dab;
    const layer *brushed;
    plane_group group;
    int32_t finest_level;
    plane_set *planes; /* the layer's, with those that the dab adds */
    brush_levels *held;
    buffer *effects;

    bool has_fine_rim;
    brush_dab core;  /* what the levels above the finest take */
    brush_dab inner; /* where that alone is right, if there is a fine rim */
} group_job;

/* Some samples of one level, and how far the dab moves each. */
typedef struct weighed_part {
    int32_t level;
    rect samples;
    double *weights;
    int32_t *mask; /* as it was; NULL for zeros */
} weighed_part;

static void weighed_part_free(weighed_part *self) {
    free(self->weights);
    free(self->mask);
}

static bool changes_group(brush_tool tool, plane_group group) {
    return tool == BRUSH_ERASE || group == brush_plane_group(tool);
}

/* What the tool moves a plane of level 0 towards. False for a plane that it leaves alone. */
static bool find_goal(const group_job *self, int32_t index, int32_t *goal) {
    const brush_dab *dab = self->dab;
    *goal = 0;
    if (dab->tool == BRUSH_PAINT && index == PLANE_PAINT + dab->material) *goal = PAINT_FULL;
    if (dab->tool == BRUSH_TINT && index >= PLANE_TINT && index < PLANE_TINT + TINT_PLANES)
        *goal = index < PLANE_TINT + 3 ? dab->rgb[index - PLANE_TINT] * (PAINT_FULL / 255) : PAINT_FULL;
    if ((dab->tool == BRUSH_HOLE && index == PLANE_HOLES) || (dab->tool == BRUSH_FILL && index == PLANE_FILLS))
        *goal = CELL_FULL;
    if (brush_is_for_plants(dab->tool) && index == PLANE_PLANTS + (int32_t)dab->scatter)
        *goal = dab->tool == BRUSH_PLANT ? PAINT_FULL : -PAINT_FULL;
    return plane_get_group(index) == self->group && (*goal || plane_set_has(self->planes, index));
}

/* A dab for one scatter leaves the others' planes as they are. An undo still needs to know what those held. */
static bool is_only_witnessed(const group_job *self, int32_t goal) {
    return brush_is_for_plants(self->dab->tool) && self->dab->scatter && !goal;
}

static void find_core(group_job *self) {
    const brush_dab *dab = self->dab;
    double fade_mm = self->group == GROUP_CELLS && !dab->shape ? 0 : brush_fade_mm(dab);
    self->core = *dab;
    self->has_fine_rim =
        self->finest_level < 0 && fade_mm < (dab->shape ? LEAST_COARSE_PIXEL_MM : LEAST_COARSE_FADE_MM);
    if (!self->has_fine_rim) return;
    self->core.radius_mm = dab->shape ? 0 : dab->radius_mm - (int32_t)fade_mm - SAMPLE_REACH_MM;
    self->core.hardness = BRUSH_FULL, self->core.shape = NULL;
    self->inner = self->core;
    self->inner.radius_mm -= SAMPLE_REACH_MM;
}

static double weight_of(const group_job *self, const brush_dab *dab, int32_t level, int32_t x, int32_t y) {
    double spacing = page_spacing_m(level);
    return self->group == GROUP_CELLS ? brush_takes_cell(dab, (x + 0.5) * spacing, (y + 0.5) * spacing)
                                      : brush_weight(dab, x * spacing, y * spacing);
}

/* On the finest level, the dab acts on the samples that are masked and on its rim. On others below 0, on the former. */
static bool weigh(const group_job *self, bool is_on_rim, weighed_part *part) {
    const brush_dab *dab = part->level > self->finest_level ? &self->core : self->dab;
    part->weights = memory_alloc(rect_count(part->samples), sizeof *part->weights);
    bool has_any = false;
    size_t i = 0;
    for (int32_t y = part->samples.y0; y < part->samples.y1; y++) {
        for (int32_t x = part->samples.x0; x < part->samples.x1; x++, i++) {
            if (!part->level || (part->mask && part->mask[i]) ||
                (is_on_rim && weight_of(self, &self->inner, part->level, x, y) == 0))
                part->weights[i] = weight_of(self, dab, part->level, x, y);
            has_any |= part->weights[i] > 0;
        }
    }
    return has_any;
}

static void cut_to_cover(const group_job *self, weighed_part *part) {
    if (self->group == GROUP_CELLS || self->group == GROUP_PLANTS) return;
    page_kind kind = plane_group_page_kind(self->group);
    SCOPED(cover) above = {part->samples, self->brushed, .level = part->level};
    cover_add_kind(&above, &self->real->now, kind);
    SCOPED_MEMORY float *shown = cover_measure(&above, world_get_composer(self->real), kind);
    for (size_t i = 0; shown && i < rect_count(part->samples); i++) part->weights[i] *= shown[i];
}

static int32_t step_towards(int32_t value, int32_t goal, double weight) {
    return round_to_int32(clamp(((double)goal - value) * weight, -INT32_MAX, INT32_MAX));
}

/* The mask afterwards: it gains each sample that the dab changes. The caller frees it. */
static int32_t *extend_mask(const group_job *self, const weighed_part *part) {
    size_t count = rect_count(part->samples);
    int32_t *mask = memory_alloc(count, sizeof *mask);
    if (part->mask) memcpy(mask, part->mask, count * sizeof *mask);
    for (int32_t index = 0, goal; index < PLANE_MASKS; index++) {
        if (!find_goal(self, index, &goal)) continue;
        SCOPED_MEMORY int32_t *seen = brush_levels_read(self->held, index, part->level, part->samples, part->level);
        for (size_t i = 0; i < count; i++) {
            if (step_towards(seen[i], goal, part->weights[i])) mask[i] = CELL_FULL;
        }
    }
    return mask;
}

/* `results` become the plane's, and `before` may be NULL for zeros. */
static void write_plane(const group_job *self, stroke_sink *sink, int32_t index, const int32_t *before,
                        int32_t *results) {
    size_t count = rect_count(sink->samples);
    SCOPED_MEMORY int32_t *differences = memory_alloc(count, sizeof *differences);
    int32_t any = 0;
    for (size_t i = 0; i < count; i++)
        any |= differences[i] =
            (int32_t)clamp_integer((int64_t)results[i] - (before ? before[i] : 0), -INT32_MAX, INT32_MAX);
    if (any) plane_set_add(self->planes, index);
    stroke_sink_add(sink, index, differences, results);
}

/* A sample that is newly masked starts from what the coarser levels showed there. */
static void write_part(const group_job *self, const weighed_part *part) {
    stroke_sink sink = {self->effects, self->real->codec, self->brushed->id, .samples = part->samples};
    SCOPED_MEMORY int32_t *mask = part->level ? extend_mask(self, part) : NULL;
    for (int32_t index = 0, goal; index < PLANE_MASKS; index++) {
        if (!find_goal(self, index, &goal)) continue;
        int32_t own = plane_on_level(index, part->level);
        SCOPED_MEMORY int32_t *before = brush_levels_read_own(self->held, own, part->samples);
        if (!before && !goal && !mask) continue;
        SCOPED_MEMORY int32_t *values = brush_levels_read(self->held, index, part->level, part->samples, part->level);
        for (size_t i = 0; i < rect_count(part->samples) && !is_only_witnessed(self, goal); i++)
            values[i] = mask && !mask[i] ? 0 : values[i] + step_towards(values[i], goal, part->weights[i]);
        if (goal) plane_set_add(self->planes, index);
        write_plane(self, &sink, own, before, values);
    }
    if (mask) write_plane(self, &sink, plane_mask(self->group, part->level), part->mask, mask);
    stroke_sink_finish(&sink);
}

static void act_on(const group_job *self, int32_t level, rect samples) {
    double spacing = page_spacing_m(level);
    area ground = {samples.x0 * spacing, samples.y0 * spacing, samples.x1 * spacing, samples.y1 * spacing};
    if (!brush_rim_may_meet(self->dab, 0, ground)) return;
    bool is_on_rim = self->has_fine_rim && level == self->finest_level &&
                     brush_rim_may_meet(self->dab, self->inner.radius_mm, ground);
    SCOPED(weighed_part) part = {level, .samples = samples};
    if (level) part.mask = brush_levels_read_own(self->held, plane_mask(self->group, level), samples);
    if ((level && !part.mask && !is_on_rim) || !weigh(self, is_on_rim, &part)) return;
    cut_to_cover(self, &part);
    write_part(self, &part);
}

/* Finer levels than the world's own may hold work from when it was finer. */
static void write_group(group_job *self) {
    if (self->group == GROUP_PLANTS) self->finest_level = 0;
    find_core(self);
    act_on(self, 0, brush_dab_samples(self->dab));
    for (int32_t level = -1; level >= PAGE_FINEST_LEVEL; level--) {
        if (level != self->finest_level && !plane_set_has(self->planes, plane_mask(self->group, level))) continue;
        rect samples = brush_dab_samples_on(self->dab, level);
        if (MAX(samples.x1 - samples.x0, samples.y1 - samples.y0) <= PAGE_SIDE) {
            act_on(self, level, samples);
            continue;
        }
        FOR_EACH_PAGE (key, PAGE_HEIGHT, level, page_range_holding(samples))
            act_on(self, level, rect_intersection(samples, page_key_samples(key)));
    }
}

static void declare_planes(const mission *objects, uint32_t layer_id, const plane_set *planes, buffer *effects) {
    mission *scratch = mission_create();
    effect_write_planes(effects, mission_add_copy(&scratch->top, mission_get(objects, layer_id)), planes);
    mission_destroy(scratch);
}

status plane_dab_write(world *target, const layer *brushed, const brush_dab *dab, buffer *effects, fault *why) {
    plane_set planes = brushed->planes;
    brush_levels held = {target->now.strokes, brushed->id, .planes = &brushed->planes};
    int32_t finest_level = layer_stack_finest_level(target->now.stack);
    for (plane_group group = GROUP_CELLS; group < GROUP_COUNT; group++) {
        if (changes_group(dab->tool, group))
            write_group(&(group_job){target, dab, brushed, group, finest_level, &planes, &held, .effects = effects});
    }
    declare_planes(target->now.objects, brushed->id, &planes, effects);
    return damage_report_refuse(&target->now, held.lack, why);
}
