/* Each photograph in the real data's folder `photos`, from its file through a world to the pages that a client decodes,
 * beside libjpeg's quality 85 of the same file. Both are compared with the file's own pixels. */
#include "bench.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "terrain/any_page.h"
#include "terrain/photo_spline.h"

#include <cpl_vsi.h>
#include <gdal.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

typedef struct picture {
    int width, height;
    uint8_t *rgb;
} picture;

typedef struct score {
    double bytes, squares, luma_squares, count;
    double seam_squares, seam_count; /* of the pixels beside a page's edge */
    double compose_s, decode_s, pages;
} score;

static void picture_free(picture *self) {
    free(self->rgb);
}

static bool read_picture(GDALDatasetH file, picture *out) {
    if (!file || GDALGetRasterCount(file) < 3) return false;
    *out = (picture){GDALGetRasterXSize(file), GDALGetRasterYSize(file), NULL};
    out->rgb = memory_alloc((size_t)out->width * (size_t)out->height, 3);
    return GDALDatasetRasterIO(file, GF_Read, 0, 0, out->width, out->height, out->rgb, out->width, out->height,
                               GDT_Byte, 3, NULL, 3, 3 * out->width, 1) == CE_None;
}

static void add_pixel(score *self, const uint8_t *truth, const double got[3], bool is_at_seam) {
    double errors[3] = {got[0] - truth[0], got[1] - truth[1], got[2] - truth[2]};
    double square = (errors[0] * errors[0] + errors[1] * errors[1] + errors[2] * errors[2]) / 3;
    self->squares += square, self->count++;
    self->luma_squares += pow(0.299 * errors[0] + 0.587 * errors[1] + 0.114 * errors[2], 2);
    self->seam_squares += is_at_seam * square, self->seam_count += is_at_seam;
}

static status score_jpeg(const picture *source, score *out, fault *why) {
    int width = source->width, height = source->height;
    GDALDatasetH plain = GDALCreate(GDALGetDriverByName("GTiff"), "plain.tif", width, height, 3, GDT_Byte, NULL);
    bool is_written = GDALDatasetRasterIO(plain, GF_Write, 0, 0, width, height, source->rgb, width, height, GDT_Byte, 3,
                                          NULL, 3, 3 * width, 1) == CE_None;
    GDALDatasetH jpeg =
        GDALCreateCopy(GDALGetDriverByName("JPEG"), "85.jpg", plain, FALSE, (char *[]){"QUALITY=85", NULL}, NULL, NULL);
    SCOPED(picture) decoded = {0};
    VSIStatBufL facts;
    is_written = is_written && read_picture(jpeg, &decoded) && VSIStatL("85.jpg", &facts) == 0;
    GDALClose(plain), GDALClose(jpeg);
    if (!is_written) return FAIL(why, STATUS_IO, "cannot make a JPEG");
    out->bytes = (double)facts.st_size;
    for (size_t i = 0; i < (size_t)width * (size_t)height * 3; i += 3)
        add_pixel(out, source->rgb + i, (double[]){decoded.rgb[i], decoded.rgb[i + 1], decoded.rgb[i + 2]}, false);
    return STATUS_OK;
}

static double processor_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

/* Fills `out`, which is a whole number of pages of level -3 from the origin, the southern row first. */
static status stream_pages(world *source, picture *out, score *costs, fault *why) {
    SCOPED_MEMORY any_page *page = memory_alloc(1, sizeof *page);
    SCOPED(buffer) packed = {0};
    status result = STATUS_OK;
    FOR_EACH_PAGE (key, PAGE_PHOTO, PHOTO_FINEST_LEVEL,
                   ((rect){0, 0, out->width / PAGE_SIDE, out->height / PAGE_SIDE})) {
        double started = processor_seconds();
        page_plan plan = snapshot_plan(&source->now, key);
        composer_run(world_get_composer(source), &plan, WHOLE_PAGE, page);
        page_plan_free(&plan);
        packed.size = 0;
        any_page_encode(PAGE_PHOTO, source->codec, page, &packed);
        double composed = processor_seconds();
        if (any_page_decode(PAGE_PHOTO, source->codec, buffer_bytes(&packed), page) != STATUS_OK)
            result = FAIL(why, STATUS_MALFORMED, "a page does not decode");
        costs->compose_s += composed - started, costs->decode_s += processor_seconds() - composed;
        costs->bytes += (double)packed.size, costs->pages++;
        for (int i = 0; i < PAGE_SAMPLES; i++) {
            size_t at = rect_index((rect){0, 0, out->width, out->height}, key.x * PAGE_SIDE + i % PAGE_SIDE,
                                   key.y * PAGE_SIDE + i / PAGE_SIDE);
            memcpy(out->rgb + 3 * at, page->photo.rgba[i], 3);
        }
    }
    return result;
}

/* As `color` reads it. `pages` has the photograph within `shown`. */
static void add_place(score *self, const picture *pages, rect shown, const uint8_t *truth, double x, double y) {
    double got[3] = {0};
    for (int row = (int)floor(y) + 1 - PHOTO_SPLINE_REACH; row <= y + PHOTO_SPLINE_REACH; row++) {
        for (int column = (int)floor(x) + 1 - PHOTO_SPLINE_REACH; column <= x + PHOTO_SPLINE_REACH; column++) {
            int64_t at = clamp_integer(row, shown.y0, shown.y1 - 1) * pages->width +
                         clamp_integer(column, shown.x0, shown.x1 - 1);
            for (int i = 0; i < 3; i++)
                got[i] += photo_spline_weight(column - x) * photo_spline_weight(row - y) * pages->rgb[3 * at + i];
        }
    }
    add_pixel(self, truth, got, ((int)(x + 0.5) + 1) % PAGE_SIDE < 2 || ((int)(y + 0.5) + 1) % PAGE_SIDE < 2);
}

/* The photograph's south-western corner lies `shift` samples from the origin, and a pixel is `scale` samples wide. */
static status score_pages(const picture *source, double scale, double shift, score *out, fault *why) {
    double spacing = page_spacing_m(PHOTO_FINEST_LEVEL), width = source->width * scale, height = source->height * scale;
    SCOPED(buffer) objects = {0};
    buffer_print(&objects, "new TerrainPhoto() { file = \"plain.tif\"; size = %.6f %.6f; position = %.6f %.6f; };",
                 width * spacing, height * spacing, (width / 2 + shift) * spacing, (height / 2 + shift) * spacing);
    SCOPED(picture) pages = {(int)ceil((width + shift) / PAGE_SIDE) * PAGE_SIDE,
                             (int)ceil((height + shift) / PAGE_SIDE) * PAGE_SIDE, NULL};
    pages.rgb = memory_alloc((size_t)pages.width * (size_t)pages.height, 3);
    world_file made = {0};
    status result = bench_make_world("photo", buffer_text(&objects), &made, why);
    if (result == STATUS_OK) result = stream_pages(made.content, &pages, out, why);
    world_file_close(&made);
    rect shown = {(int32_t)shift, (int32_t)shift, (int32_t)ceil(width + shift), (int32_t)ceil(height + shift)};
    const uint8_t *truth = source->rgb;
    for (int row = source->height - 1; row >= 0; row--) {
        for (int column = 0; column < source->width; column++, truth += 3)
            add_place(out, &pages, shown, truth, (column + 0.5) * scale + shift - 0.5,
                      (row + 0.5) * scale + shift - 0.5);
    }
    return result;
}

static double psnr(double squares, double count) {
    return 10 * log10(255 * 255 * count / squares);
}

static status score_photo(const char *path, fault *why) {
    static const struct {
        const char *name;
        double scale, shift;
    } layouts[] = {{"pixels on samples", 1, 37},          {"pixels of 0.15 m", 1.2, 37},
                   {"pixels of 0.2 m", 1.6, 37},          {"pixels of 0.1 m", 0.8, 37},
                   {"0.125 m, off the samples", 1, 37.5}, {"0.25 m, off the samples", 2, 37}};
    SCOPED(picture) source = {0};
    GDALDatasetH file = GDALOpen(path, GA_ReadOnly);
    bool is_read = read_picture(file, &source);
    if (file) GDALClose(file);
    if (!is_read) return STATUS_OK;
    score jpeg = {0};
    TRY(score_jpeg(&source, &jpeg, why));
    printf("  %s: JPEG %.2f bits a pixel, %.2f dB, brightness %.2f dB\n", path_name(path), jpeg.bytes * 8 / jpeg.count,
           psnr(jpeg.squares, jpeg.count), psnr(jpeg.luma_squares, jpeg.count));
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        score own = {0};
        TRY(score_pages(&source, layouts[i].scale, layouts[i].shift, &own, why));
        printf("    %-24s %.2f of its bytes, %+.2f dB, brightness %+.2f dB; at seams %+.2f dB; a page %.1f ms to make, "
               "%.1f ms to decode\n",
               layouts[i].name, own.bytes / jpeg.bytes, psnr(own.squares, own.count) - psnr(jpeg.squares, jpeg.count),
               psnr(own.luma_squares, own.count) - psnr(jpeg.luma_squares, jpeg.count),
               psnr(own.seam_squares, own.seam_count) - psnr(own.squares, own.count), own.compose_s * 1e3 / own.pages,
               own.decode_s * 1e3 / own.pages);
    }
    return STATUS_OK;
}

BENCHMARK(photo) {
    SCOPED(path_list) paths = {0};
    if (context->data_folder) path_match(context->data_folder, "photos/*", &paths);
    if (!paths.count) printf("  skipped: the real data has no photos\n");
    GDALAllRegister();
    for (size_t i = 0; i < paths.count; i++) TRY(score_photo(paths.items[i], why));
    return STATUS_OK;
}
