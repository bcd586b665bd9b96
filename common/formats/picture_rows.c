#include "formats/picture_rows.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "formats/gdal_files.h"
#include "formats/gdal_gaps.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

/* The value that stands for white. */
static float full_level(GDALRasterBandH band) {
    GDALDataType type = GDALGetRasterDataType(band);
    if (GDALDataTypeIsFloating(type)) return 1;
    const char *stated = GDALGetMetadataItem(band, "NBITS", "IMAGE_STRUCTURE");
    int64_t bits = stated ? strtol(stated, NULL, 10) : GDALGetDataTypeSizeBits(type) - GDALDataTypeIsSigned(type);
    return ldexpf(1, (int)clamp_integer(bits, 1, 64)) - 1;
}

status picture_rows_open(const char *path, picture_rows *out, fault *why) {
    static const char *const drivers[] = {"PNG", "JPEG", "TGA", "BMP", "GTiff", NULL};
    *out = (picture_rows){.path = memory_copy_text(path)};
    status result = gdal_gaps_open(path, drivers, &out->dataset, why);
    if (result == STATUS_UNSUPPORTED)
        return FAIL(why, STATUS_UNSUPPORTED,
                    "%s is not a picture, or is cut short; expected PNG, JPEG, TGA, BMP or TIFF, and for a texture "
                    "also DDS or WebP",
                    path);
    TRY(result);
    out->width = GDALGetRasterXSize(out->dataset);
    out->height = GDALGetRasterYSize(out->dataset);
    if (MAX(out->width, out->height) > RASTER_MAX_SIDE)
        return FAIL(why, STATUS_LIMIT, "%s has %d x %d pixels; the limit is %d a side", path, out->width, out->height,
                    RASTER_MAX_SIDE);
    out->samples = memory_alloc((size_t)out->width * 4, sizeof *out->samples);
    out->rgba = memory_alloc((size_t)out->width, sizeof *out->rgba);
    return STATUS_OK;
}

void picture_rows_close(picture_rows *self) {
    if (self->dataset) GDALClose(self->dataset);
    free(self->path);
    free(self->samples);
    free(self->rgba);
    *self = (picture_rows){0};
}

static void look_up(picture_rows *self, GDALColorTableH palette) {
    for (int32_t x = 0; x < self->width; x++) {
        const GDALColorEntry *entry = GDALGetColorEntry(palette, (int)clamp(self->samples[x], 0, UINT16_MAX));
        GDALColorEntry color = entry ? *entry : (GDALColorEntry){0};
        memcpy(self->rgba[x], (uint8_t[]){(uint8_t)color.c1, (uint8_t)color.c2, (uint8_t)color.c3, (uint8_t)color.c4},
               4);
    }
}

status picture_rows_next(picture_rows *self, fault *why) {
    static const int band_of[4][4] = {{0, 0, 0, -1}, {0, 0, 0, 1}, {0, 1, 2, -1}, {0, 1, 2, 3}}; /* by their count */
    int bands = MIN(GDALGetRasterCount(self->dataset), 4), width = self->width;
    if (GDALDatasetRasterIO(self->dataset, GF_Read, 0, self->rows_read++, width, 1, self->samples, width, 1,
                            GDT_Float32, bands, NULL, 0, 0, 0) != CE_None)
        return gdal_files_fail_as_damaged(self->path, why);
    GDALRasterBandH first = GDALGetRasterBand(self->dataset, 1);
    GDALColorTableH palette = bands == 1 ? GDALGetRasterColorTable(first) : NULL;
    if (palette) look_up(self, palette);
    float scale = UINT8_MAX / full_level(first);
    for (int channel = 0; !palette && channel < 4; channel++) {
        int band = band_of[bands - 1][channel];
        for (int x = 0; x < width; x++)
            self->rgba[x][channel] =
                (uint8_t)(band < 0 ? UINT8_MAX : clamp(self->samples[band * width + x] * scale + 0.5f, 0, UINT8_MAX));
    }
    return STATUS_OK;
}
