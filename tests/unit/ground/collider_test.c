#include "measures/mesh_error.h"
#include "support/footing.h"

#include <terrane.h>

/* An engine's record of the 4 x 4 patches from the origin. */
typedef struct engine {
    const terrane_mesh *meshes[4][4];
    int changes[4][4], change_count;
} engine;

static void take_change(void *context, const terrane_mesh *before, const terrane_mesh *after) {
    engine *self = context;
    const terrane_mesh *either = after ? after : before;
    assert_ptr_equal(self->meshes[either->y][either->x], before);
    self->meshes[either->y][either->x] = after;
    self->changes[either->y][either->x]++;
    self->change_count++;
}

static terrane_collider *start_collider(footing place, engine *record, int side) {
    terrane_collider_desc desc = {sizeof desc, 0.25, side, 2, take_change, record};
    terrane_collider *collider = terrane_collider_create(place.client, &desc, NULL);
    assert_true(terrane_collider_cover(collider, 0, 0, 512, 512, NULL));
    return collider;
}

static void settle(footing place, terrane_collider *collider) {
    simulation_complete_view(place.sim, place.client);
    for (int tries = 0; terrane_collider_update(collider); tries++) {
        CHECK(tries < 10000, "the meshes never come");
        terrane_idle(place.client, 10);
    }
}

static void expect_to_match_the_picture(footing place, const terrane_mesh *mesh) {
    int across = mesh->side + 1;
    double *heights = test_memory((size_t)(across * across) * sizeof *heights);
    for (int i = 0; i < across * across; i++) {
        int x = mesh->x * mesh->side + i % across, y = mesh->y * mesh->side + i / across;
        heights[i] = footing_height(place, x, y);
    }
    mesh_error found = mesh_error_measure(&(true_ground){mesh->side, mesh->side, heights, NULL}, mesh->vertices,
                                          mesh->indices, mesh->triangle_count, 1);
    assert_near(found.worst, 0, 0.25);
    assert_int_equal(found.miscovered, 0);
}

TEST(only_the_meshes_under_an_edit_change_and_they_come_together) {
    footing place = footing_start(ROUGH_LAND);
    engine record = {0};
    terrane_collider *collider = start_collider(place, &record, 0);
    assert_int_equal(terrane_collider_update(collider), 16);
    assert_null(terrane_collider_find(collider, 1, 1));
    settle(place, collider);
    assert_int_equal(record.change_count, 16);

    footing_raise(place, 192, 192, 10, 5, 0);
    settle(place, collider);
    assert_int_equal(record.change_count, 17);
    assert_int_equal(record.changes[1][1], 2);

    footing_raise(place, 256, 320, 10, 5, 0);
    while (terrane_collider_update(collider)) assert_int_equal(record.change_count, 17);
    assert_int_equal(record.change_count, 19);
    for (int i = 0; i < 16; i++) expect_to_match_the_picture(place, record.meshes[i / 4][i % 4]);

    assert_true(terrane_collider_cover(collider, 130, 130, 130, 130, NULL));
    assert_int_equal(record.change_count, 19 + 15);
    assert_ptr_equal(terrane_collider_find(collider, 1, 1), record.meshes[1][1]);
    terrane_collider_destroy(collider);
    assert_null(record.meshes[1][1]);
    simulation_stop(place.sim);
}

TEST(a_moved_stamp_leaves_nothing_behind_in_the_mesh_of_a_tile) {
    footing place =
        footing_start("new TerrainStamp(Tower) { generator = flat; position = 100 100 30; size = 40 40; };");
    engine record = {0};
    terrane_collider *collider = start_collider(place, &record, TERRANE_TILE_SIDE);
    settle(place, collider);
    footing_set(place, "Tower", "position", "400 500 30");
    settle(place, collider);
    assert_int_equal(record.change_count, 2);
    assert_near(footing_height(place, 100, 100), 0, 0);
    expect_to_match_the_picture(place, record.meshes[0][0]);
    terrane_collider_destroy(collider);
    simulation_stop(place.sim);
}

TEST(an_area_may_be_left_while_it_is_being_meshed_and_may_lie_in_a_corner_of_the_world) {
    footing place = footing_start(ROUGH_LAND);
    terrane_collider *collider = terrane_collider_create(
        place.client, &(terrane_collider_desc){sizeof(terrane_collider_desc), .max_error = 0.25}, NULL);
    for (int sign = -1; sign <= 1; sign += 2) {
        assert_true(terrane_collider_cover(collider, 0, 0, 256, 256, NULL));
        simulation_complete_view(place.sim, place.client);
        assert_int_equal(terrane_collider_update(collider), 4);
        double corner = sign * WORLD_EXTENT_M;
        assert_true(terrane_collider_cover(collider, corner, corner, corner, corner, NULL));
        settle(place, collider);
        assert_null(terrane_collider_find(collider, 0, 0));
        int32_t patch = sign < 0 ? -WORLD_EXTENT_M / 128 : WORLD_EXTENT_M / 128 - 1;
        expect_to_match_the_picture(place, terrane_collider_find(collider, patch, patch));
    }
    terrane_error error;
    assert_false(terrane_collider_cover(collider, 0, 0, 90000, 90000, &error));
    assert_contains(error.text, "pages can be held");
    assert_false(terrane_collider_cover(collider, 0, NAN, 1, 1, &error));
    assert_null(terrane_collider_create(
        place.client, &(terrane_collider_desc){sizeof(terrane_collider_desc), .max_error = NAN}, &error));
    assert_contains(error.text, "greatest error");
    assert_true(terrane_collider_cover(collider, 0, 0, 256, 256, NULL));
    terrane_collider_update(collider);
    terrane_collider_destroy(collider);
    simulation_stop(place.sim);
}

TEST(a_cover_as_wide_as_can_be_held_can_move) {
    footing place = footing_start("");
    terrane_collider *collider =
        terrane_collider_create(place.client, &(terrane_collider_desc){.size = sizeof(terrane_collider_desc)}, NULL);
    const double moves[][2] = {{0, 4096}, {1, 4096}, {300, 4096}, {90000, 4096}, {0, 43 * 128}, {128, 43 * 128}};
    for (size_t i = 0; i < COUNT_OF(moves); i++) {
        terrane_error error;
        double west = moves[i][0], side = moves[i][1];
        CHECK(terrane_collider_cover(collider, west, 0, west + side, side, &error), "move %zu: %s", i, error.text);
    }
    assert_false(terrane_collider_cover(collider, 0, 0, 44 * 128, 44 * 128, NULL));
    assert_int_equal(terrane_collider_update(collider), 43 * 43);

    /* Its 45 x 45 pages still count against the 2,048 that a client may hold, and only while it has them. */
    assert_null(terrane_hold_area(place.client, 0, 0, 0, 24 * 128 - 1, 0, NULL));
    assert_non_null(terrane_hold_area(place.client, 0, 0, 0, 23 * 128 - 1, 0, NULL));
    terrane_collider_destroy(collider);
    assert_non_null(terrane_hold_area(place.client, 0, 0, 0, 45 * 128 - 1, 45 * 128 - 1, NULL));
    simulation_stop(place.sim);
}

RUN_CASES(CASE(a_cover_as_wide_as_can_be_held_can_move),
          CASE(only_the_meshes_under_an_edit_change_and_they_come_together),
          CASE(a_moved_stamp_leaves_nothing_behind_in_the_mesh_of_a_tile),
          CASE(an_area_may_be_left_while_it_is_being_meshed_and_may_lie_in_a_corner_of_the_world))
