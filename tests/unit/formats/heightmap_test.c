/* Files without a map, each written here and read as a world's only source. */
#include "formats/height_export.h"
#include "support/rasters.h"
#include "support/worlds.h"

#include <spng.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SIDE = 65 };

/* An L along the west and the south, with another height in each corner. */
static double l_shape(int column, int row) {
    return column < 24 ? (row < 24 ? 200 : 160) : row > 40 ? 120 : 40;
}

static void save_bytes(const char *path, buffer *content) {
    assert_ok(file_write(path, buffer_bytes(content), FILE_REPLACE, &why));
    buffer_free(content);
}

static void append_rows_from_south(buffer *out, size_t sample_bytes) {
    for (int i = 0; i < SIDE * SIDE; i++)
        buffer_append(out, (uint8_t[]){(uint8_t)l_shape(i % SIDE, SIDE - 1 - i / SIDE), 0}, sample_bytes);
}

static void save_by_hand(void) {
    buffer content = {0};
    buffer_append(&content, (uint8_t[]){0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, SIDE, 0, SIDE, 0, 8, 0}, 18);
    append_rows_from_south(&content, 1);
    save_bytes("l.tga", &content);

    /* A BMP with the fifth header, a grey palette, and one run for each sample. */
    const uint32_t bmp_header[34] = {0, 0, 138 + 1024, 124, SIDE, SIDE, 8 << 16 | 1, 1};
    buffer_append(&content, "BM", 2);
    buffer_append(&content, bmp_header, sizeof bmp_header);
    for (uint32_t i = 0; i < 256; i++) buffer_append(&content, &(uint32_t){i * 0x010101}, 4);
    for (int i = 0; i < SIDE * SIDE; i++) {
        buffer_append(&content, (uint8_t[]){1, (uint8_t)l_shape(i % SIDE, SIDE - 1 - i / SIDE), 0, 0},
                      i % SIDE == SIDE - 1 ? 4 : 2);
    }
    save_bytes("runs.bmp", &content);

    static const char terragen[] = "TERRAGENTERRAIN SIZE\x40\0\0\0SCAL\0\0\x80\x3f\0\0\x80\x3f\0\0\x80\x3f"
                                   "ALTW\0\x40\0\0";
    buffer_append(&content, terragen, sizeof terragen - 1); /* 1 m apart, and a quarter of a metre a code */
    append_rows_from_south(&content, 2);
    buffer_append(&content, "\0\0EOF ", 6);
    save_bytes("l.ter", &content);
}

/* Interlaced, with a palette that runs from white to black. */
static void save_palette_png(void) {
    struct spng_plte palette = {.n_entries = 256};
    uint8_t indices[SIDE * SIDE];
    for (int i = 0; i < 256; i++)
        palette.entries[i] = (struct spng_plte_entry){(uint8_t)~i, (uint8_t)~i, (uint8_t)~i, 255};
    for (int i = 0; i < SIDE * SIDE; i++) indices[i] = (uint8_t)(255 - l_shape(i % SIDE, i / SIDE));
    FILE *file = fopen("palette.png", "wb");
    spng_ctx *encoder = spng_ctx_new(SPNG_CTX_ENCODER);
    spng_set_png_file(encoder, file);
    spng_set_ihdr(encoder, &(struct spng_ihdr){SIDE, SIDE, 8, SPNG_COLOR_TYPE_INDEXED, .interlace_method = 1});
    spng_set_plte(encoder, &palette);
    assert_int_equal(spng_encode_image(encoder, indices, sizeof indices, SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE), 0);
    spng_ctx_free(encoder);
    fclose(file);
}

static double l_as_grey(int column, int row) {
    return 0x010101 * l_shape(column, row);
}

static double l_as_terrarium(int column, int row) {
    return (32768 + l_shape(column, row)) * 256;
}

static double l_as_terrain_rgb(int column, int row) {
    return (10000 + l_shape(column, row)) * 10;
}

static void save_color(const char *path, const char *driver, double (*shape)(int, int)) {
    test_raster picture = raster_make(SIDE, SIDE, shape);
    picture.is_rgb = true;
    raster_save(&picture, path, driver, "Byte");
}

TEST(an_l_shape_keeps_all_four_corners_in_every_format) {
    const double byte = 256.0 / 255, word = 256.0 / 65535;
    const struct {
        const char *path, *driver, *type;
        double metres_per_code;
    } files[] = {
        {"l.tif", "GTiff", "Float32", 1},   {"l8.png", "PNG", "Byte", byte},
        {"l16.PNG", "PNG", "UInt16", word}, {"misnamed.tif", "PNG", "Byte", byte},
        {"l.bmp", "BMP", "Byte", byte},     {"l.jpg", "JPEG", "Byte", byte},
        {"l.asc", "AAIGrid", "Int32", 1},   {"envi.dat", "ENVI", "Int16", 1},
        {"l.bil", "EHdr", "Int16", 1},      {"l.tga", NULL, NULL, byte},
        {"runs.bmp", NULL, NULL, byte},     {"l.r8", NULL, NULL, byte}, /* beside the header of l.bil */
        {"l.ter", NULL, NULL, 0.25},        {"palette.png", NULL, NULL, byte},
        {"grey.png", NULL, NULL, byte},     {"terrarium.png", NULL, NULL, 1},
        {"rgb.png", NULL, NULL, 1},         {"words.R16", NULL, NULL, word},
        {"bytes.raw", NULL, NULL, byte},    {"floats.raw", NULL, NULL, 1},
        {"floats.r32", NULL, NULL, 1},
    };
    test_raster source = raster_make(SIDE, SIDE, l_shape), gridded = source;
    raster_place(&gridded, 0, 0, SIDE, 1);
    save_by_hand();
    save_palette_png();
    save_color("grey.png", "PNG", l_as_grey);
    save_color("terrarium.png", "PNG", l_as_terrarium);
    save_color("rgb.png", "PNG", l_as_terrain_rgb);
    raster_save_raw(&source, "words.R16", 2, false);
    raster_save_raw(&source, "l.r8", 1, false);
    raster_save_raw(&source, "bytes.raw", 1, false);
    raster_save_raw(&source, "floats.raw", 4, false);
    raster_save_raw(&source, "floats.r32", 4, false);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (files[i].driver)
            raster_save(files[i].type[0] == 'I' ? &gridded : &source, files[i].path, files[i].driver, files[i].type);
        world_file made = world_from_source(files[i].path);
        for (int corner = 0; corner < 4; corner++) {
            int column = corner % 2 * 64, row = corner / 2 * 64;
            double code = world_height(made.content, 0, column - 32, 32 - row) / files[i].metres_per_code;
            CHECK(fabs(code - l_shape(column, row)) < 2, "%s has %g in corner %d", files[i].path, code, corner);
        }
        world_file_close(&made);
    }
}

static double ramp(int column, int row) {
    return column + 0.0 * row;
}

TEST(a_16_bit_ramp_keeps_its_1024_heights_as_png_and_as_raw_in_both_byte_orders) {
    test_raster source = raster_make(1024, 1024, ramp);
    raster_save(&source, "a.png", "PNG", "UInt16");
    raster_save_raw(&source, "little.raw", 2, false);
    raster_save_raw(&source, "big.raw", 2, true);
    static const char *const names[] = {"a.png", "little.raw", "big.raw"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        world_file made = world_from_objects(
            text_of("%zu", i), text_of("new TerrainStamp() { file = \"%s\"; heightRange = 0 65535; };", names[i]));
        for (int column = 0; column < 1024; column++)
            assert_near(world_height(made.content, 0, column - 512, 9), column, 0);
        world_file_close(&made);
    }
}

static double unit_ramp(int column, int row) {
    return ramp(column, row) / 64;
}

TEST(a_float_map_from_0_to_1_gets_the_default_range_and_is_a_plain_factor_under_multiply) {
    test_raster source = raster_make(SIDE, SIDE, unit_ramp);
    raster_save(&source, "a.tif", "GTiff", "Float32");
    world_file made =
        world_from_objects("a", "new Terrain() { baseHeight = 40; }; new TerrainStamp(A) { file = \"a.tif\"; };");
    assert_near(world_height(made.content, 0, 16, 0), 40 + 192, 0);
    world_do(made.content, world_effects_of_set(made.content, "A", "blend", "multiply"), FORWARDS);
    assert_near(world_height(made.content, 0, 16, 0), 30, 0);
    world_file_close(&made);
}

static double photo(int column, int row) {
    uint64_t seed = (uint64_t)column * 7919 + (uint64_t)row * 104729;
    int red = 120 + column / 4 + (int)random_below(&seed, 3);
    return red * 65536 + (90 + row) * 256 + 60 + (int)random_below(&seed, 9);
}

TEST(one_channel_of_a_colour_picture_and_an_oblong_raw_are_read_when_asked_for) {
    save_color("photo.png", "PNG", photo);
    test_raster oblong = raster_make(50, 30, ramp);
    raster_save_raw(&oblong, "oblong.raw", 2, true);
    world_file made = world_from_objects(
        "a", "new TerrainStamp() { file = \"photo.png\"; encoding = green; heightRange = 0 255; deterrace = 0; };"
             "new TerrainStamp() { file = \"oblong.raw\"; rawSize = 50 30; encoding = u16be; heightRange = 0 65535; "
             "position = 500 0; };");
    assert_near(world_height(made.content, 0, 0, 2), 120, 0);
    assert_near(world_height(made.content, 0, 524, 15), 49, 0);
    world_file_close(&made);
}

static double waves(int column, int row) {
    return round(30000 + 9000 * sin(column * 0.09) + 7000 * cos(row * 0.13 + 1));
}

TEST(tiles_named_by_place_join_whichever_way_they_count_and_overlap) {
    for (int style = 0; style < 4; style++) {
        int stride = 32 + style % 2, counts_north = style / 2; /* 32 repeats the edges of 33 samples */
        mkdir(text_of("%d", style), 0700);
        for (int tile = 0; tile < 6; tile++) {
            test_raster piece = raster_make(33, 33, NULL);
            for (int i = 0; i < 33 * 33; i++)
                piece.samples[i] = waves(tile % 2 * stride + i % 33, tile / 2 * stride + i / 33);
            raster_save(&piece, text_of("%d/land_x%d_y%d.png", style, tile % 2, counts_north ? 2 - tile / 2 : tile / 2),
                        "PNG", "UInt16");
        }
        world_file made = world_from_objects(
            text_of("%d", style),
            text_of("new TerrainStamp() { file = \"%d/land_*.png\"; heightRange = 0 655.35; };", style));
        int width = stride + 33, height = 2 * stride + 33;
        for (int i = 0; i < width * height; i += 7) {
            assert_near(world_height(made.content, 0, i % width - width / 2, height / 2 - i / width),
                        waves(i % width, i / width) / 100, 1e-9);
        }
        world_file_close(&made);
    }
}

static double byte_waves(int column, int row) {
    return waves(column, row) / 256;
}

static double nothing(int column, int row) {
    return ramp(column, row) * NAN;
}

TEST(what_is_no_heightmap_is_refused_with_the_mend) {
    save_color("photo.png", "PNG", photo);
    save_color("photo.jpg", "JPEG", photo);
    test_raster oblong = raster_make(50, 30, waves), looks_square = raster_make(400, 100, waves);
    test_raster empty = raster_make(9, 9, nothing), line = raster_make(9, 1, ramp);
    raster_save_raw(&oblong, "oblong.raw", 2, false);
    raster_save_raw(&looks_square, "square.r16", 2, false);
    test_raster tall = raster_make(100, 400, waves);
    raster_save_raw(&tall, "tall.r16", 2, false);
    raster_save(&empty, "nan.tif", "GTiff", "Float32");
    raster_save(&line, "line.tif", "GTiff", "Float32");
    raster_save(&looks_square, "short.png", "PNG", "UInt16");
    assert_int_equal(truncate("short.png", 900), 0);
    save_by_hand();
    raster_save(&looks_square, "short.dat", "ENVI", "Int32");
    assert_true(truncate("short.dat", 120000) == 0 && truncate("l.tga", 3000) == 0 && truncate("runs.bmp", 5000) == 0);
    test_raster bytes_wide = raster_make(512, 256, byte_waves);
    raster_save_raw(&bytes_wide, "wide.raw", 1, false);
    write_text_file("zero.r16", "");
    write_text_file("short.exr", "\x76\x2f\x31\x01\x02");
    write_text_file("huge.asc", "ncols 300000\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2 3\n");
    write_text_file("wrong.mis", "new TerrainStamp() { file = \"oblong.raw\"; rawSize = 51 30; };");
    mkdir("folder", 0700);
    write_text_file("folder/README", "as a download has it");
    const char *cases[][2] = {
        {"photo.png", "photo.png is a colour picture"},
        {"photo.jpg", "give its stamp an encoding"},
        {"oblong.raw", "give its stamp rawSize"},
        {"square.r16", "the layout of square.r16 is ambiguous"},
        {"tall.r16", "the layout of tall.r16 is ambiguous"},
        {"nan.tif", "nan.tif holds no heights"},
        {"line.tif", "at least 2 x 2 samples"},
        {"short.png", "short.png is damaged or cut short"},
        {"short.exr", "short.exr is damaged"},
        {"short.dat", "cut short"},
        {"l.tga", "cut short"},
        {"runs.bmp", "cut short"},
        {"wide.raw", "the layout of wide.raw is ambiguous"},
        {"zero.r16", "zero.r16 is empty"},
        {"huge.asc", "the limit is 262144 a side"},
        {"wrong.mis", "wrong.mis:1:29: oblong.raw has 3000 bytes, which does not fit a rawSize of 51 x 30"},
        {"folder", "holds no elevation file"},
        {"*.bil", "no file matches *.bil"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_contains(world_refusal(cases[i][0]), cases[i][1]);
}

TEST(an_exr_with_damaged_pixels_is_refused) {
    float heights[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) heights[i] = (float)waves(i % SIDE, i / SIDE);
    height_export *writer = NULL;
    assert_ok(height_export_open(&(height_export_desc){"a.exr", SIDE, SIDE, .step = 1, .crs = ""}, &writer, &why));
    assert_ok(height_export_put(writer, (rect){0, 0, SIDE, SIDE}, heights, &why));
    assert_ok(height_export_finish(writer, &(height_export_result){0}, &why));
    height_export_close(writer);
    buffer content = {0};
    assert_ok(file_read("a.exr", SIZE_MAX, &content, &why));
    memset(content.data + content.size / 2, 0x55, 64);
    save_bytes("a.exr", &content);
    assert_contains(world_refusal("a.exr"), "a.exr is damaged");
}

RUN_CASES(CASE(an_exr_with_damaged_pixels_is_refused), CASE(an_l_shape_keeps_all_four_corners_in_every_format),
          CASE(a_16_bit_ramp_keeps_its_1024_heights_as_png_and_as_raw_in_both_byte_orders),
          CASE(a_float_map_from_0_to_1_gets_the_default_range_and_is_a_plain_factor_under_multiply),
          CASE(one_channel_of_a_colour_picture_and_an_oblong_raw_are_read_when_asked_for),
          CASE(tiles_named_by_place_join_whichever_way_they_count_and_overlap),
          CASE(what_is_no_heightmap_is_refused_with_the_mend))
