#include "base/file.h"
#include "base/numbers.h"
#include "formats/texture_file.h"
#include "support/rasters.h"
#include "terrain/texture_codec.h"

#include <gdal.h>

static bytes read_texture(const char *path, int32_t max_side) {
    buffer packed = {0};
    assert_ok(texture_file_read(path, max_side, &packed, &why));
    bytes kept = {memcpy(test_memory(packed.size), packed.data, packed.size), packed.size};
    buffer_free(&packed);
    return kept;
}

static texture_image decode(bytes packed) {
    texture_image image;
    assert_ok(texture_decode(packed, &image, &why));
    size_t size = 4 * (size_t)image.side * (size_t)image.side;
    texture_image kept = {image.side, memcpy(test_memory(size), image.rgba, size)};
    free(image.rgba);
    return kept;
}

static void expect_color(texture_image image, double u, double v, uint32_t rgb) {
    const uint8_t *pixel = image.rgba[(int)(v * image.side) * image.side + (int)(u * image.side)];
    for (int c = 0; c < 3; c++) assert_near(pixel[c], rgb >> (16 - 8 * c) & 255, 6);
    assert_int_equal(pixel[3], 255);
}

static double quarters(int column, int row) {
    return row < 30 ? (column < 50 ? 0xc03020 : 0x30c020) : (column < 50 ? 0x2030c0 : 0x808080);
}

static double stripes(int column, int row) {
    return (column + 2 * row) % 2 * 255;
}

static void save_quarters(const char *path, const char *driver) {
    test_raster picture = raster_make(100, 60, quarters);
    picture.is_rgb = true;
    raster_save(&picture, path, driver, "Byte");
}

static void save_tga(const char *path) {
    uint8_t file[18 + 3 * 100 * 60] = {[2] = 2, [12] = 100, [14] = 60, [16] = 24};
    for (int i = 0; i < 3 * 100 * 60; i++)
        file[18 + i] = (uint8_t)((int)quarters(i / 3 % 100, 59 - i / 300) >> (i % 3 * 8));
    assert_ok(file_write(path, (bytes){file, sizeof file}, FILE_REPLACE, &why));
}

/* 7 x 6 pixels. `format` is the header's flags, code, bits and three masks; `unit` is repeated `count` times. */
static void save_dds(const char *path, const uint32_t format[6], bytes unit, int count) {
    uint32_t header[32] = {0x20534444, 124, 0x1007, 6, 7, [19] = 32};
    memcpy(header + 20, format, 6 * sizeof *format);
    buffer file = {0};
    buffer_append(&file, header, sizeof header);
    for (int i = 0; i < count; i++) buffer_append(&file, unit.data, unit.size);
    assert_ok(file_write(path, buffer_bytes(&file), FILE_REPLACE, &why));
    buffer_free(&file);
}

#define CODE(text) ((uint32_t)((text)[0] | (text)[1] << 8 | (text)[2] << 16 | (text)[3] << 24))

TEST(every_format_gives_the_same_square_the_right_way_up) {
    const char *const paths[] = {"a.png", "a.jpg", "a.bmp", "a.tif", "a.tga"};
    const char *const drivers[] = {"PNG", "JPEG", "BMP", "GTiff"};
    for (size_t i = 0; i < COUNT_OF(drivers); i++) save_quarters(paths[i], drivers[i]);
    save_tga("a.tga");
    for (size_t i = 0; i < 2 * COUNT_OF(paths); i++) {
        texture_image image = decode(read_texture(paths[i / 2], i % 2 ? 2048 : 100));
        assert_int_equal(image.side, i % 2 ? 128 : 64);
        expect_color(image, 0.2, 0.2, 0xc03020);
        expect_color(image, 0.8, 0.2, 0x30c020);
        expect_color(image, 0.2, 0.8, 0x2030c0);
        expect_color(image, 0.8, 0.8, 0x808080);
    }
}

TEST(dds_blocks_and_plain_pixels_give_their_colours) {
    const struct {
        uint32_t format[6];
        uint8_t unit[16];
        size_t size;
        uint32_t rgb;
    } files[] = {
        {{4, CODE("DXT1")}, {0x00, 0xf8}, 8, 0xff0000},
        {{4, CODE("DXT3")}, {[8] = 0xe0, 0x07}, 16, 0x00ff00},
        {{4, CODE("DXT5")}, {[8] = 0x00, 0xf8, 0x1f, 0x00, 0xaa, 0xaa, 0xaa, 0xaa}, 16, 0xaa0055},
        {{4, CODE("ATI1")}, {90}, 8, 0x5a5a5a},
        {{4, CODE("ATI2")}, {204, [8] = 128}, 16, 0xcc80e5}, /* the normal (0.6, 0, 0.8) */
        {{0x40, 0, 24, 0xff0000, 0xff00, 0xff}, {0x10, 0x70, 0xd0}, 3, 0xd07010},
        {{0x40, 0, 16, 0xf800, 0x7e0, 0x1f}, {0xff, 0x07}, 2, 0x00ffff},
        {{0x20000, 0, 8, 0xff}, {0x44}, 1, 0x444444},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        save_dds("a.dds", files[i].format, (bytes){files[i].unit, files[i].size}, files[i].size >= 8 ? 4 : 42);
        texture_image image = decode(read_texture("a.dds", 1024));
        assert_int_equal(image.side, 8);
        expect_color(image, 0.9, 0.9, files[i].rgb);
    }
    save_dds("a.dds", (uint32_t[6]){4, CODE("DX10")}, (bytes){(uint8_t[20]){98}, 20}, 5);
    assert_int_equal(texture_file_read("a.dds", 64, &(buffer){0}, &why), STATUS_UNSUPPORTED);
    assert_contains(why.text, "a.dds is a kind of DDS");
}

TEST(shrinking_averages_and_the_mean_is_taken_in_linear_light) {
    test_raster picture = raster_make(256, 256, stripes);
    raster_save(&picture, "a.png", "PNG", "Byte");
    expect_color(decode(read_texture("a.png", 32)), 0.5, 0.5, 0x808080);
    int32_t side = 0;
    uint8_t mean[3];
    assert_ok(texture_measure(read_texture("a.png", 256), &side, mean, &why));
    assert_int_equal(side, 256);
    for (int c = 0; c < 3; c++) assert_near(mean[c], 188, 2);
}

TEST(a_webp_file_passes_through_unless_it_is_too_large) {
    save_quarters("a.png", "PNG");
    bytes first = read_texture("a.png", 128);
    assert_ok(file_write("a.webp", first, FILE_REPLACE, &why));
    assert_true(bytes_equal(read_texture("a.webp", 1024), first));
    texture_image smaller = decode(read_texture("a.webp", 64));
    assert_int_equal(smaller.side, 64);
    expect_color(smaller, 0.8, 0.2, 0x30c020);
}

TEST(a_file_that_is_cut_short_or_no_picture_is_refused_by_name) {
    save_quarters("a.png", "PNG");
    save_quarters("a.jpg", "JPEG");
    save_quarters("a.bmp", "BMP");
    save_quarters("a.tif", "GTiff");
    save_tga("a.tga");
    save_dds("a.dds", (uint32_t[6]){4, CODE("DXT5")}, (bytes){(uint8_t[16]){0}, 16}, 4);
    assert_ok(file_write("a.webp", read_texture("a.png", 128), FILE_REPLACE, &why));
    write_text_file("a.txt", "no picture at all");
    const char *const paths[] = {"a.png", "a.jpg", "a.bmp", "a.tif", "a.tga", "a.dds", "a.webp", "a.txt"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        buffer content = {0}, out = {0};
        assert_ok(file_read(paths[i], 1 << 20, &content, &why));
        for (size_t fifths = 0; fifths < 5; fifths++) {
            assert_ok(file_write(paths[i], (bytes){content.data, content.size * fifths / 5}, FILE_REPLACE, &why));
            CHECK(texture_file_read(paths[i], 64, &out, &why) != STATUS_OK, "%zu/5 of %s was read", fifths, paths[i]);
            assert_contains(why.text, paths[i]);
            assert_int_equal(out.size, 0);
        }
        buffer_free(&content);
    }
}

TEST(a_texture_that_is_cut_short_or_of_a_wrong_size_is_refused) {
    save_quarters("a.png", "PNG");
    bytes packed = read_texture("a.png", 32);
    texture_image image;
    for (size_t size = 0; size < packed.size; size++)
        assert_int_equal(texture_decode((bytes){packed.data, size}, &image, &why), STATUS_MALFORMED);

    /* Lossless WebP of one colour, whose header alone gives its size. */
    uint8_t plain[] = "RIFF\x14\0\0\0WEBPVP8L\x08\0\0\0\x2f....\x88\x88\x08";
    const uint32_t sizes[][2] = {{16, 16}, {16, 32}, {24, 24}, {8192, 8192}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        memcpy(plain + 21, &(uint32_t){(sizes[i][0] - 1) | (sizes[i][1] - 1) << 14}, 4);
        assert_int_equal(texture_decode((bytes){plain, 28}, &image, &why), i ? STATUS_MALFORMED : STATUS_OK);
        if (i) assert_contains(why.text, text_of("%u x %u", sizes[i][0], sizes[i][1]));
        free(image.rgba);
    }
}

static double peak_signal_to_noise_db(const char *path, texture_image image) {
    GDALDatasetH dataset = GDALOpen(path, GA_ReadOnly);
    size_t count = (size_t)image.side * (size_t)image.side;
    uint16_t *levels = test_memory(count * sizeof *levels);
    double squares = 0;
    for (int c = 0; c < 3; c++) {
        GDALRasterBandH band = GDALGetRasterBand(dataset, GDALGetRasterCount(dataset) >= 3 ? c + 1 : 1);
        assert_int_equal(
            GDALRasterIO(band, GF_Read, 0, 0, image.side, image.side, levels, image.side, image.side, GDT_UInt16, 0, 0),
            CE_None);
        GDALColorTableH palette = GDALGetRasterColorTable(band);
        double scale = GDALGetRasterDataType(band) == GDT_UInt16 ? 257 : 1;
        for (size_t i = 0; i < count; i++) {
            const GDALColorEntry *entry = palette ? GDALGetColorEntry(palette, levels[i]) : NULL;
            double level = entry ? (c == 0 ? entry->c1 : c == 1 ? entry->c2 : entry->c3) : levels[i] / scale;
            squares += pow(level - image.rgba[i][c], 2);
        }
    }
    GDALClose(dataset);
    return 10 * log10(255.0 * 255 * 3 * (double)count / squares);
}

TEST(real_colour_normal_and_height_maps_lose_little) {
    const char *const files[] = {"textures/dirt/albedo.jpg",  "textures/dirt/normal.png",  "textures/dirt/height.png",
                                 "textures/grass/albedo.jpg", "textures/grass/normal.jpg", "textures/rock/normal.jpg",
                                 "textures/sand/albedo.png",  "textures/sand/normal.png",  "textures/snow/normal.png",
                                 "textures/snow/height.png",  "textures/skybox/front.jpg", "pngsuite/basi0g16.png",
                                 "pngsuite/basi3p08.png",     "pngsuite/basn3p04.png",     "pngsuite/basn4a16.png"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *path = data_file(files[i]);
        double ratio_db = peak_signal_to_noise_db(path, decode(read_texture(path, 1024)));
        CHECK(ratio_db > 31, "%s came out at %.1f dB", files[i], ratio_db);
    }
}

RUN_CASES(CASE(every_format_gives_the_same_square_the_right_way_up),
          CASE(dds_blocks_and_plain_pixels_give_their_colours),
          CASE(shrinking_averages_and_the_mean_is_taken_in_linear_light),
          CASE(a_webp_file_passes_through_unless_it_is_too_large),
          CASE(a_file_that_is_cut_short_or_no_picture_is_refused_by_name),
          CASE(a_texture_that_is_cut_short_or_of_a_wrong_size_is_refused),
          CASE(real_colour_normal_and_height_maps_lose_little))
