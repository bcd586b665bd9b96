/* Height pages on real lidar: the files' own samples at 10 mm, every whole page from the top left. */
#include "bench.h"
#include "page_scores.h"

#include "base/memory.h"
#include "base/path.h"
#include "formats/elevation_file.h"

#include <stdio.h>
#include <string.h>

static status measure_page(const float *corner, int32_t stride, grid_codec *codec, page_scores *totals, fault *why) {
    static height_page page = {.step_mm = 10};
    for (int32_t i = 0; i < PAGE_SAMPLES; i++)
        page.mm[i] = 10 * round_to_int32(100.0 * corner[(PAGE_SIDE - 1 - i / PAGE_SIDE) * stride + i % PAGE_SIDE]);
    return page_scores_add(totals, codec, PAGE_HEIGHT, &page, why);
}

static status measure_file(char *path, page_scores *totals, fault *why) {
    elevation_file *file = NULL;
    TRY(elevation_file_open(&(path_list){&path, 1, 1}, &(elevation_request){0}, &file, why));
    int32_t width = elevation_file_describe(file)->info.width, height = elevation_file_describe(file)->info.height;
    float *band = memory_alloc((size_t)width * PAGE_SIDE, sizeof *band);
    grid_codec *codec = grid_codec_create();
    status result = STATUS_OK;
    for (int32_t row = 0; row < height && result == STATUS_OK; row++) {
        const float *samples = NULL;
        result = elevation_file_next_row(file, &samples, why);
        if (result != STATUS_OK) break;
        memcpy(band + row % PAGE_SIDE * width, samples, (size_t)width * sizeof *band);
        for (int32_t x = 0; (row + 1) % PAGE_SIDE == 0 && x + PAGE_SIDE <= width && result == STATUS_OK;
             x += PAGE_SIDE) {
            result = measure_page(band + x, width, codec, totals, why);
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
    page_scores mean = {0};
    page_scores_print_heading();
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        char *path = path_join(context->data_folder, files[i]);
        page_scores totals = {0};
        status result = measure_file(path, &totals, why);
        free(path);
        TRY(result);
        page_scores_print(&totals, path_name(files[i]));
        page_scores_add_mean(&mean, &totals);
    }
    page_scores_print(&mean, "mean of the four");
    return STATUS_OK;
}
