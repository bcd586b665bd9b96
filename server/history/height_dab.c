#include "history/height_dab.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/shared.h"
#include "compose/brush_levels.h"
#include "compose/damage_report.h"
#include "compose/height_survey.h"
#include "history/effect.h"
#include "terrain/upsampling.h"

#include <string.h>

enum {
    DEPTHS = 1 - PAGE_FINEST_LEVEL,
    PATCH_SIDE_M = PAGE_SIDE >> -PAGE_FINEST_LEVEL,
    NO_LAYER = 0 /* its planes are empty in every world */
};

/* When level 0 alone can show a dab's fade. */
enum { LEAST_COARSE_FADE_MM = 4000, COARSE_ERROR_MM = 10, VAST_RADIUS_MM = 128000, VAST_FADE_MM = 32000 };

/* Samples of one level. */
typedef struct height_grid {
    int32_t level;
    rect samples;
    int32_t *mm;
} height_grid;

/* A part of the dab that is worked out on the finer levels. */
typedef struct patch {
    rect metres;
    height_grid wanted[DEPTHS]; /* by -level, from 1: what `measure` is to give afterwards */
} patch;

typedef struct height_job {
    world *real;
    const brush_dab *dab;
    const cover *above;
    int32_t finest_level, grain_level;
    bool is_smooth_enough; /* for level 0 */
    snapshot trial;        /* the world, and then the strokes so far */
    damage_place lack;

    double joint_grades[2];
    height_grid table;  /* of smooth, the heights to reach; of erode and roughen, their full differences */
    height_grid coarse; /* the differences on level 0 */
    ARRAY_OF(patch) patches;
} height_job;

static void height_grid_free(height_grid *self) {
    free(self->mm);
}

static height_grid create_grid(int32_t level, rect samples) {
    return (height_grid){level, samples, memory_alloc(rect_count(samples), sizeof(int32_t))};
}

static int32_t *grid_at(const height_grid *self, int32_t x, int32_t y) {
    return self->mm + rect_index(self->samples, x, y);
}

static int32_t limit(int64_t mm) {
    return (int32_t)clamp_integer(mm, -INT32_MAX, INT32_MAX);
}

static rect samples_in(rect metres, int32_t level) {
    int32_t scale = 1 << -level;
    return (rect){metres.x0 * scale, metres.y0 * scale, metres.x1 * scale, metres.y1 * scale};
}

static rect within_world(rect samples, int32_t level) {
    int32_t extent = WORLD_EXTENT_M << -level;
    return rect_intersection(samples, (rect){-extent, -extent, extent + 1, extent + 1});
}

/* Whether the tool moves the ground to a goal of its own, so that it wipes out detail. The others add to it. */
static bool levels_ground(const brush_dab *dab) {
    return dab->tool == BRUSH_FLATTEN || dab->tool == BRUSH_RAMP || dab->tool == BRUSH_SMOOTH;
}

static brush_levels planes_of(const height_job *self, uint32_t layer_id) {
    return (brush_levels){self->trial.strokes, layer_id, .planes = &self->above->brushed->planes};
}

/* Strokes of a tool that only adds are tried on an empty layer, so that they do not depend on what they meet. */
static uint32_t trial_layer(const height_job *self) {
    return levels_ground(self->dab) || self->dab->tool == BRUSH_ERASE ? self->above->brushed->id : NO_LAYER;
}

static height_grid survey(const height_job *self, int32_t level, rect samples) {
    composer *tool = world_get_composer(self->real);
    return (height_grid){level, samples, height_survey_read_exactly(&self->trial, tool, level, samples, self->above)};
}

/* What the dab's differences count from: the ground, or else the layer's own heights. */
static height_grid measure(height_job *self, int32_t level, rect samples) {
    if (levels_ground(self->dab)) return survey(self, level, samples);
    brush_levels planes = planes_of(self, trial_layer(self));
    height_grid own = {level, samples, brush_levels_read(&planes, PLANE_HEIGHTS, level, samples, level)};
    damage_place_gather(&self->lack, &planes.lack);
    return own;
}

/* These tools work on the level of their grain, and on all of the dab at once. */
static void tabulate(height_job *self) {
    const brush_dab *dab = self->dab;
    if (dab->tool != BRUSH_SMOOTH && dab->tool != BRUSH_ERODE && dab->tool != BRUSH_ROUGHEN) return;
    int32_t level = self->grain_level;
    rect samples = samples_in(rect_widen(brush_dab_samples(dab), BRUSH_FINE_REACH + 2), level);
    SCOPED(height_grid) ground = {.samples = rect_widen(samples, brush_margin(dab, level, self->finest_level))};
    if (brush_reads_ground(dab->tool)) ground = survey(self, level, ground.samples);
    self->table = create_grid(level, samples);
    brush_height_full_differences(dab,
                                  &(brush_ground){level, ground.samples, ground.mm, .finest_level = self->finest_level},
                                  samples, self->table.mm);
    for (int32_t y = samples.y0; dab->tool == BRUSH_SMOOTH && y < samples.y1; y++) {
        for (int32_t x = samples.x0; x < samples.x1; x++) *grid_at(&self->table, x, y) += *grid_at(&ground, x, y);
    }
}

static void find_joints(height_job *self) {
    const brush_dab *dab = self->dab;
    int32_t level = self->grain_level, spacing_mm = 1000 >> -level;
    for (int end = 0; dab->tool == BRUSH_RAMP && end < 2; end++) {
        int32_t x = (int32_t)floor_divide(end ? dab->end_mm[0] : dab->x_mm, spacing_mm),
                y = (int32_t)floor_divide(end ? dab->end_mm[1] : dab->y_mm, spacing_mm);
        rect near = rect_widen((rect){x, y, x + 1, y + 1}, brush_margin(dab, level, self->finest_level));
        SCOPED(height_grid) ground = survey(self, level, near);
        self->joint_grades[end] =
            brush_joint_grade(dab, &(brush_ground){level, near, ground.mm, .finest_level = self->finest_level}, end);
    }
}

/* `out` holds what the tool would do at full weight, but for the heights that it starts from. */
static void weigh(const brush_dab *dab, const height_grid *before, height_grid *out) {
    double spacing = page_spacing_m(out->level);
    int32_t *next = out->mm;
    for (int32_t y = out->samples.y0; y < out->samples.y1; y++) {
        for (int32_t x = out->samples.x0; x < out->samples.x1; x++, next++) {
            double full = limit((int64_t)*next - *grid_at(before, x, y));
            *next = full == 0 ? 0 : round_to_int32(full * brush_weight(dab, x * spacing, y * spacing));
        }
    }
}

/* Of the samples that were measured, before any cover. The level is no coarser than the grain. */
static height_grid find_differences(const height_job *self, const height_grid *before) {
    height_grid out = create_grid(before->level, before->samples);
    if (self->table.mm)
        upsampling_run(self->table.mm, self->table.samples, self->table.level - out.level, out.samples, out.mm);
    if (self->table.mm || self->dab->tool == BRUSH_ERASE) {
        weigh(self->dab, before, &out);
        return out;
    }
    brush_ground ground = {out.level, out.samples, before->mm, self->is_smooth_enough ? 0 : self->finest_level,
                           self->joint_grades};
    brush_height_differences(self->dab, &ground, out.samples, out.mm);
    return out;
}

static void cut_to_cover(const height_job *self, height_grid *differences) {
    SCOPED(cover) above = {differences->samples, self->above->brushed, .level = differences->level};
    cover_add_kind(&above, &self->real->now, PAGE_HEIGHT);
    cover_cut_heights(&above, world_get_composer(self->real), differences->mm);
}

/* Smoothstep bends by up to 6 / fade², and a triangle's long side then misses it by a quarter of that. A vast dab
 * would need millions of samples to mend an error of a thousandth of its height, or to sharpen a shape's pixels. */
static bool is_smooth_enough(const brush_dab *dab, const height_grid *differences) {
    double fade_mm = brush_fade_mm(dab), most_mm = 0;
    if (dab->radius_mm >= VAST_RADIUS_MM && (dab->shape || fade_mm >= VAST_FADE_MM)) return true;
    for (size_t i = 0; i < rect_count(differences->samples); i++) most_mm = MAX(most_mm, abs(differences->mm[i]));
    return fade_mm >= LEAST_COARSE_FADE_MM && 1.5e6 * most_mm / (fade_mm * fade_mm) <= COARSE_ERROR_MM;
}

/* A small dab gets its level 0 from its patches. */
static void work_out_coarse(height_job *self) {
    rect samples = brush_dab_samples(self->dab);
    if (self->grain_level < 0) {
        self->coarse = create_grid(0, rect_widen(samples, BRUSH_FINE_REACH));
        return;
    }
    SCOPED(height_grid) before = measure(self, 0, samples);
    self->is_smooth_enough = true;
    self->coarse = find_differences(self, &before);
    self->is_smooth_enough = is_smooth_enough(self->dab, &self->coarse);
    if (!self->is_smooth_enough && self->dab->tool == BRUSH_RAISE) { /* it is to be exact at its finest centre */
        height_grid_free(&self->coarse);
        self->coarse = find_differences(self, &before);
    }
    cover_cut_heights(self->above, world_get_composer(self->real), self->coarse.mm);
}

static bool has_own_detail(const height_job *self, int32_t level, rect metres) {
    brush_levels planes = planes_of(self, self->above->brushed->id);
    return brush_levels_reach(&planes, GROUP_HEIGHTS, level, rect_widen(metres, 1));
}

static bool has_detail(const height_job *self, rect metres) {
    if (self->dab->tool == BRUSH_ERASE) return has_own_detail(self, -1, metres) || has_own_detail(self, -2, metres);
    bool has_any = false;
    FOR_EACH_PAGE (key, PAGE_HEIGHT, self->finest_level, page_range_holding(samples_in(metres, self->finest_level))) {
        SCOPED(page_plan) plan = snapshot_plan(&self->real->now, key);
        for (size_t i = 0; i < plan.steps.count; i++) {
            const plan_step *step = &plan.steps.items[i];
            has_any |= step->brushwork ? step->plane_index == PLANE_HEIGHTS : step->applied->detail >> PAGE_HEIGHT & 1;
        }
    }
    return has_any;
}

static bool needs_patch(const height_job *self, rect metres) {
    const brush_dab *dab = self->dab;
    area near = area_of_rect(rect_widen(metres, BRUSH_FINE_REACH + 1));
    if (!brush_rim_may_meet(dab, 0, near)) return false;
    if (self->grain_level < 0) return true;
    if (!self->is_smooth_enough && brush_rim_may_meet(dab, dab->radius_mm - brush_fade_mm(dab), near)) return true;
    return trial_layer(self) != NO_LAYER && has_detail(self, metres);
}

/* A dab that is no wider than a patch stays in one piece. */
static void find_patches(height_job *self) {
    rect reach = rect_widen(brush_dab_samples(self->dab), BRUSH_FINE_REACH);
    bool is_small = MAX(reach.x1 - reach.x0, reach.y1 - reach.y0) <= PATCH_SIDE_M;
    int32_t west = reach.x0 - (is_small ? 0 : (int32_t)floor_remainder(reach.x0, PATCH_SIDE_M));
    int32_t south = reach.y0 - (is_small ? 0 : (int32_t)floor_remainder(reach.y0, PATCH_SIDE_M));
    for (int32_t y = south; y < reach.y1; y += PATCH_SIDE_M) {
        for (int32_t x = west; x < reach.x1; x += PATCH_SIDE_M) {
            rect metres = rect_intersection(reach, (rect){x, y, x + PATCH_SIDE_M, y + PATCH_SIDE_M});
            if (needs_patch(self, metres)) ARRAY_PUSH(&self->patches, (patch){.metres = metres});
        }
    }
}

/* A 1-2-1 tent each way, around the sample of `fine` that lies at (x, y) of the next level. */
static double filter(const height_grid *fine, int32_t x, int32_t y) {
    int64_t sum = 0;
    for (int32_t dy = -1; dy <= 1; dy++) {
        const int32_t *row = grid_at(fine, 2 * x, 2 * y + dy);
        sum += ((int64_t)row[-1] + 2 * (int64_t)row[0] + row[1]) * (dy ? 1 : 2);
    }
    return (double)sum / 16;
}

/* The heights of one level before and after the dab, and its weight there, in thousandths. */
typedef struct level_state {
    height_grid before, differences, weights;
} level_state;

static void level_state_free(level_state *self) {
    height_grid_free(&self->before);
    height_grid_free(&self->differences);
    height_grid_free(&self->weights);
}

/* A sample that its cover has cut short counts as having no weight. */
static level_state find_finest_state(height_job *self, rect samples) {
    level_state state = {.before = measure(self, self->finest_level, samples)};
    state.differences = find_differences(self, &state.before);
    state.weights = create_grid(self->finest_level, samples);
    SCOPED_MEMORY int32_t *whole = memory_alloc(rect_count(samples), sizeof *whole);
    memcpy(whole, state.differences.mm, rect_count(samples) * sizeof *whole);
    if (self->above->count) cut_to_cover(self, &state.differences);
    double spacing = page_spacing_m(self->finest_level);
    size_t i = 0;
    for (int32_t y = samples.y0; trial_layer(self) != NO_LAYER && y < samples.y1; y++) {
        for (int32_t x = samples.x0; x < samples.x1; x++, i++) {
            if (whole[i] == state.differences.mm[i])
                state.weights.mm[i] = round_to_int32(brush_weight(self->dab, x * spacing, y * spacing) * BRUSH_FULL);
        }
    }
    return state;
}

/* The next level gets the filtered differences. As far as the dab acts, it also gives up what set it apart from the
 * filtered heights, so that ground which is flat or erased on the finest level is so on all. */
static level_state find_coarser_state(height_job *self, const level_state *fine, rect samples) {
    int32_t level = fine->before.level + 1;
    level_state state = {measure(self, level, samples), create_grid(level, samples), create_grid(level, samples)};
    size_t i = 0;
    for (int32_t y = samples.y0; y < samples.y1; y++) {
        for (int32_t x = samples.x0; x < samples.x1; x++, i++) {
            double weight = filter(&fine->weights, x, y), apart = filter(&fine->before, x, y) - state.before.mm[i];
            double change = filter(&fine->differences, x, y) + apart * weight / BRUSH_FULL;
            state.differences.mm[i] = round_to_int32(clamp(change, -INT32_MAX, INT32_MAX));
            state.weights.mm[i] = round_to_int32(weight);
        }
    }
    return state;
}

/* Each level has the border that the filters of the coarser ones need. */
static rect bordered(const patch *part, int32_t level) {
    return rect_widen(samples_in(part->metres, level), (1 << -level) - 1);
}

static void work_out_patch(height_job *self, patch *part) {
    SCOPED(level_state) state = find_finest_state(self, bordered(part, self->finest_level));
    for (int32_t level = self->finest_level; level < 0; level++) {
        rect own = within_world(samples_in(part->metres, level), level);
        part->wanted[-level] = create_grid(level, own);
        int32_t *next = part->wanted[-level].mm;
        for (int32_t y = own.y0; y < own.y1; y++) {
            for (int32_t x = own.x0; x < own.x1; x++)
                *next++ = limit((int64_t)*grid_at(&state.before, x, y) + *grid_at(&state.differences, x, y));
        }
        if (level == -1 && self->grain_level == 0) return;
        level_state coarser = find_coarser_state(self, &state, bordered(part, level + 1));
        level_state_free(&state);
        state = coarser;
    }
    rect own = within_world(part->metres, 0);
    for (int32_t y = own.y0; y < own.y1; y++) {
        for (int32_t x = own.x0; x < own.x1; x++) *grid_at(&self->coarse, x, y) = *grid_at(&state.differences, x, y);
    }
}

/* Writes a stroke, and lays it on the trial if a finer level is yet to be measured. */
static status add_stroke(height_job *self, const height_grid *differences, buffer *effects, fault *why) {
    int32_t index = plane_on_level(PLANE_HEIGHTS, differences->level);
    grid_codec *codec = self->real->codec;
    rect changed = effect_write_heights(effects, codec, 0, plane_sheet(self->above->brushed->id, index),
                                        differences->samples, differences->mm);
    if (rect_is_empty(changed) || !self->patches.count || differences->level == self->finest_level) return STATUS_OK;
    brush_stroke tried = {plane_sheet(trial_layer(self), index), differences->samples, differences->mm, .sign = 1};
    return brushwork_add(self->trial.strokes, &tried, codec, why);
}

/* Turns what a patch wants on one level into what it lacks. */
static void subtract_present(height_job *self, height_grid *wanted) {
    SCOPED(height_grid) present = measure(self, wanted->level, wanted->samples);
    for (size_t i = 0; i < rect_count(wanted->samples); i++)
        wanted->mm[i] = limit((int64_t)wanted->mm[i] - present.mm[i]);
}

static status write_levels(height_job *self, buffer *effects, fault *why) {
    tabulate(self);
    find_joints(self);
    work_out_coarse(self);
    find_patches(self);
    for (size_t i = 0; i < self->patches.count; i++) work_out_patch(self, &self->patches.items[i]);
    TRY(add_stroke(self, &self->coarse, effects, why));
    for (int32_t depth = 1; depth <= -self->finest_level; depth++) {
        for (size_t i = 0; i < self->patches.count; i++) {
            subtract_present(self, &self->patches.items[i].wanted[depth]);
            TRY(add_stroke(self, &self->patches.items[i].wanted[depth], effects, why));
        }
    }
    return STATUS_OK;
}

/* All there is to do in a world of 1 m. */
static void write_level_0(height_job *self, buffer *effects) {
    const brush_dab *dab = self->dab;
    composer *tool = world_get_composer(self->real);
    rect samples = brush_dab_samples(dab);
    if (dab->tool == BRUSH_ERASE) {
        SCOPED(height_grid) before = measure(self, 0, samples);
        self->coarse = find_differences(self, &before);
    } else {
        SCOPED(height_grid) ground = {.samples = rect_widen(samples, brush_margin(dab, 0, 0))};
        if (brush_reads_ground(dab->tool))
            ground.mm = height_survey_read(&self->trial, tool, ground.samples, self->above);
        self->coarse = create_grid(0, samples);
        brush_height_differences(dab, &(brush_ground){0, ground.samples, .mm = ground.mm}, samples, self->coarse.mm);
    }
    cover_cut_heights(self->above, tool, self->coarse.mm);
    effect_write_stroke(effects, self->real->codec, plane_sheet(self->above->brushed->id, PLANE_HEIGHTS), samples,
                        self->coarse.mm, NULL);
}

/* Erasing also takes the detail that a world keeps from when it was finer. */
static int32_t find_finest_level(const height_job *self) {
    int32_t finest = layer_stack_finest_level(self->real->now.stack);
    for (int32_t level = PAGE_FINEST_LEVEL; self->dab->tool == BRUSH_ERASE && level < finest; level++) {
        if (has_own_detail(self, level, brush_dab_samples(self->dab))) return level;
    }
    return finest;
}

status height_dab_write(world *target, const brush_dab *dab, const cover *above, buffer *effects, fault *why) {
    height_job job = {target, dab, above, .trial = target->now};
    job.finest_level = find_finest_level(&job);
    job.grain_level = brush_grain_level(dab, job.finest_level);
    status result = STATUS_OK;
    if (job.finest_level == 0) {
        write_level_0(&job, effects);
    } else {
        job.trial.strokes = brushwork_branch(target->now.strokes);
        result = write_levels(&job, effects, why);
        shared_release(job.trial.strokes);
    }
    for (size_t i = 0; i < job.patches.count * DEPTHS; i++)
        height_grid_free(&job.patches.items[i / DEPTHS].wanted[i % DEPTHS]);
    free(job.patches.items);
    height_grid_free(&job.table);
    height_grid_free(&job.coarse);
    TRY(result);
    return damage_report_refuse(&target->now, job.lack, why);
}
