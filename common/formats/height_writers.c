/* Only GeoTIFF has a map, and a value for no data. */
#include "formats/height_writers.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/export_mark.h"
#include "formats/png_writer.h"
#include "formats/tiff_writer.h"

#include <tinyexr.h>

static status read_codes(void *context, int32_t row, void *out, fault *why) {
    height_export *self = context;
    float *fractions = memory_alloc((size_t)self->desc.width, sizeof *fractions);
    status result = height_export_read_rows(self, row, 1, fractions, why);
    for (int32_t x = 0; x < self->desc.width; x++)
        ((uint16_t *)out)[x] = (uint16_t)(clamp(fractions[x], 0, 1) * UINT16_MAX + 0.5);
    free(fractions);
    return result;
}

status height_write_png16(height_export *self, const char *draft, fault *why) {
    buffer note = {0};
    text_append_numbers(&note, (double[]){self->result.range[0], self->result.range[1], self->desc.step}, 3);
    status result = png_write_draft(
        draft, &(png_desc){self->desc.width, self->desc.height, true, buffer_text(&note), read_codes, .context = self},
        why);
    buffer_free(&note);
    return result;
}

static status write_raw(height_export *self, const char *draft, size_t sample_bytes, fault *why) {
    open_file *file = NULL;
    TRY(file_open_draft(draft, &file, why));
    size_t row_bytes = (size_t)self->desc.width * sample_bytes;
    void *row = memory_alloc(row_bytes, 1);
    status result = STATUS_OK;
    for (int32_t y = 0; y < self->desc.height && result == STATUS_OK; y++) {
        result = sample_bytes == 2 ? read_codes(self, y, row, why) : height_export_read_rows(self, y, 1, row, why);
        if (result == STATUS_OK) result = file_write_at(file, (uint64_t)y * row_bytes, row, row_bytes, why);
    }
    free(row);
    file_close(file);
    return result;
}

status height_write_r16(height_export *self, const char *draft, fault *why) {
    return write_raw(self, draft, 2, why);
}

status height_write_r32(height_export *self, const char *draft, fault *why) {
    return write_raw(self, draft, 4, why);
}

static status encode_exr(const height_export *self, float *samples, const char *draft, fault *why) {
    EXRHeader header;
    EXRImage image;
    InitEXRHeader(&header);
    InitEXRImage(&image);
    header.num_channels = image.num_channels = 1;
    header.channels = &(EXRChannelInfo){.name = "Y"};
    header.pixel_types = header.requested_pixel_types = &(int){TINYEXR_PIXELTYPE_FLOAT};
    header.compression_type = TINYEXR_COMPRESSIONTYPE_ZIP;
    unsigned char mark[] = EXPORT_MARK;
    header.num_custom_attributes = 1;
    header.custom_attributes = &(EXRAttribute){"software", "string", mark, .size = sizeof mark - 1};
    image.width = self->desc.width;
    image.height = self->desc.height;
    image.images = &(unsigned char *){(unsigned char *)samples};

    unsigned char *encoded = NULL;
    const char *reason = NULL;
    open_file *file = NULL;
    size_t size = SaveEXRImageToMemory(&image, &header, &encoded, &reason);
    status result =
        size ? file_open_draft(draft, &file, why)
             : FAIL(why, STATUS_IO, "cannot encode %s: %s", self->desc.path, reason ? reason : "no reason given");
    if (result == STATUS_OK) result = file_write_at(file, 0, encoded, size, why);
    file_close(file);
    FreeEXRErrorMessage(reason);
    free(encoded);
    return result;
}

status height_write_exr(height_export *self, const char *draft, fault *why) {
    float *samples = memory_alloc((size_t)self->desc.width * (size_t)self->desc.height, sizeof *samples);
    status result = height_export_read_rows(self, 0, self->desc.height, samples, why);
    if (result == STATUS_OK) result = encode_exr(self, samples, draft, why);
    free(samples);
    return result;
}

static status fill_metres(void *context, int32_t row, void *out, fault *why) {
    return height_export_read_rows(context, row, 1, out, why);
}

status height_write_geotiff(height_export *self, const char *draft, fault *why) {
    const height_export_desc *own = &self->desc;
    tiff_desc desc = {
        own->path, own->width, own->height, .is_placed = true,       own->west,      own->north, own->step,
        own->step, own->crs,   "metre",     .fill_row = fill_metres, .context = self};
    return tiff_write_draft(draft, &desc, why);
}
