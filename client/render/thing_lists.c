#include "render/thing_lists.h"

#include "base/numbers.h"

#include <math.h>

/* How many pixels a level may depart by. Nobody can tell where a leaf should have been. */
#define SOLID_ERROR_PIXELS 1.2f
#define LEAFY_ERROR_PIXELS 5.0f
#define LEAFY_SHADOW_ERROR_M 0.6f
#define LEAST_DETAIL 0.08f

enum { DETAIL_STEPS = 8 };

static void empty(thing_batch *batch) {
    run_lists *all[] = {&batch->meshes, &batch->grass, &batch->stands};
    for (size_t i = 0; i < COUNT_OF(all); i++) all[i]->long_runs.count = all[i]->short_runs.count = 0;
    batch->cards.count = 0;
}

static void free_batch(thing_batch *batch) {
    quad_runs_free(&batch->meshes);
    quad_runs_free(&batch->grass);
    quad_runs_free(&batch->stands);
    free(batch->cards.items);
}

void thing_lists_begin(thing_lists *self, const scene *seen, const shadow_map *shadows) {
    for (int i = 0; i < DEPTH_SLICES; i++) empty(&self->slices[i]);
    for (int i = 0; i < MAX_CASCADES; i++) empty(&self->cascades[i]);
    self->seen_things.count = self->instances = 0;
    self->seen = seen;
    self->shadows = shadows;
    self->detail = seen->effort->things.detail;
    self->focal_pixels = scene_focal_pixels(seen);
    self->side_cosines[0] = 1 / hypotf(1, seen->sight.half_width);
    self->side_cosines[1] = 1 / hypotf(1, seen->sight.half_height);
}

void thing_lists_free(thing_lists *self) {
    for (int i = 0; i < DEPTH_SLICES; i++) free_batch(&self->slices[i]);
    for (int i = 0; i < MAX_CASCADES; i++) free_batch(&self->cascades[i]);
    free(self->seen_things.items);
}

static float dot(const float a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

unsigned thing_lists_find_slices(const thing_lists *self, const float middle[3], float radius_m) {
    const camera *sight = &self->seen->sight;
    float ahead = dot(middle, sight->forward);
    if ((fabsf(dot(middle, sight->right)) - ahead * sight->half_width) * self->side_cosines[0] > radius_m ||
        (fabsf(dot(middle, sight->up)) - ahead * sight->half_height) * self->side_cosines[1] > radius_m ||
        ahead - radius_m > self->seen->weather.visible_m + fabsf(middle[2]))
        return 0;
    unsigned found = 0;
    for (int i = 0; i < DEPTH_SLICES; i++)
        found |= (unsigned)camera_slice_overlaps(i, ahead - radius_m, ahead + radius_m) << i;
    return found;
}

static float largest_scale(const thing *what) {
    return MAX(MAX(what->scale[0], what->scale[1]), what->scale[2]);
}

float thing_lists_bound(const thing *what, float middle[3]) {
    const float *own = what->model->middle;
    float x = own[0] * what->scale[0], y = own[1] * what->scale[1], cosine = cosf(what->angle),
          sine = sinf(what->angle);
    middle[0] = what->place[0] + cosine * x - sine * y;
    middle[1] = what->place[1] + sine * x + cosine * y;
    middle[2] = what->place[2] + own[2] * what->scale[2];
    return what->model->radius_m * largest_scale(what) + what->model->sway_m;
}

void thing_lists_add(thing_lists *self, const thing *what, unsigned slices, thing_end end, float end_m) {
    float middle[3] = {what->place[0], what->place[1], what->place[2] + what->model->middle[2] * what->scale[2]};
    float scale = largest_scale(what), radius_m = end == END_IN_STAND ? 0 : thing_lists_bound(what, middle);
    float distance_m = MAX(sqrtf(dot(middle, middle)) - radius_m, 0.0f);
    ARRAY_PUSH(&self->seen_things, (listed_thing){*what, end, slices, distance_m, distance_m / scale, end_m});
}

/* It gets the pixels whose noise lies from `low` up to `high`. */
static quad_run run_of(const thing *what, float low, float high) {
    return (quad_run){{what->place[0], what->place[1], what->place[2], what->angle},
                      {what->scale[0], what->scale[1], what->scale[2], what->model->sway_m},
                      {(float)what->model->card, what->tint, low, high}};
}

void thing_lists_add_shadow(thing_lists *self, const thing *what, unsigned cascades, bool may_be_card) {
    for (int i = 0; cascades >> i; i++) {
        if (!(cascades >> i & 1)) continue;
        float texel_m = 2 * self->shadows->cascades[i].radius_m / (float)self->shadows->side / largest_scale(what);
        float error_m = MAX(texel_m, what->model->has_leaves ? LEAFY_SHADOW_ERROR_M : 0);
        if (may_be_card && what->model->radius_m < 24 * texel_m)
            ARRAY_PUSH(&self->cascades[i].cards, run_of(what, 0, 1));
        else
            quad_runs_add_mesh(&self->cascades[i].meshes, run_of(what, 0, 1),
                               model_store_level_within(what->model, error_m));
    }
}

static float metres_for_error(const thing_lists *self, const gpu_model *model) {
    return self->focal_pixels / (model->has_leaves ? LEAFY_ERROR_PIXELS : SOLID_ERROR_PIXELS);
}

void thing_lists_add_grass(thing_lists *self, const thing *what, unsigned slices, float distance_m) {
    float error_m = distance_m / self->detail / metres_for_error(self, what->model);
    for (int i = 0; i < DEPTH_SLICES; i++) {
        if (slices >> i & 1)
            quad_runs_add_mesh(&self->slices[i].grass, run_of(what, 0, 1),
                               model_store_level_within(what->model, error_m));
    }
    self->instances++;
}

/* The share of a thing's pixels that a level and all after it have. The level past the last is its end. */
static float share_from(const thing_lists *self, const listed_thing *listed, int level, float detail) {
    const gpu_model *model = listed->what.model;
    if (!level) return 1;
    float start_m = listed->end_m;
    if (level < model->level_count)
        start_m = MIN(start_m, model->levels[level].error_m * metres_for_error(self, model));
    return (float)clamp((listed->reach_m / (start_m * detail + 1e-6f) - 1) / FADE_SHARE + 1, 0, 1);
}

static size_t count_triangles(const thing_lists *self, float detail) {
    size_t count = 0;
    for (size_t i = 0; i < self->seen_things.count; i++) {
        const listed_thing *each = &self->seen_things.items[i];
        size_t copies = each->slices & (each->slices - 1) ? 2 : 1;
        float high = 1;
        for (int level = 0; level < each->what.model->level_count && high > 0; level++) {
            float low = share_from(self, each, level + 1, detail);
            count += low < high ? 2 * copies * (each->what.model->levels[level].quads + SHORT_RUN) : 0;
            high = low;
        }
    }
    return count;
}

static void list_levels(thing_lists *self, const listed_thing *listed, thing_batch *batch) {
    const gpu_model *model = listed->what.model;
    float high = 1;
    for (int level = 0; level < model->level_count && high > 0; level++) {
        float low = share_from(self, listed, level + 1, self->detail);
        if (low < high) quad_runs_add_mesh(&batch->meshes, run_of(&listed->what, low, high), &model->levels[level]);
        high = low;
    }
    if (listed->end == END_IN_CARD && high > 0) ARRAY_PUSH(&batch->cards, run_of(&listed->what, 0, high));
}

static int compare_distances(const void *a, const void *b) {
    float first = ((const listed_thing *)a)->distance_m, second = ((const listed_thing *)b)->distance_m;
    return (first > second) - (first < second);
}

size_t thing_lists_count_triangles(const thing_lists *self) {
    size_t quads = 0;
    for (const thing_batch *batch = self->slices; batch < self->slices + DEPTH_SLICES; batch++) {
        quads += quad_runs_count_quads(&batch->meshes) + quad_runs_count_quads(&batch->grass) +
                 quad_runs_count_quads(&batch->stands) + batch->cards.count;
    }
    return 2 * quads;
}

void thing_lists_finish(thing_lists *self, size_t triangles) {
    if (count_triangles(self, self->detail) > triangles) {
        float too_much = self->detail;
        self->detail = LEAST_DETAIL;
        for (int step = 0; step < DETAIL_STEPS; step++) {
            float tried = (self->detail + too_much) / 2;
            *(count_triangles(self, tried) > triangles ? &too_much : &self->detail) = tried;
        }
    }
    if (self->seen_things.count)
        qsort(self->seen_things.items, self->seen_things.count, sizeof(listed_thing), compare_distances);
    for (size_t i = 0; i < self->seen_things.count; i++) {
        const listed_thing *each = &self->seen_things.items[i];
        self->instances += each->end != END_IN_STAND;
        for (int slice = 0; slice < DEPTH_SLICES; slice++) {
            if (each->slices >> slice & 1) list_levels(self, each, &self->slices[slice]);
        }
    }
}
