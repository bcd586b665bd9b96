#include "formats/gdal_gaps.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/wire.h"
#include "formats/file_names.h"
#include "formats/gdal_files.h"

#include <string.h>

/* Places in a BMP. */
enum { AT_PIXELS = 10, AT_HEADER = 14, AT_WIDTH = 18, AT_HEIGHT = 22, AT_BITS = 28, AT_CODING = 30, AT_MASKS = 54 };
enum { OLD_HEADER_BYTES = 40, MASK_BYTES = 12, CODING_PLAIN = 0, CODING_RUNS = 1, CODING_MASKED = 3 };
#define PICTURE_FILE_MAX_BYTES (1024 * MIB)

static uint32_t little_endian(bytes file, size_t at, size_t size) {
    uint32_t value = 0;
    for (size_t i = 0; i < size && at + i < file.size; i++) value |= (uint32_t)file.data[at + i] << (8 * i);
    return value;
}

static void set_word(buffer *file, size_t at, size_t value) {
    for (size_t i = 0; i < 4; i++) file->data[at + i] = (uint8_t)(value >> (8 * i));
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

static status append_expanded(const char *path, bytes file, wire_reader *runs, buffer *out, fault *why) {
    int64_t width = (int32_t)little_endian(file, AT_WIDTH, 4), rows = llabs((int32_t)little_endian(file, AT_HEIGHT, 4));
    if (width < 1 || rows < 1 || width > WHOLE_IMAGE_MAX_SIDE || rows > WHOLE_IMAGE_MAX_SIDE)
        return FAIL(why, STATUS_INVALID, "%s is a size of BMP that cannot be read; save it as PNG", path);
    size_t stride = ((size_t)width + 3) / 4 * 4, size = stride * (size_t)rows;
    set_word(out, AT_CODING, CODING_PLAIN);
    return expand_runs(runs, stride, (size_t)rows, memset(buffer_extend(out, size), 0, size)) ? STATUS_OK
                                                                                              : cut_short(path, why);
}

/* A newer header only adds to the old one, and its masks lie where those after an old one do. */
static status make_old_bmp(const char *path, bytes file, buffer *out, fault *why) {
    size_t coding = little_endian(file, AT_CODING, 4), pixels = little_endian(file, AT_PIXELS, 4);
    size_t palette = AT_HEADER + little_endian(file, AT_HEADER, 4);
    if (pixels < palette || pixels > file.size) return cut_short(path, why);
    buffer_append(out, file.data, AT_MASKS + (coding == CODING_MASKED ? MASK_BYTES : 0));
    buffer_append(out, file.data + palette, pixels - palette);
    buffer_append(out, (uint8_t[4 * 256]){0}, 4 * 256); /* for a palette that is shorter than it says */
    set_word(out, AT_HEADER, OLD_HEADER_BYTES);
    set_word(out, AT_PIXELS, out->size);
    wire_reader in = wire_open((bytes){file.data + pixels, file.size - pixels});
    if (coding == CODING_RUNS && little_endian(file, AT_BITS, 2) == 8)
        return append_expanded(path, file, &in, out, why);
    buffer_append(out, file.data + pixels, file.size - pixels);
    return STATUS_OK;
}

/* Leaves `out` empty for a file that GDAL reads as it is. */
static status read_awkward_bmp(const char *path, buffer *out, fault *why) {
    SCOPED(buffer) content = {0};
    TRY(file_read_start(path, AT_MASKS, &content, why));
    uint32_t header = little_endian(buffer_bytes(&content), AT_HEADER, 4);
    bool is_newer = header == 108 || header == 124 || header == 52 || header == 56;
    bool has_runs = header == OLD_HEADER_BYTES && little_endian(buffer_bytes(&content), AT_CODING, 4) == CODING_RUNS;
    if (strncmp(buffer_text(&content), "BM", 2) == 0 && (is_newer || has_runs)) {
        content.size = 0;
        TRY(file_read(path, PICTURE_FILE_MAX_BYTES, &content, why));
        TRY(make_old_bmp(path, buffer_bytes(&content), out, why));
    }
    return STATUS_OK;
}

/* A TGA ends with the top row or the bottom one. GDAL takes seconds to seek there through runs that are missing. */
static status read_both_ends(GDALDatasetH dataset, const char *path, fault *why) {
    enum { MOST_PIXELS_PER_BYTE = 64 }; /* a run of two bytes stands for 128 */
    open_file *file = NULL;
    uint64_t length = 0;
    TRY(file_open(path, &file, &length, why));
    file_close(file);
    if ((double)GDALGetRasterXSize(dataset) * GDALGetRasterYSize(dataset) > MOST_PIXELS_PER_BYTE * (double)length)
        return cut_short(path, why);
    uint64_t short_reads = gdal_files_count_short_reads();
    for (int end = 0; end < 2; end++) {
        int row = end * (GDALGetRasterYSize(dataset) - 1);
        if (GDALRasterIO(GDALGetRasterBand(dataset, 1), GF_Read, 0, row, 1, 1, &(float){0}, 1, 1, GDT_Float32, 0, 0) !=
            CE_None)
            return cut_short(path, why);
    }
    return gdal_files_count_short_reads() == short_reads ? STATUS_OK : cut_short(path, why);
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
    if (file_name_kind(path) == NAME_HEADERLESS && (double)length != needed)
        return FAIL(why, STATUS_UNSUPPORTED, "%s does not fit its header", path);
    bool has_whole_bytes = !GDALGetMetadataItem(GDALGetRasterBand(dataset, 1), "NBITS", "IMAGE_STRUCTURE");
    return has_whole_bytes && (double)length < needed ? cut_short(path, why) : STATUS_OK;
}

static status check_length(GDALDatasetH dataset, const char *path, fault *why) {
    const char *format = GDALGetDriverShortName(GDALGetDatasetDriver(dataset));
    if (GDALGetRasterCount(dataset) == 0) return FAIL(why, STATUS_DAMAGED, "%s holds no picture", path);
    if (strcmp(format, "ENVI") == 0 || strcmp(format, "EHdr") == 0) return check_against_header(dataset, path, why);
    return strcmp(format, "TGA") == 0 ? read_both_ends(dataset, path, why) : STATUS_OK;
}

status gdal_gaps_open(const char *path, const char *const *drivers, GDALDatasetH *out, fault *why) {
    SCOPED(buffer) bmp = {0};
    GDALDatasetH dataset = NULL;
    status result = read_awkward_bmp(path, &bmp, why);
    if (result == STATUS_OK) result = gdal_files_open(path, drivers, bmp.size ? &bmp : NULL, &dataset, why);
    if (result == STATUS_OK) result = check_length(dataset, path, why);
    if (result == STATUS_OK)
        *out = dataset;
    else if (dataset)
        GDALClose(dataset);
    return result;
}
