#include "render/model_store.h"

#include "base/log.h"
#include "base/numbers.h"

#include <math.h>
#include <string.h>

enum { IDLE_FRAMES = 600 };

#define SWAY_SHARE 0.016f /* of a plant's height */
#define LEAST_SWAY_M 0.07f

void model_store_create(model_store *self, gpu *device) {
    texel_rows_create(&self->rows, device);
    model_pictures_create(&self->pictures, device);
}

static void empty(model_store *self, gpu_model *model) {
    for (int i = 0; i < TERRANE_MODEL_MAX_LEVELS; i++) texel_rows_release(&self->rows, &model->levels[i].rows);
    for (size_t i = 0; i < model->layers.count; i++) {
        model_pictures_release(&self->pictures, model->layers.items[i].color);
        model_pictures_release(&self->pictures, model->layers.items[i].normal);
    }
    model->level_count = 0;
    model->layers.count = 0;
}

void model_store_drop(model_store *self, uint64_t key) {
    gpu_model *model = map_remove(&self->models, key);
    if (!model) return;
    empty(self, model);
    if (model->card != NO_LAYER) self->cards[model->card] = NULL;
    free(model->layers.items);
    free(model);
}

static void drop_older(model_store *self, uint64_t frame) {
    ARRAY_OF(uint64_t) keys = {0};
    size_t cursor = 0;
    for (const gpu_model *each; (each = map_next(&self->models, &cursor));) {
        if (each->wanted_in < frame) ARRAY_PUSH(&keys, each->key);
    }
    for (size_t i = 0; i < keys.count; i++) model_store_drop(self, keys.items[i]);
    free(keys.items);
}

void model_store_destroy(model_store *self) {
    drop_older(self, UINT64_MAX);
    map_free(&self->models, NULL);
    model_pictures_destroy(&self->pictures);
    texel_rows_destroy(&self->rows);
}

void model_store_begin_frame(model_store *self, const scene *seen) {
    if (self->pictures.side != seen->effort->things.picture_side) {
        drop_older(self, UINT64_MAX);
        model_pictures_set_side(&self->pictures, seen->effort->things.picture_side);
    }
    if (++self->frame % IDLE_FRAMES == 0) drop_older(self, self->frame - IDLE_FRAMES);
    model_pictures_update(&self->pictures, seen->cost);
}

static void warn_of_room(model_store *self, const char *lacking) {
    if (!self->has_warned) log_line(LOG_WARNING, "the models in view have too many %s; some are left out", lacking);
    self->has_warned = true;
}

static int take_picture(model_store *self, const terrane_model *from, int32_t picture, float cutoff) {
    if (picture < 0) return NO_LAYER;
    int layer = model_pictures_take(&self->pictures, &from->pictures[picture], cutoff);
    if (layer == NO_LAYER) {
        drop_older(self, self->frame - 1);
        layer = model_pictures_take(&self->pictures, &from->pictures[picture], cutoff);
    }
    if (layer == NO_LAYER) warn_of_room(self, "pictures");
    return layer;
}

static void measure(gpu_model *model, const terrane_model *from) {
    float girth_squared = 1e-6f, radius_squared = 1e-6f;
    for (int i = 0; i < 3; i++) model->middle[i] = (from->low[i] + from->high[i]) / 2;
    for (const terrane_vertex *each = from->vertices; each < from->vertices + from->vertex_count; each++) {
        const float *at = each->position;
        float x = at[0] - model->middle[0], y = at[1] - model->middle[1], z = at[2] - model->middle[2];
        girth_squared = MAX(girth_squared, at[0] * at[0] + at[1] * at[1]);
        radius_squared = MAX(radius_squared, x * x + y * y + z * z);
        model->has_leaves |= each->flutter > 0;
    }
    model->girth_m = sqrtf(girth_squared);
    model->radius_m = sqrtf(radius_squared);
    model->half_height_m = MAX((from->high[2] - from->low[2]) / 2, 1e-3f);
    model->sway_m = LEAST_SWAY_M + SWAY_SHARE * from->high[2];
}

/* A level that finds no room is left out, so a model may make do with its coarser ones. */
static void add_level(model_store *self, gpu_model *model, const terrane_model *from, uint32_t index,
                      frame_cost *cost) {
    quad_list quads = {0};
    model_quads_make(from, index, model->layers.items, &quads);
    size_t size = quads.count * sizeof(quad);
    gpu_level *level = &model->levels[model->level_count];
    *level = (gpu_level){from->levels[index].error, .quads = (uint32_t)quads.count};
    bool fits = texel_rows_add(&self->rows, quads.items, size, &level->rows);
    if (!fits) {
        drop_older(self, self->frame - 1);
        fits = texel_rows_add(&self->rows, quads.items, size, &level->rows);
    }
    if (!fits) warn_of_room(self, "triangles");
    model->level_count += fits;
    cost->spent.bytes_uploaded += fits ? size : 0;
    free(quads.items);
}

static void fill(model_store *self, gpu_model *model, const terrane_model *from, frame_cost *cost) {
    measure(model, from);
    for (const terrane_finish *each = from->finishes; each < from->finishes + from->finish_count; each++) {
        finish_layers layers = {take_picture(self, from, each->color_picture, each->alpha_cutoff),
                                take_picture(self, from, each->normal_picture, 0)};
        ARRAY_PUSH(&model->layers, layers);
    }
    for (uint32_t i = 0; i < from->level_count; i++) add_level(self, model, from, i, cost);
    model->has_failed = !model->level_count;
}

static gpu_model *find_or_add(model_store *self, uint64_t key) {
    gpu_model *model = map_get_or_add(&self->models, key, sizeof *model);
    if (!model->wanted_in) *model = (gpu_model){key, .card = NO_LAYER};
    model->wanted_in = self->frame;
    return model;
}

bool model_store_is_ready(model_store *self, const gpu_model *model, frame_cost *cost) {
    if (!cost->is_limited) model_pictures_update(&self->pictures, cost);
    for (size_t i = 0; i < 2 * model->layers.count; i++) {
        int layer = i % 2 ? model->layers.items[i / 2].color : model->layers.items[i / 2].normal;
        if (layer != NO_LAYER && self->pictures.layers[layer].is_pending) return cost->has_left_work = true, false;
    }
    return model->level_count > 0;
}

gpu_model *model_store_keep(model_store *self, uint64_t key, const terrane_model *made, frame_cost *cost) {
    if (!made && !map_get(&self->models, key)) return NULL;
    gpu_model *model = find_or_add(self, key);
    if (!made) return model;
    empty(self, model);
    fill(self, model, made, cost);
    return model;
}

gpu_model *model_store_want_generated(model_store *self, terrane_scatter_kind kind, uint32_t variant,
                                      frame_cost *cost) {
    gpu_model *model = find_or_add(self, (uint64_t)kind * TERRANE_GENERATED_VARIANTS + variant);
    if (!model->level_count && !model->has_failed && scene_has_time(cost))
        fill(self, model, terrane_generated_model(kind, variant), cost);
    return model_store_is_ready(self, model, cost) ? model : NULL;
}

uint64_t model_store_file_key(const terrane_client *client, terrane_id id) {
    terrane_asset file;
    uint64_t key = 0;
    if (terrane_get_field_asset(client, id, "file", &file)) memcpy(&key, file.bytes, sizeof key);
    return key;
}

/* The caller's key may be older than the object's file, which must not be stored under it. */
gpu_model *model_store_want_file(model_store *self, terrane_client *client, terrane_id id, uint64_t file_key,
                                 frame_cost *cost) {
    gpu_model *model = find_or_add(self, file_key);
    if (!model->level_count && !model->layers.count && model_store_file_key(client, id) == file_key) {
        const terrane_model *found;
        terrane_error error;
        terrane_model_state state = terrane_want_model(client, id, &found, &error);
        cost->has_left_work |= state == TERRANE_MODEL_COMING;
        if (found && scene_has_time(cost)) fill(self, model, found, cost);
        if (state == TERRANE_MODEL_FAILED && !model->has_failed) log_line(LOG_WARNING, "%s", error.text);
        model->has_failed |= state == TERRANE_MODEL_FAILED;
    }
    return model_store_is_ready(self, model, cost) ? model : NULL;
}

const gpu_level *model_store_level_within(const gpu_model *model, float error_m) {
    int level = 0;
    while (level + 1 < model->level_count && model->levels[level + 1].error_m <= error_m) level++;
    return &model->levels[level];
}

void model_store_bind(const model_store *self, GLuint id) {
    gpu_bind_texture(id, "rows", self->rows.texture);
    gpu_bind_texture(id, "pictures", self->pictures.texture);
}
