/* What `export heights` and the other exports of a grid write. */
#include "support/pictures.h"
#include "support/rasters.h"
#include "support/torque_files.h"

#include <gdal.h>

#define HILLS "new TerrainStamp() { generator = ridged; size = 900 900; heightRange = 80 300; };"

static double range_end(const json_t *answer, size_t end) {
    return json_real_value(json_array_get(json_object_get(answer, "range"), end));
}

TEST(formats_that_cannot_say_hole_hold_the_height_of_the_ground_there) {
    served world = serve_mission(HILLS);
    process *client = start_ctl(world, NULL);
    ask(client, "raise 0 0 12 150"); /* the highest ground is then in a hole */
    ask(client, "export heights whole.tif -32 -32 32 32");
    test_raster whole = raster_load("whole.tif");
    ask(client, "hole 0 0 10");
    ask(client, "hole 32 32 10"); /* one at the edge, which no importer would fill from its rim */

    static const char *const formats[] = {"png", "r16", "raw", "r32", "exr"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const json_t *answer = ask(client, "export heights out.%s -32 -32 32 32", formats[i]);
        assert_near(number_in(answer, "max"), raster_at(&whole, 32, 32), 0.001);
        const char *fields =
            i == 1 || i == 2 ? text_of("heightRange=\"%.3f %.3f\"", range_end(answer, 0), range_end(answer, 1)) : "";
        ask(client, "new TerrainStamp Copy file=out.%s position=\"20000 0\" %s", formats[i], fields);
        ask(client, "export heights copy.tif 19968 -32 20032 32");
        test_raster copy = raster_load("copy.tif");
        assert_near(raster_difference(&whole, &copy), 0, 0);
        ask(client, "delete Copy");
    }

    ask(client, "export heights holed.tif -32 -32 32 32");
    test_raster holed = raster_load("holed.tif");
    assert_true(isnan(raster_at(&holed, 32, 32)));
    stop_serving(world);
}

static const char *metadata_item(const char *path, const char *name) {
    GDALAllRegister();
    GDALDatasetH dataset = GDALOpen(path, GA_ReadOnly);
    CHECK(dataset, "cannot open %s", path);
    const char *item = GDALGetMetadataItem(dataset, name, NULL), *copy = text_of("%s", item ? item : "");
    GDALClose(dataset);
    return copy;
}

TEST(every_export_that_can_say_so_says_that_it_is_one) {
    served world = serve_mission(HILLS);
    process *client = start_ctl(world, NULL);
    ask(client, "raise 30 30 9 1");
    const char *exports[] = {"heights a.tif", "heights a.png", "heights a.exr", "map map.png", "splat splat.png"};
    for (size_t i = 0; i < COUNT_OF(exports); i++) ask(client, "export %s 0 0 8 8", exports[i]);
    ask(client, "export mission copy.mis");
    stop_serving(world);

    const char *marked[][2] = {{"a.tif", "TIFFTAG_SOFTWARE"},
                               {"copy_assets/Brushwork/x0_y0.tif", "TIFFTAG_SOFTWARE"},
                               {"a.png", "Software"},
                               {"map.png", "Software"},
                               {"splat.png", "Software"}};
    for (size_t i = 0; i < COUNT_OF(marked); i++)
        assert_string_equal(metadata_item(marked[i][0], marked[i][1]), "Terrane export");
    static const char attribute[] = "software\0string\0\16\0\0\0Terrane export"; /* name, type, length and value */
    bytes exr = file_content("a.exr");
    assert_non_null(memmem(exr.data, exr.size, attribute, sizeof attribute - 1));
}

TEST(a_fractional_step_gives_the_heights_at_the_places_that_the_file_names) {
    served world = serve_mission(HILLS);
    process *client = start_ctl(world, NULL);
    ask(client, "set Ground.geoOrigin \"500000 4000000\"");
    ask(client, "hole 0 0 3");
    /* Wider than one piece, and across pages. */
    ask(client, "export heights fine.tif -40.3 -0.45 130.1 0.75 step=0.1");
    test_raster fine = raster_load("fine.tif");
    assert_true(fine.width == 1705 && fine.height == 13);
    const double transform[] = {499959.65, 0.1, 0, 4000000.8, 0, -0.1};
    for (int i = 0; i < 6; i++) assert_near(fine.transform[i], transform[i], 1e-8);

    static const int columns[] = {0, 372, 373, 374, 403, 432, 433, 434, 511, 512, 1024, 1678, 1683, 1704};
    for (size_t i = 0; i < 2 * COUNT_OF(columns); i++) {
        int column = columns[i / 2], row = i % 2 ? 12 : 0;
        const json_t *answer = ask(client, "height %.1f %s", (column - 403) / 10.0, row ? "-0.45" : "0.75");
        if (json_is_null(json_object_get(answer, "height")))
            assert_true(isnan(raster_at(&fine, column, row)));
        else
            assert_near(raster_at(&fine, column, row), number_in(answer, "height"), 1e-4);
    }
    stop_serving(world);
}

TEST(a_png_with_a_fractional_step_imports_as_the_same_ground) {
    served world = serve_mission(HILLS);
    process *client = start_ctl(world, NULL);
    ask(client, "export heights fine.png -16 -16 16 16 step=0.25");
    ask(client, "new TerrainStamp Copy file=fine.png position=\"20000 0\"");
    assert_string_equal(ask_field(client, "Copy.size"), "32 32");
    assert_near(ask_height(client, 20005, -7), ask_height(client, 5, -7), 0.25); /* a fine raster is averaged */

    assert_near(number_in(ask(client, "export map map.png 0 0 10 5 step=2.5"), "width"), 5, 0);
    assert_near(number_in(ask(client, "export splat splat.png 0.5 0 10 5 step=0.5"), "width"), 20, 0);
    stop_serving(world);
}

TEST(a_step_that_does_not_fit_is_refused_with_corners_that_do) {
    served world = serve_mission("");
    process *client = start_ctl(world, NULL);
    assert_contains(ask_error(client, "export heights a.tif 0 0 10 1 step=0.3"), "the corners 0 0 10.2 1.2");
    assert_near(number_in(ask(client, "export heights a.tif 0 0 10.2 1.2 step=0.3"), "width"), 35, 0);
    assert_near(number_in(ask(client, "export heights a.tif 0 0 100 100 step=0.3333333"), "width"), 301, 0);
    assert_near(number_in(ask(client, "export heights a.tif 2097151 0 2097152 1 step=0.1667"), "width"), 7, 0);
    assert_contains(ask_error(client, "export heights a.tif 0 0 9 9 step=0"), "from 0.01");
    assert_contains(ask_error(client, "export heights a.tif -2097152 0 2097152 1 step=0.01"), "the limit");
    assert_contains(ask_error(client, "export heights a.tif 0.5 0 4000.5 1 step=0.1"), "such as step=1");
    assert_contains(ask_error(client, "export mesh a.obj 0.5 0 9 9 0.1"), "whole number");
    stop_serving(world);
}

RUN_CASES(CASE(formats_that_cannot_say_hole_hold_the_height_of_the_ground_there),
          CASE(every_export_that_can_say_so_says_that_it_is_one),
          CASE(a_fractional_step_gives_the_heights_at_the_places_that_the_file_names),
          CASE(a_png_with_a_fractional_step_imports_as_the_same_ground),
          CASE(a_step_that_does_not_fit_is_refused_with_corners_that_do))
