/* Generated plants and rocks, as a game gets them. */
#include "support/check.h"

#include "base/numbers.h"

#include <terrane.h>

/* Declares `kind`, `variant` and `model`. */
#define FOR_EACH_MODEL                                                                                                 \
    for (terrane_scatter_kind kind = 0; kind < TERRANE_SCATTER_MODEL; kind++)                                          \
        for (uint32_t variant = 0; variant < TERRANE_GENERATED_VARIANTS; variant++)                                    \
            for (const terrane_model *model = terrane_generated_model(kind, variant); model; model = NULL)

static const terrane_vertex *corner_of(const terrane_model *model, size_t index) {
    assert_true(index < model->index_count && model->indices[index] < model->vertex_count);
    return &model->vertices[model->indices[index]];
}

static const uint8_t *texel_at(const terrane_picture *picture, double u, double v) {
    int64_t x = floor_remainder((int64_t)floor(u * picture->width), picture->width);
    return picture->data +
           4 * (floor_remainder((int64_t)floor(v * picture->height), picture->height) * picture->width + x);
}

TEST(a_variant_counts_round_and_shares_its_kinds_pictures) {
    assert_null(terrane_generated_model(TERRANE_SCATTER_MODEL, 0));
    assert_null(terrane_generated_model((terrane_scatter_kind)-1, 0));
    FOR_EACH_MODEL {
        const terrane_model *next = terrane_generated_model(kind, variant + 1);
        assert_ptr_equal(terrane_generated_model(kind, variant + 1000000 * TERRANE_GENERATED_VARIANTS), model);
        assert_true(next->key != model->key && next->pictures->data == model->pictures->data);
        assert_true(model->finish_count == 1 && model->finishes->normal_picture < (int32_t)model->picture_count);
        const terrane_picture *picture = &model->pictures[model->finishes->color_picture];
        assert_true(terrane_picture_pixels(picture, test_memory((size_t)picture->width * (size_t)picture->height * 4)));
    }
}

TEST(each_has_a_natural_size_and_keeps_to_its_budget_of_triangles) {
    static const struct {
        double heights_m[2];
        uint32_t finest, coarsest;
    } wanted[] = {
        {{12, 26}, 3000, 260}, {{12, 26}, 3000, 200}, {{0.7, 2.5}, 400, 40}, {{0.3, 2}, 1280, 48}, {{0.2, 0.7}, 48, 6}};
    FOR_EACH_MODEL {
        assert_true(model->high[2] > wanted[kind].heights_m[0] && model->high[2] < wanted[kind].heights_m[1]);
        assert_true(model->low[2] < 0); /* or it would hover over a slope */
        uint32_t most = wanted[kind].finest;
        for (uint32_t level = 0; level < model->level_count; level++) {
            uint32_t triangles = model->parts[model->levels[level].first_part].index_count / 3;
            assert_true(model->levels[level].part_count == 1 && triangles <= most);
            assert_true(level + 1 < model->level_count || triangles <= wanted[kind].coarsest);
            most = triangles / 2;
        }
        for (size_t i = 0; i < model->index_count; i++) {
            const terrane_vertex *each = corner_of(model, i);
            assert_near(hypotf(hypotf(each->normal[0], each->normal[1]), each->normal[2]), 1, 1e-4);
            assert_true(
                isfinite(each->position[0] + each->position[1] + each->position[2] + each->uv[0] + each->uv[1]));
        }
    }
}

enum { GRID = 24, STEPS = 24 };

/* The cells of a coarse grid in which a level shows from the south, through its cut-outs. */
static void find_outline(const terrane_model *model, uint32_t level, bool shows[GRID][GRID]) {
    const terrane_model_part *part = &model->parts[model->levels[level].first_part];
    for (size_t at = part->first_index; at < part->first_index + part->index_count; at += 3) {
        for (int step = 0; step < STEPS * STEPS; step++) {
            int across = step % STEPS, along = step / STEPS;
            const double weights[] = {(across + 0.3) / STEPS, (along + 0.3) / STEPS,
                                      1 - (across + along + 0.6) / STEPS};
            double x = 0, z = 0, u = 0, v = 0;
            for (size_t i = 0; i < 3 && weights[2] > 0; i++) {
                const terrane_vertex *corner = corner_of(model, at + i);
                x += weights[i] * corner->position[0], z += weights[i] * corner->position[2];
                u += weights[i] * corner->uv[0], v += weights[i] * corner->uv[1];
            }
            if (z > 0 && texel_at(model->pictures, u, v)[3] >= 128)
                shows[(int)clamp(GRID * z / model->high[2], 0, GRID - 1)]
                     [(int)clamp(GRID * (x - model->low[0]) / (model->high[0] - model->low[0]), 0, GRID - 1)] = true;
        }
    }
}

TEST(coarser_levels_keep_the_outline) {
    FOR_EACH_MODEL {
        bool finest[GRID][GRID] = {0};
        find_outline(model, 0, finest);
        for (uint32_t level = 1; level < model->level_count && kind != TERRANE_SCATTER_GRASS; level++) {
            bool own[GRID][GRID] = {0};
            int both = 0, either = 0;
            find_outline(model, level, own);
            for (int i = 0; i < GRID * GRID; i++) {
                both += own[i / GRID][i % GRID] && finest[i / GRID][i % GRID];
                either += own[i / GRID][i % GRID] || finest[i / GRID][i % GRID];
            }
            CHECK(both > 0.7 * either && both > GRID * GRID / 5, "kind %d, variant %u, level %u: %d of %d cells", kind,
                  variant, level, both, either);
        }
    }
}

TEST(a_tree_stands_still_at_its_foot_and_is_solid_where_its_trunk_is_drawn) {
    FOR_EACH_MODEL {
        bool is_tree = kind == TERRANE_SCATTER_CONIFER || kind == TERRANE_SCATTER_BROADLEAF;
        assert_int_equal(model->trunk_radius > 0 && model->trunk_height > 5, is_tree);
        size_t low_count = 0;
        for (const terrane_vertex *each = model->vertices; is_tree && each < model->vertices + model->vertex_count;
             each++) {
            if (each->position[2] > 0.9 * model->high[2]) assert_true(each->wind > 128);
            if (each->flutter || each->position[2] < 0 || each->position[2] > 1.5) continue;
            assert_true(each->wind <= 3);
            assert_near(hypotf(each->position[0], each->position[1]), model->trunk_radius, 0.6 * model->trunk_radius);
            low_count++;
        }
        assert_int_equal(low_count > 0, is_tree);
    }
}

static bool is_same_place(const terrane_vertex *a, const terrane_vertex *b) {
    return hypotf(hypotf(a->position[0] - b->position[0], a->position[1] - b->position[1]),
                  a->position[2] - b->position[2]) < 1e-4;
}

static size_t next_corner(size_t index) {
    return index - index % 3 + (index + 1) % 3;
}

TEST(a_rocks_hull_is_closed_and_faces_outwards) {
    FOR_EACH_MODEL {
        size_t first = model->first_solid_index, end = first + model->solid_index_count;
        double volume = 0, box = 1;
        assert_int_equal(end > first, kind == TERRANE_SCATTER_ROCK);
        for (size_t at = first; at < end; at++) {
            const terrane_vertex *from = corner_of(model, at), *to = corner_of(model, next_corner(at));
            int returns = 0;
            for (size_t other = first; other < end; other++)
                returns += is_same_place(corner_of(model, other), to) &&
                           is_same_place(corner_of(model, next_corner(other)), from);
            assert_int_equal(returns, 1);
            const float *a = from->position, *b = to->position,
                        *c = corner_of(model, next_corner(next_corner(at)))->position;
            volume += a[0] * (b[1] * c[2] - b[2] * c[1]) / 6;
        }
        for (int axis = 0; axis < 3; axis++) box *= model->high[axis] - model->low[axis];
        CHECK(end == first || (volume > 0.3 * box && volume < box), "it fills %.2f of its box", volume / box);
    }
}

TEST(grass_times_twice_the_grounds_colour_is_the_grounds_colour) {
    const terrane_picture *picture = terrane_generated_model(TERRANE_SCATTER_GRASS, 0)->pictures;
    for (size_t channel = 0; channel < 3; channel++) {
        double light = 0, count = 0;
        for (const uint8_t *texel = picture->data; texel < picture->data + picture->size; texel += 4) {
            if (texel[3] >= 128) light += pow((texel[channel] / 255.0 + 0.055) / 1.055, 2.4), count++;
        }
        assert_near(light / count, 0.5, 0.07);
    }
}

RUN_CASES(CASE(a_variant_counts_round_and_shares_its_kinds_pictures),
          CASE(each_has_a_natural_size_and_keeps_to_its_budget_of_triangles), CASE(coarser_levels_keep_the_outline),
          CASE(a_tree_stands_still_at_its_foot_and_is_solid_where_its_trunk_is_drawn),
          CASE(a_rocks_hull_is_closed_and_faces_outwards),
          CASE(grass_times_twice_the_grounds_colour_is_the_grounds_colour))
