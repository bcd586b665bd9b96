/* What a game relies on: codes, results, its own classes and fields, and the materials for a mesh of its own. */
#include "base/file.h"
#include "mission/object_check.h"
#include "support/simulation.h"

static void expect_refusal(bool is_accepted, terrane_error *error, terrane_code code) {
    assert_false(is_accepted);
    assert_int_equal(error->code, code);
    assert_true(*error->text && !error->reserved[0]);
    memset(error, 0xff, sizeof *error);
}

static const terrane_result *await_any(simulation *sim, terrane_client *client, terrane_request request) {
    assert_true(request);
    simulation_run(sim, 500);
    const terrane_result *result = terrane_take_result(client, request);
    assert_non_null(result);
    return result;
}

TEST(every_kind_of_refusal_has_its_code) {
    simulation *sim = simulation_start("", 0);
    terrane_client *client = simulation_add_client(sim, link_simulator_add_link(sim->network, QUICK_LINK), NULL, 0);
    terrane_error error;
    expect_refusal(terrane_sync(client, &error), &error, TERRANE_ERROR_NOT_READY);
    simulation_await_ready(sim, client);
    expect_refusal(terrane_hold_area(client, 99, 0, 0, 1, 1, &error), &error, TERRANE_ERROR_INVALID);
    expect_refusal(terrane_hold_area(client, 0, 0, 0, 1e5, 1e5, &error), &error, TERRANE_ERROR_LIMIT);
    expect_refusal(terrane_get_field(client, 999, "a", &error), &error, TERRANE_ERROR_NOT_FOUND);
    assert_int_equal(await_any(sim, client, terrane_delete_object(client, 999, NULL))->error.code,
                     TERRANE_ERROR_NOT_FOUND);
    simulation_stop_server(sim);
    simulation_run(sim, 100);
    expect_refusal(terrane_sync(client, &error), &error, TERRANE_ERROR_NETWORK);
    simulation_stop(sim);
}

TEST(only_a_request_under_way_has_no_result) {
    simulation *sim = simulation_start("", 0);
    terrane_client *client = simulation_join(sim, QUICK_LINK, NULL, 0);
    terrane_request taken = terrane_sync(client, NULL), forgotten = terrane_sync(client, NULL);
    assert_null(terrane_take_result(client, taken));
    terrane_forget(client, forgotten);
    simulation_await(sim, client, taken);
    const terrane_request unknown[] = {0, taken, forgotten, UINT64_MAX};
    for (size_t i = 0; i < COUNT_OF(unknown); i++) {
        const terrane_result *result = terrane_take_result(client, unknown[i]);
        assert_true(result && !result->ok && result->code == TERRANE_ERROR_NOT_FOUND &&
                    result->error.code == result->code);
    }
    simulation_stop(sim);
}

TEST(a_dab_fades_to_nothing_with_its_weakness) {
    simulation *sim = simulation_start("", 0);
    terrane_client *client = simulation_join(sim, QUICK_LINK, NULL, 0);
    for (int quarters = 0; quarters <= 4; quarters++) {
        terrane_dab blast = {sizeof blast, 50 * quarters, .radius = 9, .metres = -4, .weakness = quarters / 4.0};
        simulation_await(sim, client, terrane_brush(client, &blast, NULL));
        assert_near(world_height(sim->file.content, 0, 50 * quarters, 0), quarters - 4, 0.011);
    }
    simulation_stop(sim);
}

TEST(names_with_the_prefix_are_the_games_and_a_refusal_says_so) {
    assert_string_equal(TERRANE_GAME_PREFIX, GAME_PREFIX);
    for (class_id kind = CLASS_FOREIGN + 1; kind < CLASS_COUNT; kind++) {
        const class_spec *known = schema_class(kind);
        assert_false(object_check_is_games(known->name));
        for (size_t i = 0; i < known->field_count; i++) assert_false(object_check_is_games(known->fields[i].name));
    }
    simulation *sim = simulation_start("new TerrainStamp(A) { generator = flat; game_mass = 2; }; new Game_Spy(B);", 0);
    terrane_client *client = simulation_join(sim, QUICK_LINK, NULL, 0);
    terrane_id flat = terrane_find_object(client, "A");
    assert_contains(await_any(sim, client, terrane_new_object(client, "Gun", "", NULL, 0, NULL))->error.text, "Game_");
    assert_contains(
        await_any(sim, client, terrane_set_fields(client, flat, &(terrane_field){"speed", "1", NULL}, 1, NULL))
            ->error.text,
        "game_");
    simulation_await(sim, client, terrane_new_object(client, "Game_Gun", "", NULL, 0, NULL));
    simulation_await(sim, client, terrane_set_fields(client, flat, &(terrane_field){"game_speed", "1", NULL}, 1, NULL));
    assert_int_equal(terrane_check_field("TerrainStamp", "GAME_side", "1", NULL, NULL), TERRANE_FIELD_VALUE);
    assert_int_equal(terrane_check_field("TerrainStamp", "game", "1", NULL, NULL), TERRANE_FIELD_UNUSED);
    simulation_stop(sim);
}

TEST(any_field_can_be_read_as_numbers) {
    simulation *sim = simulation_start("new Game_Gun(G) { position = \"1 -2.5, 3\"; many = \"1 2 3 4 5 6\";"
                                       "word = \"7 dwarfs\"; stuck = \"1-2\"; huge = \"1e999\"; };",
                                       0);
    terrane_client *client = simulation_join(sim, QUICK_LINK, NULL, 0);
    terrane_id gun = terrane_find_object(client, "G");
    double numbers[5] = {9, 9, 9, 9, 9};
    assert_int_equal(terrane_get_numbers(client, gun, "position", numbers, 4), 3);
    assert_memory_equal(numbers, ((double[]){1, -2.5, 3, 0, 9}), sizeof numbers);
    assert_int_equal(terrane_get_numbers(client, gun, "many", numbers, 5), 6);
    assert_near(numbers[4], 5, 0);
    const char *others[] = {"word", "stuck", "huge", "missing"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_true(!terrane_get_numbers(client, gun, others[i], numbers, 1) && numbers[0] == 0);
    simulation_stop(sim);
}

TEST(materials_have_a_mean_colour_without_any_texture) {
    simulation *sim = simulation_start("new TerrainMaterial(Snow) { generator = snow; };"
                                       "new TerrainMaterial(Red) { generator = snow; color = 1 0.5 0; };"
                                       "new AutoMaterial(Auto) { flatMaterial = Red; steepMaterial = Snow; };",
                                       0);
    terrane_client *client = simulation_join(sim, QUICK_LINK, NULL, 0);
    const char *names[] = {"Snow", "Red", "Auto"};
    const double expected[][3] = {{0.92, 0.93, 0.95}, {0.92, 0.465, 0}, {0.92, 0.465, 0}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        terrane_material found = terrane_get_material(client, terrane_find_material(client, names[i]));
        for (int c = 0; c < 3; c++) assert_near(found.mean_color[c], expected[i][c], 0.005);
    }
    simulation_stop(sim);
}

TEST(a_held_surface_has_materials_on_its_edges) {
    for (int level = 0; level <= 2; level += 2) {
        simulation *sim = simulation_start(SIMULATED_LAND SIMULATED_MEADOW, 0);
        terrane_client *client = simulation_join(sim, QUICK_LINK, NULL, 0);
        const terrane_hold *hold = terrane_hold_surface(client, level, 0, 0, 512, 512, NULL);
        while (!terrane_hold_is_ready(client, hold) && sim->now_ms < 60000) simulation_step(sim);
        terrane_share shares[TERRANE_MAX_SHARES];
        for (int y = 0; y <= 512; y += 256) {
            for (int x = 0; x <= 512; x += 256) assert_true(terrane_materials_on_level(client, level, x, y, shares));
        }
        const double edge = TERRANE_WORLD_EXTENT;
        assert_non_null(terrane_hold_surface(client, level, edge, -edge, edge, -edge, NULL));
        simulation_stop(sim);
        file_remove("simulated.world");
    }
}

RUN_CASES(CASE(every_kind_of_refusal_has_its_code), CASE(only_a_request_under_way_has_no_result),
          CASE(a_dab_fades_to_nothing_with_its_weakness),
          CASE(names_with_the_prefix_are_the_games_and_a_refusal_says_so), CASE(any_field_can_be_read_as_numbers),
          CASE(materials_have_a_mean_colour_without_any_texture), CASE(a_held_surface_has_materials_on_its_edges))
