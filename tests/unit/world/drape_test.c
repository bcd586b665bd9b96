/* How roads get their heights. */
#include "base/numbers.h"
#include "history/drape.h"
#include "history/intent.h"
#include "mission/mission_codec.h"
#include "mission/spline.h"
#include "support/worlds.h"

#define LAND(generator, feature, top)                                                                                  \
    "new TerrainStamp(Land) { generator = " #generator "; featureSize = " #feature "; heightRange = 0 " #top           \
    "; size = 90000 90000; };"
#define GENTLE LAND(hills, 900, 30)
#define RUGGED LAND(ridged, 700, 250)
/* 20 m high, east of x = 500. */
#define CLIFF "new TerrainStamp(Cliff) { generator = flat; position = 5500 0 20; size = 10000 10000; falloff = 0; };"
#define ROAD(name, points, more) "new TerrainRoad(" name ") { points = \"" points "\"; " more " };"

/* Every metre. It lasts until the test ends. */
static station_list path_of(world *land, const char *name) {
    SCOPED(spline) curve = {0};
    SCOPED(station_list) traced = {0};
    double length_m, steepest, start_m = 0;
    assert_true(spline_read(mission_find(land->now.objects, name), &curve));
    spline_measure(&curve, &length_m, &steepest);
    station_list path = {.items = test_memory(((size_t)length_m + 2) * sizeof(station))};
    for (size_t stretch = 0; stretch < spline_stretch_count(&curve); stretch++) {
        spline_trace(&curve, stretch, &traced);
        double end_m = start_m + traced.items[traced.count - 1].along;
        for (; (double)path.count <= end_m + 1e-6; path.count++)
            path.items[path.count] = station_list_at(&traced, (double)path.count - start_m);
        start_m = end_m;
    }
    return path;
}

static double steepest_of(station_list path) {
    double most = 0;
    for (size_t i = 1; i < path.count; i++) most = MAX(most, fabs(path.items[i].z - path.items[i - 1].z));
    return most;
}

static double z_near(station_list path, double x, double y) {
    const station *best = path.items;
    for (const station *each = best; each < path.items + path.count; each++) {
        if (hypot(each->x - x, each->y - y) < hypot(best->x - x, best->y - y)) best = each;
    }
    return best->z;
}

static const char *finish(world *land, edit_draft *draft) {
    const char *notes = text_of("%s", buffer_text(&draft->notes));
    world_do(land, buffer_bytes(&draft->effects), FORWARDS);
    edit_draft_free(draft);
    return notes;
}

/* Returns the notes. */
static const char *add_road(world *land, const char *name, const char *points) {
    SCOPED(buffer) fields = {0};
    edit_draft draft = {0};
    wire_write_text(&fields, "points");
    field_state_write(&fields, &(field_state){.text = points});
    assert_ok(intent_new(land, "TerrainRoad", name, buffer_bytes(&fields), &draft, &why));
    return finish(land, &draft);
}

static const char *set_field(world *land, const char *name, const char *key, const char *text) {
    SCOPED(buffer) fields = {0};
    edit_draft draft = {0};
    wire_write_text(&fields, key);
    field_state_write(&fields, &(field_state){.text = text});
    assert_ok(intent_set(land, mission_find(land->now.objects, name)->id, buffer_bytes(&fields), &draft, &why));
    return finish(land, &draft);
}

static const char *field_of(world *land, const char *name, const char *key) {
    return text_of("%s", object_text(mission_find(land->now.objects, name), key));
}

TEST(a_road_follows_gentle_ground_between_points_that_are_far_apart) {
    world_file made = world_from_objects("w", GENTLE);
    double ground[21];
    for (int i = 0; i <= 20; i++) ground[i] = world_height(made.content, 0, 100 * i, 0);
    assert_string_equal(add_road(made.content, "R", "0 0; 2000 0"), "");
    station_list path = path_of(made.content, "R");
    for (int i = 0; i <= 20; i++) {
        assert_near(path.items[100 * i].z, ground[i], 0.25);
        assert_near(world_height(made.content, 0, 100 * i, 2), path.items[100 * i].z, 0.015);
    }
    assert_null(strchr(strchr(field_of(made.content, "R", "points"), ';') + 1, ';'));
    world_file_close(&made);
}

/* By symmetry, the nearest profile is a ramp at the full grade with the cliff in its middle. */
TEST(a_cliff_is_climbed_at_the_full_grade_half_in_fill_and_half_in_cut) {
    world_file made = world_from_objects("w", CLIFF);
    const char *notes = add_road(made.content, "R", "0 0; 1000 0");
    station_list path = path_of(made.content, "R");
    assert_true(steepest_of(path) <= 0.12 && steepest_of(path) > 0.115);
    assert_near(path.items[500].z, 10, 0.4);
    assert_near(path.items[450].z, 4, 0.5);
    assert_near(path.items[370].z, 0, 0.1);
    assert_near(path.items[630].z, 20, 0.1);
    assert_contains(notes, "m below the ground at 50");
    assert_contains(notes, "m above the ground at 49");
    assert_contains(notes, "R lies 9.");
    world_file_close(&made);
}

TEST(on_rugged_ground_a_road_keeps_its_grade_and_has_no_bumps) {
    uint64_t seed = 5;
    SCOPED(buffer) objects = {0};
    static const double grades[] = {3, 8, 12, 30}, spacings[] = {2, 15, 70, 600};
    buffer_print(&objects, RUGGED);
    for (int road = 0; road < 16; road++) {
        buffer_print(&objects, "new TerrainRoad(R%d) { maxGrade = %g; points = \"", road, grades[road % 4]);
        double x = 0, y = 2000 * road, step = spacings[road / 4];
        while (x < 2000) {
            buffer_print(&objects, "%.2f %.2f;", x, y);
            x += step * random_between(&seed, 0.3, 1.5);
            y += step * random_between(&seed, -0.3, 0.3);
        }
        buffer_print(&objects, "\"; };");
    }
    world_file made = world_from_objects("w", buffer_text(&objects));
    for (int road = 0; road < 16; road++) {
        station_list path = path_of(made.content, text_of("R%d", road));
        double limit = grades[road % 4] / 100, steepest = steepest_of(path);
        CHECK(steepest <= limit + 0.0005 && steepest > limit * 0.95, "road %d has a grade of %g", road, steepest);
        for (const station *each = path.items + 5; each + 5 < path.items + path.count; each++) {
            double bend = fabs(each[-5].z - 2 * each->z + each[5].z) / 25;
            CHECK(bend < MAX(limit, 0.12) / 10, "road %d bends with a radius of %g m at %g", road, 1 / bend, each->x);
        }
    }
    world_file_close(&made);
}

TEST(given_heights_are_kept_and_a_grade_that_they_force_is_noted) {
    world_file made = world_from_objects("w", GENTLE);
    assert_contains(add_road(made.content, "R", "0 0 10.123; 100 0; 200 0 60.123; 900 0"),
                    "over its maxGrade of 12 % for 200 m");
    station_list path = path_of(made.content, "R");
    assert_true(path.items[0].z == 10.123 && path.items[200].z == 60.123);
    assert_near(path.items[100].z, 35.123, 0.1);
    add_road(made.content, "Even", "0 500 3; 1000 500 23");
    assert_near(path_of(made.content, "Even").items[250].z, 8, 1e-9);
    world_file_close(&made);
}

TEST(a_bridge_runs_straight_over_a_valley) {
    world_file made = world_from_objects(
        "w", "new TerrainStamp(Valley) { generator = flat; position = 300 0 -40; size = 180 9000; falloff = 60; };");
    assert_string_equal(add_road(made.content, "R", "0 0; 200 0 bridge; 300 0 bridge; 400 0; 600 0"), "");
    station_list path = path_of(made.content, "R");
    for (size_t i = 0; i < path.count; i++) assert_near(path.items[i].z, 0, 0.01);
    assert_near(world_height(made.content, 0, 300, 0), -40, 0);
    assert_contains(add_road(made.content, "Low", "200 500 -3 - bridge; 400 500"), "Low has a bridge 3.0 m below");
    world_file_close(&made);
}

TEST(a_new_road_joins_those_that_it_crosses_ends_on_or_passes_the_end_of) {
    world_file made =
        world_from_objects("w", ROAD("Main", "0 0 4; 400 0 8", "") ROAD("Stub", "300 300 -3; 101 300 -3", "")
                                    ROAD("Over", "0 150 9 - bridge; 200 150 9", ""));
    add_road(made.content, "Cross", "100 -203.3; 100 600");
    add_road(made.content, "Side", "300 -200; 300 -2");
    station_list cross = path_of(made.content, "Cross");
    assert_near(z_near(cross, 100, 0), 5, 0.05);
    assert_near(z_near(cross, 100, 300), -3, 0.05);
    assert_near(z_near(cross, 100, 150), 0, 0.05);
    assert_near(z_near(path_of(made.content, "Side"), 300, -2), 7, 0.002);
    assert_true(steepest_of(cross) <= 0.12);
    world_file_close(&made);
}

TEST(short_ways_on_a_mountain_are_fitted_as_one_network) {
    enum { SIDE = 12, BLOCK_M = 40 };
    SCOPED(buffer) objects = {0};
    buffer_print(&objects, RUGGED);
    for (int i = 0; i < 2 * SIDE * SIDE; i++) {
        int x = i / 2 % SIDE * BLOCK_M, y = i / 2 / SIDE * BLOCK_M;
        buffer_print(&objects, ROAD("W%d", "%d %d; %d %d", ""), i, x, y, x + i % 2 * BLOCK_M, y + !(i % 2) * BLOCK_M);
    }
    world_file made = world_from_objects("w", buffer_text(&objects));
    double heights[SIDE + 1][SIDE + 1] = {{0}}, steepest = 0;
    for (int i = 0; i < 2 * SIDE * SIDE; i++) {
        station_list path = path_of(made.content, text_of("W%d", i));
        steepest = MAX(steepest, steepest_of(path));
        for (const station *end = path.items; end < path.items + path.count; end += BLOCK_M) {
            double *known = &heights[lround(end->y / BLOCK_M)][lround(end->x / BLOCK_M)];
            assert_near(end->z, *known != 0 ? *known : end->z, 1e-6);
            *known = end->z;
        }
    }
    CHECK(steepest <= 0.1201 && steepest > 0.11, "the steepest grade is %g", steepest);
    world_file_close(&made);
}

static const char *winding_points(int moved) {
    SCOPED(buffer) text = {0};
    for (int i = 0; i <= 60; i++) buffer_print(&text, "%d %d;", 50 * i, i % 2 * 10 + (i == moved) * 25);
    return text_of("%s", buffer_text(&text));
}

TEST(moving_one_point_drapes_and_changes_only_its_stretch) {
    world_file made = world_from_objects("w", GENTLE);
    world *land = made.content;
    add_road(land, "R", winding_points(-1));
    station_list before = path_of(land, "R");
    world_do(land, world_effects_of_set(land, "Land", "position", "0 0 1"), FORWARDS);
    SCOPED(world_news) news = {0};
    assert_ok(world_apply(land, world_effects_of_set(land, "R", "points", winding_points(30)), FORWARDS, &news, &why));
    assert_true(news.ground.count > 0);
    for (size_t i = 0; i < news.ground.count; i++)
        assert_true(news.ground.items[i].x0 > 1500 - 150 - 68 && news.ground.items[i].x1 < 1500 + 150 + 68);
    station_list after = path_of(land, "R");
    assert_memory_equal(before.items, after.items, 1300 * sizeof(station));
    world_do(land, world_effects_of_set(land, "R", "enabled", "0"), FORWARDS);
    assert_near(z_near(after, 1500, 25), world_height(land, 0, 1500, 25), 0.2);
    world_file_close(&made);
}

TEST(a_shortcut_on_a_steep_road_takes_as_much_of_it_as_the_grade_needs) {
    world_file made = world_from_objects("w", CLIFF ROAD("R", "0 0; 400 0; 450 0; 500 60; 550 0; 600 0; 1000 0", ""));
    world_do(made.content,
             world_effects_of_set(made.content, "R", "points", "0 0; 400 0; 450 0; 500 0; 550 0; 600 0; 1000 0"),
             FORWARDS);
    assert_true(steepest_of(path_of(made.content, "R")) <= 0.12);
    world_file_close(&made);
}

/* As the editor lays it: the old points come back with their heights. */
TEST(a_road_that_is_laid_point_by_point_keeps_its_grade_over_a_crest) {
    world_file made = world_from_objects("w", ROAD("R", "0 0 0; 100 0 11.8", ""));
    world_do(made.content, world_effects_of_set(made.content, "R", "points", "0 0 0; 100 0 11.8; 200 0"), FORWARDS);
    station_list path = path_of(made.content, "R");
    CHECK(steepest_of(path) <= 0.122, "it has a grade of %g", steepest_of(path));
    assert_near(path.items[50].z, 5.9, 0.1);
    assert_true(path.items[200].z < path.items[180].z);
    world_file_close(&made);
}

/* A smooth curve that climbs 11 % up to a crest bulges to 14.7 %. */
TEST(a_stretch_that_an_edit_beside_it_makes_too_steep_is_rounded_off_or_noted) {
    world_file made = world_from_objects("w", ROAD("R", "0 0 0; 100 0 11; 200 0 22; 300 0 33", ""));
    world *land = made.content;
    assert_string_equal(set_field(land, "R", "points[300,0]", "300 0 20"), "");
    station_list path = path_of(land, "R");
    CHECK(steepest_of(path) <= 0.122, "it has a grade of %g", steepest_of(path));
    assert_string_equal(field_of(land, "R", "points"), "0 0 0; 100 0 11; 200 0 22; 300 0 20");
    assert_near(path.items[150].z, 16.5, 0.6);
    assert_contains(set_field(land, "R", "points[300,0]", "300 0 2"), "R has a grade of 2");
    assert_contains(add_road(land, "Given", "0 500 0; 100 500 15"), "Given has a grade of 15.0 %");
    world_file_close(&made);
}

TEST(no_edit_of_one_point_makes_a_road_too_steep_in_silence) {
    world_file made = world_from_objects("w", LAND(hills, 500, 70));
    uint64_t seed = 3;
    int steep_count = 0;
    for (int road = 0; road < 40; road++) {
        int step = 20 + road % 4 * 25, y = 300 * road, x = step * (2 + (int)random_below(&seed, 4));
        SCOPED(buffer) points = {0};
        for (int i = 0; i < 8; i++) buffer_print(&points, "%d %d;", step * i, y);
        const char *name = text_of("R%d", road);
        add_road(made.content, name, buffer_text(&points));
        const char *put = text_of("%s%d %d", road % 3 ? "" : "*; ", x + step / 3, y + (int)random_below(&seed, 40));
        const char *notes = set_field(made.content, name, text_of("points[%d,%d]", x, y), put);
        double steepest = steepest_of(path_of(made.content, name));
        CHECK(steepest <= 0.122 || strstr(notes, "has a grade of"), "%s has a grade of %g", name, steepest);
        steep_count += steepest > 0.122;
    }
    assert_in_range(steep_count, 0, 2);
    world_file_close(&made);
}

TEST(a_bridge_between_two_tunnels_comes_up_out_of_the_ground) {
    world_file made = world_from_objects(
        "w", "new TerrainStamp(Ridge) { generator = flat; position = 500 0 20; size = 600 9000; falloff = 0; };");
    const char *points = "0 0; 100 0 - - tunnel; 480 0 - - bridge; 520 0 - - tunnel; 900 0; 1000 0";
    assert_null(strstr(add_road(made.content, "R", points), "has a"));
    station_list path = path_of(made.content, "R");
    for (int x = 480; x <= 520; x++) assert_near(path.items[x].z, 20.5, 0.6);
    assert_true(steepest_of(path) <= 0.12);
    world_file_close(&made);
}

TEST(heights_stay_until_a_road_or_its_group_is_draped_again) {
    world_file made =
        world_from_objects("w", "new SimGroup(Net) {" ROAD("A", "0 0; 300 0", "") ROAD("B", "150 0; 150 300", "") "};");
    world *land = made.content;
    world_do(land, world_effects_of_set(land, "Ground", "baseHeight", "7"), FORWARDS);
    assert_near(world_height(land, 0, 150, 0), 0, 0);
    edit_draft draft = {0};
    assert_ok(intent_drape(land, mission_find(land->now.objects, "A")->id, &draft, &why));
    finish(land, &draft);
    assert_near(path_of(land, "A").items[0].z, 7, 0.05);
    assert_near(path_of(land, "A").items[150].z, 0, 0.01);
    draft = (edit_draft){0};
    assert_ok(intent_drape(land, mission_find(land->now.objects, "Net")->id, &draft, &why));
    finish(land, &draft);
    assert_near(world_height(land, 0, 150, 0), 7, 0);
    world_file_close(&made);
}

TEST(a_road_keeps_above_the_water_that_it_crosses_or_says_that_it_cannot) {
    world_file made = world_from_objects(
        "w", "new TerrainLake() { outline = \"200 -300; 400 -300; 400 300; 200 300\"; level = 0; depth = 9; };"
             "new TerrainRiver() { points = \"700 -300 3; 700 300 3\"; };"
             "new WaterBlock() { position = \"1000 0 2\"; scale = \"60 600 10\"; };");
    assert_null(strstr(add_road(made.content, "R", "0 0; 1200 0"), "under water"));
    station_list path = path_of(made.content, "R");
    for (int x = 200; x <= 400; x++) assert_near(path.items[x].z, 0.6, 0.3);
    for (int x = 696; x <= 704; x++) assert_near(path.items[x].z, 3.7, 0.3);
    for (int x = 970; x <= 1030; x++) assert_true(path.items[x].z > 2);
    assert_true(steepest_of(path) <= 0.12 && fabs(path.items[550].z) < 0.1);
    add_road(made.content, "Span", "180 100 - - bridge; 420 100");
    assert_true(path_of(made.content, "Span").items[120].z > 1);
    assert_contains(add_road(made.content, "Ford", "600 200 1; 800 200 1"), "Ford lies 2.0 m under water at ");
    add_road(made.content, "Slipway", "100 -100; 300 -100 -3");
    assert_true(steepest_of(path_of(made.content, "Slipway")) <= 0.12);
    assert_string_equal(add_road(made.content, "Tube", "600 -200 -9 - tunnel; 800 -200 -9"), "");
    world_file_close(&made);
}

TEST(a_new_max_grade_drapes_a_road_again_unless_that_would_lose_a_given_height) {
    world_file made = world_from_objects("w", CLIFF ROAD("Free", "0 0; 450 0; 1000 0", "")
                                                  ROAD("Held", "0 500; 450 500 9; 1000 500", ""));
    world *land = made.content;
    const char *held = field_of(land, "Held", "points");
    world_do(land, world_effects_of_set(land, "Free", "maxGrade", "4"), FORWARDS);
    assert_near(steepest_of(path_of(land, "Free")), 0.039, 0.001);
    world_do(land, world_effects_of_set(land, "Free", "maxGrade", "20"), FORWARDS);
    assert_near(steepest_of(path_of(land, "Free")), 0.19, 0.01);
    world_do(land, world_effects_of_set(land, "Held", "maxGrade", "4"), FORWARDS);
    assert_string_equal(field_of(land, "Held", "points"), held);
    world_file_close(&made);
}

TEST(a_reload_drapes_what_the_file_has_changed_and_nothing_else) {
    world_file made = world_from_objects("w", GENTLE ROAD("R", "0 0; 300 0; 600 0; 900 0; 1200 0; 1500 0", ""));
    station_list first = path_of(made.content, "R");
    world_file_close(&made);
    made = world_from_objects("w", GENTLE ROAD("R", "0 0; 300 0; 600 0; 900 0; 1200 0; 1500 0", "") " ");
    assert_int_equal(made.content->now.last_edit, 0);
    world_file_close(&made);

    made = world_from_objects(
        "w", "new Terrain(Ground) { baseHeight = 2; };" GENTLE ROAD("R", "0 0; 300 0; 600 0; 900 0; 1200 0; 1500 90",
                                                                    "") ROAD("New", "0 900; 99 900", ""));
    station_list second = path_of(made.content, "R");
    assert_memory_equal(first.items, second.items, 600 * sizeof(station));
    assert_near(z_near(second, 1500, 90), world_height(made.content, 0, 1510, 93), 1);
    assert_near(path_of(made.content, "New").items[50].z, world_height(made.content, 0, 50, 908), 0.8);
    world_file_close(&made);

    made = world_from_objects("w", GENTLE ROAD("R", "0 0; 300 0; 600 0; 900 0; 1200 0; 1500 90", "maxGrade = 1;"));
    assert_true(steepest_of(second) > 0.02 && steepest_of(path_of(made.content, "R")) <= 0.01);
    assert_null(mission_find(made.content->now.objects, "New"));
    world_file_close(&made);
}

RUN_CASES(CASE(a_road_follows_gentle_ground_between_points_that_are_far_apart),
          CASE(a_cliff_is_climbed_at_the_full_grade_half_in_fill_and_half_in_cut),
          CASE(on_rugged_ground_a_road_keeps_its_grade_and_has_no_bumps),
          CASE(given_heights_are_kept_and_a_grade_that_they_force_is_noted), CASE(a_bridge_runs_straight_over_a_valley),
          CASE(a_new_road_joins_those_that_it_crosses_ends_on_or_passes_the_end_of),
          CASE(short_ways_on_a_mountain_are_fitted_as_one_network),
          CASE(moving_one_point_drapes_and_changes_only_its_stretch),
          CASE(a_shortcut_on_a_steep_road_takes_as_much_of_it_as_the_grade_needs),
          CASE(a_road_that_is_laid_point_by_point_keeps_its_grade_over_a_crest),
          CASE(a_stretch_that_an_edit_beside_it_makes_too_steep_is_rounded_off_or_noted),
          CASE(no_edit_of_one_point_makes_a_road_too_steep_in_silence),
          CASE(a_bridge_between_two_tunnels_comes_up_out_of_the_ground),
          CASE(heights_stay_until_a_road_or_its_group_is_draped_again),
          CASE(a_road_keeps_above_the_water_that_it_crosses_or_says_that_it_cannot),
          CASE(a_new_max_grade_drapes_a_road_again_unless_that_would_lose_a_given_height),
          CASE(a_reload_drapes_what_the_file_has_changed_and_nothing_else))
