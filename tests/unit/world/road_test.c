/* What a road does to the ground. */
#include "base/numbers.h"
#include "support/worlds.h"

#define EXACT "new Terrain(Ground) { heightPrecision = 0.001; };"
#define HILLS "new TerrainStamp(Hills) { generator = hills; featureSize = 96; heightRange = 0 40; size = 9000 9000; };"
#define ROAD(name, points, more) "new TerrainRoad(" name ") { points = \"" points "\"; " more " };"

/* Five legs 12 m apart, each 10 m above the last. */
#define HAIRPINS                                                                                                       \
    ROAD("Pass",                                                                                                       \
         "10 10 0; 100 10 0; 106 16 5; 100 22 10; 10 22 10; 4 28 15; 10 34 20; 100 34 20; 106 40 25; 100 46 30; 10 "   \
         "46 30",                                                                                                      \
         "")

static double at(const height_page *page, int x, int y) {
    return page->mm[y * PAGE_SIDE + x] / 1000.0;
}

static const height_page *first_page(const char *objects) {
    static int count;
    world_file made = world_from_objects(text_of("w%d", count++), objects);
    const height_page *page = world_page(made.content, 0, 0, 0);
    world_file_close(&made);
    return page;
}

TEST(a_road_is_level_across_and_meets_the_ground_at_natural_slopes) {
    const height_page *page = first_page(EXACT ROAD("R", "-72 64 -20; 200 64 20", ""));
    for (int x = 0; x < PAGE_SIDE; x++) {
        double z = -20 + 40 * (x + 72) / 272.0;
        for (int y = 60; y <= 68; y++) assert_near(at(page, x, y), z, 0.002);
        for (int y = 68; y < PAGE_SIDE; y++)
            assert_near(at(page, x, y), z > 0 ? MAX(z - (y - 68) / 1.5, 0.0) : MIN(z + 0.9 * (y - 68), 0.0), 0.01);
    }
}

TEST(a_given_shoulder_is_used_whole_and_never_passed) {
    const height_page *page = first_page(EXACT ROAD("A", "-9 30 4; 200 30 4", "shoulder = 21;")
                                             ROAD("B", "-9 90 -30; 200 90 -30", "shoulder = 0; width = 9;"));
    assert_near(at(page, 50, 34), 4, 0.001);
    assert_near(at(page, 50, 44), 2, 0.001);
    assert_true(at(page, 50, 53) > 0 && at(page, 50, 54) == 0);
    assert_true(at(page, 50, 94) == -30 && at(page, 50, 95) == 0);
}

TEST(a_slope_always_meets_the_ground_within_its_reach) {
    const height_page *page = first_page(EXACT ROAD("R", "-200 0 500; 300 0 500", ""));
    assert_near(at(page, 50, 34), 480, 0.02);
    assert_true(at(page, 50, 67) == 0);
}

TEST(hairpins_do_not_bury_each_other_and_the_ground_between_them_is_even) {
    const height_page *page = first_page(EXACT HAIRPINS);
    for (int leg = 0; leg < 4; leg++) {
        for (int y = 9; y <= 11; y++) assert_near(at(page, 55, 12 * leg + y), 10 * leg, 0.002);
    }
    for (int y = 10; y < 46; y++) {
        double rise = at(page, 55, y + 1) - at(page, 55, y);
        CHECK(rise >= 0 && rise < 5.5, "the ground rises by %g m at %d", rise, y);
    }
}

TEST(no_road_is_buried_by_another_whatever_their_order) {
    const char *low = ROAD("Low", "-9 50 -3; 200 50 -3", ""),
               *high = ROAD("High", "-9 62 15; 200 62 15", "shoulder = 40;");
    const height_page *one = first_page(text_of(EXACT "%s%s", low, high)),
                      *other = first_page(text_of(EXACT "%s%s", high, low));
    assert_memory_equal(one->mm, other->mm, sizeof one->mm);
    for (int y = -3; y <= 3; y++) assert_true(at(one, 64, 50 + y) == -3 && at(one, 64, 62 + y) == 15);
}

TEST(bridges_and_tunnels_leave_the_ground_alone) {
    const height_page *page = first_page(EXACT ROAD("A", "-9 20 8; 30 20 8 - bridge; 90 20 8; 200 20 8", "")
                                             ROAD("B", "-9 90 -8; 30 90 -8 - tunnel; 90 90 -8; 200 90 -8", ""));
    for (int y = 0; y < PAGE_SIDE; y++) {
        for (int x = 32; x <= 88; x++) assert_true(at(page, x, y) == 0);
    }
    assert_true(at(page, 30, 20) == 8 && at(page, 90, 20) == 8 && at(page, 30, 90) == -8 && at(page, 90, 90) == -8);
}

TEST(the_ground_reaches_the_deck_of_a_bridge_without_a_gap) {
    const height_page *page = first_page(EXACT ROAD("A", "-9 20 20; 30.1 20 20 - bridge; 90 20 20", ""));
    assert_true(at(page, 31, 20) > 19.7 && at(page, 31, 20) < 20 && at(page, 32, 20) == 0);
}

TEST(the_outside_of_a_sharp_bend_has_no_grooves) {
    const height_page *page = first_page(EXACT ROAD("R", "10 60 5; 64 60 5; 64 10 5", "width = 16;")
                                             ROAD("Back", "20 110 3; 100 110 3; 20 110 3", ""));
    for (int y = 53; y <= 67; y++) {
        for (int x = 57; x <= 71; x++) assert_true(hypot(x - 64, y - 60) > 7.5 || at(page, x, y) == 5);
    }
    for (int x = 20; x <= 100; x++) assert_true(at(page, x, 108) == 3);
}

TEST(every_level_has_the_road_at_the_same_height) {
    world_file made =
        world_from_objects("w", "new Terrain(Ground) { spacing = 0.25; heightPrecision = 0.001; };" HILLS ROAD(
                                    "R", "-320 0 10; 320 0 42", "width = 5;"));
    for (int32_t level = -2; level <= 4; level++) {
        const height_page *page = world_page(made.content, level, 0, 0);
        double spacing_m = page_spacing_m(level);
        for (int x = 0; x < PAGE_SIDE && x * spacing_m < 320; x++) {
            for (int y = 0; y * spacing_m <= 3.5; y++) assert_near(at(page, x, y), 26 + x * spacing_m / 20, 0.02);
        }
    }
    assert_true(world_page(made.content, 0, 0, 0)->detail & 1 << PAGE_HEIGHT);
    assert_false(world_page(made.content, 0, 0, 3)->detail);
    world_file_close(&made);
}

TEST(neither_the_kernels_nor_the_part_change_a_bit) {
    world_file made = world_from_objects(
        "w", EXACT HILLS HAIRPINS ROAD("A", "0 120; 50 70 - 12; 120 110 - - bridge; 300 20; 900 900", "shoulder = 15;")
                 ROAD("B", "60 0 35; 70 200; 600 300",
                      "") "new WaterPlane() { position = \"0 0 9\"; };"
                          "new TerrainRiver() { points = \"125 -20 60; 110 40 30 30; 90 95 9; 20 80 9 - tunnel; 0 99 "
                          "8; 400 900 -90\"; depth = 12; };" ROAD("Wide", "0 500; 2000 700", "width = 40;"));
    uint64_t seed = 3;
    height_page *pieced = test_memory(sizeof *pieced);
    for (int32_t level = 0; level <= 6; level += level < 4 ? 2 : 1) {
        const height_page *whole = world_page(made.content, level, 0, 0);
        SCOPED(page_plan) plan = snapshot_plan(&made.content->now, (page_key){PAGE_HEIGHT, level, 0, 0});
        for (size_t set = 0; kernels_supported(set); set++) {
            composer *tool = composer_create(kernels_supported(set));
            for (int i = 0; i < 150; i++) {
                int32_t x = (int32_t)random_below(&seed, 128u >> level / 2),
                        y = (int32_t)random_below(&seed, 128u >> level / 2);
                rect part = i ? rect_intersection((rect){x, y, x + 1 + i % 23, y + 1 + i % 7}, WHOLE_PAGE) : WHOLE_PAGE;
                if (i % 50 == 1) memset(pieced->mm, i, sizeof pieced->mm);
                composer_run(tool, &plan, part, pieced);
                FOR_EACH_SAMPLE (n, part)
                    CHECK(pieced->mm[n] == whole->mm[n], "sample %d of level %d differs", n, level);
            }
            composer_destroy(tool);
        }
    }
    world_file_close(&made);
}

TEST(a_dab_acts_only_where_it_shows_and_a_moved_road_leaves_no_trace) {
    world_file made = world_from_objects("w", EXACT ROAD("R", "-90 64 0; 200 64 0", "") "new BrushLayer(Top);");
    world *land = made.content;
    world_do(land, world_effects_of_dab(land, 64, 74, 30, 12), FORWARDS);
    const height_page *sculpted = world_page(land, 0, 0, 0);
    for (int y = 61; y <= 67; y++) assert_true(at(sculpted, 64, y) == 0);
    assert_near(at(sculpted, 64, 72), 0.9 * 4, 0.02);
    assert_true(at(sculpted, 64, 85) > 5);
    world_do(land, world_effects_of_set(land, "R", "points", "-90 900 7; 200 900 7"), FORWARDS);
    assert_memory_equal(world_page(land, 0, 0, 0)->mm, sculpted->mm, sizeof sculpted->mm);
    world_file_close(&made);
}

static const char *random_points(uint64_t seed, int changed, uint64_t change, bool is_closed) {
    SCOPED(buffer) text = {0};
    for (int i = 0; i < 14; i++) {
        uint64_t own = seed * 100 + (uint64_t)(i % 13) + (i % 13 == changed ? change * 10000 : 0);
        if (i == changed && i > 0 && i < 13 && change % 4 == 3) continue;
        if (i == 13 && !is_closed) break;
        buffer_print(&text, "%.1f %.1f %.1f;", 128 + 110 * cos(i % 13 * PI / 6.5) + random_between(&own, -9, 9),
                     128 + 110 * sin(i % 13 * PI / 6.5) + random_between(&own, -9, 9), random_between(&own, 0, 20));
    }
    return text_of("%s", buffer_text(&text));
}

TEST(an_edit_reports_all_ground_that_it_changes_and_gives_what_a_new_world_would) {
    world_file made = world_from_objects("w", EXACT ROAD("R", "0 0 0; 9 9 0", "shoulder = 10;"));
    world *land = made.content;
    height_page *pages = test_memory(3 * sizeof *pages);
    page_key key = {PAGE_HEIGHT, 1, 0, 0};
    for (int round = 0; round < 52; round++) {
        bool is_closed = round % 2;
        world_do(land, world_effects_of_set(land, "R", "points", random_points(1, -1, 0, is_closed)), FORWARDS);
        world_compose(land, key, WHOLE_PAGE, &pages[0]);
        SCOPED(world_news) news = {0};
        bytes edit =
            world_effects_of_set(land, "R", "points", random_points(1, round / 4, (uint64_t)round / 2 + 1, is_closed));
        assert_ok(world_apply(land, edit, FORWARDS, &news, &why));
        world_compose(land, key, WHOLE_PAGE, &pages[1]);
        for (size_t i = 0; i < news.ground.count; i++) {
            rect stale = page_key_part_within(key, news.ground.items[i]);
            FOR_EACH_SAMPLE (n, stale) pages[0].mm[n] = pages[1].mm[n];
        }
        assert_memory_equal(pages[0].mm, pages[1].mm, sizeof pages->mm);
        world *fresh = world_fork(&land->now);
        layer_stack_replace_splines(&fresh->now.stack, NULL);
        spline_set *all = NULL;
        assert_ok(spline_set_add_all(&all, fresh->now.objects, &why));
        layer_stack_replace_splines(&fresh->now.stack, all);
        world_compose(fresh, key, WHOLE_PAGE, &pages[2]);
        assert_memory_equal(pages[1].mm, pages[2].mm, sizeof pages->mm);
        world_close(fresh);
    }
    world_file_close(&made);
}

TEST(a_tangle_that_would_make_pages_slow_is_refused_and_a_wide_road_is_not) {
    world_file made = world_from_objects("w", ROAD("R", "0 0; 900 300; 2000 0", "width = 1000; shoulder = 512;") HILLS);
    uint64_t seed = 1;
    SCOPED(buffer) tangle = {0};
    for (int i = 0; i < 300; i++)
        buffer_print(&tangle, "%.2f %.2f 0;", random_between(&seed, 0, 20), random_between(&seed, 0, 20));
    SCOPED(world_news) news = {0};
    bytes effects = world_effects_of_set(made.content, "R", "points", buffer_text(&tangle));
    assert_int_equal(world_apply(made.content, effects, FORWARDS, &news, &why), STATUS_LIMIT);
    assert_contains(why.text, "with R, roads and rivers would crowd the ground around");
    for (int i = 0; i < 30; i++) /* what goes is taken off the count */
        world_do(made.content, world_effects_of_set(made.content, "R", "width", text_of("%d", 999 - i)), FORWARDS);
    world_file_close(&made);
}

RUN_CASES(CASE(a_tangle_that_would_make_pages_slow_is_refused_and_a_wide_road_is_not),
          CASE(a_road_is_level_across_and_meets_the_ground_at_natural_slopes),
          CASE(a_given_shoulder_is_used_whole_and_never_passed), CASE(a_slope_always_meets_the_ground_within_its_reach),
          CASE(hairpins_do_not_bury_each_other_and_the_ground_between_them_is_even),
          CASE(no_road_is_buried_by_another_whatever_their_order), CASE(bridges_and_tunnels_leave_the_ground_alone),
          CASE(the_ground_reaches_the_deck_of_a_bridge_without_a_gap), CASE(the_outside_of_a_sharp_bend_has_no_grooves),
          CASE(every_level_has_the_road_at_the_same_height), CASE(neither_the_kernels_nor_the_part_change_a_bit),
          CASE(a_dab_acts_only_where_it_shows_and_a_moved_road_leaves_no_trace),
          CASE(an_edit_reports_all_ground_that_it_changes_and_gives_what_a_new_world_would))
