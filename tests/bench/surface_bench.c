/* Splat and colour pages made from real files, one pixel to a sample. */
#include "bench.h"
#include "page_scores.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/path.h"

#include <gdal.h>
#include <stdio.h>
#include <string.h>

/* A square with three bytes a pixel. */
typedef struct source_map {
    int32_t side;
    uint8_t (*pixels)[3];
} source_map;

static status read_picture(const char *path, source_map *out, fault *why) {
    GDALAllRegister();
    GDALDatasetH dataset = GDALOpen(path, GA_ReadOnly);
    if (!dataset) return FAIL(why, STATUS_IO, "cannot open %s", path);
    int side = out->side = GDALGetRasterXSize(dataset);
    out->pixels = memory_alloc((size_t)side * (size_t)side, sizeof *out->pixels);
    CPLErr error =
        GDALDatasetRasterIO(dataset, GF_Read, 0, 0, side, side, out->pixels, side, side, GDT_Byte, 3, NULL, 3, 0, 1);
    GDALClose(dataset);
    return error == CE_None ? STATUS_OK : FAIL(why, STATUS_IO, "cannot read %s", path);
}

/* A Torque terrain of version 7: that byte, the side, 16-bit heights, then the material indices. */
static status read_indices(const char *path, source_map *out, fault *why) {
    buffer file = {0};
    status result = file_read(path, 16 * MIB, &file, why);
    size_t side = file.size > 5 ? (size_t)(file.data[1] | file.data[2] << 8) : 0, count = side * side;
    if (result == STATUS_OK && file.size < 5 + 3 * count) result = FAIL(why, STATUS_DAMAGED, "%s is cut short", path);
    *out = (source_map){(int32_t)side, memory_alloc(count + 1, sizeof *out->pixels)};
    for (size_t i = 0; result == STATUS_OK && i < count; i++) out->pixels[i][0] = file.data[5 + 2 * count + i];
    buffer_free(&file);
    return result;
}

static void set_blend(const uint8_t *pixel, int32_t i, any_page *page) {
    int total = MAX(pixel[0] + pixel[1] + pixel[2], 1), weights[3];
    for (int c = 0; c < 2; c++) weights[c] = pixel[c] * SPLAT_FULL / total;
    weights[2] = SPLAT_FULL - weights[0] - weights[1];
    splat_sample sample = {{0}, {0}};
    for (int c = 0; c < 3; c++) {
        int slot = 0;
        for (int other = 0; other < 3; other++) slot += weights[other] + (other < c) > weights[c];
        sample.ids[slot] = (uint8_t)(weights[c] ? c + 1 : 0);
        sample.weights[slot] = (uint8_t)weights[c];
    }
    page->splat.samples[i] = sample;
}

static void set_index(const uint8_t *pixel, int32_t i, any_page *page) {
    page->splat.samples[i] = (splat_sample){{(uint8_t)(pixel[0] + 1)}, {SPLAT_FULL}};
}

static void set_color(const uint8_t *pixel, int32_t i, any_page *page) {
    memcpy(page->colors.rgba[i], (uint8_t[]){pixel[0], pixel[1], pixel[2], UINT8_MAX}, 4);
}

typedef struct source {
    const char *name, *file;
    status (*read)(const char *path, source_map *out, fault *why);
    void (*set)(const uint8_t *pixel, int32_t i, any_page *page);
} source;

static status measure(const source *from, const char *folder, grid_codec *codec, fault *why) {
    static any_page page;
    source_map whole = {0};
    page_scores scores = {0};
    char *path = path_join(folder, from->file);
    status result = from->read(path, &whole, why);
    for (int32_t n = 0, across = whole.side / PAGE_SIDE; n < across * across && result == STATUS_OK; n++) {
        int32_t corner = (n / across * whole.side + n % across) * PAGE_SIDE;
        for (int32_t i = 0; i < PAGE_SAMPLES; i++)
            from->set(whole.pixels[corner + i / PAGE_SIDE * whole.side + i % PAGE_SIDE], i, &page);
        result = page_scores_add(&scores, codec, from->set == set_color ? PAGE_COLOR : PAGE_SPLAT, &page, why);
    }
    if (result == STATUS_OK) page_scores_print(&scores, from->name);
    free(whole.pixels);
    free(path);
    return result;
}

BENCHMARK(surface) {
    static const source sources[] = {
        {"splat: blended map", "heightmap/supermaxcar/splat_1024.png", read_picture, set_blend},
        {"splat: Torque, 6 materials", "torque/t3d/art/terrains/Outpost_0.ter", read_indices, set_index},
        {"splat: Torque, 19 materials", "torque/t3d_demos/data/FPSGameplay/pacific/art/terrains/Pacific.ter",
         read_indices, set_index},
        {"colour: rock photograph", "textures/rock/albedo.jpg", read_picture, set_color},
        {"colour: sand photograph", "textures/sand/albedo.png", read_picture, set_color}};
    if (!context->data_folder) {
        printf("  skipped: it needs the real files; see --data\n");
        return STATUS_OK;
    }
    page_scores_print_heading();
    grid_codec *codec = grid_codec_create();
    status result = STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(sources) && result == STATUS_OK; i++)
        result = measure(&sources[i], context->data_folder, codec, why);
    grid_codec_destroy(codec);
    return result;
}
