#include "formats/png_writer.h"

#include "base/file.h"
#include "base/memory.h"
#include "formats/export_mark.h"
#include "formats/gdal_access.h"

#include <spng.h>
#include <string.h>

enum { ZLIB_RUNS_ONLY = 3 }; /* Z_RLE */

typedef struct png_writer {
    row_writer base;
    spng_ctx *encoder;
    open_file *file;
    size_t row_bytes;
    uint64_t written;
    status result;
    fault *why; /* of the call that is under way */
} png_writer;

static int write_bytes(spng_ctx *encoder, void *context, void *data, size_t size) {
    (void)encoder;
    png_writer *self = context;
    self->result = file_write_at(self->file, self->written, data, size, self->why);
    self->written += size;
    return self->result == STATUS_OK ? 0 : SPNG_IO_ERROR;
}

static status explain(const png_writer *self, int error) {
    TRY(self->result);
    if (!error || error == SPNG_EOI) return STATUS_OK;
    return FAIL(self->why, STATUS_IO, "cannot encode a PNG: %s", spng_strerror(error));
}

static status put_row(row_writer *base, const void *row, fault *why) {
    png_writer *self = (png_writer *)base;
    self->why = why;
    return explain(self, spng_encode_row(self->encoder, row, self->row_bytes));
}

static void release(row_writer *base) {
    png_writer *self = (png_writer *)base;
    spng_ctx_free(self->encoder);
    file_close(self->file);
    free(self);
}

status png_writer_open(const char *draft, const png_desc *desc, row_writer **out, fault *why) {
    spng_ctx *encoder = spng_ctx_new(SPNG_CTX_ENCODER);
    if (!encoder) abort();
    png_writer *self = memory_alloc(1, sizeof *self);
    *self = (png_writer){{put_row, release}, encoder, .why = why};
    self->row_bytes = (size_t)desc->width * (desc->is_grey16 ? 2 : desc->has_alpha ? 4 : 3);
    *out = &self->base;
    TRY(file_open_draft(draft, &self->file, why));
    struct spng_ihdr header = {.width = (uint32_t)desc->width,
                               .height = (uint32_t)desc->height,
                               .bit_depth = desc->is_grey16 ? 16 : 8,
                               .color_type = desc->is_grey16 ? SPNG_COLOR_TYPE_GRAYSCALE : SPNG_COLOR_TYPE_TRUECOLOR};
    if (desc->has_alpha) header.color_type = SPNG_COLOR_TYPE_TRUECOLOR_ALPHA;
    struct spng_text texts[] = {
        {"Software", SPNG_TEXT, strlen(EXPORT_MARK), .text = (char *)EXPORT_MARK},
        {PNG_NOTE_KEY, SPNG_TEXT, desc->note ? strlen(desc->note) : 0, .text = (char *)desc->note}};
    spng_set_png_stream(encoder, write_bytes, self);
    /* Ground has runs, but hardly any repeats. Trying filters and seeking matches would hold an export up. */
    spng_set_option(encoder, SPNG_FILTER_CHOICE, SPNG_FILTER_CHOICE_PAETH);
    spng_set_option(encoder, SPNG_IMG_COMPRESSION_STRATEGY, ZLIB_RUNS_ONLY);
    int error = spng_set_ihdr(encoder, &header);
    if (!error) error = spng_set_text(encoder, texts, desc->note ? 2 : 1);
    if (!error)
        error = spng_encode_image(encoder, NULL, 0, SPNG_FMT_PNG, SPNG_ENCODE_PROGRESSIVE | SPNG_ENCODE_FINALIZE);
    return explain(self, error);
}

status png_write_rgb(const char *path, const uint8_t *rgb, int32_t width, int32_t height, fault *why) {
    char *draft = NULL;
    TRY(file_create_draft(path, FILE_REPLACE, &draft, why));
    row_writer *file = NULL;
    status result = png_writer_open(draft, &(png_desc){width, .height = height}, &file, why);
    for (int32_t y = 0; y < height && result == STATUS_OK; y++)
        result = file->put_row(file, rgb + 3 * (size_t)width * (size_t)y, why);
    row_writer_close(&file);
    return file_finish_draft(draft, result, path, FILE_REPLACE, why);
}
