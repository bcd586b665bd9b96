/* Brushwork in worlds whose spacing is under a metre. */
#include "base/file.h"
#include "base/numbers.h"
#include "history/intent.h"
#include "support/simulation.h"
#include "support/stored_worlds.h"
#include "terrain/any_page.h"

#include <xxhash.h>

#define MATERIALS "new TerrainMaterial(Grass) { generator = grass; }; new TerrainMaterial(Sand) { generator = sand; };"
#define GROUND(spacing) "new Terrain(Ground) { spacing = " #spacing "; };" MATERIALS "new BrushLayer(Work) { };"
#define HILLS(spacing)                                                                                                 \
    "new Terrain(Ground) { spacing = " #spacing "; };" MATERIALS SIMULATED_LAND "new BrushLayer(Work) { };"

enum { RUNS = 2 };

static simulation *sim;
static terrane_client *ann, *bob;

static void start(const char *objects) {
    sim = simulation_create(world_from_objects("simulated", objects), (server_desc){.guest_role = ROLE_ADMIN}, 1);
    ann = simulation_join(sim, QUICK_LINK,
                          &(uplink_desc){.key = identity_generate(), .name = "ann", .reconnect_s = 600}, 0);
    bob = simulation_join(sim, QUICK_LINK,
                          &(uplink_desc){.key = identity_generate(), .name = "bob", .reconnect_s = 600}, 0);
}

static void stop(void) {
    simulation_stop(sim);
    file_remove("simulated.world");
}

static void confirm(terrane_client *who, terrane_request request) {
    assert_true(request != 0);
    const terrane_result *result = simulation_await(sim, who, request);
    CHECK(result->ok, "an edit was refused");
}

static void apply(terrane_client *who, terrane_dab touch) {
    touch.size = sizeof touch;
    confirm(who, terrane_brush(who, &touch, NULL));
}

#define BRUSH(who, kind, ...) apply(who, (terrane_dab){.tool = TERRANE_##kind, .x = __VA_ARGS__})

static void undo(terrane_client *who) {
    confirm(who, terrane_undo(who, NULL));
}

static void redo(terrane_client *who) {
    confirm(who, terrane_redo(who, NULL));
}

static void set_spacing(terrane_client *who, const char *spacing) {
    confirm(who, terrane_set_fields(who, terrane_find_object(who, "Ground"), &(terrane_field){"spacing", spacing, NULL},
                                    1, NULL));
    confirm(ann, terrane_sync(ann, NULL));
    confirm(bob, terrane_sync(bob, NULL));
}

static any_page page;

/* Composes the sample at or south-west of the place into `page`, and returns its index. */
static int32_t look(page_kind kind, int32_t level, double x_m, double y_m) {
    int32_t x = (int32_t)floor(x_m / page_spacing_m(level)), y = (int32_t)floor(y_m / page_spacing_m(level));
    rect sample = {x, y, x + 1, y + 1}, pages = page_range_holding(sample);
    page_key key = {kind, level, pages.x0, pages.y0};
    rect part = page_key_part(key, sample);
    world_compose(sim->file.content, key, part, &page);
    return part.y0 * PAGE_SIDE + part.x0;
}

static int32_t mm_at(int32_t level, double x_m, double y_m) {
    int32_t index = look(PAGE_HEIGHT, level, x_m, y_m);
    return page.heights.mm[index];
}

static bool is_hole(int32_t level, double x_m, double y_m) {
    return height_page_is_hole(&page.heights, look(PAGE_HEIGHT, level, x_m, y_m));
}

static int32_t share_at(int32_t level, double x_m, double y_m, const char *material) {
    int32_t index = look(PAGE_SPLAT, level, x_m, y_m);
    return splat_sample_weight(&page.splat.samples[index], terrane_find_material(ann, material));
}

static const height_page *heights(int32_t level) {
    return world_page(sim->file.content, level, 0, 0);
}

static int32_t largest_difference(const height_page *one, const height_page *other) {
    int32_t most = 0;
    for (size_t i = 0; i < PAGE_SAMPLES; i++) most = MAX(most, abs(one->mm[i] - other->mm[i]));
    return most;
}

/* Of the four pages around the origin, of each kind, from the finest level up. */
static uint64_t fingerprint(void) {
    uint64_t sum = 0;
    for (int i = 0; i < 3 * 4 * 5; i++) {
        page_key key = {(page_kind)(i % 3), PAGE_FINEST_LEVEL + i / 12, -(i / 3 & 1), -(i / 6 & 1)};
        world_compose(sim->file.content, key, WHOLE_PAGE, &page);
        sum = XXH3_64bits_withSeed(&page, any_page_size(key.kind), sum);
    }
    return sum;
}

TEST(a_brush_of_one_sample_moves_that_sample_alone) {
    start(HILLS(0.25));
    const height_page *before = heights(-2);
    BRUSH(ann, RAISE, 10.25, 7.75, 0.25, 1.5);
    const height_page *after = heights(-2);
    for (int32_t i = 0; i < PAGE_SAMPLES; i++)
        assert_near(after->mm[i] - before->mm[i], i == 31 * PAGE_SIDE + 41 ? 1500 : 0, 5);
    assert_true(heights(0)->detail == 1 << PAGE_HEIGHT);
    undo(ann);
    assert_int_equal(largest_difference(before, heights(-2)), 0);
    assert_true(heights(0)->detail == 0);
    stop();
}

TEST(a_brush_finer_than_the_ground_is_refused) {
    start(GROUND(0.5));
    terrane_error error;
    assert_true(!terrane_brush(ann, &(terrane_dab){sizeof(terrane_dab), .radius = 0.25, .metres = 1}, &error));
    assert_contains(error.text, "0.5");
    SCOPED(edit_draft) draft = {0};
    brush_dab small = {BRUSH_RAISE, .radius_mm = 499, .amount_mm = 1000};
    assert_int_equal(intent_brush(sim->file.content, 0, &small, &draft, &why), STATUS_INVALID);
    assert_contains(why.text, "Ground.spacing");
    stop();
}

TEST(dabs_of_any_size_follow_their_curve_on_the_finest_samples) {
    static const double cases[][3] = {{0.6, 0, 2}, {5, 0.5, -3}, {14, 0, 8}, {20, 1, 4}, {45, 0.9, 10}, {60, 0, 5}};
    start(GROUND(0.25));
    for (size_t n = 0; n < COUNT_OF(cases); n++) {
        double radius = cases[n][0], hardness = cases[n][1], metres = cases[n][2];
        BRUSH(ann, RAISE, 0.25, 1.5, radius, metres, hardness);
        const height_page *got = heights(-2);
        for (int32_t i = 0; i < PAGE_SAMPLES; i++) {
            double inside = radius - hypot(i % PAGE_SIDE * 0.25 - 0.25, (i >> 7) * 0.25 - 1.5);
            double t = hardness == 1 ? inside > 0 : clamp(inside / (radius * (1 - hardness)), 0, 1);
            assert_near(got->mm[i], 1000 * metres * t * t * (3 - 2 * t), radius < 50 ? 8 : 15);
        }
        undo(ann);
    }
    stop();
}

TEST(coarser_levels_keep_the_volume_of_a_thin_wall) {
    start(GROUND(0.25));
    BRUSH(ann, RAMP, 10.5, 2, 0.25, 1.6, 0.5, .end = {10.5, 30, 1.6});
    for (int32_t level = -2; level <= 2; level++) {
        double spacing = page_spacing_m(level), section = 0;
        for (int32_t x = 0; x * spacing < 24; x++) section += mm_at(level, x * spacing, 16) * spacing;
        assert_near(section, 1600 * 0.25, 10 * spacing * spacing + 1);
    }
    stop();
}

static void build_clutter(terrane_client *who) {
    BRUSH(who, RAISE, 12.25, 12.5, 0.5, 2);
    BRUSH(who, ROUGHEN, 16, 16, 4, 0.5);
    BRUSH(who, RAISE, 20, 14, 2, -1, 1);
}

TEST(wide_and_narrow_tools_wipe_out_the_detail_under_them) {
    start(HILLS(0.25));
    const height_page *bare[] = {heights(0), heights(-1), heights(-2)};
    build_clutter(ann);
    for (int radius = 11; radius < 100; radius *= 8) {
        BRUSH(bob, FLATTEN, 16, 16, radius, 7, 0.9);
        for (int32_t level = -2; level <= 0; level++) {
            for (int32_t i = 0; i < 40 * 40; i++)
                if (i % 7 == 0) assert_int_equal(mm_at(level, 11 + i % 40 * 0.25, 11 + (i - i % 40) / 160.0), 7000);
        }
        undo(bob);
        BRUSH(bob, RAMP, 0, 14, radius, 0, 0.5, .end = {32, 14, 3.2});
        assert_near(mm_at(-2, 12.25, 12.5), 1225, 5);
        assert_near(mm_at(-2, 20.5, 14.25), 2050, 5);
        undo(bob);
        BRUSH(bob, ERASE, 16, 16, radius, 0, 1);
        for (int32_t level = -2; level <= 0; level++)
            assert_int_equal(largest_difference(bare[-level], heights(level)), 0);
        assert_true(heights(0)->detail == 0);
        undo(bob);
    }
    stop();
}

TEST(smoothing_of_any_width_takes_down_a_spike_of_one_sample) {
    start(GROUND(0.25));
    BRUSH(ann, RAISE, 12.25, 12.5, 0.25, 2);
    for (int across = 1; across < 600; across *= 4) {
        double radius = across / 2.0;
        BRUSH(bob, SMOOTH, 12.25, 12.5, radius, 0, 0.5);
        assert_near(mm_at(-2, 12.25, 12.5), 115, 115); /* a ninth of it at most */
        undo(bob);
    }
    stop();
}

TEST(wide_tools_act_on_the_detail_of_a_fine_file) {
    const char *file = "ncols 33\nnrows 33\nxllcenter 0\nyllcenter 0\ncellsize 0.25\n", *row = "";
    for (int x = 0; x < 33; x++) row = text_of("%s %s", row, x == 17 ? "1.5" : "0");
    for (int y = 0; y < 33; y++) file = text_of("%s%s\n", file, row);
    write_text_file("wall.asc", file);
    start("new Terrain(Ground) { spacing = 0.25; };"
          "new TerrainStamp(Wall) { file = \"wall.asc\"; position = \"16 16 0\"; };");
    assert_int_equal(mm_at(-2, 16.25, 16), 1500);
    BRUSH(ann, RAISE, 16, 16, 200, 3, 0.5);
    assert_int_equal(mm_at(-2, 16.25, 16), 4500);
    BRUSH(ann, SMOOTH, 16, 16, 200, 0, 0.5);
    assert_near(mm_at(-2, 16.25, 16), 3000, 10);
    undo(ann);
    BRUSH(ann, FLATTEN, 16, 16, 200, 2, 0.5);
    for (int32_t level = -2; level <= 0; level++) {
        const height_page *flat = heights(level);
        for (int32_t i = 0; i < 64 * PAGE_SIDE; i++) assert_true(i % PAGE_SIDE >= 64 || flat->mm[i] == 2000);
    }
    stop();
}

TEST(small_dabs_roughen_and_erode_between_the_metres) {
    start(GROUND(0.25));
    BRUSH(ann, ROUGHEN, 8, 8, 2, 1, 0.5);
    int32_t most = 0;
    for (int32_t x = 7; x < 9; x++)
        most = MAX(most, abs(2 * mm_at(-2, x + 0.5, 8) - mm_at(-2, x, 8) - mm_at(-2, x + 1, 8)));
    assert_true(most > 100);
    BRUSH(ann, RAISE, 20.5, 20.5, 0.5, 1);
    BRUSH(ann, ERODE, 20.5, 20.5, 1.5, 0, 0.5);
    assert_true(mm_at(-2, 20.5, 20.5) < 900 && mm_at(-2, 21, 20.5) > 0);
    stop();
}

TEST(a_fine_dab_leaves_nothing_hidden_under_a_stamp_above) {
    start(GROUND(0.25) "new TerrainStamp(Slab) { generator = flat; position = \"20 16 3\"; size = \"12 40\"; blend = "
                       "replace; material = Sand; };");
    terrane_id work = terrane_find_object(ann, "Work");
    BRUSH(ann, RAISE, 14, 16, 4, 2, 1, work);
    BRUSH(ann, PAINT, 14, 16, 4, 0, 1, work, .material = terrane_find_material(ann, "Grass"));
    assert_int_equal(mm_at(-2, 11.25, 16), 2000);
    assert_int_equal(mm_at(-2, 16.25, 16), 3000);
    confirm(ann, terrane_delete_object(ann, terrane_find_object(ann, "Slab"), NULL));
    assert_int_equal(mm_at(-2, 16.25, 16), 0);
    assert_int_equal(share_at(-2, 16.25, 16, "Grass"), 0);
    assert_int_equal(share_at(-2, 11.25, 16, "Grass"), 255);
    stop();
}

TEST(holes_paint_and_tint_have_their_edge_at_the_finest_sample) {
    start(GROUND(0.25));
    for (int tenths = 3; tenths < 300; tenths *= 4) {
        double radius = tenths / 10.0;
        BRUSH(ann, CUT_HOLE, 10.1, 9.3, radius);
        BRUSH(ann, PAINT, 10.1, 9.3, radius, 0, 1, .material = terrane_find_material(ann, "Sand"));
        BRUSH(ann, TINT, 10.1, 9.3, radius, 0, 1, .color = {1, 0, 0});
        static any_page splats, colors;
        const height_page *fine = heights(-2), *coarse = heights(0);
        world_compose(sim->file.content, (page_key){PAGE_SPLAT, -2, 0, 0}, WHOLE_PAGE, &splats);
        world_compose(sim->file.content, (page_key){PAGE_COLOR, -2, 0, 0}, WHOLE_PAGE, &colors);
        int32_t cut[32 * 32] = {0};
        for (int32_t i = 0; i < PAGE_SAMPLES; i++) {
            double east = i % PAGE_SIDE * 0.25 - 10.1, north = (i >> 7) * 0.25 - 9.3;
            bool is_cut = hypot(east + 0.125, north + 0.125) < radius, is_painted = hypot(east, north) < radius;
            assert_int_equal(height_page_is_hole(fine, i), is_cut);
            assert_int_equal(splat_sample_weight(&splats.splat.samples[i], terrane_find_material(ann, "Sand")),
                             255 * is_painted);
            assert_int_equal(colors.colors.rgba[i][3], 255 * is_painted);
            cut[(i >> 9) * 32 + i % PAGE_SIDE / 4] += is_cut;
        }
        for (int32_t i = 0; i < 32 * 32; i++) /* a metre is a hole only if all of it is */
            CHECK(!height_page_is_hole(coarse, i / 32 * PAGE_SIDE + i % 32) || cut[i] == 16, "cell %d", i);
        assert_true(coarse->detail == (1 << PAGE_HEIGHT | 1 << PAGE_SPLAT | 1 << PAGE_COLOR));
        assert_int_equal(is_hole(0, 10, 9), radius > 1.1);
        for (int i = 0; i < 3; i++) undo(ann);
    }
    stop();
}

TEST(coarser_levels_show_fine_paint_by_its_share) {
    start(GROUND(0.25));
    BRUSH(ann, PAINT, 16, 16, 100, 0, 0.5, .material = terrane_find_material(ann, "Grass"));
    assert_true(heights(0)->detail == 0);
    BRUSH(ann, PAINT, 10, 10, 0.25, 0, 1, .material = terrane_find_material(ann, "Sand"));
    assert_near(share_at(-1, 10, 10, "Sand"), 255 / 4.0, 1);
    assert_near(share_at(0, 10, 10, "Sand"), 255 / 16.0, 1);
    assert_near(share_at(0, 10, 10, "Grass"), 255 * 15 / 16.0, 1);
    stop();
}

TEST(undo_leaves_alone_only_the_fine_samples_that_others_have_changed) {
    start(GROUND(0.25));
    uint8_t sand = terrane_find_material(ann, "Sand"), grass = terrane_find_material(ann, "Grass");
    BRUSH(ann, CUT_HOLE, 5.125, 5.125, 0.25);
    BRUSH(bob, CUT_HOLE, 5.625, 5.625, 0.25);
    undo(ann);
    assert_true(!is_hole(-2, 5, 5) && is_hole(-2, 5.5, 5.5));

    BRUSH(ann, PAINT, 16, 16, 10, 0, 1, .material = sand);
    BRUSH(bob, PAINT, 16.25, 16, 0.25, 0, 1, .material = grass);
    undo(ann);
    assert_int_equal(share_at(-2, 16.25, 16, "Grass"), 255);
    assert_int_equal(share_at(-2, 16.5, 16, "Sand") + share_at(-2, 25.75, 16, "Sand"), 0);

    BRUSH(ann, PAINT, 16, 16, 100, 0, 0.5, .material = sand);
    assert_int_equal(share_at(-2, 16.25, 16, "Sand"), 255);
    undo(bob);
    assert_int_equal(share_at(-2, 16.25, 16, "Sand"), 255);
    stop();
}

TEST(taking_back_a_fine_pit_from_under_a_flatten_leaves_level_ground) {
    start(HILLS(0.25));
    for (int radius = 3; radius < 100; radius *= 10) {
        BRUSH(bob, FLATTEN, 16, 16, radius, 7, 0.5);
        const height_page *alone = heights(-2);
        undo(bob);
        BRUSH(ann, RAISE, 17.25, 16.5, 0.75, -3);
        BRUSH(bob, FLATTEN, 16, 16, radius, 7, 0.5);
        undo(ann);
        assert_int_equal(largest_difference(alone, heights(-2)), 0);
        undo(bob);
    }
    stop();
}

TEST(a_world_made_finer_keeps_its_ground_and_its_undo) {
    start(HILLS(1));
    const height_page *bare = heights(0);
    BRUSH(ann, RAISE, 10, 10, 6, -4);
    BRUSH(bob, FLATTEN, 12, 10, 9, 5, 0.5);
    BRUSH(bob, CUT_HOLE, 25, 25, 1);
    BRUSH(bob, PAINT, 5, 25, 3, 0, 1, .material = terrane_find_material(ann, "Sand"));
    const height_page *worked = heights(0);
    undo(ann);
    const height_page *without_pit = heights(0);
    redo(ann);

    set_spacing(bob, "0.5");
    BRUSH(bob, RAISE, 28.5, 4.5, 0.5, 1);
    int32_t peak = mm_at(-1, 28.5, 4.5);
    set_spacing(bob, "0.25");
    assert_near(mm_at(-2, 28.5, 4.5), peak, 0);
    for (int i = 0; i < 2; i++) undo(bob);
    set_spacing(bob, "0.25");
    assert_int_equal(largest_difference(worked, heights(0)), 0);
    for (int32_t x = 0; x < 32; x++) assert_int_equal(mm_at(-2, x, 10), worked->mm[10 * PAGE_SIDE + x]);
    assert_true(is_hole(-2, 24, 24) && is_hole(-2, 25.75, 25.75) && !is_hole(-2, 26, 25));
    assert_int_equal(share_at(-2, 5.25, 25.75, "Sand"), 255);

    undo(ann);
    assert_int_equal(largest_difference(without_pit, heights(0)), 0);
    assert_true(heights(0)->detail == 0);
    for (int i = 0; i < 5; i++) undo(bob);
    assert_int_equal(largest_difference(bare, heights(0)), 0);
    assert_int_equal(layer_stack_finest_level(sim->file.content->now.stack), 0);
    stop();
}

TEST(undoing_a_finer_spacing_under_later_work_loses_none_of_it) {
    start(HILLS(1));
    set_spacing(ann, "0.25");
    build_clutter(bob);
    BRUSH(bob, FLATTEN, 13, 13, 3, 7, 0.5);
    BRUSH(bob, SMOOTH, 20, 15.75, 0.5);
    BRUSH(bob, CUT_HOLE, 5.125, 5.125, 0.25);
    uint64_t worked = fingerprint();
    undo(ann);
    assert_int_equal(layer_stack_finest_level(sim->file.content->now.stack), 0);
    assert_int_equal(mm_at(0, 13, 13), 7000);
    redo(ann);
    assert_true(fingerprint() == worked);
    stop();
}

TEST(a_world_made_coarser_keeps_its_fine_work_until_that_is_erased) {
    start(HILLS(0.25));
    const height_page *bare = heights(-2);
    build_clutter(ann);
    BRUSH(ann, CUT_HOLE, 5.125, 5.125, 0.25);
    BRUSH(ann, PAINT, 8, 8, 0.5, .material = terrane_find_material(ann, "Sand"));
    uint64_t worked = fingerprint();
    set_spacing(ann, "1");
    set_spacing(ann, "0.25");
    assert_true(fingerprint() == worked);
    set_spacing(ann, "1");
    BRUSH(bob, ERASE, 16, 16, 40, 0, 1);
    set_spacing(ann, "0.25");
    assert_int_equal(largest_difference(bare, heights(-2)), 0);
    assert_true(!is_hole(-2, 5, 5) && !share_at(-2, 8, 8, "Sand"));
    stop();
}

/* Of its log entry. */
static double bytes_of_dab(const char *objects, brush_dab touch) {
    static int count;
    world_file land = world_from_objects(text_of("cost%d", count++), objects);
    SCOPED(edit_draft) draft = {0};
    assert_ok(intent_brush(land.content, 0, &touch, &draft, &why));
    world_file_close(&land);
    return (double)draft.effects.size;
}

TEST(a_wide_soft_dab_logs_no_more_in_a_fine_world) {
    static const brush_tool tools[] = {BRUSH_RAISE, BRUSH_FLATTEN, BRUSH_SMOOTH, BRUSH_TINT};
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        brush_dab wide = {tools[i], .radius_mm = 160000, .amount_mm = 40000};
        assert_true(bytes_of_dab(HILLS(0.25), wide) < 1.1 * bytes_of_dab(HILLS(1), wide));
    }
}

TEST(a_fine_dab_shows_before_the_server_has_it) {
    start(HILLS(0.25));
    terrane_set_streams(ann, TERRANE_STREAM_SURFACE | TERRANE_STREAM_FINE);
    BRUSH(bob, RAISE, 40, 40, 0.5, 1);
    terrane_set_viewpoint(ann, &(terrane_pose){10, 10, .z = 30});
    confirm(ann, terrane_sync(ann, NULL));
    simulation_complete_view(sim, ann);
    int32_t before = mm_at(-2, 10.25, 7.75);
    terrane_request request = dab(ann, 10.25, 7.75, 0.25, 1.5);
    assert_int_equal(terrane_find_fine_page(ann, -2, 0, 0)->heights_mm[31 * PAGE_SIDE + 41], before + 1500);
    confirm(ann, request);
    simulation_expect_agreement(sim, ann);
    stop();
}

static void brush_at_random(terrane_client *who, uint64_t *seed, terrane_tool last_tool) {
    static const uint8_t shape[] = {0, 255, 90, 200};
    terrane_dab touch = {.tool = (terrane_tool)random_below(seed, last_tool + 1)};
    touch.x = random_between(seed, -10, 10), touch.y = random_between(seed, -10, 10);
    touch.radius = exp2(random_between(seed, -1, 4.2));
    touch.metres = random_between(seed, -20, 20);
    touch.hardness = random_below(seed, 3) / 2.0;
    touch.weakness = random_below(seed, 2) * 0.4;
    touch.material = terrane_find_material(who, random_below(seed, 2) ? "Sand" : "Grass");
    if (!random_below(seed, 8)) touch.shape = shape, touch.shape_side = 2;
    for (int i = 0; i < 3; i++)
        touch.end[i] = random_between(seed, 11, 20), touch.color[i] = random_between(seed, 0, 1);
    apply(who, touch);
}

TEST(random_fine_work_survives_a_restart_and_is_undone_on_every_level) {
    enum { STEPS = 40 };
    uint64_t seed = 1;
    start(HILLS(0.25));
    uint64_t first = fingerprint();
    set_spacing(ann, "0.5");
    for (int i = 0; i < STEPS; i++) {
        if (i == STEPS / 3) set_spacing(ann, "0.25");
        brush_at_random(ann, &seed, TERRANE_PAVED_RAMP);
    }
    uint64_t last = fingerprint();
    simulation_restart(sim, "simulated");
    simulation_await_ready(sim, ann);
    assert_true(fingerprint() == last && last != first);
    world_copy_as_crashed("simulated");
    assert_string_equal(world_findings("crashed.world"), "");
    for (int i = 0; i < STEPS + 2; i++) undo(ann);
    assert_true(fingerprint() == first);
    for (int i = 0; i < STEPS + 2; i++) redo(ann);
    assert_true(fingerprint() == last);
    stop();
}

TEST(a_rollback_leaves_the_fine_ground_of_a_world_where_that_person_never_came) {
    for (uint64_t run = 1; run <= RUNS; run++) {
        uint64_t prints[2];
        for (int has_bob = 0; has_bob < 2; has_bob++) {
            uint64_t anns = run, bobs = run + 1000;
            start(HILLS(0.25));
            for (int i = 0; i < 12; i++) {
                if (has_bob) brush_at_random(bob, &bobs, TERRANE_ERASE);
                brush_at_random(ann, &anns, TERRANE_ERASE);
            }
            if (has_bob) confirm(ann, terrane_rollback(ann, "bob", 0, NULL));
            prints[has_bob] = fingerprint();
            stop();
        }
        CHECK(prints[0] == prints[1], "run %d differs", (int)run);
    }
}

TEST(fine_dabs_work_in_the_corners_of_the_world) {
    start(GROUND(0.25));
    for (int side = -1; side <= 1; side += 2) {
        double edge = side * WORLD_EXTENT_M, inside = edge - copysign(0.25, edge);
        for (terrane_tool each = TERRANE_RAISE; each <= TERRANE_PAVED_RAMP; each++) {
            apply(ann,
                  (terrane_dab){.tool = each, .x = edge, edge, 13, 2, 1, .end = {edge + copysign(200, edge), edge, 3}});
            undo(ann);
        }
        BRUSH(ann, RAISE, inside, inside, 0.25, 1);
        BRUSH(ann, CUT_HOLE, inside + 0.125, inside + 0.125, 0.25);
        simulation_restart(sim, "simulated");
        simulation_await_ready(sim, ann);
        assert_true(mm_at(-2, inside, inside) == 1000 && mm_at(-2, edge, edge) == 0 && is_hole(-2, inside, inside));
    }
    stop();
}

TEST(a_narrow_ramp_is_paved_however_long_it_is) {
    start(GROUND(0.25));
    SCOPED(edit_draft) draft = {0};
    brush_dab path = {BRUSH_RAMP, .radius_mm = 500, .end_mm = {600000, 0, 0}, .is_paved = true,
                      .material = terrane_find_material(ann, "Sand")};
    assert_ok(intent_brush(sim->file.content, 0, &path, &draft, &why));
    world *trial = world_fork(&sim->file.content->now);
    assert_ok(world_apply(trial, buffer_bytes(&draft.effects), FORWARDS, NULL, &why));
    world_compose(trial, (page_key){PAGE_SPLAT, -2, 18, 0}, WHOLE_PAGE, &page);
    assert_true(splat_sample_weight(&page.splat.samples[0], path.material) > 0);
    world_close(trial);
    stop();
}

TEST(the_ground_that_a_fine_dab_changes_is_told_in_metres) {
    start(GROUND(0.25));
    SCOPED(edit_draft) draft = {0};
    SCOPED(world_news) news = {0};
    assert_ok(
        intent_brush(sim->file.content, 0, &(brush_dab){BRUSH_PAINT, 100250, -40500, .radius_mm = 250}, &draft, &why));
    world *trial = world_fork(&sim->file.content->now);
    assert_ok(world_apply(trial, buffer_bytes(&draft.effects), FORWARDS, &news, &why));
    world_close(trial);
    assert_true(news.ground.count > 0);
    for (size_t i = 0; i < news.ground.count; i++)
        assert_memory_equal(&news.ground.items[i], (&(area){100.25, -40.5, 100.25, -40.5}), sizeof(area));
    stop();
}

RUN_CASES(CASE(a_brush_of_one_sample_moves_that_sample_alone), CASE(a_brush_finer_than_the_ground_is_refused),
          CASE(dabs_of_any_size_follow_their_curve_on_the_finest_samples),
          CASE(coarser_levels_keep_the_volume_of_a_thin_wall),
          CASE(wide_and_narrow_tools_wipe_out_the_detail_under_them),
          CASE(smoothing_of_any_width_takes_down_a_spike_of_one_sample),
          CASE(wide_tools_act_on_the_detail_of_a_fine_file), CASE(small_dabs_roughen_and_erode_between_the_metres),
          CASE(a_fine_dab_leaves_nothing_hidden_under_a_stamp_above),
          CASE(holes_paint_and_tint_have_their_edge_at_the_finest_sample),
          CASE(coarser_levels_show_fine_paint_by_its_share),
          CASE(undo_leaves_alone_only_the_fine_samples_that_others_have_changed),
          CASE(taking_back_a_fine_pit_from_under_a_flatten_leaves_level_ground),
          CASE(a_world_made_finer_keeps_its_ground_and_its_undo),
          CASE(undoing_a_finer_spacing_under_later_work_loses_none_of_it),
          CASE(a_world_made_coarser_keeps_its_fine_work_until_that_is_erased),
          CASE(a_wide_soft_dab_logs_no_more_in_a_fine_world), CASE(a_fine_dab_shows_before_the_server_has_it),
          CASE(random_fine_work_survives_a_restart_and_is_undone_on_every_level),
          CASE(a_rollback_leaves_the_fine_ground_of_a_world_where_that_person_never_came),
          CASE(fine_dabs_work_in_the_corners_of_the_world), CASE(a_narrow_ramp_is_paved_however_long_it_is),
          CASE(the_ground_that_a_fine_dab_changes_is_told_in_metres))
