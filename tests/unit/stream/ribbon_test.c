/* The surfaces of roads, as queries see them. */
#include "support/footing.h"

#define MATERIALS "new TerrainMaterial(Grass); new TerrainMaterial(Sand); new TerrainMaterial(Snow);"
#define MAIN_ROAD "new TerrainRoad(Main) { points = \"-100 0.3 0; 100 0.3 0\"; width = 5; };"

static double share_of(footing place, double x, double y, const char *name) {
    terrane_hold *hold = terrane_hold_surface(place.client, 0, x, y, x, y, NULL);
    simulation_complete_view(place.sim, place.client);
    terrane_share shares[TERRANE_MAX_SHARES];
    size_t count = terrane_materials_at(place.client, x, y, shares);
    terrane_release(place.client, hold);
    assert_true(count > 0);
    for (size_t i = 0; i < count; i++) {
        if (!strcmp(terrane_get_material(place.client, shares[i].id).name, name)) return shares[i].weight;
    }
    return 0;
}

static void await_edit(footing place, terrane_request request) {
    simulation_await(place.sim, place.client, request);
    simulation_await(place.sim, place.client, terrane_sync(place.client, NULL));
}

static void paint(footing place, double x, double y, const char *material, double strength) {
    terrane_dab dab = {sizeof dab, x, y, 6, .tool = TERRANE_PAINT, .hardness = 1, .weakness = 1 - strength};
    dab.material = terrane_find_material(place.client, material);
    await_edit(place, terrane_brush(place.client, &dab, NULL));
}

TEST(a_road_is_of_asphalt_up_to_its_edge_between_samples_and_follows_its_points) {
    footing place = footing_start(MATERIALS MAIN_ROAD);
    assert_near(share_of(place, 10, 2.7, "Asphalt"), 1, 1e-6);
    assert_near(share_of(place, 10, 2.9, "Grass"), 1, 1e-6);
    assert_near(share_of(place, 10, -2.1, "Asphalt"), 1, 1e-6);
    assert_near(share_of(place, 10, -2.3, "Grass"), 1, 1e-6);
    assert_near(share_of(place, 103, 0, "Grass"), 1, 1e-6);

    footing_set(place, "Main", "points", "-100 40 0 2; 100 40 0 2");
    assert_near(share_of(place, 10, 0, "Grass"), 1, 1e-6);
    assert_near(share_of(place, 10, 40.9, "Asphalt"), 1, 1e-6);
    assert_near(share_of(place, 10, 41.1, "Grass"), 1, 1e-6);
    footing_set(place, "Main", "enabled", "0");
    assert_near(share_of(place, 10, 40, "Grass"), 1, 1e-6);
    assert_int_equal(terrane_ribbon_revision(place.client), 0);
    simulation_stop(place.sim);
}

TEST(a_road_takes_a_built_in_material_unless_the_world_has_its_own_of_that_name) {
    footing place = footing_start(MATERIALS MAIN_ROAD "new TerrainMaterial(Track) { generator = gravel; };");
    terrane_share shares[TERRANE_MAX_SHARES];
    share_of(place, 0, 0, "");
    terrane_materials_at(place.client, 0, 0, shares);
    assert_true(terrane_get_material(place.client, shares[0].id).is_built_in);

    footing_set(place, "Main", "material", "track");
    assert_false(terrane_get_material(place.client, shares[0].id).is_built_in);
    terrane_materials_at(place.client, 0, 0, shares);
    assert_int_equal(terrane_get_material(place.client, shares[0].id).object,
                     terrane_find_object(place.client, "Track"));
    footing_set(place, "Main", "material", "Sand");
    assert_near(share_of(place, 0, 0, "Sand"), 1, 1e-6);
    simulation_stop(place.sim);
}

static void check_paint(const char *stamps, const char *beside) {
    footing place = footing_start(text_of(MATERIALS MAIN_ROAD "%s", stamps));
    paint(place, 0, 0, "Sand", 1);
    paint(place, 30, 0, "Snow", 0.4);
    assert_near(share_of(place, 0, 0, "Sand"), 1, 1e-6);
    assert_near(share_of(place, 30, 0, "Snow"), 0.4, 0.01);
    assert_near(share_of(place, 30, 0, "Asphalt"), 0.6, 0.01);
    assert_near(share_of(place, 30, 4, beside), 0.6, 0.01);
    assert_near(share_of(place, 60, 0, "Asphalt"), 1, 1e-6);
    simulation_expect_agreement(place.sim, place.client);
    simulation_stop(place.sim);
}

TEST(paint_lies_over_a_road) {
    check_paint("", "Grass");
}

TEST(a_stamps_material_lies_under_a_road_even_if_the_paint_over_it_is_the_same) {
    check_paint("new TerrainStamp() { generator = flat; size = 400 400; material = Sand; };", "Sand");
}

TEST(a_bridge_and_a_tunnel_lay_nothing_from_their_first_point_to_their_last) {
    footing place = footing_start(MATERIALS "new TerrainRoad() { points = \"0 0 0; 20 0 0 - bridge; 40 0 0;"
                                            "60 0 0 - tunnel; 80 0 0; 100 0 0\"; };");
    for (int x = 20; x <= 80; x += 20) {
        assert_near(share_of(place, x - 0.2, 1, "Asphalt"), x % 40 ? 1 : 0, 1e-6);
        assert_near(share_of(place, x + 0.2, 1, "Asphalt"), x % 40 ? 0 : 1, 1e-6);
    }
    simulation_stop(place.sim);
}

TEST(at_a_junction_asphalt_covers_a_track_and_corners_of_one_material_are_rounded) {
    footing place = footing_start(
        MATERIALS
        "new TerrainRoad() { points = \"-90 0 0; 90 0 0\"; }; new TerrainRoad() { points = \"0 0 0; 0 50 0\"; };"
        "new TerrainRoad() { points = \"40 -30 0; 40 30 0\"; width = 8; material = Track; };");
    assert_near(share_of(place, 40, 2.8, "Asphalt"), 1, 1e-6);
    assert_near(share_of(place, 40, 3.2, "Track"), 1, 1e-6);
    assert_near(share_of(place, 3.4, 3.4, "Asphalt"), 1, 1e-6);
    assert_near(share_of(place, 4.2, 4.2, "Grass"), 1, 1e-6);
    assert_near(share_of(place, 44.4, 3.4, "Grass"), 1, 1e-6);
    for (int step = -8; step <= 8; step++) /* the side road does not bulge out of the far edge */
        assert_near(share_of(place, step * 0.5, -3.1, "Grass"), 1, 1e-6);
    simulation_stop(place.sim);
}

TEST(a_river_lays_its_bed_only_if_it_names_a_material_and_under_a_road) {
    footing place = footing_start(
        MATERIALS MAIN_ROAD "new TerrainRiver(Brook) { points = \"0 50 -1; 0 -50 -2\"; width = 8; depth = 0.5; };");
    assert_near(terrane_ribbon_share(place.client, 0, 20), 0, 1e-6);
    footing_set(place, "Brook", "material", "Sand");
    assert_near(share_of(place, 3.8, 20, "Sand"), 1, 1e-6);
    assert_near(share_of(place, 4.2, 20, "Sand"), 0, 1e-6);
    assert_near(share_of(place, 0, 0, "Asphalt"), 1, 1e-6);
    simulation_stop(place.sim);
}

static void note_deck(void *deck, const terrane_ribbon *found) {
    if (found->kind == TERRANE_RIBBON_DECK) *(terrane_ribbon *)deck = *found;
}

TEST(torques_roads_have_surfaces_and_change_no_heights) {
    footing place = footing_start(
        MATERIALS "new DecalRoad() { Material = \"dirt_trail\"; Node = \"0 0 9 4\"; Node = \"50 0 9 4\"; };"
                  "new DecalRoad() { Material = \"OceanWave01\"; Node = \"0 20 9 4\"; Node = \"50 20 9 4\"; };"
                  "new MeshRoad() { Node = \"0 40 7 6 2 0 0 1\"; Node = \"50 40 7 6 2 0 0 1\"; };");
    assert_near(share_of(place, 20, 1.8, "Track"), 1, 1e-6);
    assert_near(footing_height(place, 20, 0), 0, 1e-9);
    assert_near(share_of(place, 20, 20, "Grass"), 1, 1e-6);
    assert_near(share_of(place, 20, 40, "Grass"), 1, 1e-6);
    terrane_ribbon deck = {0};
    terrane_find_ribbons(place.client, 20, 40, 20, 40, note_deck, &deck);
    assert_true(deck.count == 2 && deck.points[0].z == 7 && deck.width == 6 && deck.depth == 2);

    terrane_share shares[TERRANE_MAX_SHARES];
    terrane_materials_without(place.client, 1 << TERRANE_RIBBON_DECAL, 0, 20, 0, shares);
    assert_string_equal(terrane_get_material(place.client, shares[0].id).name, "Grass");
    simulation_stop(place.sim);
}

/* The curve through points on a circle keeps within centimetres of it. */
TEST(among_many_roads_a_ring_has_its_edge_all_the_way_round) {
    buffer text = {0};
    buffer_print(&text, MATERIALS "new TerrainRoad() { points = \"");
    for (int i = 0; i <= 120; i++)
        buffer_print(&text, "%.3f %.3f 0;", 400 * cos(i % 120 * M_PI / 60), 400 * sin(i % 120 * M_PI / 60));
    buffer_print(&text, "\"; };");
    for (int i = 0; i < 100; i++)
        buffer_print(&text, "new TerrainRoad() { points = \"%d -99 0; %d 99 0\"; width = 1; };", 4 * i - 200,
                     4 * i - 200);
    footing place = footing_start(buffer_text(&text));
    simulation_complete_view(place.sim, place.client);
    for (int i = 0; i < 2000; i++) {
        double radius = 400 + (i % 2 ? 1 : -1) * (i % 4 < 2 ? 2.85 : 3.15), angle = i * M_PI / 1000;
        assert_near(terrane_ribbon_share(place.client, radius * cos(angle), radius * sin(angle)), i % 4 < 2, 1e-6);
    }
    for (int x = -200; x < 200; x += 2) assert_near(terrane_ribbon_share(place.client, x, 7), x % 4 == 0, 1e-6);
    buffer_free(&text);
    simulation_stop(place.sim);
}

RUN_CASES(CASE(a_road_is_of_asphalt_up_to_its_edge_between_samples_and_follows_its_points),
          CASE(a_road_takes_a_built_in_material_unless_the_world_has_its_own_of_that_name),
          CASE(paint_lies_over_a_road), CASE(a_stamps_material_lies_under_a_road_even_if_the_paint_over_it_is_the_same),
          CASE(a_bridge_and_a_tunnel_lay_nothing_from_their_first_point_to_their_last),
          CASE(at_a_junction_asphalt_covers_a_track_and_corners_of_one_material_are_rounded),
          CASE(a_river_lays_its_bed_only_if_it_names_a_material_and_under_a_road),
          CASE(torques_roads_have_surfaces_and_change_no_heights),
          CASE(among_many_roads_a_ring_has_its_edge_all_the_way_round))
