#include "formats/texture_file.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/memory.h"
#include "formats/dds_picture.h"
#include "formats/gdal_access.h"
#include "formats/gdal_gaps.h"
#include "terrain/texture_codec.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>
#include <webp/decode.h>

#define WHOLE_FILE_MAX_BYTES (1024 * MIB)
enum { SIGNATURE_BYTES = 12 };

static status damaged(const char *path, const char *reason, fault *why) {
    return FAIL(why, STATUS_DAMAGED, "%s is damaged or cut short (%s)", path, reason);
}

/* The value that stands for white. */
static float full_level(GDALRasterBandH band) {
    GDALDataType type = GDALGetRasterDataType(band);
    if (GDALDataTypeIsFloating(type)) return 1;
    const char *stated = GDALGetMetadataItem(band, "NBITS", "IMAGE_STRUCTURE");
    int64_t bits = stated ? strtol(stated, NULL, 10) : GDALGetDataTypeSizeBits(type) - GDALDataTypeIsSigned(type);
    return ldexpf(1, (int)clamp_integer(bits, 1, 64)) - 1;
}

static void make_pixels(const float *samples, size_t width, int bands, float white, GDALColorTableH palette,
                        uint8_t (*out)[4]) {
    for (size_t x = 0; palette && x < width; x++) {
        const GDALColorEntry *entry = GDALGetColorEntry(palette, (int)clamp(samples[x], 0, UINT16_MAX));
        GDALColorEntry color = entry ? *entry : (GDALColorEntry){0};
        memcpy(out[x], (uint8_t[]){(uint8_t)color.c1, (uint8_t)color.c2, (uint8_t)color.c3}, 3);
    }
    float scale = UINT8_MAX / white;
    for (size_t c = 0; !palette && c < 3; c++) {
        const float *band = samples + (bands == 3 ? c * width : 0);
        for (size_t x = 0; x < width; x++) out[x][c] = (uint8_t)clamp(band[x] * scale + 0.5f, 0, UINT8_MAX);
    }
}

static status read_dataset(GDALDatasetH dataset, const char *path, square_picture *out, fault *why) {
    if (GDALGetRasterCount(dataset) == 0) return damaged(path, "it holds no picture", why);
    int width = GDALGetRasterXSize(dataset), height = GDALGetRasterYSize(dataset);
    TRY(gdal_gaps_check_length(dataset, path, why));
    TRY(square_picture_begin(out, path, width, height, RASTER_MAX_SIDE, why));

    GDALRasterBandH first = GDALGetRasterBand(dataset, 1);
    int bands = GDALGetRasterCount(dataset) >= 3 ? 3 : 1;
    GDALColorTableH palette = bands == 1 ? GDALGetRasterColorTable(first) : NULL;
    float white = full_level(first), *samples = memory_alloc((size_t)width * 3, sizeof *samples);
    uint8_t(*pixels)[4] = memory_alloc((size_t)width, sizeof *pixels);
    int y = 0;
    for (; y < height; y++) {
        if (GDALDatasetRasterIO(dataset, GF_Read, 0, y, width, 1, samples, width, 1, GDT_Float32, bands, NULL, 0, 0,
                                0) != CE_None) {
            break;
        }
        make_pixels(samples, (size_t)width, bands, white, palette, pixels);
        square_picture_add_row(out, pixels[0]);
    }
    free(samples);
    free(pixels);
    return y == height ? STATUS_OK : damaged(path, gdal_reason(), why);
}

static status read_with_gdal(const char *path, square_picture *out, fault *why) {
    static const char *const drivers[] = {"PNG", "JPEG", "TGA", "BMP", "GTiff", NULL};
    gdal_start();
    GDALDatasetH dataset = NULL;
    TRY(gdal_gaps_open_bmp(path, &dataset, why));
    if (!dataset) dataset = GDALOpenEx(path, GDAL_OF_RASTER | GDAL_OF_READONLY, drivers, NULL, NULL);
    if (!dataset && CPLGetLastErrorNo() != CPLE_None) return damaged(path, gdal_reason(), why);
    if (!dataset) {
        return FAIL(why, STATUS_UNSUPPORTED,
                    "%s is not a picture, or is cut short; expected PNG, JPEG, TGA, BMP, TIFF, DDS or WebP", path);
    }
    status result = read_dataset(dataset, path, out, why);
    GDALClose(dataset);
    return result;
}

static status read_webp(const char *path, bytes content, square_picture *out, fault *why) {
    int width = 0, height = 0;
    uint8_t *rgba = WebPDecodeRGBA(content.data, content.size, &width, &height);
    if (!rgba) return FAIL(why, STATUS_DAMAGED, "%s is damaged, cut short or an animation", path);
    status result = square_picture_begin(out, path, width, height, WHOLE_IMAGE_MAX_SIDE, why);
    for (int y = 0; result == STATUS_OK && y < height; y++) square_picture_add_row(out, rgba + 4 * y * width);
    WebPFree(rgba);
    return result;
}

/* Leaves a WebP file in `content`, and otherwise empties that. */
static status read_picture(const char *path, buffer *content, square_picture *out, fault *why) {
    TRY(gdal_check_path(path, why));
    TRY(file_read_start(path, SIGNATURE_BYTES, content, why));
    bool has_signature = content->size == SIGNATURE_BYTES;
    bool is_dds = has_signature && memcmp(content->data, "DDS ", 4) == 0;
    bool is_webp = has_signature && memcmp(content->data, "RIFF", 4) == 0 && memcmp(content->data + 8, "WEBP", 4) == 0;
    content->size = 0;
    if (!is_dds && !is_webp) return read_with_gdal(path, out, why);

    TRY(file_read(path, WHOLE_FILE_MAX_BYTES, content, why));
    bytes whole = buffer_bytes(content);
    if (is_webp) return read_webp(path, whole, out, why);
    content->size = 0;
    return dds_picture_read(path, whole, out, why);
}

status texture_file_read(const char *path, int32_t max_side, buffer *out, fault *why) {
    square_picture picture = {.max_side = max_side};
    buffer webp = {0};
    status result = read_picture(path, &webp, &picture, why);
    if (result == STATUS_OK && webp.size && picture.is_copy)
        buffer_append(out, webp.data, webp.size);
    else if (result == STATUS_OK)
        texture_encode(picture.rgb, picture.side, out);
    buffer_free(&webp);
    square_picture_free(&picture);
    return result;
}
