/* The files whose bytes we read ourselves: RAW, DDS, the header and runs of a BMP, text grids, and tiles of brushwork.
 * What GDAL and tinyexr decode is theirs to fuzz, and no such file comes from the network. */
#include "fuzz.h"

#include "base/numbers.h"
#include "formats/dds_picture.h"
#include "formats/gdal_access.h"
#include "formats/gdal_gaps.h"
#include "formats/grid_source.h"
#include "formats/stroke_tile.h"
#include "formats/text_grid.h"

#include <string.h>

enum { FORM_RAW, FORM_DDS, FORM_BMP, FORM_TGA, FORM_TILE_NAME, FORM_TILE_NOTE, FORM_TEXT, FORM_COUNT };
enum { MAX_PIXELS = 1 << 20 };

static fault why;

static bool read_raw(bytes input) {
    static const char *const names[] = {"a.raw", "a.r16", "a.r32"};
    static const height_encoding encodings[] = {ENCODING_AUTO, ENCODING_U8, ENCODING_U16LE, ENCODING_U16BE,
                                                ENCODING_F32LE};
    const char *name = names[fuzz_choose(&input, COUNT_OF(names))];
    elevation_request request = {.encoding = encodings[fuzz_choose(&input, COUNT_OF(encodings))]};
    request.raw_width = (int32_t)fuzz_choose(&input, 64);
    request.raw_height = (int32_t)fuzz_choose(&input, 64);
    grid_source *source;
    if (raw_source_open(fuzz_write_file(name, input), &request, &source, &why) != STATUS_OK) return false;
    rect whole = {0, 0, source->info.width, source->info.height};
    REQUIRE(rect_count(whole) * (size_t)(source->info.bits ? source->info.bits / 8 : 4) == input.size);
    float *samples = memory_alloc(rect_count(whole), sizeof *samples);
    REQUIRE(source->read(source, whole, samples, &why) == STATUS_OK);
    for (size_t i = 0; i < rect_count(whole); i++) REQUIRE(!(fabsf(samples[i]) >= RASTER_LARGEST_SAMPLE));
    free(samples);
    grid_source_close(source);
    return true;
}

static bool read_dds(bytes input) {
    square_picture picture = {.max_side = 16};
    bool is_read = dds_picture_read("a.dds", input, &picture, &why) == STATUS_OK;
    if (is_read) REQUIRE(picture.is_copy ? picture.rows_in == picture.side : picture.rows_out == picture.side);
    square_picture_free(&picture);
    return is_read;
}

static bool read_bmp(bytes input) {
    int32_t size[2] = {0};
    if (input.size >= 26) memcpy(size, input.data + 18, sizeof size);
    /* A few runs can rightly stand for a picture of the largest size, which would only be slow. */
    if (input.size > 30 && input.data[30] == 1 && llabs((int64_t)size[0] * size[1]) > MAX_PIXELS) return false;
    GDALDatasetH dataset = NULL;
    if (gdal_gaps_open(fuzz_write_file("a.bmp", input), (const char *const[]){"BMP", NULL}, &dataset, &why) !=
        STATUS_OK)
        return false;
    bool is_whole = true;
    for (int end = 0; end < 2 && llabs((int64_t)size[0] * size[1]) <= MAX_PIXELS; end++) {
        is_whole &= GDALRasterIO(GDALGetRasterBand(dataset, 1), GF_Read, 0, end * (GDALGetRasterYSize(dataset) - 1), 1,
                                 1, &(float){0}, 1, 1, GDT_Float32, 0, 0) == CE_None;
    }
    bool has_short_header = input.data[14] == 12; /* whose sizes are of 16 bits */
    REQUIRE(has_short_header ||
            (GDALGetRasterXSize(dataset) == size[0] && GDALGetRasterYSize(dataset) == abs(size[1])));
    GDALClose(dataset);
    return is_whole;
}

static bool read_tga(bytes input) {
    GDALDatasetH dataset = NULL;
    if (gdal_gaps_open(fuzz_write_file("a.tga", input), (const char *const[]){"TGA", NULL}, &dataset, &why) !=
        STATUS_OK)
        return false;
    GDALClose(dataset);
    return true;
}

static bool read_text(bytes input) {
    const char *path = fuzz_write_file("a.txt", input);
    GDALDatasetH dataset = NULL;
    status result = ascii_grid_is_file(path)   ? ascii_grid_open(path, &dataset, &why)
                    : point_grid_is_file(path) ? point_grid_open(path, "", &dataset, &(gdal_claims){0}, &why)
                                               : STATUS_UNSUPPORTED;
    if (result != STATUS_OK) return false;
    REQUIRE(GDALGetRasterXSize(dataset) >= 2 && GDALGetRasterYSize(dataset) >= 2);
    GDALClose(dataset);
    return true;
}

static bool read_tile_name(bytes input) {
    buffer name = {0};
    buffer_append(&name, input.data, input.size);
    tile_place at;
    bool is_tile = stroke_tile_parse_name(buffer_text(&name), &at);
    if (is_tile) REQUIRE(page_key_is_valid((page_key){PAGE_HEIGHT, at.level, at.x * TILE_PAGES, at.y * TILE_PAGES}));
    buffer_free(&name);
    return is_tile;
}

/* A sound TIFF, with any count of bands and any note. */
static bool read_tile_note(bytes input) {
    static stroke_tile tile;
    int bands = (int)fuzz_choose(&input, 3) + 1, side = fuzz_choose(&input, 8) ? 16 : TILE_SAMPLES_A_SIDE;
    buffer note = {0};
    buffer_append(&note, input.data, input.size);
    const char *path = fuzz_write_file("x0_y0.tif", (bytes){0});
    gdal_start();
    GDALDatasetH dataset = GDALCreate(GDALGetDriverByName("GTiff"), path, side, side, bands, GDT_Int32,
                                      (char *[]){"SPARSE_OK=YES", "TILED=YES", NULL});
    GDALSetMetadataItem(dataset, "TERRANE_PLANES", buffer_text(&note), NULL);
    GDALClose(dataset);
    bool is_read = stroke_tile_read(path, &tile, &why) == STATUS_OK;
    for (size_t i = 0; i < PLANES_PER_LEVEL; i++) bands -= tile.planes[i] != NULL;
    REQUIRE(!is_read || bands == 0);
    stroke_tile_clear(&tile);
    buffer_free(&note);
    return is_read;
}

static bool run(bytes input) {
    static bool (*const readers[FORM_COUNT])(bytes input) = {read_raw,       read_dds,       read_bmp, read_tga,
                                                             read_tile_name, read_tile_note, read_text};
    unsigned form = fuzz_choose(&input, FORM_COUNT);
    return readers[form](input);
}

static void append_noise(buffer *out, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) *buffer_extend(out, 1) = (uint8_t)scramble(i);
}

static void add_raws(fuzz_seeds *out) {
    buffer seed = {0};
    for (uint8_t stated = 0; stated <= 12; stated += 12) {
        buffer_append(&seed, (uint8_t[]){FORM_RAW, 1, 0, stated, stated}, 5);
        for (int i = 0; i < 144; i++) buffer_append(&seed, &(uint16_t){(uint16_t)(i % 12 * 301 + i / 12 * 277)}, 2);
        fuzz_add_seed(out, &seed, stated ? CUTS_ARE_REFUSED : CUTS_ARE_SURVIVED);
    }
    buffer_append(&seed, (uint8_t[]){FORM_RAW, 0, 0, 0, 0}, 5);
    for (int i = 0; i < 100; i++) buffer_append(&seed, &(float){(float)(i % 10) + (float)i * 0.11f}, 4);
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
}

/* Of 6 x 5 pixels. */
static void add_dds(const char *code, uint32_t data_bytes, fuzz_seeds *out) {
    uint32_t header[37] = {0, 124, 0, 5, 6, [19] = 32, *code ? 4 : 0x40, 0, 16, 0xf800, 0x7e0, 0x1f, [32] = 28};
    memcpy(header, "DDS ", 4);
    memcpy(header + 21, code, strlen(code));
    buffer seed = {0};
    wire_write_unsigned(&seed, FORM_DDS);
    buffer_append(&seed, header, strcmp(code, "DX10") == 0 ? sizeof header : 128);
    append_noise(&seed, data_bytes);
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
}

/* Of 4 x 2 pixels. */
static void add_bmp(uint32_t bits, uint32_t coding, bytes pixels, fuzz_seeds *out) {
    const uint32_t header[] = {0, 0, 70, 56, 4, 2, bits << 16 | 1, coding, [13] = 0xff0000, 0xff00, 0xff, 0};
    buffer seed = {0};
    buffer_append(&seed, (uint8_t[]){FORM_BMP, 'B', 'M'}, 3);
    buffer_append(&seed, header, sizeof header);
    buffer_append(&seed, pixels.data, pixels.size);
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
}

static void make_seeds(fuzz_seeds *out) {
    static const uint8_t runs[] = {2, 9, 0, 2, 1, 0, 0, 0, 0, 3, 1, 2, 3, 0, 0, 1}, plain[32] = {1, 2, 3};
    static const uint8_t tga[] = {FORM_TGA, 0, 0, 11, [13] = 3, 0, 2, 0, 8, 0, 0x82, 7, 2, 1, 2, 3};
    add_raws(out);
    add_dds("DXT1", 4 * 8, out);
    add_dds("ATI2", 4 * 16, out);
    add_dds("DX10", 30 * 4, out);
    add_dds("", 30 * 2, out);
    add_bmp(8, 1, (bytes){runs, sizeof runs}, out);
    add_bmp(24, 0, (bytes){plain, 24}, out);
    add_bmp(32, 3, (bytes){plain, 32}, out);
    buffer seed = {0};
    buffer_append(&seed, tga, sizeof tga);
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    buffer_print(&seed, "%c%s", FORM_TILE_NAME, stroke_tile_get_name((tile_place){0, 3, -4096}).text);
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    buffer_print(&seed, "%c%s", FORM_TILE_NAME, stroke_tile_get_name((tile_place){-2, 16384, -7}).text);
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    buffer_append(&seed, (uint8_t[]){FORM_TILE_NOTE, 2, 0, '1', ' ', '2'}, 6);
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
    static const char *const texts[] = {
        "\xef\xbb\xbfncols 2\r\nnrows 2\r\nxllcorner 1,5\r\nyllcorner 0\r\ncellsize 2\r\n1.5 nan\r\n3 4\r\n",
        "A title\n\"Y\";X;depth (ft)\n0;0;1,5\n0;1;\n1;0;1.234,5\n1;1;4\n", "7 0 0 1\n8 2 0 2\n9 0 2 3\n10 2 2 4\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        buffer_print(&seed, "%c%s", FORM_TEXT, texts[i]);
        fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
    }
}

static void list_words(buffer *out) {
    fuzz_add_words(out, (const char *const[]){"DXT1", "DXT3", "DXT5", "ATI1", "BC5U", "DX10", "263", "-4097", NULL});
}

const fuzz_target rasters_fuzz = {.run = run, .make_seeds = make_seeds, .list_words = list_words};
