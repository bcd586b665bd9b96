/* Heights as text, and the text files beside rasters, as editors and spreadsheets save them. */
#include "base/file.h"
#include "support/read_grids.h"

#include <stdio.h>

enum { WIDTH = 20, HEIGHT = 9, COUNT = WIDTH * HEIGHT };

#define UTM_PRJ "Projection UTM\nZone 32\nDatum WGS84\nUnits METERS\nSpheroid WGS84\n"

static double ground(int column, int row) {
    return 990.25 + 3 * column + 0.5 * row * row;
}

/* Each `from` becomes `to`. */
static const char *replaced(const char *text, const char *from, const char *to) {
    buffer out = {0};
    for (const char *at; (at = strstr(text, from)); text = at + strlen(from))
        buffer_print(&out, "%.*s%s", (int)(at - text), text, to);
    buffer_print(&out, "%s", text);
    const char *kept = memcpy(test_memory(out.size + 1), out.data, out.size);
    buffer_free(&out);
    return kept;
}

static void write_utf16(const char *path, const char *ascii, bool is_big_endian) {
    buffer out = {0};
    buffer_append(&out, is_big_endian ? "\xfe\xff" : "\xff\xfe", 2);
    for (; *ascii; ascii++) buffer_append(&out, (char[]){0, *ascii, 0} + !is_big_endian, 2);
    assert_ok(file_write(path, buffer_bytes(&out), FILE_REPLACE, &why));
    buffer_free(&out);
}

/* A line for each point, taken `stride` apart. In `form`, X, Y, Z and N stand for its numbers and a running one. */
static const char *points(const char *header, const char *form, int stride) {
    buffer out = {0};
    buffer_print(&out, "%s", header);
    for (int n = 0; n < COUNT; n++) {
        int column = n * stride % COUNT % WIDTH, row = n * stride % COUNT / WIDTH;
        for (const char *c = form; *c; c++) {
            if (*c == 'Z')
                buffer_print(&out, "%.2f", ground(column, row));
            else if (strchr("XYN", *c))
                buffer_print(&out, "%d", *c == 'X' ? 400005 + 10 * column : *c == 'Y' ? 5149995 - 10 * row : n);
            else
                buffer_print(&out, "%c", *c);
        }
    }
    const char *kept = memcpy(test_memory(out.size + 1), out.data, out.size);
    buffer_free(&out);
    return kept;
}

static read_grid expect_ground(const char *path, double unit_m, const char *what) {
    read_grid land = grid_read(path, NULL);
    test_raster expected = raster_make(WIDTH, HEIGHT, ground);
    for (int i = 0; i < COUNT; i++) expected.samples[i] *= unit_m;
    CHECK(raster_difference(&land.heights, &expected) < 1e-3, "misread: %.200s", what);
    assert_near(land.description.spacing_x_m, 10, 1e-9);
    return land;
}

static void expect_place(const read_grid *land) {
    double point[] = {400055, 5149965};
    raster_convert_point(32632, 4326, point);
    assert_near(grid_height_on_globe(land, point[0], point[1]) / raster_at(&land->heights, 5, 3), 1, 1e-6);
}

TEST(points_give_one_grid_whatever_their_separator_header_and_order) {
    const char *commas = replaced(points("", "X;Y;Z\r\n", 1), ".", ",");
    const char *const files[] = {
        points("", "X Y Z\n", 1),
        points("", "  X\t Y   Z \r", 7),
        points("\xef\xbb\xbf\"X\",\"Y\",\"Z\"\r\n", "X, Y, Z,,\r\n,,,,\r\n", COUNT - 1),
        points("Survey of 2024, 10 m, sheet 7\n\nNorthing\tEasting\tHeight above sea\n", "Y\tX\tZ\n", 1),
        points("# x y z\n", "X Y Z\n", 1),
        points("id|name|elev (m)|POINT_Y|POINT_X\n", "N|a b|Z|Y|X\n", 1),
        points("x,y,Band 1\nm,m,m\n", "X,Y,Z\n", 1),
        points("a b c\n", "X Y Z\n", 1),
        points("", "N X Y Z\n", 1),
        points("", "Z X Y\n", 1),
        points("", "X Y Z 255 0 0\n", 1),
        text_of("%s%s\x1a", points("x y z\n", "X Y Z\n", 1), points("x y z\n", "X Y Z\n", 1)),
        commas,
        replaced(commas, ";", " "),
        replaced(replaced(commas, ";1", ";1."), ";5149", ";5.149."),
        replaced(replaced(commas, ";1", ";1\xc2\xa0"), ";", "\t"),
        replaced(replaced(points("x;y;z\n", "X;Y;\"Z\"\n", 1), ".", ","), ";", ","),
        replaced(points("", "X,Y,\"Z\"\n", 1), ",\"1", ",\"1,"),
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        write_text_file("a.txt", files[i]);
        expect_ground("a.txt", 1, files[i]);
    }
    for (int is_big_endian = 0; is_big_endian < 2; is_big_endian++) {
        write_utf16("a.csv", points("X\tY\tZ\r\n", "X\tY\tZ\r\n", 1), is_big_endian);
        expect_ground("a.csv", 1, "UTF-16");
    }
}

TEST(a_header_and_a_prj_give_the_units_and_the_place_of_points) {
    write_text_file("a.csv", points("x,y,Elevation (ft)\n", "X,Y,Z\n", 1));
    expect_ground("a.csv", 0.3048, "feet");
    write_text_file("a.csv", points("x,y,depth\n", "X,Y,Z\n", 1));
    expect_ground("a.csv", -1, "depths");
    write_text_file("a.csv", points("x,y,depth\n", "X,Y,\xe2\x88\x92Z\n", 1));
    write_text_file("a.PRJ", "EPSG:32632\r\n");
    read_grid land = expect_ground("a.csv", -1, "depths that are negative already");
    expect_place(&land);

    write_text_file("b.csv", points("x,y,first,last\n", "X,Y,1.5,Z\n", 1));
    assert_contains(grid_refusal("b.csv", NULL), "variable: \"x\" \"y\" \"first\" \"last\"");
    assert_near(grid_read("b.csv", &(elevation_request){.variable = "last"}).heights.samples[0], ground(0, 0), 0);
}

TEST(latitudes_and_longitudes_with_few_digits_lie_on_the_globe) {
    FILE *file = fopen("a.csv", "w");
    assert_non_null(file);
    fprintf(file, "latitude,longitude,altitude\n");
    for (int i = 0; i < 60 * 60; i++) {
        int row = i / 60;
        fprintf(file, "%.5f,%.5f,%d\n", 46 + row / 3600.0, 187 + i % 60 / 3600.0, 2 * (i % 60) + 5 * row);
    }
    fclose(file);
    read_grid land = grid_read("a.csv", NULL);
    assert_near(grid_height_on_globe(&land, -173 + 10 / 3600.0, 46 + 40 / 3600.0), 220, 0.2);
}

TEST(points_that_are_left_out_or_have_no_height_are_missing) {
    const char *text = points("", "X Y Z\n", 1);
    text = replaced(text, "400005 5149995 990.25\n", "");
    text = replaced(text, "400015 5149995 993.25", "400015 5149995 NaN");
    text = replaced(text, "400025 5149995 996.25", "400025 5149995");
    text = replaced(text, "400035 5149995 999.25", "400035 5149995 -9999");
    write_text_file("a.xyz", text);
    read_grid land = grid_read("a.xyz", NULL);
    for (int column = 0; column < 4; column++) assert_true(isnan(raster_at(&land.heights, column, 0)));
    assert_near(raster_at(&land.heights, 4, 0), ground(4, 0), 0);
}

static const char *matrix(const char *header, const char *separator) {
    const char *text = header;
    for (int row = 0; row < HEIGHT; row++) {
        const char *line = "";
        for (int column = 0; column < WIDTH; column++)
            line = text_of("%s%s%.2f", line, column ? separator : "", ground(column, row));
        text = text_of("%s%s\n", text, line);
    }
    return text;
}

TEST(a_spreadsheet_of_heights_alone_is_a_heightmap) {
    write_text_file("a.csv", matrix("", ","));
    read_grid land = grid_read("a.csv", NULL);
    test_raster expected = raster_make(WIDTH, HEIGHT, ground);
    assert_near(raster_difference(&land.heights, &expected), 0, 0);
}

#define ASC_HEADER "ncols 20\nnrows 9\nxllcorner 400000\nyllcorner 5149910.0\ncellsize 10\nNODATA_value -9999\n"

TEST(an_ascii_grid_is_the_same_however_it_was_saved) {
    const char *clean = matrix(ASC_HEADER, " ");
    const char *const files[] = {
        clean,
        text_of("\xef\xbb\xbf%s", replaced(clean, "\n", "\r\n")),
        replaced(clean, "\n", "\r"),
        replaced(clean, "nrows", "  \nnrows"),
        replaced(clean, "\nnrows", text_of("%2000s\nnrows", "")),
        replaced(clean, "\n", " \n\n  "),
        text_of("Exported on 1 May\n%sEnd of file\n", clean),
        replaced(clean, ".", ","),
        replaced(clean, "5149910.0", "5149910,0"),
        replaced(replaced(clean, ".", ","), " ", ";"),
        replaced(clean, " ", ","),
        replaced(clean, " ", "\xc2\xa0"),
        replaced(clean, " 10", " 1,0"),
        replaced(clean, "xllcorner 400000\nyllcorner 5149910.0", "XLLCENTRE = 400005\nYLLCENTRE = 5149915"),
    };
    write_text_file("a.prj", UTM_PRJ "Parameters\n");
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        write_text_file("a.asc", replaced(files[i], "cellsize 1,0", "cellsize 10"));
        read_grid land = expect_ground("a.asc", 1, files[i]);
        expect_place(&land);
    }
    write_utf16("a.asc", clean, false);
    write_utf16("a.prj", UTM_PRJ "Zunits FEET\r\nParameters\r\n", false);
    read_grid land = expect_ground("a.asc", 0.3048, "UTF-16");
    expect_place(&land);
    write_text_file("a.prj", "\xef\xbb\xbf" UTM_PRJ "Zunits 100\nParameters\n");
    expect_ground("a.asc", 0.01, "centimetres");
    for (int i = 0; i < 3; i++) {
        write_text_file("a.asc", replaced(clean, i < 2 ? "990.25" : "996.25", i ? "nan" : "-1.#QNAN"));
        land = grid_read("a.asc", NULL);
        assert_true(isnan(land.heights.samples[i < 2 ? 0 : 2]));
        assert_near(land.heights.samples[1], ground(1, 0) / 100, 1e-6);
    }
}

TEST(what_is_unclear_in_a_text_grid_is_refused_with_its_cause) {
    const char *xyz = points("", "X Y Z\n", 1), *asc = matrix(ASC_HEADER, " ");
    const char *cases[][2] = {
        {replaced(xyz, "996.25", "99G.25"), "a.xyz:3: \"99G.25\" is not a number"},
        {replaced(xyz, "996.25", "996,25"), "a.xyz:3: 996,25 has a decimal comma"},
        {replaced(xyz, "996.25", "996 25"), "a.xyz:3: 4 columns, where the other lines have 3"},
        {text_of("%s400005 5149995 7\n", xyz), "a.xyz:181: this place had another height before"},
        {replaced(points("", "X,Y,Z\n", 1), ".", ","), "its commas may part decimals as well as columns"},
        {replaced(points("x,y,z\n", "X,Y,Z\n", 1), ".", ","), "its commas may part decimals as well as columns"},
        {"0 0 1,234\n1 0 1,235\n0 1 1,236\n1 1 1,237\n", "a.xyz:1: 1,234 is ambiguous"},
        {points("", "X.N Y.N Z\n", 1), "lie on no regular grid"},
        {replaced(asc, "996.25", "x"), "a.xyz:7: \"x\" is not a number"},
        {replaced(asc, "ncols 20", "ncols 19"), "a.xyz:15: more than the 171 heights"},
        {replaced(asc, "nrows 9", "nrows 10"), "cut short, after 180 heights"},
        {replaced(asc, "xllcorner 400000\n", ""), "expected ncols, nrows, xllcorner"},
        {replaced(xyz, "400005 5149995", "#REF! 5149995"), "a.xyz:1: \"#REF!\" is not a number"},
        {"0;0;998\n1;0;999\n0;1;1.001\n1;1;1.002\n", "a.xyz:3: 1.001 is ambiguous"},
        {matrix("0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19\n", ","), "these heights have labels"},
        {"x,y\n1,2\n3,4\n", "neither rows of three numbers"},
        {"LASF\1\1", "point cloud, not a grid; grid its ground points first"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text_file("a.xyz", cases[i][0]);
        assert_contains(grid_refusal("a.xyz", NULL), cases[i][1]);
    }
}

TEST(headers_and_world_files_count_however_they_were_saved) {
    test_raster source = raster_make(WIDTH, HEIGHT, ground);
    raster_save(&source, "a.tif", "GTiff", "Float32");
    write_text_file("a.prj", "\xef\xbb\xbf" UTM_PRJ "Parameters\n");
    const char *const world_files[] = {"\xef\xbb\xbf"
                                       "10\r\n0\r\n0\r\n-10\r\n400005\r\n5149995",
                                       "10,0\r0\r0\r\xe2\x88\x92"
                                       "10,0\r400.005,0\r5.149.995,0\r"};
    for (size_t i = 0; i < COUNT_OF(world_files); i++) {
        write_text_file("a.tfw", world_files[i]);
        read_grid land = expect_ground("a.tif", 1, world_files[i]);
        expect_place(&land);
    }
    write_text_file("a.prj", "UTM, I think");
    assert_contains(grid_refusal("a.tif", NULL), "a.prj names no map that can be read");
    write_text_file("a.tfw", "10\n0\n0\nten\n");
    assert_contains(grid_refusal("a.tif", NULL), "a.tfw:4: \"ten\" is not a number");

    raster_save_raw(&source, "b.bil", 2, false);
    const char *header = "BYTEORDER I\nNROWS 9\nNCOLS 20\nNBITS 16\nPIXELTYPE SIGNEDINT\n";
    write_text_file("b.hdr", text_of("\xef\xbb\xbf%s", header));
    assert_near(grid_read("b.bil", NULL).heights.samples[0], 990, 0);
    write_utf16("b.hdr", header, false);
    assert_near(grid_read("b.bil", NULL).heights.samples[0], 990, 0);
}

TEST(points_without_a_header_that_may_have_their_northing_first_are_asked_about) {
    write_text_file("a.xyz", points("", "X Y Z\n", 1));
    assert_contains(grid_read("a.xyz", NULL).report, "no header, so x taken to come before y");
    write_text_file("a.xyz", points("", "Y X Z\n", 1));
    assert_contains(grid_refusal("a.xyz", NULL), "northing may come first");
    write_text_file("a.prj", "EPSG:32632");
    assert_contains(grid_refusal("a.xyz", NULL), "northing may come first");
    write_text_file("a.prj", "EPSG:3857"); /* where 5,149,995 is an easting like any other */
    assert_contains(grid_read("a.xyz", NULL).report, "x taken to come before y");
    write_text_file("b.xyz", points("y x z\n", "Y X Z\n", 1));
    expect_ground("b.xyz", 1, "the header that the message asks for");
    write_text_file("b.xyz", "46.000 -121.000 5\n46.000 -121.0005 6\n46.0005 -121.000 7\n46.0005 -121.0005 8\n");
    assert_contains(grid_refusal("b.xyz", NULL), "northing may come first");
}

RUN_CASES(CASE(points_without_a_header_that_may_have_their_northing_first_are_asked_about),
          CASE(points_give_one_grid_whatever_their_separator_header_and_order),
          CASE(a_header_and_a_prj_give_the_units_and_the_place_of_points),
          CASE(latitudes_and_longitudes_with_few_digits_lie_on_the_globe),
          CASE(points_that_are_left_out_or_have_no_height_are_missing),
          CASE(a_spreadsheet_of_heights_alone_is_a_heightmap), CASE(an_ascii_grid_is_the_same_however_it_was_saved),
          CASE(what_is_unclear_in_a_text_grid_is_refused_with_its_cause),
          CASE(headers_and_world_files_count_however_they_were_saved))
