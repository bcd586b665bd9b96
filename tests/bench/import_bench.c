/* Importing a large GeoTIFF, beside GDAL's making a tiled zstd copy of it with overviews. Each job runs in a process of
 * its own, so that its peak memory is its own. */
#include "bench.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <cpl_conv.h>
#include <gdal.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BAND_ROWS = 256, PATTERN_SIDE = 2049, OPEN_ROUNDS = 21 };

typedef struct cost {
    double seconds, peak_mb, processor_s;
} cost;

/* Hills that repeat, on waves that do not, rounded to the centimetre as surveys are. */
static bool generate(int side) {
    GDALAllRegister();
    GDALSetCacheMax64(256 << 20);
    static const char *const layout[] = {"TILED=YES", "BIGTIFF=YES", NULL};
    GDALDatasetH dataset =
        GDALCreate(GDALGetDriverByName("GTiff"), "land.tif", side, side, 1, GDT_Float32, (char **)layout);
    float *hills = bench_make_hills(PATTERN_SIDE), *band = memory_alloc((size_t)side * BAND_ROWS, sizeof *band);
    float *waves = memory_alloc((size_t)side, sizeof *waves);
    for (int x = 0; x < side; x++) waves[x] = (float)(300 + 200 * sin(x / 1777.0));
    bool written = dataset && GDALSetGeoTransform(dataset, (double[]){0, 1, 0, 0, 0, -1}) == CE_None;
    for (int top = 0; top < side && written; top += BAND_ROWS) {
        for (int y = 0; y < BAND_ROWS; y++) {
            const float *pattern = hills + abs((top + y) % 4096 - 2048) * PATTERN_SIDE;
            for (int x = 0; x < side; x++)
                band[(size_t)y * (size_t)side + (size_t)x] =
                    rintf(100 * (pattern[abs(x % 4096 - 2048)] + waves[x] + waves[top + y])) / 100;
        }
        written = GDALRasterIO(GDALGetRasterBand(dataset, 1), GF_Write, 0, top, side, BAND_ROWS, band, side, BAND_ROWS,
                               GDT_Float32, 0, 0) == CE_None;
    }
    if (dataset) GDALClose(dataset);
    free(hills);
    free(band);
    free(waves);
    return written;
}

static bool open_world(const char *source, double *seconds) {
    world_file opened;
    fault why;
    double started = clock_seconds();
    bool is_open = world_file_open(&(world_file_desc){.source = {&source, 1}}, &opened, &why) == STATUS_OK;
    *seconds = clock_seconds() - started;
    if (!is_open) fprintf(stderr, "%s\n", why.text);
    world_file_close(&opened);
    return is_open;
}

static bool import(int side) {
    (void)side;
    return open_world("land.tif", &(double){0});
}

/* At zstd's fastest level, which is several times faster than GDAL's default. */
static bool copy_with_gdal(int side) {
    GDALAllRegister();
    GDALSetCacheMax64(192 << 20); /* as the import has; GDAL's own, larger default is no faster */
    CPLSetConfigOption("ZSTD_LEVEL_OVERVIEW", "1");
    static const char *const layout[] = {"TILED=YES",    "BIGTIFF=YES", "COMPRESS=ZSTD",
                                         "ZSTD_LEVEL=1", "PREDICTOR=3", NULL};
    GDALDatasetH source = GDALOpen("land.tif", GA_ReadOnly);
    GDALDatasetH copy =
        source ? GDALCreateCopy(GDALGetDriverByName("GTiff"), "copy.tif", source, FALSE, (char **)layout, NULL, NULL)
               : NULL;
    int factors[16], count = 0;
    for (int factor = 2; side / factor >= 256; factor *= 2) factors[count++] = factor;
    bool made = copy && GDALBuildOverviews(copy, "AVERAGE", count, factors, 0, NULL, NULL, NULL) == CE_None;
    if (copy) GDALClose(copy);
    if (source) GDALClose(source);
    return made;
}

static status run_apart(bool (*work)(int side), int side, cost *out, fault *why) {
    fflush(stdout);
    sync(); /* so that no job pays for the writes of the one before */
    double started = clock_seconds();
    pid_t child = fork();
    if (child == 0) _exit(work(side) ? 0 : 1);
    int how = 1;
    struct rusage usage = {0};
    if (child < 0 || wait4(child, &how, 0, &usage) < 0 || how != 0)
        return FAIL(why, STATUS_IO, "a job failed; it needs about 10 GB of disk");
    *out = (cost){clock_seconds() - started, (double)usage.ru_maxrss * 1024 / 1e6,
                  (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                      (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6};
    return STATUS_OK;
}

static double megabytes_of(const char *path) {
    struct stat facts = {0};
    stat(path, &facts);
    return (double)facts.st_size / 1e6;
}

static status compare_opening(fault *why) {
    world_file small = {0};
    status result = bench_make_world("small", "new TerrainStamp() { generator = hills; };", &small, why);
    world_file_close(&small);
    TRY(result);
    double seconds[2][OPEN_ROUNDS];
    for (int i = 0; i < 2 * OPEN_ROUNDS; i++) {
        if (!open_world(i % 2 ? "land.world" : "small.world", &seconds[i % 2][i / 2]))
            return FAIL(why, STATUS_IO, "a world does not open");
    }
    double narrow = bench_median(seconds[0], OPEN_ROUNDS), wide = bench_median(seconds[1], OPEN_ROUNDS);
    printf("  opening it again: %.2f ms; a small world %.2f ms; ratio %.2f\n", wide * 1e3, narrow * 1e3, wide / narrow);
    return STATUS_OK;
}

static char *pattern_path;

/* A real photograph, mirrored again and again, and saved as surveys are: in tiles of JPEG. */
static bool generate_photo(int side) {
    GDALAllRegister();
    GDALSetCacheMax64(256 << 20);
    GDALDatasetH source = GDALOpen(pattern_path, GA_ReadOnly);
    if (!source) return false;
    int own = MIN(GDALGetRasterXSize(source), GDALGetRasterYSize(source));
    uint8_t(*pattern)[3] = memory_alloc((size_t)own * (size_t)own, 3),
    (*band)[3] = memory_alloc((size_t)side * BAND_ROWS, 3);
    static const char *const layout[] = {"TILED=YES", "COMPRESS=JPEG", "PHOTOMETRIC=YCBCR", "JPEG_QUALITY=85", NULL};
    GDALDatasetH dataset =
        GDALCreate(GDALGetDriverByName("GTiff"), "photo.tif", side, side, 3, GDT_Byte, (char **)layout);
    bool written = dataset && GDALSetGeoTransform(dataset, (double[]){5e5, 0.125, 0, 5e6, 0, -0.125}) == CE_None &&
                   GDALDatasetRasterIO(source, GF_Read, 0, 0, own, own, pattern, own, own, GDT_Byte, 3, NULL, 3,
                                       3 * own, 1) == CE_None;
    for (int top = 0, period = 2 * own - 2; top < side && written; top += BAND_ROWS) {
        for (int i = 0; i < side * BAND_ROWS; i++)
            memcpy(band[i], pattern[abs((top + i / side) % period - own + 1) * own + abs(i % side % period - own + 1)],
                   3);
        written = GDALDatasetRasterIO(dataset, GF_Write, 0, top, side, BAND_ROWS, band, side, BAND_ROWS, GDT_Byte, 3,
                                      NULL, 3, 3 * side, 1) == CE_None;
    }
    if (dataset) GDALClose(dataset);
    GDALClose(source);
    free(pattern), free(band);
    return written;
}

static bool import_photo(int side) {
    (void)side;
    return open_world("photo.tif", &(double){0});
}

BENCHMARK(photo_import) {
    if (!context->data_folder) return printf("  skipped: needs the real data\n"), STATUS_OK;
    int side = context->import_side;
    cost own = {0};
    pattern_path = path_join(context->data_folder, "photos/OSBS_029.tif");
    status result = run_apart(generate_photo, side, &own, why);
    free(pattern_path);
    TRY(result);
    TRY(run_apart(import_photo, side, &own, why));
    printf("  %d a side: %.1f s of a processor (%.0f ns a pixel), %.0f MB of memory, %.0f MB on disk (%.1f bits a "
           "pixel); the JPEG "
           "%.0f MB\n",
           side, own.processor_s, own.processor_s * 1e9 / side / side, own.peak_mb, megabytes_of("photo.world"),
           megabytes_of("photo.world") * 8e6 / side / side, megabytes_of("photo.tif"));
    return STATUS_OK;
}

BENCHMARK(import) {
    for (int side = context->import_side / 4; side <= context->import_side; side *= 2) {
        cost own = {0}, baseline = {0};
        file_remove("land.world");
        TRY(run_apart(generate, side, &own, why));
        TRY(run_apart(import, side, &own, why));
        TRY(run_apart(copy_with_gdal, side, &baseline, why));
        printf("  %5d a side: %.1f s (%.1f ns a sample), %.0f MB of memory, %.0f MB on disk; GDAL %.1f s, %.0f MB, "
               "%.0f MB; time ratio %.2f\n",
               side, own.seconds, own.seconds * 1e9 / side / side, own.peak_mb, megabytes_of("land.world"),
               baseline.seconds, baseline.peak_mb, megabytes_of("copy.tif"), own.seconds / baseline.seconds);
        file_remove("copy.tif");
    }
    return compare_opening(why);
}
