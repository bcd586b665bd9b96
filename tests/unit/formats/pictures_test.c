/* Pictures as heightmaps and as the shapes of brushes. */
#include "base/file.h"
#include "formats/brush_shape.h"
#include "support/downloads.h"
#include "support/read_grids.h"
#include "support/worlds.h"

#include <gdal.h>
#include <unistd.h>

enum { SIDE = 33 };

static double codes(int column, int row) {
    return 5 * column + 2 * row;
}

static void save_bytes(const char *path, buffer *content) {
    assert_ok(file_write(path, buffer_bytes(content), FILE_REPLACE, &why));
    buffer_free(content);
}

static void append_attribute(buffer *out, const char *name, const char *type, const void *value, uint32_t size) {
    buffer_print(out, "%s%c%s%c", name, 0, type, 0);
    buffer_append(out, &size, sizeof size);
    buffer_append(out, value, size);
}

/* One float channel of `codes` times `scale`, not compressed. */
static void save_exr(const char *path, bool is_bottom_up, double scale) {
    buffer out = {0};
    const int32_t window[] = {0, 0, SIDE - 1, SIDE - 1};
    buffer_append(&out, "\x76\x2f\x31\x01\2\0\0", 8);
    append_attribute(&out, "channels", "chlist", "Y\0\2\0\0\0\0\0\0\0\1\0\0\0\1\0\0\0", 19);
    append_attribute(&out, "compression", "compression", "", 1);
    append_attribute(&out, "dataWindow", "box2i", window, sizeof window);
    append_attribute(&out, "displayWindow", "box2i", window, sizeof window);
    append_attribute(&out, "lineOrder", "lineOrder", &(uint8_t){is_bottom_up}, 1);
    append_attribute(&out, "pixelAspectRatio", "float", &(float){1}, 4);
    append_attribute(&out, "screenWindowCenter", "v2f", (float[]){0, 0}, 8);
    append_attribute(&out, "screenWindowWidth", "float", &(float){1}, 4);
    buffer_append(&out, "", 1);
    uint64_t start = out.size + 8 * SIDE;
    for (uint64_t row = 0; row < SIDE; row++)
        buffer_append(&out, &(uint64_t){start + (is_bottom_up ? SIDE - 1 - row : row) * (8 + 4 * SIDE)}, 8);
    for (int i = 0; i < SIDE; i++) {
        int row = is_bottom_up ? SIDE - 1 - i : i;
        buffer_append(&out, (int32_t[]){row, 4 * SIDE}, 8);
        for (int column = 0; column < SIDE; column++)
            buffer_append(&out, &(float){(float)(codes(column, row) * scale)}, 4);
    }
    save_bytes(path, &out);
}

TEST(an_exr_is_north_up_in_either_order_of_lines) {
    test_raster expected = raster_make(SIDE, SIDE, codes);
    for (int is_bottom_up = 0; is_bottom_up < 2; is_bottom_up++) {
        save_exr("a.exr", is_bottom_up, 1);
        read_grid land = grid_read("a.exr", NULL);
        assert_near(raster_difference(&land.heights, &expected), 0, 0);
    }
}

static void expect_shape(const char *path, double white) {
    brush_shape shape;
    assert_ok(brush_shape_read(path, &shape, &why));
    assert_int_equal(shape.side, SIDE);
    for (int i = 0; i < SIDE * SIDE; i++) assert_near(shape.levels[i], 255 * codes(i % SIDE, i / SIDE) / white, 0.51);
}

TEST(a_brush_takes_every_grey_image_that_a_stamp_takes) {
    test_raster source = raster_make(SIDE, SIDE, codes);
    raster_save(&source, "a.png", "PNG", "Byte");
    expect_shape("a.png", 255);
    raster_save_raw(&source, "a.r8", 1, false);
    expect_shape("a.r8", 255);
    save_exr("a.exr", true, 1.0 / 255);
    expect_shape("a.exr", 255);
    download_gzip("a.r8");
    expect_shape("a.r8.gz", 255);
    write_text_file("licence.txt", "Free to use.");
    download_zip("brush.zip", FILES("a.png", "licence.txt"));
    expect_shape("brush.zip", 255);
    for (int i = 0; i < SIDE * SIDE; i++) source.samples[i] += 1000;
    raster_save(&source, "metres.tif", "GTiff", "Float32");
    expect_shape("metres.tif", codes(SIDE - 1, SIDE - 1));
}

TEST(a_raw_file_of_colour_pixels_is_refused_as_such) {
    for (size_t size = 3; size <= 4; size++) {
        buffer out = {0};
        for (int i = 0; i < SIDE * SIDE; i++) {
            uint8_t grey = (uint8_t)codes(i % SIDE, i / SIDE);
            buffer_append(&out, (uint8_t[]){grey, grey, grey, 255}, size);
        }
        save_bytes("a.raw", &out);
        const char *words = size == 3 ? "33 x 33 RGB pixels" : "33 x 33 RGBA pixels";
        assert_contains(grid_refusal("a.raw", NULL), words);
        assert_contains(grid_refusal("a.raw", &(elevation_request){.raw_width = SIDE, .raw_height = SIDE}), words);
    }
    test_raster oblong = raster_make(3 * 11, 11, codes);
    raster_save_raw(&oblong, "a.raw", 1, false);
    assert_int_equal(grid_read("a.raw", &(elevation_request){.raw_width = 33, .raw_height = 11}).heights.width, 33);
}

TEST(terrain_rgb_with_another_step_can_be_named) {
    test_raster source = raster_make(SIDE, SIDE, codes);
    source.is_rgb = true;
    for (int i = 0; i < SIDE * SIDE; i++) source.samples[i] = (source.samples[i] + 10000) * 100 + 7;
    raster_save(&source, "a.png", "PNG", "Byte");
    assert_contains(grid_refusal("a.png", NULL), "give rgbStep");
    world_file made = world_from_objects(
        "a", "new TerrainStamp() { file = \"a.png\"; rgbStep = 0.01; };"
             "new TerrainStamp() { file = \"a.png\"; rgbStep = 0.001; rgbBase = 0; position = 100 0; };");
    assert_near(world_height(made.content, 0, 0, 0), codes(16, 16) + 0.07, 0.002);
    assert_near(world_height(made.content, 0, 100, 0), 1000 + codes(16, 16) / 10 + 0.007, 0.006);
    world_file_close(&made);
}

TEST(terrain_rgb_is_read_from_a_lossless_webp) {
    test_raster source = raster_make(SIDE, SIDE, codes);
    source.is_rgb = true;
    for (int i = 0; i < SIDE * SIDE; i++) source.samples[i] = (source.samples[i] + 10000) * 10;
    raster_save(&source, "a.png", "PNG", "Byte");
    GDALDatasetH png = GDALOpen("a.png", GA_ReadOnly);
    GDALClose(GDALCreateCopy(GDALGetDriverByName("WEBP"), "a.webp", png, FALSE, (char *[]){"LOSSLESS=YES", NULL}, NULL,
                             NULL));
    GDALClose(png);
    assert_near(grid_read("a.webp", NULL).heights.samples[SIDE + 2], codes(2, 1), 1e-6);
}

/* Grey, with the bottom row first. Each row of runs goes on into its padding, as ImageMagick writes it. */
static void save_bmp(uint32_t header_bytes, uint32_t bits, uint32_t coding) {
    uint32_t header[34] = {0,
                           0,
                           14 + header_bytes + (bits == 8 ? 1024 : 0),
                           header_bytes,
                           SIDE,
                           SIDE,
                           bits << 16 | 1,
                           coding,
                           [13] = 0xff0000,
                           0xff00,
                           0xff};
    buffer out = {0};
    buffer_append(&out, "BM", 2);
    buffer_append(&out, header, 12 + header_bytes);
    for (uint32_t i = 0; i < 256 && bits == 8; i++) buffer_append(&out, &(uint32_t){i * 0x010101}, 4);
    for (int row = SIDE - 1; row >= 0; row--) {
        for (int column = 0; column < SIDE; column++) {
            if (coding == 1) buffer_append(&out, "\1", 1);
            buffer_append(&out, &(uint32_t){(uint32_t)codes(column, row) * 0x010101}, bits / 8);
        }
        buffer_append(&out, "\3\0\0", coding == 1 ? 4 : (4 - SIDE * bits / 8 % 4) % 4);
    }
    save_bytes("a.bmp", &out);
}

static void expect_codes_until_cut(const char *path, off_t cut) {
    read_grid land = grid_read(path, NULL);
    for (int i = 0; i < SIDE * SIDE; i++) assert_near(land.heights.samples[i] * 255, codes(i % SIDE, i / SIDE), 1e-6);
    assert_int_equal(truncate(path, cut), 0);
    assert_contains(grid_refusal(path, NULL), "cut short");
}

TEST(a_bmp_is_read_with_any_header_and_a_tga_with_runs) {
    const uint32_t kinds[][3] = {{40, 8, 1}, {124, 8, 1}, {108, 8, 0}, {124, 24, 0}, {124, 32, 3}, {56, 32, 3}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        save_bmp(kinds[i][0], kinds[i][1], kinds[i][2]);
        expect_codes_until_cut("a.bmp", 2000);
    }
    for (int is_top_first = 0; is_top_first < 2; is_top_first++) {
        buffer out = {0};
        buffer_append(&out, (uint8_t[]){0, 0, 11, [12] = SIDE, 0, SIDE, 0, 8, is_top_first ? 32 : 0}, 18);
        for (int i = 0; i < SIDE * SIDE; i++)
            buffer_append(&out,
                          (uint8_t[]){128, (uint8_t)codes(i % SIDE, is_top_first ? i / SIDE : SIDE - 1 - i / SIDE)}, 2);
        save_bytes("a.tga", &out);
        expect_codes_until_cut("a.tga", 18 + 2 * SIDE * SIDE - 1);
    }
}

RUN_CASES(CASE(an_exr_is_north_up_in_either_order_of_lines), CASE(a_brush_takes_every_grey_image_that_a_stamp_takes),
          CASE(a_raw_file_of_colour_pixels_is_refused_as_such), CASE(terrain_rgb_with_another_step_can_be_named),
          CASE(terrain_rgb_is_read_from_a_lossless_webp), CASE(a_bmp_is_read_with_any_header_and_a_tga_with_runs))
