/* A packed model, as a hostile server or file may give it. */
#include "fuzz.h"

#include "models/model_codec.h"
#include "terrain/texture_codec.h"

#include <math.h>
#include <string.h>

static void require_sound_vertices(const terrane_model *model) {
    for (const terrane_vertex *each = model->vertices; each < model->vertices + model->vertex_count; each++) {
        REQUIRE(isfinite(each->uv[0]) && isfinite(each->uv[1]));
        REQUIRE(fabsf(hypotf(hypotf(each->normal[0], each->normal[1]), each->normal[2]) - 1) < 1e-3f);
        for (int axis = 0; axis < 3; axis++)
            REQUIRE(each->position[axis] >= model->low[axis] && each->position[axis] <= model->high[axis]);
    }
    for (uint32_t i = 0; i < model->index_count; i++) REQUIRE(model->indices[i] < model->vertex_count);
}

/* What terrane.h promises. */
static void require_sound_tables(const terrane_model *model) {
    REQUIRE(model->level_count >= 1 && model->level_count <= TERRANE_MODEL_MAX_LEVELS);
    REQUIRE((uint64_t)model->first_solid_index + model->solid_index_count <= model->index_count);
    REQUIRE(isfinite(model->trunk_radius) && isfinite(model->trunk_height));
    for (const terrane_model_level *each = model->levels; each < model->levels + model->level_count; each++) {
        REQUIRE(each->first_part + each->part_count <= model->part_count);
        REQUIRE(isfinite(each->error) && each->error >= (each == model->levels ? 0 : each[-1].error));
    }
    for (const terrane_model_part *each = model->parts; each < model->parts + model->part_count; each++) {
        REQUIRE(each->finish < model->finish_count && each->index_count % 3 == 0);
        REQUIRE((uint64_t)each->first_index + each->index_count <= model->index_count);
    }
    for (const terrane_finish *each = model->finishes; each < model->finishes + model->finish_count; each++) {
        REQUIRE(each->color_picture >= -1 && each->color_picture < (int32_t)model->picture_count);
        REQUIRE(each->normal_picture >= -1 && each->normal_picture < (int32_t)model->picture_count);
        for (int channel = 0; channel < 4; channel++) REQUIRE(each->color[channel] >= 0 && each->color[channel] <= 1);
    }
    for (const terrane_picture *each = model->pictures; each < model->pictures + model->picture_count; each++) {
        REQUIRE(each->width >= 1 && each->width <= 2048 && each->height >= 1 && each->height <= 2048);
        SCOPED_MEMORY uint8_t *rgba = memory_alloc((size_t)each->width * (size_t)each->height, 4);
        model_read_pixels(each, rgba);
    }
}

static bool run(bytes input) {
    SCOPED_MEMORY terrane_model *model = NULL, *again = NULL;
    if (model_decode(input, &model, &(fault){{0}}) != STATUS_OK) return false;
    require_sound_vertices(model);
    require_sound_tables(model);
    REQUIRE(model_memory_bytes(model) <= model_foresee_bytes(input));
    SCOPED(buffer) written = {0};
    model_encode(model, &written);
    REQUIRE(model_decode(buffer_bytes(&written), &again, &(fault){{0}}) == STATUS_OK);
    REQUIRE(model_memory_bytes(again) == model_memory_bytes(model));
    REQUIRE(memcmp(again->indices, model->indices, model->index_count * sizeof *model->indices) == 0);
    return true;
}

static void make_seeds(fuzz_seeds *out) {
    for (uint32_t levels = 1; levels <= 2; levels++) {
        model_draft draft = {.trunk_radius_m = 0.25f, .trunk_height_m = 3};
        terrane_finish finish = model_plain_finish(0.5f, 0.25f, 1);
        if (levels == 2) {
            SCOPED(buffer) webp = {0};
            texture_encode_picture((const uint8_t[]){1, 2, 3, 4, 250, 6, 7, 255}, 2, 1, &webp);
            finish.color_picture =
                model_add_picture(&draft, (terrane_picture){2, 1, webp.data, webp.size, .is_webp = true});
        }
        for (int i = 0; i < 4; i++)
            model_add_vertex(&draft, (terrane_vertex){{(float)(i & 1), (float)(i >> 1), -1}, {0, 0, 1}, .wind = 9});
        for (uint32_t level = 0; level < levels; level++) {
            model_add_triangle(&draft, level, 3, 2);
            model_close_part(&draft, model_add_finish(&draft, finish));
            model_close_level(&draft, (float)level);
        }
        model_make_solid(&draft, levels - 1);
        SCOPED_MEMORY terrane_model *model = model_complete(&draft);
        buffer seed = {0};
        model_encode(model, &seed);
        fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    }
}

const fuzz_target models_fuzz = {run, make_seeds, .max_allocation_bytes = 128 * MIB, .max_cpu_seconds = 10};
