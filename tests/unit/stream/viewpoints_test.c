#include "support/photos.h"
#include "support/simulation.h"

static terrane_viewpoint *add_viewpoint(terrane_client *client, double distance, double x, double y) {
    terrane_viewpoint *added = terrane_viewpoint_create(
        client, &(terrane_viewpoint_desc){sizeof(terrane_viewpoint_desc), .distance = distance}, NULL);
    terrane_viewpoint_move(added, &(terrane_pose){x, y, .z = 20});
    return added;
}

static bool has_ground(const terrane_client *client, double x, double y) {
    double height;
    return terrane_height(client, 0, x, y, &height) == TERRANE_GROUND;
}

TEST(each_viewpoint_gets_its_own_ground_and_gives_it_up_alone) {
    simulation *sim = simulation_start(SIMULATED_LAND, 0);
    terrane_client *client = simulation_join(sim, QUICK_LINK, NULL, 0);
    look_from(client, 0, 0);
    terrane_viewpoint *far = add_viewpoint(client, 0, 50000, 0), *short_sighted = add_viewpoint(client, 100, 0, 9000);
    assert_true(terrane_viewpoint_get_view(far)->pages_pending > 0);
    simulation_expect_agreement(sim, client);
    assert_true(has_ground(client, 200, 0) && has_ground(client, 50200, 0) && has_ground(client, 0, 9100));
    assert_int_equal(terrane_viewpoint_get_view(far)->pages_pending, 0);
    assert_int_equal(terrane_viewpoint_get_view(far)->level_count, 4); /* 112 samples of level 3 span 800 m */
    assert_int_equal(terrane_viewpoint_get_view(short_sighted)->level_count, 1);

    terrane_viewpoint_destroy(far);
    terrane_viewpoint_move(short_sighted, NULL);
    assert_true(has_ground(client, 200, 0) && !has_ground(client, 50200, 0) && !has_ground(client, 0, 9100));
    terrane_set_viewpoint(client, NULL);
    assert_int_equal(terrane_get_info(client)->pages, 0);
    simulation_stop(sim);
}

TEST(ground_that_two_viewpoints_share_comes_once_and_stays_for_either) {
    simulation *sim = simulation_start(SIMULATED_LAND, 0);
    terrane_client *alone = simulation_join(sim, QUICK_LINK, NULL, 0),
                   *pair = simulation_join(sim, QUICK_LINK, NULL, 0);
    look_from(alone, 0, 0);
    look_from(pair, 0, 0);
    terrane_viewpoint_move(terrane_viewpoint_create(pair, NULL, NULL), &(terrane_pose){.z = 20, .heading = 180});
    simulation_complete_view(sim, alone);
    simulation_complete_view(sim, pair);
    const terrane_info *one = terrane_get_info(alone), *two = terrane_get_info(pair);
    assert_int_equal(two->pages, one->pages);
    assert_true(two->bytes_received < one->bytes_received * 21 / 20);
    terrane_set_viewpoint(pair, NULL);
    assert_int_equal(two->pages, one->pages);
    simulation_stop(sim);
}

TEST(two_viewpoints_do_not_quarrel_over_the_order_of_a_page) {
    simulation *sim = simulation_start(SIMULATED_LAND, 0);
    terrane_client *client = simulation_join(sim, QUICK_LINK, NULL, 0);
    terrane_viewpoint *other = add_viewpoint(client, 0, 200, 0);
    uint64_t sent[2];
    for (int round = 0; round < 2; round++) {
        for (int move = 0; move < 50; move++) {
            look_from(client, 0, 0);
            terrane_viewpoint_move(other, &(terrane_pose){200, .z = 20});
        }
        sent[round] = client->post.outgoing.size;
    }
    assert_true(sent[0] > 0 && sent[1] == sent[0]);
    simulation_stop(sim);
}

TEST(under_a_tight_budget_the_largest_view_gets_coarser_first) {
    simulation *sim = simulation_start(SIMULATED_LAND, 0);
    terrane_client *client = simulation_join(sim, QUICK_LINK, NULL, 8 * MIB);
    look_from(client, 0, 0);
    assert_int_equal(terrane_get_view(client)->finest_level_in_budget, 0);
    terrane_viewpoint *players[6];
    for (int i = 0; i < 6; i++) players[i] = add_viewpoint(client, 50, 5000 * (i + 1), 0);
    simulation_expect_agreement(sim, client);
    assert_true(terrane_get_view(client)->finest_level_in_budget > 0);
    assert_true(terrane_get_info(client)->pages * sizeof(height_page) <= 8 * MIB);
    for (int i = 0; i < 6; i++) {
        assert_true(has_ground(client, 5000 * (i + 1) + 50, 0));
        terrane_viewpoint_destroy(players[i]);
    }
    assert_int_equal(terrane_get_view(client)->finest_level_in_budget, 0);
    simulation_stop(sim);
}

TEST(the_default_budget_holds_the_widest_view_of_a_world_with_everything) {
    save_photo("a.png", (test_photo){.step = 0.125, .epsg = -2, .driver = "PNG"});
    simulation *sim = simulation_start(
        "new LevelInfo() { visibleDistance = 1000000; }; new Terrain() { spacing = 0.25; };" SIMULATED_MEADOW
        "new TerrainStamp() { generator = flat; size = 8 8; position = 90 0 0; groundMap = \"a.png\"; };"
        "new TerrainStamp() { generator = flat; size = 4 4; position = 50 0 0; hole = 1; };"
        "new TerrainPhoto() { file = \"a.png\"; size = 8 8; }; new TerrainScatter() { generator = conifer; };"
        "new TerrainRoad() { points = \"0 9 0; 20 9 0\"; }; new TerrainRiver() { points = \"0 40 0; 20 40 0\"; };",
        0);
    terrane_client *client = simulation_join(sim, QUICK_LINK, NULL, 0);
    terrane_dab paint = {sizeof paint, .radius = 2, .tool = TERRANE_PAINT, .hardness = 1,
                         .material = terrane_find_material(client, "Grass")},
                tint = {sizeof tint, .radius = 2, .tool = TERRANE_TINT, .hardness = 1, .color = {1, 0.5, 0.5}};
    simulation_await(sim, client, terrane_brush(client, &paint, NULL));
    simulation_await(sim, client, terrane_brush(client, &tint, NULL));
    simulation_expect_agreement(sim, client);
    for (page_kind kind = 0; kind < PAGE_KIND_COUNT; kind++)
        assert_true(object_mirror_world_has(&client->mirror, kind));

    terrane_set_streams(client, TERRANE_STREAM_FINE | TERRANE_STREAM_SURFACE | TERRANE_STREAM_PHOTOS |
                                    TERRANE_STREAM_WATER | TERRANE_STREAM_SCATTER);
    terrane_set_view_reach(client, TERRANE_VIEW_MAX_REACH);
    client->textures.bytes += 400 * MIB; /* as if it had that much of them */
    look_from(client, 0, 0);
    assert_int_equal(terrane_get_view(client)->fine_level_in_budget, -3);
    client->textures.bytes -= 400 * MIB;
    simulation_stop(sim);
}

TEST(the_most_viewpoints_ask_for_no_more_than_a_server_watches) {
    simulation *sim = simulation_start("", 0);
    terrane_client *client = simulation_join(sim, QUICK_LINK, NULL, SIZE_MAX);
    for (int i = 0; i < 256; i++) add_viewpoint(client, 3000, 8000 * i, 0);
    assert_in_range(terrane_get_info(client)->pages_pending, 1000, CONNECTION_MAX_WATCHES - CLIENT_MAX_HELD_PAGES);
    terrane_error error;
    assert_null(terrane_viewpoint_create(client, NULL, &error));
    assert_contains(error.text, "at most 256");
    simulation_stop(sim);
}

RUN_CASES(CASE(each_viewpoint_gets_its_own_ground_and_gives_it_up_alone),
          CASE(ground_that_two_viewpoints_share_comes_once_and_stays_for_either),
          CASE(two_viewpoints_do_not_quarrel_over_the_order_of_a_page),
          CASE(under_a_tight_budget_the_largest_view_gets_coarser_first),
          CASE(the_default_budget_holds_the_widest_view_of_a_world_with_everything),
          CASE(the_most_viewpoints_ask_for_no_more_than_a_server_watches))
