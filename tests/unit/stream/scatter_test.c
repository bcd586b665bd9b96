/* Where scattered things stand, as a game sees it through terrane.h. */
#include "base/numbers.h"
#include "support/footing.h"

/* Last, since it has a type that is named as a parameter in the others. */
#include "stream/client.h"

#include <stdio.h>

#define WOOD(fields) "new TerrainScatter(Wood) { generator = conifer; seed = 7; " fields " };"
#define EVEN_WOOD(fields) WOOD("clumping = 0; density = 1000; " fields)

typedef struct tree {
    double x, y, z;
    terrane_instance own;
} tree;

typedef struct forest {
    tree *items;
    size_t count;
} forest;

static int compare_trees(const void *a, const void *b) {
    const tree *first = a, *second = b;
    return first->x != second->x ? (first->x < second->x ? -1 : 1) : (first->y > second->y) - (first->y < second->y);
}

/* Those less than `half_m` from the origin each way, from west to east. */
static forest read_placer(const terrane_placer *placer, double half_m) {
    size_t cursor = 0, most = 0;
    for (const terrane_cell *cell; (cell = terrane_placer_next(placer, &cursor));) most += cell->instance_count;
    forest found = {test_memory((most + 1) * sizeof(tree)), 0};
    cursor = 0;
    for (const terrane_cell *cell; (cell = terrane_placer_next(placer, &cursor));) {
        for (const terrane_stand *stand = cell->stands; stand < cell->stands + cell->stand_count; stand++) {
            for (const terrane_instance *each = stand->instances; each < stand->instances + stand->count; each++) {
                tree one = {cell->x * cell->side + (double)each->x, cell->y * cell->side + (double)each->y, each->z,
                            *each};
                if (MAX(fabs(one.x), fabs(one.y)) < half_m) found.items[found.count++] = one;
            }
        }
    }
    qsort(found.items, found.count, sizeof(tree), compare_trees);
    return found;
}

static void settle(footing place, terrane_placer *placer) {
    for (int round = 0; terrane_placer_update(placer, INFINITY); round++) {
        assert_true(round < 10);
        simulation_complete_view(place.sim, place.client);
        simulation_run(place.sim, 20); /* for the boxes of models */
    }
}

static forest survey(footing place, double half_m) {
    terrane_placer *placer = terrane_placer_create(place.client, NULL, NULL);
    assert_true(terrane_placer_cover(placer, -half_m, -half_m, half_m, half_m, NULL));
    settle(place, placer);
    forest found = read_placer(placer, half_m);
    terrane_placer_destroy(placer);
    return found;
}

/* The next world of the same test then starts afresh. */
static void finish(footing place) {
    simulation_stop(place.sim);
    assert_int_equal(remove("simulated.world"), 0);
}

static forest survey_world(const char *objects, double half_m) {
    footing place = footing_start(objects);
    forest found = survey(place, half_m);
    finish(place);
    return found;
}

static size_t count_in_ring(forest all, double x, double y, double inner_m, double outer_m) {
    size_t count = 0;
    for (const tree *each = all.items; each < all.items + all.count; each++)
        count += hypot(each->x - x, each->y - y) >= inner_m && hypot(each->x - x, each->y - y) < outer_m;
    return count;
}

static size_t count_between(forest all, double west, double east) {
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++) count += all.items[i].x >= west && all.items[i].x < east;
    return count;
}

/* The trees of `one` that `other` lacks, whatever their heights. */
static forest subtract(forest one, forest other) {
    forest left = {test_memory((one.count + 1) * sizeof(tree)), 0};
    for (const tree *each = one.items; each < one.items + one.count; each++) {
        const tree *twin = bsearch(each, other.items, other.count, sizeof(tree), compare_trees);
        if (!twin || twin->own.angle != each->own.angle || twin->own.scale != each->own.scale ||
            twin->own.variant != each->own.variant)
            left.items[left.count++] = *each;
    }
    return left;
}

static void expect_same(forest one, forest other) {
    assert_true(one.count > 0);
    assert_int_equal(one.count, other.count);
    assert_int_equal(subtract(one, other).count, 0);
}

static void await_edit(footing place, terrane_request request) {
    assert_true(simulation_await(place.sim, place.client, request)->ok);
    simulation_await(place.sim, place.client, terrane_sync(place.client, NULL));
}

static terrane_request brush(footing place, terrane_tool tool, double x, double y, double radius, const char *scatter) {
    terrane_dab dab = {sizeof dab, x, y, radius, .hardness = 1, .tool = tool};
    dab.scatter = terrane_find_object(place.client, scatter);
    return terrane_brush(place.client, &dab, NULL);
}

static terrane_placer *watch(footing place) {
    terrane_placer *placer = terrane_placer_create(place.client, NULL, NULL);
    terrane_set_streams(place.client, TERRANE_STREAM_SURFACE | TERRANE_STREAM_WATER | TERRANE_STREAM_SCATTER);
    look_from(place.client, 0, 0);
    terrane_placer_follow(placer, &(terrane_pose){0}, (double[]){150, 150, 150});
    simulation_complete_view(place.sim, place.client);
    settle(place, placer);
    return placer;
}

TEST(the_mean_density_is_as_given_and_a_higher_one_only_adds) {
    footing place = footing_start(WOOD(""));
    forest fewer = {0};
    static const double densities[] = {20, 150, 400, 1500};
    for (size_t i = 0; i < COUNT_OF(densities); i++) {
        footing_set(place, "Wood", "density", text_of("%g", densities[i]));
        forest more = survey(place, 500);
        assert_near((double)more.count / 100 / densities[i], 1, 0.06);
        assert_int_equal(subtract(fewer, more).count, 0);
        fewer = more;
    }
    finish(place);
    assert_near((double)survey_world("new TerrainScatter(G) { generator = grass; };", 50).count / 20000, 1, 0.06);
    assert_near((double)survey_world(WOOD("spacing = 8; density = 60;"), 1000).count / 400 / 60, 1, 0.08);
}

static double count_bare_plots(forest all) {
    bool is_used[48][48] = {{0}};
    double bare = 0;
    for (size_t i = 0; i < all.count; i++)
        is_used[(int)(all.items[i].x + 384) / 16][(int)(all.items[i].y + 384) / 16] = true;
    for (int i = 0; i < 48 * 48; i++) bare += !is_used[i / 48][i % 48];
    return bare / (48 * 48);
}

TEST(trees_keep_their_distance_and_show_clearings_but_no_grid) {
    forest all = survey_world(WOOD("density = 300; clumping = 0; spacing = 2.5;"), 384);
    for (size_t i = 0; i < all.count; i++) {
        for (size_t j = i + 1; j < all.count && all.items[j].x - all.items[i].x < 3; j++)
            assert_true(hypot(all.items[j].x - all.items[i].x, all.items[j].y - all.items[i].y) > 2.499);
    }
    /* A lattice would give a wave as strong as the count. Chance gives about its square root. */
    for (int period_m = 1; period_m <= 128; period_m *= 2) {
        double waves[4] = {0};
        for (const tree *each = all.items; each < all.items + all.count; each++) {
            waves[0] += cos(2 * M_PI * each->x / period_m), waves[1] += sin(2 * M_PI * each->x / period_m);
            waves[2] += cos(2 * M_PI * each->y / period_m), waves[3] += sin(2 * M_PI * each->y / period_m);
        }
        for (int i = 0; i < 4; i++) CHECK(fabs(waves[i]) < 2.5 * sqrt((double)all.count), "a wave of %d m", period_m);
    }
    assert_true(count_bare_plots(all) < 0.002);
    assert_true(count_bare_plots(survey_world(WOOD("density = 300;"), 384)) > 0.04);
}

TEST(a_view_that_came_from_afar_a_hold_and_a_finer_world_find_the_same_trees) {
    footing place = footing_start(SIMULATED_LAND WOOD("slopeRange = 0 15;"));
    forest held = survey(place, 100);
    footing other = {place.sim, simulation_join(place.sim, QUICK_LINK, NULL, 0)};
    terrane_placer *placer = terrane_placer_create(other.client, NULL, NULL);
    for (int x = 1200; x >= 0; x -= 300) {
        look_from(other.client, x, 0);
        terrane_placer_follow(placer, &(terrane_pose){.x = x}, (double[]){0, 0, 450});
        simulation_complete_view(other.sim, other.client);
        terrane_placer_update(placer, x == 300 ? INFINITY : 0);
    }
    simulation_complete_view(other.sim, other.client);
    settle(other, placer);
    forest seen = read_placer(placer, 100);
    expect_same(held, seen);
    for (const tree *each = seen.items; each < seen.items + seen.count; each++)
        assert_near(each->z, footing_height(other, each->x, each->y), 1e-4);
    assert_null(terrane_placer_find(placer, 2, 1200 / 64, 0));
    terrane_placer_destroy(placer);
    finish(place);
    expect_same(held,
                survey_world("new Terrain() { spacing = 0.25; };" SIMULATED_LAND WOOD("slopeRange = 0 15;"), 100));
}

/* Worlds rely on these places, and so does every other platform. */
TEST(the_places_never_change) {
    forest all = survey_world(SIMULATED_LAND WOOD("slopeRange = 0 15;"), 200);
    uint32_t hash = 0;
    for (const tree *each = all.items; each < all.items + all.count; each++)
        hash =
            scramble(hash + each->own.variant + (uint32_t)(int32_t)(1024 * each->x + each->y * 4096 + each->own.angle));
    assert_int_equal(hash, 0xc10a9bda);
}

/* Level to -20, then 45 degrees up to 40 m. */
TEST(a_retouched_model_stands_in_the_same_places) {
    const char *orchard = "new TerrainScatter(Orchard) { file = \"tree.obj\"; clumping = 0; };";
    write_text_file("tree.obj", "v 0 0 0\nv 1 0 0\nv 0 3 0\nf 1 2 3\n");
    forest before = survey_world(orchard, 50);
    assert_true(before.count > 50);
    write_text_file("tree.obj", "v 0 0 0\nv 1 0 0\nv 0 4.5 0\nf 1 2 3\n");
    expect_same(before, survey_world(orchard, 50));
}

static double bank(double x) {
    return clamp(x + 20, 0, 40);
}

TEST(slope_altitude_and_automatic_materials_each_limit_it) {
    footing place = footing_start_on_profile(
        bank, "new TerrainMaterial(Grass); new TerrainMaterial(Rock) { slopeRange = 25 90; };" EVEN_WOOD(
                  "slopeRange = 0 20;"));
    forest all = survey(place, 80);
    assert_int_equal(count_between(all, -17, 17), 0);
    assert_near((double)count_between(all, 30, 80), 800, 80);
    footing_set(place, "Wood", "slopeRange", "0 90");
    footing_set(place, "Wood", "altitudeRange", "10 30");
    all = survey(place, 80);
    assert_true(all.count > 150);
    assert_int_equal(count_between(all, -10, 10), all.count);
    footing_set(place, "Wood", "altitudeRange", "");
    footing_set(place, "Wood", "material", "Rock");
    all = survey(place, 80);
    assert_near((double)count_between(all, -15, 15), 480, 60);
    assert_int_equal(count_between(all, -23, 23), all.count);
    terrane_dab paint = {sizeof paint,
                         55,
                         0,
                         20,
                         .hardness = 1,
                         .tool = TERRANE_PAINT,
                         .material = terrane_find_material(place.client, "Rock")};
    await_edit(place, terrane_brush(place.client, &paint, NULL));
    assert_near((double)count_in_ring(survey(place, 80), 55, 0, 0, 15), 70, 20);
    finish(place);
}

TEST(a_long_outline_with_an_island_holds_it) {
    SCOPED(buffer) points = {0};
    for (int i = 0; i <= 20000; i++)
        buffer_print(&points, "%.4f %.4f;", 150 * cos(i % 20000 * M_PI / 10000), 150 * sin(i % 20000 * M_PI / 10000));
    forest all =
        survey_world(text_of(EVEN_WOOD("outline = \"%s -30 -30; 30 -30; 30 30; -30 30\";"), buffer_text(&points)), 200);
    assert_int_equal(count_in_ring(all, 0, 0, 30, 150.001), all.count);
    assert_near((double)all.count, (M_PI * 150 * 150 - 3600) / 10, 250);
}

TEST(nothing_stands_in_water_or_on_a_road_or_a_bridge_even_if_planted) {
    footing place = footing_start(
        EVEN_WOOD("") "new TerrainRoad() { points = \"-90 -200 0; -90 -20 0 - bridge; -90 20 0; -90 200 0\"; };"
                      "new TerrainRiver() { points = \"-50 -300 -0.3; -50 300 -0.4\"; width = 3; };"
                      "new TerrainLake() { outline = \"0 -200; 30 -200; 30 200; 0 200\"; level = 1; };"
                      "new WaterBlock() { position = 70 0 1; scale = 20 400 9; };");
    await_edit(place, brush(place, TERRANE_PLANT, 0, 0, 120, "Wood"));
    forest all = survey(place, 100);
    static const double strips[][2] = {{-94, -86}, {-51.5, -48.5}, {0, 30}, {60, 80}};
    for (size_t i = 0; i < COUNT_OF(strips); i++)
        CHECK(!count_between(all, strips[i][0], strips[i][1]), "trees stand east of %g", strips[i][0]);
    assert_near((double)count_between(all, 32, 58), 520, 60);
    finish(place);
}

static void check_holes(const char *ground) {
    footing place = footing_start(text_of("%s" EVEN_WOOD(""), ground));
    terrane_placer *placer = watch(place);
    forest before = read_placer(placer, 100);
    const tree *dug = &before.items[100], *stamped = &before.items[900];
    await_edit(place, brush(place, TERRANE_CUT_HOLE, dug->x, dug->y, *ground ? 0.3 : 1, ""));
    const terrane_field pit[] = {{"generator", .value = "flat"},
                                 {"size", .value = "2 2"},
                                 {"hole", .value = "1"},
                                 {"position", .value = text_of("%f %f", stamped->x, stamped->y)}};
    await_edit(place, terrane_new_object(place.client, "TerrainStamp", "Pit", pit, COUNT_OF(pit), NULL));
    simulation_complete_view(place.sim, place.client);
    settle(place, placer);
    forest gone = subtract(before, read_placer(placer, 100));
    assert_int_equal(
        count_in_ring(gone, dug->x, dug->y, 0, 0.01) + count_in_ring(gone, stamped->x, stamped->y, 0, 0.01), 2);
    assert_int_equal(count_in_ring(gone, dug->x, dug->y, 0, 8) + count_in_ring(gone, stamped->x, stamped->y, 0, 8),
                     gone.count);
    await_edit(place, brush(place, TERRANE_FILL_HOLE, dug->x, dug->y, 3, ""));
    footing_set(place, "Pit", "position", "900 900");
    simulation_expect_agreement(place.sim, place.client);
    settle(place, placer);
    expect_same(before, read_placer(placer, 100));
    terrane_placer_destroy(placer);
    finish(place);
}

TEST(nothing_stands_in_a_building_or_a_solid_model_but_a_courtyard_keeps_its_trees) {
    write_text_file("slab.obj", "v -30 0 -5\nv 30 0 -5\nv 30 1 5\nv -30 1 5\nf 1 2 3 4\n");
    footing place =
        footing_start(EVEN_WOOD("") "new TerrainBuilding(Abbey) { outline = \"0 -40; 80 -40; 80 40; 0 40; 0 -40; 20 "
                                    "-20; 60 -20; 60 20; 20 20\"; };"
                                    "new TerrainModel(Slab) { file = \"slab.obj\"; position = -50 0; angle = 90; };");
    forest all = survey(place, 100);
    assert_int_equal(count_in_ring(all, 10, 0, 0, 11) + count_in_ring(all, 40, 30, 0, 11), 0);
    assert_int_equal(count_in_ring(all, -50, 24, 0, 6) + count_in_ring(all, -50, -24, 0, 6), 0);
    assert_true(count_in_ring(all, 40, 0, 0, 15) > 40 && count_in_ring(all, -70, 0, 0, 10) > 15);
    footing_set(place, "Slab", "solid", "0");
    assert_true(count_in_ring(survey(place, 100), -50, 24, 0, 6) > 3);
    finish(place);
}

TEST(the_smallest_hole_takes_the_tree_on_it) {
    check_holes("");
    check_holes("new Terrain() { spacing = 0.25; };");
}

static void count_change(void *changes, const terrane_cell *before, const terrane_cell *after) {
    *(int *)changes += before && after;
}

TEST(an_edit_changes_only_the_cells_and_trees_that_it_touches) {
    footing place = footing_start(EVEN_WOOD(""));
    int changes = 0;
    terrane_placer *placer = terrane_placer_create(
        place.client, &(terrane_placer_desc){sizeof(terrane_placer_desc), count_change, .context = &changes}, NULL);
    terrane_placer_cover(placer, -200, -200, 200, 200, NULL);
    settle(place, placer);
    forest before = read_placer(placer, 200);
    footing_raise(place, 32, 32, 16, 30, 0);
    settle(place, placer);
    forest after = read_placer(placer, 200), gone = subtract(before, after);
    assert_int_equal(changes, 1);
    assert_int_equal(subtract(after, before).count, 0);
    assert_true(gone.count > 20);
    assert_int_equal(count_in_ring(gone, 32, 32, 0, 22), gone.count);
    terrane_placer_destroy(placer);
    finish(place);
}

TEST(planting_and_clearing_are_undone_and_erased) {
    footing place = footing_start(EVEN_WOOD("outline = \"-200 -200; 0 -200; 0 200; -200 200\";"));
    forest first = survey(place, 100);
    await_edit(place, brush(place, TERRANE_PLANT, 50, 0, 30, "Wood"));
    forest planted = survey(place, 100), added = subtract(planted, first);
    assert_near((double)added.count, M_PI * 90, 40);
    assert_int_equal(count_in_ring(added, 50, 0, 0, 33), added.count);
    await_edit(place, brush(place, TERRANE_CLEAR, 0, 0, 60, ""));
    forest cleared = survey(place, 100);
    assert_int_equal(count_in_ring(cleared, 0, 0, 0, 57) + count_in_ring(subtract(planted, cleared), 0, 0, 63, 999), 0);
    await_edit(place, brush(place, TERRANE_PLANT, 0, 0, 20, "Wood"));
    assert_near((double)count_in_ring(survey(place, 100), 0, 0, 0, 57), M_PI * 40, 25);
    await_edit(place, terrane_undo(place.client, NULL));
    await_edit(place, terrane_undo(place.client, NULL));
    expect_same(planted, survey(place, 100));
    await_edit(place, brush(place, TERRANE_CLEAR, -50, 0, 20, "Wood"));
    assert_int_equal(count_in_ring(survey(place, 100), -50, 0, 0, 17), 0);
    await_edit(place, brush(place, TERRANE_ERASE, 0, 0, 100, ""));
    expect_same(first, survey(place, 100));
    simulation_expect_agreement(place.sim, place.client);
    finish(place);
}

TEST(a_dab_shows_before_the_server_has_it_and_does_not_blink) {
    footing place =
        footing_start("new LevelInfo() { visibleDistance = 800; };" EVEN_WOOD("outline = \"900 0; 990 0; 990 90\";"));
    terrane_placer *placer = watch(place);
    brush(place, TERRANE_PLANT, 0, 0, 30, "Wood");
    brush(place, TERRANE_CLEAR, 20, 0, 15, "");
    settle(place, placer);
    forest predicted = read_placer(placer, 100);
    assert_near((double)predicted.count, M_PI * (90 - 20), 40);
    for (int step = 0; step < 400; step++) {
        simulation_step(place.sim);
        terrane_placer_update(placer, INFINITY);
        expect_same(predicted, read_placer(placer, 100));
    }
    assert_int_equal(place.client->prediction.dabs.count, 0);
    terrane_placer_destroy(placer);
    finish(place);
}

static void add_densities(void *sum, const terrane_scatter *scatter, const float *densities) {
    assert_int_equal(scatter->kind, TERRANE_SCATTER_CONIFER);
    for (int i = 0; i < TERRANE_CELL_SIDE * TERRANE_CELL_SIDE; i++) *(double *)sum += densities[i];
}

TEST(a_coarse_survey_finds_as_many_trees_as_stand_there) {
    footing place = footing_start(WOOD("outline = \"4 4; 250 4; 250 250; 4 190\";"));
    await_edit(place, brush(place, TERRANE_CLEAR, 100, 100, 60, ""));
    terrane_placer *placer = watch(place);
    double sum = 0;
    assert_true(terrane_placer_survey(placer, ~0u, 4, 0, 0, add_densities, &sum));
    assert_near(sum * 16 * 16 / 10000 / (double)survey(place, 256).count, 1, 0.1);
    assert_false(terrane_placer_survey(placer, ~0u, 0, 5000, 0, add_densities, &sum));
    uint64_t revision = terrane_placer_survey_revision(placer, ~0u, 4, 0, 0);
    assert_int_equal(terrane_placer_survey_revision(placer, 1u << TERRANE_SCATTER_GRASS, 4, 0, 0), 0);
    assert_int_equal(terrane_placer_survey_revision(placer, ~0u, 4, 1, 1), 0);
    assert_int_equal(terrane_placer_survey_revision(placer, ~0u, 4, 0, 0), revision);
    footing_set(place, "Wood", "density", "10");
    settle(place, placer);
    assert_int_not_equal(terrane_placer_survey_revision(placer, ~0u, 4, 0, 0), revision);
    terrane_placer_destroy(placer);
    finish(place);
}

TEST(a_model_that_the_server_has_lost_keeps_no_tree_waiting) {
    write_text_file("plank.obj", "v -4 0 -1\nv 4 0 -1\nv 4 2 1\nf 1 2 3\n");
    footing place = footing_start(WOOD("") "new TerrainModel(Far) { file = \"plank.obj\"; position = \"9000 0\"; };");
    object *lost = mission_get(place.client->mirror.objects, terrane_find_object(place.client, "Far"));
    object_find_field(lost, "file")->asset.bytes[0] ^= 1;
    terrane_placer *placer = watch(place);
    simulation_run(place.sim, 500);
    settle(place, placer);
    assert_near((double)read_placer(placer, 100).count, 1600, 400);
    for (int i = 0; i < 1200; i++) { /* while it is asked for again */
        simulation_run(place.sim, 10);
        assert_true(terrane_find_things(place.client, 1, 1, 0, 0, NULL, NULL));
    }
    terrane_placer_destroy(placer);
    finish(place);
}

static size_t count_in_first_cell(footing place, const char *only) {
    terrane_placer_desc desc = {.size = sizeof desc,
                                .only_scatter = only ? terrane_find_object(place.client, only) : 0};
    terrane_placer *placer = terrane_placer_create(place.client, &desc, NULL);
    assert_true(terrane_placer_cover(placer, 1, 1, 2, 2, NULL));
    settle(place, placer);
    const terrane_cell *cell = terrane_placer_find(placer, 0, 0, 0);
    size_t count = cell ? cell->instance_count : 0;
    terrane_placer_destroy(placer);
    return count;
}

TEST(a_crowded_cell_leaves_out_the_same_later_scatters_for_every_placer) {
    const char *objects = "";
    for (int i = 0; i < 6; i++) /* each has 5,120 tufts in a cell */
        objects = text_of("%s new TerrainScatter(Lawn%d) { generator = grass; density = 200000; clumping = 0; };",
                          objects, i);
    footing place = footing_start(text_of(
        "%s new TerrainScatter(Bed) { generator = grass; clumping = 0; outline = \"0 0; 10 0; 10 10; 0 10\"; };",
        objects));
    assert_near((double)count_in_first_cell(place, NULL), 3 * 5120 + 200, 700);
    assert_near((double)count_in_first_cell(place, "Lawn2"), 5120, 300);
    assert_int_equal(count_in_first_cell(place, "Lawn3"), 0);
    assert_near((double)count_in_first_cell(place, "Bed"), 200, 30);
    finish(place);
}

RUN_CASES(CASE(a_model_that_the_server_has_lost_keeps_no_tree_waiting),
          CASE(a_crowded_cell_leaves_out_the_same_later_scatters_for_every_placer),
          CASE(the_mean_density_is_as_given_and_a_higher_one_only_adds),
          CASE(trees_keep_their_distance_and_show_clearings_but_no_grid),
          CASE(a_view_that_came_from_afar_a_hold_and_a_finer_world_find_the_same_trees), CASE(the_places_never_change),
          CASE(a_retouched_model_stands_in_the_same_places), CASE(slope_altitude_and_automatic_materials_each_limit_it),
          CASE(a_long_outline_with_an_island_holds_it),
          CASE(nothing_stands_in_water_or_on_a_road_or_a_bridge_even_if_planted),
          CASE(nothing_stands_in_a_building_or_a_solid_model_but_a_courtyard_keeps_its_trees),
          CASE(the_smallest_hole_takes_the_tree_on_it), CASE(an_edit_changes_only_the_cells_and_trees_that_it_touches),
          CASE(planting_and_clearing_are_undone_and_erased),
          CASE(a_dab_shows_before_the_server_has_it_and_does_not_blink),
          CASE(a_coarse_survey_finds_as_many_trees_as_stand_there))
