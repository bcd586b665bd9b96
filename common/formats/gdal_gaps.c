#include "formats/gdal_gaps.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/wire.h"
#include "formats/grid_source.h"

#include <string.h>

enum {
    BMP_START_BYTES = 54,
    BMP_OLD_HEADER_BYTES = 40,
    BMP_PLAIN = 0,
    BMP_RUNS = 1,
    BMP_MASKED = 3,
    TGA_HEADER_BYTES = 18
};
#define PICTURE_FILE_MAX_BYTES (1024 * MIB)

typedef struct bmp {
    bytes file;
    uint32_t header_bytes, bits, coding;
    int32_t width, height; /* a positive height has the bottom row first */
} bmp;

static uint32_t little_endian(bytes file, size_t at, size_t size) {
    uint32_t value = 0;
    for (size_t i = 0; i < size && at + i < file.size; i++) value |= (uint32_t)file.data[at + i] << (8 * i);
    return value;
}

static bmp read_header(bytes file) {
    return (bmp){file,
                 little_endian(file, 14, 4),
                 little_endian(file, 28, 2),
                 little_endian(file, 30, 4),
                 (int32_t)little_endian(file, 18, 4),
                 (int32_t)little_endian(file, 22, 4)};
}

static status cut_short(const char *path, fault *why) {
    return FAIL(why, STATUS_DAMAGED, "%s is damaged or cut short", path);
}

/* Runs may go past the end of a row, into its padding. */
static bool expand_runs(wire_reader *in, size_t stride, size_t rows, uint8_t *out) {
    for (size_t x = 0, y = 0; y < rows;) {
        bytes pair = wire_read_raw(in, 2);
        if (in->failed) return false;
        size_t count = pair.data[0], code = pair.data[1];
        bytes more = wire_read_raw(in, count || code < 2 ? 0 : code + code % 2);
        if (in->failed || (!count && code == 1)) break;
        if (!count && code == 0) x = 0, y++;
        if (!count && code == 2) x += more.data[0], y += more.data[1];
        for (size_t i = 0; i < (count ? count : code > 2 ? code : 0); i++, x++) {
            if (x < stride) out[y * stride + x] = count ? (uint8_t)code : more.data[i];
        }
    }
    return !in->failed;
}

static void copy_palette(const bmp *self, GDALDatasetH dataset) {
    GDALColorTableH palette = GDALCreateColorTable(GPI_RGB);
    for (int i = 0; i < 256; i++) {
        uint32_t color = little_endian(self->file, 14 + (size_t)self->header_bytes + 4 * (size_t)i, 3);
        GDALSetColorEntry(
            palette, i, &(GDALColorEntry){(short)(color >> 16), (short)(color >> 8 & 255), (short)(color & 255), 255});
    }
    GDALSetRasterColorTable(GDALGetRasterBand(dataset, 1), palette);
    GDALDestroyColorTable(palette);
}

static GDALDatasetH make_dataset(const bmp *self, const uint8_t *pixels, size_t stride, int rows) {
    int bands = self->bits == 8 ? 1 : 3;
    GDALDatasetH dataset = GDALCreate(GDALGetDriverByName("MEM"), "", self->width, rows, bands, GDT_Byte, NULL);
    if (!dataset) abort(); /* only memory can run out */
    if (self->height > 0) pixels += stride * (size_t)(rows - 1);
    for (int band = 1; band <= bands; band++) { /* blue comes first */
        GDALRasterBandH channel = GDALGetRasterBand(dataset, band);
        if (GDALRasterIOEx(channel, GF_Write, 0, 0, self->width, rows, (void *)(pixels + bands - band), self->width,
                           rows, GDT_Byte, self->bits / 8, (self->height > 0 ? -1 : 1) * (GSpacing)stride,
                           NULL) != CE_None) {
            abort();
        }
        if (bands == 3) GDALSetRasterColorInterpretation(channel, (GDALColorInterp)(GCI_RedBand + band - 1));
    }
    if (bands == 1) copy_palette(self, dataset);
    return dataset;
}

static status decode_bmp(const bmp *self, const char *path, GDALDatasetH *out, fault *why) {
    int64_t rows = llabs(self->height);
    TRY(grid_source_check_size(path, self->width, rows, why));
    bool is_usual = self->coding == BMP_PLAIN  ? self->bits == 8 || self->bits == 24 || self->bits == 32
                    : self->coding == BMP_RUNS ? self->bits == 8
                                               : self->coding == BMP_MASKED && self->bits == 32 &&
                                                     little_endian(self->file, 54, 4) == 0xff0000;
    if (!is_usual || self->width > WHOLE_IMAGE_MAX_SIDE || rows > WHOLE_IMAGE_MAX_SIDE) {
        return FAIL(why, STATUS_INVALID, "%s is a kind or size of BMP that cannot be read; save it as PNG", path);
    }
    size_t stride = ((size_t)self->width * self->bits / 8 + 3) / 4 * 4;
    wire_reader in = wire_open(self->file);
    wire_read_raw(&in, little_endian(self->file, 10, 4));
    uint8_t *expanded = self->coding == BMP_RUNS ? memory_alloc(stride, (size_t)rows) : NULL;
    const uint8_t *pixels = expanded ? expanded : wire_read_raw(&in, stride * (size_t)rows).data;
    bool is_whole = expanded ? expand_runs(&in, stride, (size_t)rows, expanded) : !in.failed;
    if (is_whole) *out = make_dataset(self, pixels, stride, (int)rows);
    free(expanded);
    return is_whole ? STATUS_OK : cut_short(path, why);
}

status gdal_gaps_open_bmp(const char *path, GDALDatasetH *out, fault *why) {
    buffer content = {0};
    status result = file_read_start(path, BMP_START_BYTES, &content, why);
    bmp header = read_header(buffer_bytes(&content));
    bool is_newer = header.header_bytes == 108 || header.header_bytes == 124 || header.header_bytes == 52 ||
                    header.header_bytes == 56;
    *out = NULL;
    if (strncmp(buffer_text(&content), "BM", 2) == 0 &&
        (is_newer || (header.header_bytes == BMP_OLD_HEADER_BYTES && header.coding == BMP_RUNS))) {
        content.size = 0;
        result = file_read(path, PICTURE_FILE_MAX_BYTES, &content, why);
        header = read_header(buffer_bytes(&content));
        if (result == STATUS_OK) result = decode_bmp(&header, path, out, why);
    }
    buffer_free(&content);
    return result;
}

static bool tga_is_whole(bytes file) {
    wire_reader in = wire_open(file);
    size_t palette_bytes = little_endian(file, 5, 2) * ((little_endian(file, 7, 1) + 7) / 8);
    size_t pixel_bytes = (little_endian(file, 16, 1) + 7) / 8,
           left = (size_t)little_endian(file, 12, 2) * little_endian(file, 14, 2);
    wire_read_raw(&in, TGA_HEADER_BYTES + little_endian(file, 0, 1) + palette_bytes);
    bool has_runs = little_endian(file, 2, 1) & 8;
    if (!has_runs) wire_read_raw(&in, left * pixel_bytes);
    while (has_runs && left && !in.failed) {
        size_t packet = little_endian(wire_read_raw(&in, 1), 0, 1), count = (packet & 127) + 1;
        wire_read_raw(&in, (packet & 128 ? 1 : count) * pixel_bytes);
        left -= count < left ? count : left;
    }
    return !in.failed;
}

static status check_against_header(GDALDatasetH dataset, const char *path, fault *why) {
    const char *offset_text = GDALGetMetadataItem(dataset, "header_offset", "ENVI");
    const char *compression = GDALGetMetadataItem(dataset, "file_compression", "ENVI");
    double offset = 0;
    if (compression && strcmp(compression, "0") != 0) return STATUS_OK;
    if (offset_text && !text_to_number(offset_text, &offset)) offset = 0;
    double bits = GDALGetDataTypeSizeBits(GDALGetRasterDataType(GDALGetRasterBand(dataset, 1)));
    double needed =
        offset + bits / 8 * GDALGetRasterCount(dataset) * GDALGetRasterXSize(dataset) * GDALGetRasterYSize(dataset);
    open_file *file = NULL;
    uint64_t length = 0;
    TRY(file_open(path, &file, &length, why));
    file_close(file);
    if (grid_source_is_named_raw(path) && (double)length != needed)
        return FAIL(why, STATUS_UNSUPPORTED, "%s does not fit its header", path);
    bool has_whole_bytes = !GDALGetMetadataItem(GDALGetRasterBand(dataset, 1), "NBITS", "IMAGE_STRUCTURE");
    return has_whole_bytes && (double)length < needed ? cut_short(path, why) : STATUS_OK;
}

status gdal_gaps_check_length(GDALDatasetH dataset, const char *path, fault *why) {
    const char *format = GDALGetDriverShortName(GDALGetDatasetDriver(dataset));
    if (strcmp(format, "ENVI") == 0 || strcmp(format, "EHdr") == 0) return check_against_header(dataset, path, why);
    if (strcmp(format, "TGA") != 0) return STATUS_OK;
    buffer content = {0};
    status result = file_read(path, PICTURE_FILE_MAX_BYTES, &content, why);
    if (result == STATUS_OK && !tga_is_whole(buffer_bytes(&content))) result = cut_short(path, why);
    buffer_free(&content);
    return result;
}
