#include "physics/vector.h"
#include "support/footing.h"

#include <terrane.h>

/* From the server's own pages, for the cells from (west, south) on. */
enum { SIDE = 256 };
typedef struct truth {
    int32_t west, south;
    const height_page *pages[3][3];
} truth;

static truth learn_truth(footing place, int32_t west, int32_t south) {
    truth known = {west, south, {{0}}};
    for (int i = 0; i < 9; i++)
        known.pages[i / 3][i % 3] = world_page(place.sim->file.content, 0, west / 128 + i % 3, south / 128 + i / 3);
    footing_fetch(place, west, south, west + SIDE, south + SIDE);
    return known;
}

static vector corner_of(const truth *known, int x, int y) {
    int32_t mm = known->pages[y / 128][x / 128]->mm[y % 128 * 128 + x % 128];
    return (vector){known->west + x, known->south + y, mm / 1000.0};
}

/* Moeller and Trumbore's test on every triangle that the ray's box holds. INFINITY for a miss. */
static double brute_force(const truth *known, vector from, vector way, double length, vector *normal) {
    vector to = vector_step(from, way, length);
    double nearest = INFINITY;
    for (int y = (int)(MIN(from.y, to.y) - known->south); y <= MAX(from.y, to.y) - known->south; y++) {
        for (int x = (int)(MIN(from.x, to.x) - known->west); x <= MAX(from.x, to.x) - known->west; x++) {
            if (height_page_is_hole(known->pages[y / 128][x / 128], y % 128 * 128 + x % 128)) continue;
            for (int half = 0; half < 2; half++) {
                vector a = corner_of(known, x, y), offset = vector_minus(from, a);
                vector ab = vector_minus(corner_of(known, x + 1, y + half), a);
                vector ac = vector_minus(corner_of(known, x + 1 - half, y + 1), a);
                vector p = vector_cross(way, ac), q = vector_cross(offset, ab);
                double det = vector_dot(ab, p), u = vector_dot(offset, p) / det, v = vector_dot(way, q) / det;
                double t = vector_dot(ac, q) / det;
                if (!(u >= -1e-9 && v >= -1e-9 && u + v <= 1 + 1e-9 && t >= 0 && t <= length && t < nearest)) continue;
                nearest = t;
                *normal = vector_unit(vector_cross(ab, ac));
            }
        }
    }
    return nearest;
}

static terrane_ray_result cast(terrane_probe *probe, vector from, vector way, double length, terrane_hit *hit) {
    return terrane_probe_ray(probe, &(terrane_ray){{from.x, from.y, from.z}, {way.x, way.y, way.z}, length}, hit, NULL);
}

static vector random_place(const truth *known, uint64_t *seed) {
    double x = random_between(seed, 0, SIDE - 1), y = random_between(seed, 0, SIDE - 1);
    return (vector){known->west + x, known->south + y, random_between(seed, 0, 30)};
}

TEST(heights_and_normals_are_those_of_the_triangles_near_and_far_from_the_origin) {
    footing place = footing_start(ROUGH_LAND);
    terrane_probe *probe = terrane_probe_create(place.client);
    uint64_t seed = 1;
    for (int far = 0; far < 2; far++) {
        truth known = learn_truth(place, far ? 2000000 : -128, far ? -2000000 : -128);
        for (int i = 0; i < 20000; i++) {
            vector at = random_place(&known, &seed), expected = {0};
            at.z = 100;
            double height = 100 - brute_force(&known, at, (vector){0, 0, -1}, 200, &expected), found, normal[3];
            assert_int_equal(terrane_probe_height(probe, at.x, at.y, &found), TERRANE_GROUND);
            assert_near(found, height, 1e-7);
            assert_true(found == footing_height(place, at.x, at.y));
            assert_int_equal(terrane_probe_surface(probe, at.x, at.y, &found, normal), TERRANE_GROUND);
            assert_near(found, height, 1e-7);
            assert_near(vector_dot(vector_from(normal), expected), 1, 1e-9);
        }
    }
    terrane_probe_destroy(probe);
    simulation_stop(place.sim);
}

static int compare_rays(terrane_probe *probe, const truth *known, int count) {
    uint64_t seed = 2;
    int hits = 0;
    for (int i = 0; i < count; i++) {
        vector from = random_place(known, &seed), to = random_place(known, &seed), normal = {0};
        if (i % 2) from.x = round(from.x), from.y = round(from.y), to.x = round(to.x), to.y = round(to.y);
        if (i % 8 == 1) to.x = from.x; /* along an edge, or through corners */
        if (i % 8 == 3) to.y = from.y;
        if (i % 8 == 5) from.y = known->south + from.x - known->west, to.y = known->south + to.x - known->west;
        vector way = vector_minus(to, from);
        double length = vector_length(way), expected = brute_force(known, from, vector_unit(way), length, &normal);
        terrane_hit hit;
        terrane_ray_result result = cast(probe, from, way, length, &hit);
        if (result == TERRANE_RAY_NOT_HERE_YET && i % 2 && hit.distance > length - 1e-6)
            continue; /* it ends on the rim */
        CHECK(result == (isinf(expected) ? TERRANE_RAY_MISS : TERRANE_RAY_HIT), "ray %d gives %d", i, result);
        assert_near(hit.distance, MIN(expected, length), 1e-4);
        if (result == TERRANE_RAY_HIT && i % 2 == 0) assert_near(vector_dot(vector_from(hit.normal), normal), 1, 1e-9);
        hits += result == TERRANE_RAY_HIT;
    }
    return hits;
}

TEST(rays_agree_with_a_test_of_every_triangle_also_after_an_edit) {
    footing place = footing_start(ROUGH_LAND);
    terrane_probe *probe = terrane_probe_create(place.client);
    for (int far = 0; far < 2; far++) {
        truth known = learn_truth(place, far ? -2000000 : -128, far ? 2000000 : -128);
        assert_in_range(compare_rays(probe, &known, 500), 200, 490);
    }
    footing_raise(place, 20, 0, 20, 40, 0.5); /* it begins on the first column of a page, which its neighbour needs */
    truth known = learn_truth(place, -128, -128);
    assert_in_range(compare_rays(probe, &known, 500), 200, 490);
    terrane_probe_destroy(probe);
    simulation_stop(place.sim);
}

TEST(rays_pass_through_holes_and_heights_report_them) {
    footing place =
        footing_start(ROUGH_LAND "new TerrainStamp() { generator = flat; size = 150 90; shape = ellipse; hole = 1; };");
    truth known = learn_truth(place, -128, -128);
    terrane_probe *probe = terrane_probe_create(place.client);
    assert_in_range(compare_rays(probe, &known, 300), 100, 290);
    double height, normal[3];
    terrane_hit hit;
    assert_int_equal(terrane_probe_height(probe, 3.5, 3.5, &height), TERRANE_HOLE);
    assert_int_equal(terrane_probe_surface(probe, -0.5, -0.5, &height, normal), TERRANE_HOLE);
    assert_int_equal(cast(probe, (vector){3.5, 3.5, 90}, (vector){0, 0, -1}, 500, &hit), TERRANE_RAY_MISS);
    terrane_probe_destroy(probe);
    simulation_stop(place.sim);
}

TEST(a_ray_aimed_at_a_vertex_never_slips_between_triangles) {
    footing place = footing_start(ROUGH_LAND);
    truth known = learn_truth(place, -128, -128);
    terrane_probe *probe = terrane_probe_create(place.client);
    uint64_t seed = 3;
    for (int i = 0; i < 20000; i++) {
        vector target = corner_of(&known, 120 + (int)random_below(&seed, 17), 120 + (int)random_below(&seed, 17));
        vector from = random_place(&known, &seed);
        from.z += 100;
        terrane_hit hit;
        vector way = vector_minus(target, from);
        assert_int_equal(cast(probe, from, way, vector_length(way) + 1e-3, &hit), TERRANE_RAY_HIT);
    }
    terrane_probe_destroy(probe);
    simulation_stop(place.sim);
}

TEST(ground_that_has_not_come_or_has_gone_is_never_guessed) {
    footing place = footing_start("");
    terrane_probe *probe = terrane_probe_create(place.client);
    double height, normal[3];
    terrane_hit hit;
    assert_int_equal(terrane_probe_height(probe, 5, 5, &height), TERRANE_NOT_HERE_YET);
    footing_fetch(place, 5, 5, 5, 5);
    assert_int_equal(terrane_probe_height(probe, 127, 5, &height), TERRANE_GROUND);
    assert_int_equal(terrane_probe_height(probe, 127.5, 5, &height), TERRANE_NOT_HERE_YET);
    assert_int_equal(terrane_probe_surface(probe, 127, 5, &height, normal), TERRANE_NOT_HERE_YET);
    assert_int_equal(terrane_probe_height(probe, NAN, 5, &height), TERRANE_GROUND_INVALID);
    assert_int_equal(cast(probe, (vector){5, 5, 900}, (vector){1, 0, 0}, 1000, &hit), TERRANE_RAY_NOT_HERE_YET);
    assert_near(hit.position[0], 127, 0);
    assert_int_equal(cast(probe, (vector){5, 5, 9}, (vector){1, 0, -1}, 1000, &hit), TERRANE_RAY_HIT);
    assert_near(hit.position[0], 14, 1e-9);

    terrane_set_viewpoint(place.client, &(terrane_pose){.x = 9000, .z = 2});
    simulation_complete_view(place.sim, place.client);
    assert_int_equal(terrane_probe_height(probe, 9000, 5, &height), TERRANE_GROUND);
    terrane_set_viewpoint(place.client, NULL);
    terrane_ground left = terrane_height(place.client, 0, 9000, 5, &height);
    assert_int_equal(terrane_probe_height(probe, 9000, 5, &height), left);
    terrane_probe_destroy(probe);
    simulation_stop(place.sim);
}

TEST(a_ray_without_a_direction_or_with_nan_is_refused_and_one_ends_at_the_edge_of_the_world) {
    footing place = footing_start("");
    terrane_probe *probe = terrane_probe_create(place.client);
    const struct {
        terrane_ray ray;
        const char *message;
    } cases[] = {{{{0, 0, 1}, {0, 0, 0}, 5}, "zero length"},         {{{0, 0, 1}, {0, NAN, 1}, 5}, "finite"},
                 {{{0, 0, NAN}, {0, 0, 1}, 5}, "must start within"}, {{{3e6, 0, 0}, {0, 0, 1}, 5}, "must start within"},
                 {{{0, 0, 1}, {0, 0, 1}, NAN}, "above zero"},        {{{0, 0, 1}, {0, 0, 1}, 0}, "above zero"}};
    terrane_hit hit;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        terrane_error error;
        assert_int_equal(terrane_probe_ray(probe, &cases[i].ray, &hit, &error), TERRANE_RAY_INVALID);
        assert_contains(error.text, cases[i].message);
    }
    footing_fetch(place, -WORLD_EXTENT_M, 0, 9 - WORLD_EXTENT_M, 9);
    assert_int_equal(cast(probe, (vector){9 - WORLD_EXTENT_M, 5, 1}, (vector){-1e-300, 0, 0}, INFINITY, &hit),
                     TERRANE_RAY_MISS);
    assert_near(hit.distance, 9, 0);
    terrane_probe_destroy(probe);
    simulation_stop(place.sim);
}

RUN_CASES(CASE(heights_and_normals_are_those_of_the_triangles_near_and_far_from_the_origin),
          CASE(rays_agree_with_a_test_of_every_triangle_also_after_an_edit),
          CASE(rays_pass_through_holes_and_heights_report_them),
          CASE(a_ray_aimed_at_a_vertex_never_slips_between_triangles),
          CASE(ground_that_has_not_come_or_has_gone_is_never_guessed),
          CASE(a_ray_without_a_direction_or_with_nan_is_refused_and_one_ends_at_the_edge_of_the_world))
