#include "base/file.h"
#include "support/programs.h"
#include "support/rasters.h"

static double rough(int column, int row) {
    return 3000.1234 + 0.31 * column - 0.17 * row + 2 * sin(column * row * 0.7);
}

static test_raster on_utm_grid(int width, int height, double (*shape)(int, int), double west, double north) {
    test_raster made = raster_make(width, height, shape);
    raster_place(&made, 32632, west, north, 1);
    return made;
}

TEST(a_geotiff_comes_back_north_up_with_its_place_and_needs_its_file_no_more) {
    test_raster source = on_utm_grid(301, 260, rough, 500000, 5000000);
    raster_save(&source, "land.tif", "GTiff", "Float32");
    stop_serving(serve(WORDS("land.tif")));
    file_remove("land.tif");
    served world = serve(WORDS("land.world"));
    process *client = start_ctl(world, NULL);
    assert_near(ask_height(client, -150, 130), rough(0, 0), 0.006);
    assert_near(ask_height(client, 150, -129), rough(300, 259), 0.006);
    assert_string_equal(ask_field(client, "Ground.geoOrigin"), "500150.5 4999869.5");

    ask(client, "export heights out.tif -150 -129 150 130");
    test_raster exported = raster_load("out.tif");
    assert_near(raster_difference(&exported, &source), 0, 0.006);
    assert_memory_equal(exported.transform, source.transform, sizeof source.transform);
    assert_int_equal(exported.epsg, 32632);

    double lowest = INFINITY;
    for (int i = 0; i < 301 * 260; i++) lowest = fmin(lowest, source.samples[i]);
    assert_near(ask_height(client, 151, 0), lowest, 0.006);
    assert_near(number_in(ask(client, "tile -1 -1"), "min"), lowest, 0.006);
    ask(client, "export heights out.tif 150 130 -150 -120 step=50");
    exported = raster_load("out.tif");
    assert_true(exported.width == 7 && exported.height == 6);
    assert_near(raster_at(&exported, 4, 3), rough(200, 150), 0.006);
    stop_serving(world);
}

static double one_peak(int column, int row) {
    return column == 5 && row == 4 ? 108 : 100;
}

TEST(cells_split_from_south_west_to_north_east) {
    test_raster source = on_utm_grid(9, 9, one_peak, 0, 0);
    raster_save(&source, "land.tif", "GTiff", "Float32");
    served world = serve(WORDS("land.tif")); /* the peak is at 1, 0 */
    process *client = start_ctl(world, NULL);
    assert_near(ask_height(client, 0.5, -0.5), 104, 0);
    assert_near(ask_height(client, 0.5, 0.5), 100, 0);
    assert_near(ask_height(client, 0.75, 0.25), 104, 0);
    stop_serving(world);
}

TEST(a_file_stored_south_row_first_is_still_north_up) {
    test_raster source = on_utm_grid(9, 200, rough, 0, 0);
    source.transform[5] = 1;
    raster_save(&source, "land.tif", "GTiff", "Float32");
    served world = serve(WORDS("land.tif"));
    assert_near(ask_height(start_ctl(world, NULL), -4, 100), rough(0, 199), 0.006);
    stop_serving(world);
}

TEST(a_second_georeferenced_stamp_lies_at_its_true_place) {
    test_raster first = on_utm_grid(9, 9, one_peak, 500000, 5000000),
                second = on_utm_grid(9, 9, one_peak, 500300, 4999000);
    raster_save(&first, "a.tif", "GTiff", "Float32");
    raster_save(&second, "b.tif", "GTiff", "Float32");
    served world = serve_mission("new Terrain() { baseHeight = 7; };"
                                 "new TerrainStamp() { file = \"a.tif\"; }; new TerrainStamp() { file = \"b.tif\"; };");
    assert_near(ask_height(start_ctl(world, NULL), 301, -1000), 108, 0);
    stop_serving(world);
}

RUN_CASES(CASE(a_geotiff_comes_back_north_up_with_its_place_and_needs_its_file_no_more),
          CASE(cells_split_from_south_west_to_north_east), CASE(a_file_stored_south_row_first_is_still_north_up),
          CASE(a_second_georeferenced_stamp_lies_at_its_true_place))
