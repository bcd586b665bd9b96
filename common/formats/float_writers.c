#include "formats/float_writers.h"

#include "base/file.h"
#include "base/memory.h"
#include "formats/export_mark.h"

#include <tinyexr.h>

typedef struct plain_writer {
    row_writer base;
    open_file *file;
    size_t row_bytes;
    int32_t row, width, height;
    const char *name;
    buffer samples;
} plain_writer;

static status put_raw_row(row_writer *base, const void *row, fault *why) {
    plain_writer *self = (plain_writer *)base;
    return file_write_at(self->file, (uint64_t)self->row++ * self->row_bytes, row, self->row_bytes, why);
}

static status put_exr_row(row_writer *base, const void *row, fault *why) {
    plain_writer *self = (plain_writer *)base;
    buffer_append(&self->samples, row, self->row_bytes);
    if (++self->row < self->height) return STATUS_OK;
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
    image.width = self->width;
    image.height = self->height;
    image.images = &self->samples.data;

    unsigned char *encoded = NULL;
    const char *reason = NULL;
    size_t size = SaveEXRImageToMemory(&image, &header, &encoded, &reason);
    status result = size
                        ? file_write_at(self->file, 0, encoded, size, why)
                        : FAIL(why, STATUS_IO, "cannot encode %s: %s", self->name, reason ? reason : "no reason given");
    FreeEXRErrorMessage(reason);
    free(encoded);
    return result;
}

static void release(row_writer *base) {
    plain_writer *self = (plain_writer *)base;
    file_close(self->file);
    buffer_free(&self->samples);
    free(self);
}

static status open_plain(const char *draft, plain_writer start, row_writer **out, fault *why) {
    plain_writer *self = memory_alloc(1, sizeof *self);
    *self = start;
    *out = &self->base;
    return file_open_draft(draft, &self->file, why);
}

status raw_writer_open(const char *draft, size_t row_bytes, row_writer **out, fault *why) {
    return open_plain(draft, (plain_writer){{put_raw_row, release}, .row_bytes = row_bytes}, out, why);
}

status exr_writer_open(const char *draft, const char *name, int32_t width, int32_t height, row_writer **out,
                       fault *why) {
    plain_writer start = {
        {put_exr_row, release}, .row_bytes = (size_t)width * sizeof(float), .width = width, height, name};
    return open_plain(draft, start, out, why);
}
