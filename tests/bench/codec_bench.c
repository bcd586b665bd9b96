/* The size of height pages on real lidar: the files' own samples at 10 mm, every whole page from the top left. */
#include "bench.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/path.h"
#include "formats/elevation_file.h"
#include "terrain/height_codec.h"

#include <stdio.h>
#include <string.h>
#include <zstd.h>

typedef struct sizes {
    double pages, packed, baseline;
} sizes;

static void measure_page(const float *corner, int32_t stride, grid_codec *codec, sizes *totals) {
    static height_page page = {.step_mm = 10};
    int32_t lowest = INT32_MAX;
    for (int32_t i = 0; i < PAGE_SAMPLES; i++) {
        page.mm[i] = 10 * round_to_int32(100.0 * corner[(PAGE_SIDE - 1 - i / PAGE_SIDE) * stride + i % PAGE_SIDE]);
        lowest = MIN(lowest, page.mm[i]);
    }
    buffer packed = {0};
    height_page_encode(codec, &page, &packed);
    uint16_t plain[PAGE_SAMPLES];
    static uint8_t compressed[2 * sizeof plain];
    for (int32_t i = 0; i < PAGE_SAMPLES; i++) plain[i] = (uint16_t)((page.mm[i] - lowest) / 10);
    totals->pages++;
    totals->packed += (double)packed.size;
    totals->baseline += (double)ZSTD_compress(compressed, sizeof compressed, plain, sizeof plain, 3);
    buffer_free(&packed);
}

static status measure_file(char *path, sizes *totals, fault *why) {
    elevation_file *file = NULL;
    TRY(elevation_file_open(&(path_list){&path, 1, 1}, &(elevation_request){0}, &file, why));
    int32_t width = elevation_file_describe(file)->info.width, height = elevation_file_describe(file)->info.height;
    float *band = memory_alloc((size_t)width * PAGE_SIDE, sizeof *band);
    grid_codec *codec = grid_codec_create();
    status result = STATUS_OK;
    for (int32_t row = 0; row < height; row++) {
        const float *samples = NULL;
        result = elevation_file_next_row(file, &samples, why);
        if (result != STATUS_OK) break;
        memcpy(band + row % PAGE_SIDE * width, samples, (size_t)width * sizeof *band);
        for (int32_t x = 0; (row + 1) % PAGE_SIDE == 0 && x + PAGE_SIDE <= width; x += PAGE_SIDE) {
            measure_page(band + x, width, codec, totals);
        }
    }
    grid_codec_destroy(codec);
    free(band);
    elevation_file_close(file);
    return result;
}

BENCHMARK(codec) {
    static const char *const files[] = {"dem/lidar/carrizo_fault_2m.tif", "dem/lidar/nrw_flat_1m.tif",
                                        "dem/lidar/oso_landslide_1.83m.tif", "dem/lidar/slovenia_TM1_564_146_1m.tif"};
    if (!context->data_folder) {
        printf("  skipped: it needs the lidar files; see --data\n");
        return STATUS_OK;
    }
    const size_t count = COUNT_OF(files);
    double bits = 0, baseline_bits = 0;
    for (size_t i = 0; i < count; i++) {
        char *path = path_join(context->data_folder, files[i]);
        sizes totals = {0};
        status result = measure_file(path, &totals, why);
        free(path);
        TRY(result);
        bits += 8 * totals.packed / totals.pages / PAGE_SAMPLES / (double)count;
        baseline_bits += 8 * totals.baseline / totals.pages / PAGE_SAMPLES / (double)count;
    }
    printf("  bits a sample: %.2f   16-bit samples with zstd 3: %.2f   ratio %.2f\n", bits, baseline_bits,
           bits / baseline_bits);
    return STATUS_OK;
}
