/* From a photograph's file to its pages. */
#include "formats/photo_file.h"
#include "support/photos.h"
#include "support/rasters.h"
#include "terrain/any_page.h"

#include <sys/stat.h>
#include <unistd.h>

#define OPTIONS(...) .options = ((const char *const[]){__VA_ARGS__, NULL})

static world_file open_sources(const char *first, const char *second) {
    static int count;
    const char **paths = test_memory(2 * sizeof *paths);
    paths[0] = first, paths[1] = second;
    world_file made;
    assert_ok(world_file_open(&(world_file_desc){{paths, 2}, .world_path = text_of("%d.world", ++count)}, &made, &why));
    return made;
}

static world_file on_land(const char *fields) {
    static int count;
    if (!file_exists("land.tif")) save_flat_land("land.tif");
    return world_from_objects(
        text_of("on%d", ++count),
        text_of("new TerrainPhoto(P) { %s }; new TerrainStamp() { file = \"land.tif\"; };", fields));
}

static void expect_color(const char *what, world *source, double x, double y, const uint8_t rgb[3], int tolerance) {
    const uint8_t *got = world_photo(source, -2, x, y);
    CHECK(abs(got[0] - rgb[0]) <= tolerance && abs(got[1] - rgb[1]) <= tolerance && abs(got[2] - rgb[2]) <= tolerance &&
              got[3] == 255,
          "%s shows %d %d %d %d at %g %g; expected %d %d %d", what, got[0], got[1], got[2], got[3], x, y, rgb[0],
          rgb[1], rgb[2]);
}

static int strength_at(world *source, double x, double y) {
    return world_photo(source, -2, x, y)[3];
}

/* The quarters meet at the origin, so this finds a place that is wrong by 0.6 m. */
static void expect_quarters(const char *what, world *source, int tolerance) {
    for (int i = 0; i < 4; i++)
        expect_color(what, source, i & 1 ? 0.6 : -0.6, i & 2 ? 0.6 : -0.6, PHOTO_QUARTERS[i], tolerance);
    assert_int_equal(strength_at(source, 20, 0), 0);
}

static void expect_file(const char *path, test_photo photo, int tolerance) {
    photo.x_m = 2, photo.y_m = -1;
    save_photo(path, photo);
    world_file made = on_land(text_of("file = \"%s\";", path));
    expect_quarters(path, made.content, tolerance);
    world_file_close(&made);
}

TEST(a_photograph_lies_at_its_true_place_in_any_projection) {
    expect_file("utm.tif", (test_photo){0}, 3);
    expect_file("mercator.tif", (test_photo){.epsg = 3857}, 6);
    expect_file("degrees.tif", (test_photo){.epsg = 4326, .step = 2e-6}, 6);
    expect_file("next_zone.tif", (test_photo){.epsg = 32631, .step = 0.2}, 6);
    expect_file("turned.tif", (test_photo){.step = 0.16, .skew = 0.12}, 6);
    expect_file("south_up.tif", (test_photo){.is_south_up = true}, 3);
}

static double slope(int column, int row) {
    return column + row;
}

static void expect_world_file(int land_epsg, int photo_epsg, double step) {
    const char *land = text_of("dem%d.tif", land_epsg), *picture = text_of("%d.png", photo_epsg);
    double middle[2] = {PHOTO_EAST, PHOTO_NORTH};
    raster_convert_point(PHOTO_UTM, land_epsg, middle);
    test_raster heights = raster_make(17, 17, slope);
    raster_place(&heights, land_epsg, middle[0] - 34, middle[1] + 34, 4);
    raster_save(&heights, land, "GTiff", "Float32");
    save_photo(picture, (test_photo){.epsg = photo_epsg, .step = step, .driver = "PNG", OPTIONS("WORLDFILE=YES")});
    assert_int_equal(unlink(text_of("%s.aux.xml", picture)), 0);
    world_file made = open_sources(land, picture);
    field_value at = object_value(mission_find(made.content->now.objects, "Photo"), "position");
    assert_near(hypot(at.numbers[0], at.numbers[1]), 0, 0.2);
    world_file_close(&made);
}

TEST(a_world_file_may_be_in_the_feet_of_the_heights_or_on_web_mercator) {
    expect_world_file(PHOTO_UTM, 3857, 0.25);
    expect_world_file(2263, 2263, 1); /* survey feet */
    expect_world_file(2253, 2253, 1); /* international feet */
}

static double with_infrared(int band, double x, double y) {
    return band == 3 ? 90 + 5 * x : photo_quarters(band, x, y);
}

static double in_16_bits(int band, double x, double y) {
    return 257 * photo_quarters(band, x, y);
}

static double in_12_bits(int band, double x, double y) {
    return with_infrared(band, x, y) * 4095 / 255;
}

static double as_index(int band, double x, double y) {
    return band + (x > 0) + 2 * (y > 0);
}

TEST(every_usual_format_gives_the_same_colours) {
    expect_file("ycbcr.tif", (test_photo){OPTIONS("COMPRESS=JPEG", "PHOTOMETRIC=YCBCR", "JPEG_QUALITY=98")}, 12);
    expect_file("a.jp2", (test_photo){.driver = "JP2OpenJPEG", OPTIONS("REVERSIBLE=YES", "QUALITY=100")}, 3);
    expect_file("a.jpg", (test_photo){.epsg = -1, .driver = "JPEG", OPTIONS("WORLDFILE=YES", "QUALITY=98")}, 12);
    expect_file("b.png", (test_photo){.epsg = -1, .driver = "PNG", OPTIONS("WORLDFILE=YES")}, 3);
    expect_file("infrared.tif", (test_photo){with_infrared, .bands = 4}, 3);
    expect_file("16.tif", (test_photo){in_16_bits, .type = "UInt16"}, 3);
    expect_file("12.tif", (test_photo){in_12_bits, .type = "UInt16", .bands = 4}, 3);
    expect_file("palette.tif", (test_photo){as_index, .bands = 1, .palette = PHOTO_QUARTERS}, 3);
    save_photo("grey.tif", (test_photo){.bands = 1});
    world_file made = on_land("file = \"grey.tif\";");
    expect_color("grey", made.content, -3, -3, (uint8_t[]){200, 200, 200}, 2);
    world_file_close(&made);
}

static bool is_in_border(double x, double y) {
    return fabs(x) + fabs(y) > 10;
}

/* With a roof of the border's colour. */
static double white_border(int band, double x, double y) {
    return is_in_border(x, y) || (x > 2 && x < 6 && fabs(y) < 3) ? 255 : photo_quarters(band, x, y);
}

static double black_border(int band, double x, double y) {
    return is_in_border(x, y) || hypot(x - 4, y) < 0.6 ? 0 : photo_quarters(band, x, y);
}

static double border_as_alpha(int band, double x, double y) {
    return band % 3 == 0 && is_in_border(x, y) ? 0 : 255;
}

static double quarters_with_alpha(int band, double x, double y) {
    return band == 3 ? border_as_alpha(band, x, y) : photo_quarters(band, x, y);
}

static void expect_border(const char *path, test_photo photo, const char *fields, int strength) {
    save_photo(path, photo);
    world_file made = on_land(text_of("file = \"%s\"; %s", path, fields));
    CHECK(strength_at(made.content, 7, 7) == strength, "the corner of %s is wrong", path);
    CHECK(strength_at(made.content, 4, 0) == 255, "%s has a hole", path);
    expect_color(path, made.content, -4.6, -4.6, PHOTO_QUARTERS[0], 6);
    world_file_close(&made);
}

TEST(empty_borders_are_transparent_and_their_colour_inside_is_not) {
    expect_border("white.tif", (test_photo){white_border, .no_data = &(double){255}}, "", 0);
    expect_border("black.tif", (test_photo){black_border, .no_data = &(double){0}}, "", 0);
    expect_border("unsaid.tif", (test_photo){.level_at = black_border}, "", 0);
    expect_border("kept.tif", (test_photo){.level_at = black_border}, "noData = none;", 255);
    expect_border("snow.tif", (test_photo){.level_at = white_border}, "", 255);
    expect_border("told.tif", (test_photo){.level_at = white_border}, "noData = 255;", 0);
    expect_border("alpha.tif", (test_photo){quarters_with_alpha, .bands = 4}, "", 0);
    expect_border("mask.tif", (test_photo){.mask_at = border_as_alpha}, "", 0);
}

TEST(a_border_that_jpeg_has_blurred_leaves_no_dark_fringe) {
    save_photo("a.tif",
               (test_photo){black_border, .no_data = &(double){0}, OPTIONS("COMPRESS=JPEG", "PHOTOMETRIC=YCBCR")});
    world_file made = on_land("file = \"a.tif\";");
    for (int i = 0; i < 12; i++) {
        assert_int_equal(strength_at(made.content, -4 - i / 4.0, -6.3 + i / 4.0), 0);
        assert_int_equal(strength_at(made.content, -3 - i / 4.0, -5 + i / 4.0), 255);
    }
    world_file_close(&made);
}

static double chequers(int band, double x, double y) {
    return 255 * ((int)(floor(x / 4) + floor(y / 4)) & 1) + 0 * band;
}

TEST(a_black_square_in_a_corner_is_no_border) {
    save_photo("board.tif", (test_photo){chequers, .side = 128});
    world_file made = on_land("file = \"board.tif\";");
    expect_color("board", made.content, -15, -15, (uint8_t[]){0, 0, 0}, 3);
    world_file_close(&made);
}

TEST(a_real_photograph_keeps_all_its_bright_pixels) {
    world_file made = world_from_source(data_file("photos/OSBS_029.tif"));
    photo_page *page = test_memory(sizeof *page);
    FOR_EACH_PAGE (key, PAGE_PHOTO, -3, ((rect){-2, -2, 2, 2})) {
        world_compose(made.content, key, WHOLE_PAGE, page);
        rect inside = page_key_part(key, (rect){-160, -160, 160, 160}); /* 40 m */
        FOR_EACH_SAMPLE (i, WHOLE_PAGE)
            assert_int_equal(page->rgba[i][3], 255 * rect_contains(inside, i % PAGE_SIDE, i / PAGE_SIDE));
    }
    world_file_close(&made);
}

TEST(a_folder_of_tiles_is_one_photograph_without_what_else_lies_there) {
    mkdir("tiles", 0777);
    for (int i = 0; i < 4; i++)
        save_photo(
            text_of("tiles/%d.tif", i),
            (test_photo){.x_m = i & 1 ? 8 : -8, i & 2 ? 8 : -8, .epsg = i == 3 ? 3857 : 0, .step = i == 3 ? 0.37 : 0});
    save_flat_land("tiles/dem.tif");
    save_photo("tiles/logo.png", (test_photo){.epsg = -2, .driver = "PNG"});
    write_text_file("tiles/notes.txt", "flown in May");
    world_file made = on_land("file = \"tiles\";");
    expect_quarters("tiles", made.content, 6);
    assert_int_equal(strength_at(made.content, -0.1, -8), 255);
    assert_int_equal(strength_at(made.content, 0.1, -8), 255);
    world_file_close(&made);

    assert_int_equal(truncate("tiles/1.tif", 3000), 0);
    write_text_file("cut.mis", "new TerrainPhoto() { file = \"tiles/*.tif\"; };");
    assert_contains(world_refusal("cut.mis"), "1.tif is damaged");
    write_text_file("heights.mis", "new TerrainPhoto() { file = \"land.tif\"; };");
    assert_contains(world_refusal("heights.mis"), "not a photograph");
}

TEST(without_a_georeference_the_fields_place_it) {
    save_photo("plain.png", (test_photo){.epsg = -2, .driver = "PNG"});
    world_file made = on_land("file = \"plain.png\"; position = 100 50; size = 40 20; angle = 90;");
    for (int i = 0; i < 4; i++) /* its east points north */
        expect_color("turned", made.content, i & 2 ? 91 : 109, i & 1 ? 69 : 31, PHOTO_QUARTERS[i], 3);
    assert_int_equal(strength_at(made.content, 110.1, 50), 0);
    world_file_close(&made);

    made = on_land("file = \"plain.png\"; opacity = 0.5; falloff = 8.25;");
    assert_near(strength_at(made.content, 10, 10), 127.5, 0.5);
    assert_near(strength_at(made.content, 27.8, 10), 64, 1);
    world_file_close(&made);
}

TEST(coarse_levels_hold_the_mean_and_neighbours_leave_no_line) {
    save_photo("board.png", (test_photo){chequers, .side = 515, .step = 2, .epsg = -2, .driver = "PNG"});
    world_file made =
        world_from_objects("two", "new TerrainPhoto() { file = \"board.png\"; size = 51.5 51.5; };"
                                  "new TerrainPhoto() { file = \"board.png\"; size = 51.5 51.5; position = 51.5 0; };");
    for (int level = 0; level <= 3; level++) {
        assert_near(world_photo(made.content, level, 10, 10)[1], 127.5, 3);
        assert_near(world_photo(made.content, level, 25.75, 10)[3], 255, 1);
    }
    world_file_close(&made);
}

TEST(the_part_asked_for_changes_no_bit) {
    save_photo("a.tif", (test_photo){quarters_with_alpha, .bands = 4});
    world_file made = on_land("file = \"a.tif\"; angle = 20; falloff = 3;");
    photo_page *pages = test_memory(2 * sizeof *pages);
    for (page_key key = {PAGE_PHOTO, .level = -3}; key.level < 2; key.level++) {
        world_compose(made.content, key, WHOLE_PAGE, &pages[0]);
        world_compose(made.content, key, (rect){0, 0, 5, PAGE_SIDE}, &pages[1]);
        world_compose(made.content, key, (rect){5, 0, PAGE_SIDE, PAGE_SIDE}, &pages[1]);
        assert_true(pages[0].rgba[0][3] > 0);
        assert_memory_equal(pages[0].rgba, pages[1].rgba, sizeof pages->rgba);
    }
    world_file_close(&made);
}

static double terrain_rgb(int band, double x, double y) {
    return (101200 + 0 * (int)(x + y)) >> (16 - 8 * band) & 255; /* 120 m */
}

TEST(a_command_line_may_name_heights_and_a_photograph_in_either_order) {
    save_flat_land("dem.tif");
    save_photo("a.tif", (test_photo){.x_m = 2, .y_m = -1});
    for (int order = 0; order < 2; order++) {
        world_file made = open_sources(order ? "a.tif" : "dem.tif", order ? "dem.tif" : "a.tif");
        assert_string_equal(object_text(mission_find(made.content->now.objects, "Photo"), "position"), "2 -1 0");
        assert_near(world_height(made.content, 0, 3, 3), 100, 0);
        expect_quarters("a.tif", made.content, 3);
        world_file_close(&made);
    }
    save_photo("coded.tif", (test_photo){terrain_rgb, .step = 1});
    world_file made = open_sources("a.tif", "coded.tif");
    assert_near(world_height(made.content, 0, 3, 3), 120, 0.001);
    world_file_close(&made);
}

TEST(a_grey_picture_is_a_photograph_only_by_a_word_of_its_name) {
    static const char *const names[] = {"Norton_1.tif",  "northolt.tif",  "photogrammetry.tif",
                                        "SiteOrtho.tif", "dop20_354.tif", "airphoto.tif"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        save_photo(names[i], (test_photo){.bands = 1});
        CHECK(photo_file_is_one(names[i], true, &(photo_facts){0}) == (i >= 3), "%s is misjudged", names[i]);
    }
}

TEST(beside_heights_bands_without_labels_are_a_photograph) {
    save_flat_land("land.tif");
    test_photo photo = {in_16_bits, .type = "UInt16", .has_no_labels = true};
    for (int is_named_dem = 0; is_named_dem < 2; is_named_dem++) {
        const char *path = is_named_dem ? "dem.tif" : "a.tif";
        save_photo(path, photo);
        world_file made = open_sources("land.tif", path);
        assert_int_equal(strength_at(made.content, 3, 3), is_named_dem ? 0 : 255);
        if (!is_named_dem) assert_near(world_height(made.content, 0, 3, 3), 100, 0);
        world_file_close(&made);
        photo.level_at = photo_quarters;
    }
}

static double at_the_sides_in_12_bits(int column, int row) {
    return abs(column - 2048) < 1000 ? 0 * row : 2200;
}

TEST(the_white_of_a_tile_is_found_though_its_middle_is_empty) {
    test_raster tile = raster_make(4096, 32, at_the_sides_in_12_bits);
    raster_save(&tile, "edge.tif", "GTiff", "UInt16");
    world_file made = on_land("file = \"edge.tif\";");
    expect_color("edge.tif", made.content, 1500, 0, (uint8_t[]){137, 137, 137}, 2);
    world_file_close(&made);
}

TEST(where_the_heights_name_no_map_coordinates_or_their_extent_place_it) {
    test_raster land = raster_make(17, 17, slope);
    raster_place(&land, 0, PHOTO_EAST - 8.5, PHOTO_NORTH + 8.5, 1);
    raster_save(&land, "dem.asc", "AAIGrid", "Float32");
    save_photo("a.png", (test_photo){.x_m = 2, .y_m = -1, .epsg = -1, .driver = "PNG", OPTIONS("WORLDFILE=YES")});
    save_photo("b.png", (test_photo){.epsg = -2, .driver = "PNG"});
    for (int i = 0; i < 2; i++) {
        world_file made = open_sources("dem.asc", i ? "b.png" : "a.png");
        expect_quarters("a picture", made.content, 3);
        assert_int_equal(strength_at(made.content, 9, 0), i ? 0 : 255);
        world_file_close(&made);
    }
}

RUN_CASES(CASE(a_photograph_lies_at_its_true_place_in_any_projection), CASE(every_usual_format_gives_the_same_colours),
          CASE(empty_borders_are_transparent_and_their_colour_inside_is_not),
          CASE(a_border_that_jpeg_has_blurred_leaves_no_dark_fringe), CASE(a_black_square_in_a_corner_is_no_border),
          CASE(a_real_photograph_keeps_all_its_bright_pixels),
          CASE(a_folder_of_tiles_is_one_photograph_without_what_else_lies_there),
          CASE(without_a_georeference_the_fields_place_it),
          CASE(coarse_levels_hold_the_mean_and_neighbours_leave_no_line), CASE(the_part_asked_for_changes_no_bit),
          CASE(a_command_line_may_name_heights_and_a_photograph_in_either_order),
          CASE(a_grey_picture_is_a_photograph_only_by_a_word_of_its_name),
          CASE(beside_heights_bands_without_labels_are_a_photograph),
          CASE(a_world_file_may_be_in_the_feet_of_the_heights_or_on_web_mercator),
          CASE(the_white_of_a_tile_is_found_though_its_middle_is_empty),
          CASE(where_the_heights_name_no_map_coordinates_or_their_extent_place_it))
