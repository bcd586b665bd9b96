/* Which files of a folder become ground. */
#include "base/file.h"
#include "formats/elevation_sets.h"
#include "formats/height_export.h"
#include "support/downloads.h"

#include <gdal.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SIDE = 60, STEP = 10, SIDE_M = SIDE * STEP };
#define EXACT_M 0.02

typedef enum map_kind { HEIGHTS, SURFACE, SLOPE, LIGHT, CODES, NOISE, ASPECT } map_kind;

static test_raster make(map_kind kind, double east_m) {
    test_raster tile = download_tile(east_m, 0, STEP, SIDE);
    uint64_t seed = 5;
    for (int i = 0; i < SIDE * SIDE; i++) {
        int column = i % SIDE, row = i / SIDE;
        double x = tile.transform[0] + (column + 0.5) * STEP, y = tile.transform[3] - (row + 0.5) * STEP;
        double own = tile.samples[i], east = download_ground(x + 1, y) - own, north = download_ground(x, y + 1) - own;
        const double values[] = {own,
                                 own + (column / 7 % 2 && row / 5 % 2 ? 18 : 0),
                                 atan(hypot(east, north)) * 180 / M_PI,
                                 180 + 150 * (east - north),
                                 (column / 9 + row / 13) % 4,
                                 random_between(&seed, 0, 3),
                                 180 + atan2(east, north) * 180 / M_PI};
        tile.samples[i] = values[kind];
    }
    return tile;
}

static test_raster without_map(test_raster tile, double factor) {
    test_raster plain = raster_make(tile.width, tile.height, NULL);
    for (int i = 0; i < tile.width * tile.height; i++) plain.samples[i] = round(tile.samples[i] * factor);
    return plain;
}

static void save_photo(const char *path, bool has_map) {
    test_raster photo = has_map ? make(NOISE, 0) : without_map(make(NOISE, 0), 1);
    for (int i = 0; i < SIDE * SIDE; i++) photo.samples[i] = i * 40503 % 0xffffff;
    photo.is_rgb = true;
    download_save(photo, path, "Byte");
}

static const char *notes_on(const char *source) {
    elevation_sets sets = {0};
    assert_ok(elevation_sets_find(&source, 1, &sets, &why));
    const char *all = "";
    for (size_t i = 0; i < sets.notes.count; i++) all = text_of("%s%s\n", all, sets.notes.items[i]);
    elevation_sets_free(&sets);
    return all;
}

TEST(each_vendors_companions_are_passed_over) {
    static const struct {
        const char *path, *type;
        map_kind kind;
    } files[] = {
        {"aster/ASTGTMV003_N46E011_dem.tif", "Float32", HEIGHTS},
        {"aster/ASTGTMV003_N46E011_num.tif", "Int16", CODES},
        {"alos/N046E011/ALPSMLC30_N046E011_DSM.tif", "Float32", HEIGHTS},
        {"alos/N046E011/ALPSMLC30_N046E011_MSK.tif", "Byte", CODES},
        {"alos/N046E011/ALPSMLC30_N046E011_STK.tif", "Byte", CODES},
        {"cop/Copernicus_DSM_10_N46/AUXFILES/Copernicus_DSM_10_N46_HEM.tif", "Float32", NOISE},
        {"cop/Copernicus_DSM_10_N46/AUXFILES/Copernicus_DSM_10_N46_WBM.tif", "Byte", CODES},
        {"cop/Copernicus_DSM_10_N46/DEM/Copernicus_DSM_10_N46_DEM.tif", "Float32", HEIGHTS},
        {"cop/Copernicus_DSM_10_N46/PREVIEW/Copernicus_DSM_10_N46_DEM_ABS_QL.tif", "Byte", LIGHT},
        {"arctic/40_19_10m_v4.1_browse.tif", "Byte", LIGHT},
        {"arctic/40_19_10m_v4.1_dem.tif", "Float32", HEIGHTS},
        {"arctic/40_19_10m_v4.1_mad.tif", "Float32", NOISE},
        {"arctic/40_19_10m_v4.1_matchtag.tif", "Byte", CODES},
        {"arctic/40_19_10m_v4.1_maxdate.tif", "UInt16", CODES},
        {"gmted/30n000e_gmted_mea075.tif", "Float32", HEIGHTS},
        {"gmted/30n000e_gmted_std075.tif", "Int16", SLOPE},
        {"place/North_Slope.tif", "Float32", HEIGHTS},
        {"place/North_Slope_aspect.tif", "Float32", LIGHT},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) download_save(make(files[i].kind, 0), files[i].path, files[i].type);
    save_photo("cop/Copernicus_DSM_10_N46/PREVIEW/Copernicus_DSM_10_N46_DEM.png", false);
    save_photo("cop/portal.png", false);
    write_text_file("alos/N046E011/ALPSMLC30_N046E011_QAI.txt", "TOTAL_ACCURACY\tG\n");
    for (const char *const *folder = FILES("aster", "alos", "cop", "arctic", "gmted", "place"); *folder; folder++)
        download_expect_source(*folder, SIDE_M, EXACT_M);
    assert_contains(notes_on("aster"), "passed over aster/ASTGTMV003_N46E011_num.tif: a count of scenes");
}

TEST(companions_with_names_that_say_nothing_are_told_by_their_samples) {
    static const struct {
        map_kind kind;
        const char *type, *what;
    } cases[] = {{SLOPE, "Float32", "a slope map"},         {LIGHT, "Float32", "a hillshade"},
                 {CODES, "Int16", "a mask or a count"},     {NOISE, "Float32", "too rough"},
                 {ASPECT, "Float32", "the ground's shape"}, {LIGHT, "Byte", "a hillshade"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *folder = text_of("%zu", i);
        download_save(make(HEIGHTS, 0), text_of("%s/kahdeksan.tif", folder), "Float32");
        download_save(make(cases[i].kind, 0), text_of("%s/%s.tif", folder, i % 2 ? "alfa" : "zeta"), cases[i].type);
        download_expect_source(folder, SIDE_M, EXACT_M);
        assert_contains(notes_on(folder), cases[i].what);
    }
    save_photo("0/ilmakuva.tif", true);
    download_expect_source("0", SIDE_M, EXACT_M);
}

TEST(a_companion_is_no_ground_where_its_heights_are_missing) {
    download_save(make(HEIGHTS, 0), "a/tile_1.tif", "Float32");
    download_save(make(SLOPE, 0), "a/tile_1_kalt.tif", "Float32");
    download_save(make(SLOPE, SIDE_M), "a/tile_2_kalt.tif", "Float32");
    download_save(make(LIGHT, -SIDE_M), "a/tile_0_hillshade.tif", "Byte");
    world_file made = world_from_source("a");
    assert_string_equal(object_text(mission_find(made.content->now.objects, "Land"), "size"), "590 590");
    download_expect_ground(made, SIDE_M, EXACT_M);

    download_save(make(LIGHT, 0), "b/valley_hillshade.tif", "Byte");
    assert_contains(download_refusal("b"), "b/valley_hillshade.tif is a hillshade, and no heights came with it");
    made = world_from_source("b/valley_hillshade.tif");
    assert_in_range(world_height(made.content, 0, 0, 0), 100, 255);
    world_file_close(&made);
}

TEST(a_generators_other_maps_and_previews_are_passed_over) {
    for (int i = 0; i < 2; i++) {
        download_save(without_map(make(HEIGHTS, i * SIDE_M), 20), text_of("a/HeightMap_x%d_y0.png", i), "UInt16");
        download_save(without_map(make(SLOPE, i * SIDE_M), 900), text_of("a/Select_x%d_y0.png", i), "UInt16");
        download_save(without_map(make(SURFACE, i * SIDE_M), 30), text_of("a/Snow_x%d_y0.png", i), "UInt16");
        save_photo(text_of("a/SatMap_x%d_y0.png", i), false);
    }
    download_save(without_map(make(LIGHT, 0), 1), "a/preview.png", "Byte");
    world_file made = world_from_objects("a", "new TerrainStamp() { file = \"a\"; heightRange = 0 3276.75; };");
    assert_near(world_height(made.content, 0, 0, 0), download_ground(DOWNLOAD_WEST + 605, DOWNLOAD_NORTH - 305), 0.04);
    world_file_close(&made);
}

TEST(two_files_that_could_each_be_the_heights_are_both_named) {
    static const char *const pairs[][2] = {{"tile_7_dsm.tif", "tile_7_dtm.tif"},
                                           {"dsm/7.tif", "dtm/7.tif"},
                                           {"USGS_13_n47w122_20220919.tif", "USGS_13_n47w122_20230608.tif"},
                                           {"valley.tif", "valley_dem.tif"},
                                           {"north_slope.tif", "survey.tif"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        const char *first = text_of("%zu/%s", i, pairs[i][0]), *second = text_of("%zu/%s", i, pairs[i][1]);
        download_save(make(SURFACE, 0), first, "Float32");
        download_save(make(HEIGHTS, 0), second, "Float32");
        assert_contains(download_refusal(text_of("%zu", i)),
                        text_of("%s and %s could each be the heights", first, second));
    }
    assert_contains(download_refusal("0"), "a pattern such as \"0/tile_*_dsm.tif\"");
    download_expect_source("0/tile_*_dtm.tif", SIDE_M, EXACT_M);

    download_save(make(HEIGHTS, 0), "odd/north_slope.tif",
                  "Float32"); /* the name says one, and the samples the other */
    download_save(make(LIGHT, 0), "odd/varjo.tif", "Byte");
    assert_contains(download_refusal("odd"), "could each be the heights");

    download_save(without_map(make(HEIGHTS, 0), 20), "game/island.png", "UInt16");
    download_save(without_map(make(HEIGHTS, 1900), 20), "game/valley.png", "UInt16");
    assert_contains(download_refusal("game"), "game/island.png and game/valley.png could each be");
}

static world_file world_of_names(const char *const *names, size_t count) {
    static int worlds;
    world_file made;
    assert_ok(world_file_open(
        &(world_file_desc){.source = {names, count}, .world_path = text_of("named_%d.world", worlds++)}, &made, &why));
    return made;
}

TEST(of_two_named_files_the_later_lies_on_top_unless_it_is_a_companion) {
    download_save(make(SURFACE, 0), "dsm.tif", "Float32");
    download_save(make(HEIGHTS, 0), "dtm.tif", "Float32");
    download_save(make(LIGHT, 0), "dtm_hs.tif", "Byte");
    download_expect_ground(world_of_names(FILES("dsm.tif", "dtm.tif", "dtm_hs.tif"), 3), SIDE_M, EXACT_M);
    world_file made = world_of_names(FILES("dtm.tif", "dsm.tif"), 2);
    assert_near(download_error(made, 0, 105, 75), 18, EXACT_M);
    world_file_close(&made);
}

TEST(copies_spacings_and_halves_of_one_survey_are_no_question) {
    test_raster whole = make(HEIGHTS, 0);
    download_save(whole, "copies/valley.tif", "Float32");
    raster_save(&whole, "copies/valley.asc", "AAIGrid", "Float32");
    download_expect_source("copies", SIDE_M, EXACT_M);

    download_save(download_tile(0, 0, 40, 15), "spacings/swissalti3d_2600-1200_40_2056.tif", "Float32");
    download_save(whole, "spacings/swissalti3d_2600-1200_10_2056.tif", "Float32");
    download_expect_source("spacings", SIDE_M, EXACT_M);

    for (int half = 0; half < 2; half++) {
        test_raster part = make(HEIGHTS, 0);
        for (int i = 0; i < SIDE * SIDE; i++) part.samples[i] = (i % SIDE < 25) == half ? NAN : part.samples[i];
        download_save(part, half ? "halves/x72y515_Adams.tif" : "halves/x72y515_Baker.tif", "Float32");
    }
    download_expect_source("halves", SIDE_M, EXACT_M);
}

TEST(a_finer_inset_stays_a_stamp_of_its_own) {
    download_save(make(HEIGHTS, 0), "a/survey.tif", "Float32");
    test_raster inset = download_tile(200, 200, 1, 100);
    for (int i = 0; i < 100 * 100; i++) inset.samples[i] += 5;
    download_save(inset, "a/north_slope.tif", "Float32");
    world_file made = world_from_source("a");
    assert_near(download_error(made, 0, 250, 250), 5, EXACT_M);
    assert_near(download_error(made, 0, 100, 100), 0, EXACT_M);
    assert_string_equal(object_text(mission_find(made.content->now.objects, "Land2"), "falloff"), "2");
    world_file_close(&made);
}

TEST(a_damaged_tile_is_not_passed_over) {
    download_save(make(HEIGHTS, 0), "a/tile_1.tif", "Float32");
    write_text_file("a/checksums", "0123 tile_1.tif\n");
    write_text_file("a/points.csv", "name,x,y,z\nbridge,1,2,3\n");
    download_expect_source("a", SIDE_M, EXACT_M);
    write_text_file("a/tile_2.tif", "<html>Please log in</html>");
    assert_contains(download_refusal("a"), "a/tile_2.tif is not an elevation file");
}

TEST(folders_beside_the_heights_are_left_alone) {
    download_save(make(HEIGHTS, 0), "a/valley.tif", "Float32");
    download_save(make(SURFACE, 0), "a/old/valley.tif", "Float32");
    download_expect_source("a", SIDE_M, EXACT_M);
    assert_contains(notes_on("a"), "passed over the folder a/old");
}

TEST(a_world_under_any_name_is_no_source) {
    download_save(make(HEIGHTS, 0), "a/valley.tif", "Float32");
    world_file open;
    assert_ok(world_file_open(&(world_file_desc){.source = {FILES("a"), 1}, .world_path = "a/game"}, &open, &why));
    download_expect_source("a", SIDE_M, EXACT_M);
    world_file_close(&open);
    download_expect_source("a", SIDE_M, EXACT_M);
}

/* 100 m square, 7 m above the ground. */
static void export_to(const char *path, double east_m) {
    test_raster raised = download_tile(east_m, 200, 1, 100);
    float heights[100 * 100];
    for (int i = 0; i < 100 * 100; i++) heights[i] = (float)raised.samples[i] + 7;
    height_export *writer = NULL;
    height_export_desc desc = {path,
                               100,
                               100,
                               .step = 1,
                               .crs = "EPSG:32632",
                               .west = raised.transform[0] + 0.5,
                               .north = raised.transform[3] - 0.5};
    assert_ok(height_export_open(&desc, &writer, &why));
    assert_ok(height_export_put(writer, (rect){0, 0, 100, 100}, heights, &why));
    assert_ok(height_export_finish(writer, &(height_export_result){0}, &why));
    height_export_close(writer);
}

TEST(an_export_beside_its_source_is_not_read_back) {
    download_save(make(HEIGHTS, 0), "a/valley.tif", "Float32");
    export_to("a/out.tif", 200);
    export_to("a/out.png", 200);
    download_expect_source("a", SIDE_M, EXACT_M);

    world_file made = world_of_names(FILES("a/valley.tif", "a/out.tif"), 2);
    assert_near(download_error(made, 0, 250, 250), 7, EXACT_M);
    assert_non_null(mission_find(made.content->now.objects, "Land2"));
    world_file_close(&made);

    mkdir("b", 0700);
    export_to("b/west.tif", 200), export_to("b/east.tif", 300);
    made = world_from_source("b");
    assert_string_equal(object_text(mission_find(made.content->now.objects, "Land"), "size"), "199 99");
    world_file_close(&made);

    GDALDatasetH unmarked = GDALOpen("a/out.tif", GA_Update); /* as version 1.0 wrote it */
    GDALSetMetadataItem(unmarked, "TIFFTAG_SOFTWARE", NULL, NULL);
    GDALClose(unmarked);
    assert_contains(download_refusal("a"), "out.tif looks like an export of Terrane 1.0");
}

TEST(the_name_of_a_folder_excuses_no_damaged_tile_in_it) {
    download_save(download_tile(0, 0, 10, 30), "source/valley.tif", "Float32");
    download_save(download_tile(300, 0, 10, 30), "source/ridge.tif", "Float32");
    assert_int_equal(truncate("source/ridge.tif", 100), 0);
    assert_contains(download_refusal("source"), "source/ridge.tif");
}

RUN_CASES(CASE(the_name_of_a_folder_excuses_no_damaged_tile_in_it), CASE(each_vendors_companions_are_passed_over),
          CASE(companions_with_names_that_say_nothing_are_told_by_their_samples),
          CASE(a_companion_is_no_ground_where_its_heights_are_missing),
          CASE(a_generators_other_maps_and_previews_are_passed_over),
          CASE(two_files_that_could_each_be_the_heights_are_both_named),
          CASE(of_two_named_files_the_later_lies_on_top_unless_it_is_a_companion),
          CASE(copies_spacings_and_halves_of_one_survey_are_no_question), CASE(a_finer_inset_stays_a_stamp_of_its_own),
          CASE(a_damaged_tile_is_not_passed_over), CASE(folders_beside_the_heights_are_left_alone),
          CASE(a_world_under_any_name_is_no_source), CASE(an_export_beside_its_source_is_not_read_back))
