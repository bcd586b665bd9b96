/* What terrane.h promises of tiles, fields, uploads, bad arguments and its own growth. */
#include "support/simulation.h"
#include "terrain/texture_codec.h"

TEST(the_version_is_the_projects) {
    assert_string_equal(text_of("%d.%d.%d", TERRANE_VERSION_MAJOR, TERRANE_VERSION_MINOR, TERRANE_VERSION_PATCH),
                        TERRANE_VERSION);
    uint32_t running = terrane_version();
    assert_string_equal(text_of("%u.%u.%u", running / 1000000, running / 1000 % 1000, running % 1000), TERRANE_VERSION);
}

/* Programs have these compiled in. */
TEST(structs_that_cannot_grow_keep_their_size) {
    if (sizeof(void *) != 8) skip();
    const size_t sizes[][2] = {{sizeof(terrane_error), 832},    {sizeof(terrane_pose), 40},
                               {sizeof(terrane_ray), 56},       {sizeof(terrane_hit), 56},
                               {sizeof(terrane_object), 64},    {sizeof(terrane_value), 40},
                               {sizeof(terrane_splat), 8},      {sizeof(terrane_color), 4},
                               {sizeof(terrane_material), 256}, {sizeof(terrane_rule), 88},
                               {sizeof(terrane_share), 16},     {sizeof(terrane_automatic), 16},
                               {sizeof(terrane_asset), 32},     {sizeof(terrane_field), 24},
                               {sizeof(terrane_step), 376},     {sizeof(terrane_presence), 64},
                               {sizeof(terrane_person), 240},   {sizeof(terrane_area), 120},
                               {sizeof(terrane_counter), 40},   {sizeof(terrane_open_invitation), 168}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) assert_int_equal(sizes[i][0], sizes[i][1]);
}

TEST(a_tile_comes_coarse_first_and_holds_the_worlds_heights_and_holes) {
    simulation *sim = simulation_start(SIMULATED_LAND, 0);
    terrane_client *client = simulation_join(sim, (link_conditions){.delay_ms = 5, .mbit_per_s = 2}, NULL, 0);
    terrane_dab cut = {sizeof cut, -130, 1020, 9, .tool = TERRANE_CUT_HOLE};
    simulation_await(sim, client, terrane_brush(client, &cut, NULL));
    const terrane_hold *hold = terrane_hold_tile(client, -1, 1, NULL);
    assert_false(terrane_read_tile(client, 2, -1, 1, NULL, NULL));
    const char *levels = "";
    for (int last = -1; last != 0 && sim->now_ms < 60000; simulation_step(sim)) {
        if (terrane_tile_level(client, -1, 1) != last)
            levels = text_of("%s%d", levels, last = terrane_tile_level(client, -1, 1));
    }
    assert_string_equal(levels, "210");
    assert_true(terrane_hold_is_ready(client, hold));

    for (int level = 0, cells = 512; level <= 2; level++, cells /= 2) {
        float *heights = test_memory(sizeof *heights * ((size_t)cells + 1) * ((size_t)cells + 1));
        uint8_t *holes = test_memory((size_t)cells * (size_t)cells);
        assert_true(terrane_read_tile(client, level, -1, 1, heights, holes));
        const int places[][2] = {{0, 0}, {512, 0}, {0, 512}, {512, 512}, {384, 508}, {380, 128}};
        for (size_t i = 0; i < COUNT_OF(places); i++) {
            int column = places[i][0] >> level, row = places[i][1] >> level;
            assert_near(heights[row * (cells + 1) + column],
                        world_height(sim->file.content, level, places[i][0] - 512, places[i][1] + 512), 1e-5);
            if (column < cells && row < cells) assert_int_equal(holes[row * cells + column], i == 4);
        }
    }
    simulation_stop(sim);
}

TEST(all_fields_of_an_object_can_be_listed) {
    simulation *sim = simulation_start("new Sun(Sun) { mood = bright; azimuth = 7; }; new Tree(Oak) { age = 3; };", 0);
    terrane_client *client = simulation_join(sim, QUICK_LINK, NULL, 0);
    const char *listed[2] = {"", ""}, *name;
    for (int i = 0; i < 2; i++) {
        terrane_id id = terrane_find_object(client, i ? "Oak" : "Sun");
        for (size_t index = 0; (name = terrane_get_field_name(client, id, index)); index++)
            listed[i] = text_of("%s%s=%s;", listed[i], name, terrane_get_field(client, id, name, NULL));
    }
    assert_contains(listed[0], "elevation=");
    assert_contains(strstr(listed[0], "azimuth=7;"), "mood=bright;");
    assert_null(strstr(strstr(listed[0], "azimuth=") + 1, "azimuth="));
    assert_string_equal(listed[1], "age=3;");
    simulation_stop(sim);
}

static terrane_upload_state upload_across_a_break(simulation *sim, terrane_client *client, terrane_upload *upload,
                                                  terrane_asset *asset, terrane_error *error) {
    terrane_upload_advance(client, upload, asset, error);
    simulation_run(sim, 20);
    simulation_stop_server(sim);
    simulation_start_server(sim);
    terrane_upload_state reached;
    while ((reached = terrane_upload_advance(client, upload, asset, error)) < TERRANE_UPLOAD_DONE &&
           sim->now_ms < 100000) {
        if (reached == TERRANE_UPLOAD_WANTS_ROWS) terrane_upload_add_row(upload, (const float[2]){0});
        simulation_step(sim);
    }
    terrane_upload_end(client, upload);
    return reached;
}

TEST(after_a_restart_a_texture_starts_again_and_a_raster_fails_with_the_reason) {
    simulation *sim = simulation_start("new TerrainMaterial(M) { generator = grass; };", 0);
    terrane_client *client = simulation_join(sim, (link_conditions){.delay_ms = 30},
                                             &(uplink_desc){.key = identity_generate(), .reconnect_s = 60}, 0);
    buffer webp = {0};
    texture_encode(test_memory(48), 4, &webp);
    terrane_asset asset;
    terrane_error error;
    terrane_upload *upload = terrane_upload_texture(client, webp.data, webp.size, NULL);
    buffer_free(&webp);
    assert_int_equal(upload_across_a_break(sim, client, upload, &asset, &error), TERRANE_UPLOAD_DONE);
    assert_int_equal(terrane_get_info(client)->reconnections, 1);
    terrane_field field = {"diffuseMap", "a.webp", &asset};
    simulation_await(sim, client, terrane_set_fields(client, terrane_find_object(client, "M"), &field, 1, NULL));

    upload = terrane_upload_begin(client, &(terrane_raster){sizeof(terrane_raster), 2, .height = 2}, NULL);
    simulation_run(sim, 200); /* the server has begun it */
    assert_int_equal(upload_across_a_break(sim, client, upload, &asset, &error), TERRANE_UPLOAD_FAILED);
    assert_contains(error.text, "the connection broke during the upload");
    simulation_stop(sim);
}

TEST(descriptions_of_older_and_newer_programs_are_understood) {
    simulation *sim = simulation_start("", 0);
    terrane_client *client = simulation_join(sim, QUICK_LINK, NULL, 0);
    struct {
        terrane_dab known;
        double added;
    } newer = {{sizeof newer, .radius = 5, .metres = 1}, 0};
    simulation_await(sim, client, terrane_brush(client, &newer.known, NULL));
    terrane_dab older = {offsetof(terrane_dab, hardness), .radius = 5, .metres = 1, .hardness = NAN};
    simulation_await(sim, client, terrane_brush(client, &older, NULL));
    assert_near(world_height(sim->file.content, 0, 0, 0), 2, 0);
    terrane_error error;
    newer.added = 1;
    assert_int_equal(terrane_brush(client, &newer.known, &error), 0);
    assert_contains(error.text, "newer libterrane");
    assert_int_equal(terrane_brush(client, &(terrane_dab){.radius = 5}, &error), 0);
    assert_contains(error.text, "sizeof");
    simulation_stop(sim);
}

static void expect_no_ground(terrane_client *client, terrane_probe *probe, terrane_collider *collider, double bad) {
    double height, normal[3];
    terrane_share shares[TERRANE_MAX_SHARES];
    terrane_set_viewpoint(client, &(terrane_pose){bad, bad, bad, bad, bad});
    terrane_set_presence(client, &(terrane_presence){{bad, bad, bad, bad, bad}, bad, bad, bad});
    assert_true(terrane_height(client, 0, bad, 0, &height) == TERRANE_GROUND_INVALID &&
                terrane_probe_height(probe, bad, 0, &height) == TERRANE_GROUND_INVALID &&
                terrane_probe_surface(probe, 0, bad, &height, normal) == TERRANE_GROUND_INVALID);
    assert_false(terrane_hold_area(client, 0, 0, 0, bad, 0, NULL) ||
                 terrane_hold_surface(client, 0, 0, 0, bad, 0, NULL) ||
                 terrane_probe_ray(probe, &(terrane_ray){{bad}, {1}, 1}, &(terrane_hit){.distance = 0}, NULL) ||
                 terrane_materials_at(client, bad, 0, shares) || terrane_collider_cover(collider, bad, 0, 0, 0, NULL) ||
                 dab(client, bad, 0, 5, 1) || dab(client, 0, 0, bad, 1) || dab(client, 0, 0, 5, bad) ||
                 terrane_viewpoint_create(
                     client, &(terrane_viewpoint_desc){sizeof(terrane_viewpoint_desc), .distance = bad}, NULL));
}

static void expect_no_page(terrane_client *client, int32_t bad) {
    double height;
    assert_true(terrane_height(client, bad, 0, 0, &height) == TERRANE_GROUND_INVALID);
    assert_false(terrane_hold_area(client, bad, 0, 0, 0, 0, NULL) || terrane_hold_tile(client, bad, 0, NULL) ||
                 terrane_find_page(client, bad, 0, 0) || terrane_find_page(client, 0, bad, bad) ||
                 terrane_tile_level(client, 0, bad) >= 0 || terrane_read_tile(client, bad, 0, 0, NULL, NULL) ||
                 terrane_feed_create(client, (unsigned)bad, NULL) ||
                 terrane_get_field_name(client, (terrane_id)bad, 0) ||
                 terrane_move_object(client, 1, (terrane_relation)bad, 2, NULL) ||
                 terrane_upload_begin(client, &(terrane_raster){sizeof(terrane_raster), bad, .height = bad}, NULL));
}

static void expect_no_text(terrane_client *client, const char *bad) {
    assert_false(terrane_find_object(client, bad) || terrane_get_field(client, 1, bad, NULL) ||
                 terrane_field_is_given(client, 1, bad) || terrane_get_numbers(client, 1, bad, NULL, 0) ||
                 terrane_find_material(client, bad) || terrane_find_texture(client, 1, bad) ||
                 terrane_say(client, bad, NULL));
    assert_int_equal(terrane_check_field(bad, bad, bad, NULL, NULL), TERRANE_FIELD_VALUE);
    terrane_forget(client, terrane_rollback(client, bad, 0, NULL));
    terrane_forget(client, terrane_new_object(client, bad, bad, NULL, 0, NULL));
    terrane_forget(client, terrane_set_fields(client, 1, &(terrane_field){bad, bad, NULL}, 1, NULL));
}

TEST(nonsense_is_refused_in_every_state_and_does_not_cost_the_connection) {
    simulation *sim = simulation_start("new LevelInfo() { visibleDistance = 100; };", 0);
    terrane_client *client = simulation_add_client(sim, link_simulator_add_link(sim->network, QUICK_LINK), NULL, 0);
    terrane_probe *probe = terrane_probe_create(client);
    terrane_collider *collider = terrane_collider_create(client, NULL, NULL);
    for (int stage = 0; stage < 3; stage++) {
        const double numbers[] = {NAN, INFINITY, -1e300};
        const char *texts[] = {NULL, "\xff", text_of("%020000d", 0)};
        for (int i = 0; i < 3; i++) {
            expect_no_ground(client, probe, collider, numbers[i]);
            expect_no_page(client, i ? INT32_MAX : INT32_MIN);
            expect_no_text(client, texts[i]);
        }
        assert_false(terrane_hold_is_ready(client, NULL) || terrane_take_result(client, 0)->ok ||
                     terrane_fetch(client, NULL, 0, NULL) || terrane_upload_texture(client, NULL, 0, NULL));
        if (stage == 0) simulation_await_ready(sim, client);
        if (stage == 1) simulation_expect_agreement(sim, client), simulation_stop_server(sim);
        simulation_run(sim, 100);
    }
    assert_int_equal(terrane_close_code(client), TERRANE_ERROR_NETWORK);
    terrane_collider_destroy(collider);
    terrane_probe_destroy(probe);
    simulation_stop(sim);
}

RUN_CASES(CASE(the_version_is_the_projects), CASE(structs_that_cannot_grow_keep_their_size),
          CASE(a_tile_comes_coarse_first_and_holds_the_worlds_heights_and_holes),
          CASE(all_fields_of_an_object_can_be_listed),
          CASE(after_a_restart_a_texture_starts_again_and_a_raster_fails_with_the_reason),
          CASE(descriptions_of_older_and_newer_programs_are_understood),
          CASE(nonsense_is_refused_in_every_state_and_does_not_cost_the_connection))
