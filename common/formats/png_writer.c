#include "formats/png_writer.h"

#include "base/file.h"
#include "base/memory.h"
#include "formats/export_mark.h"
#include "formats/gdal_access.h"

#include <spng.h>
#include <string.h>

typedef struct png_sink {
    open_file *file;
    uint64_t written;
    status result;
    fault *why;
} png_sink;

static int write_bytes(spng_ctx *encoder, void *context, void *data, size_t size) {
    (void)encoder;
    png_sink *sink = context;
    sink->result = file_write_at(sink->file, sink->written, data, size, sink->why);
    sink->written += size;
    return sink->result == STATUS_OK ? 0 : SPNG_IO_ERROR;
}

static int encode(spng_ctx *encoder, const png_desc *desc, png_sink *sink) {
    struct spng_ihdr header = {.width = (uint32_t)desc->width,
                               .height = (uint32_t)desc->height,
                               .bit_depth = desc->is_grey16 ? 16 : 8,
                               .color_type = desc->is_grey16 ? SPNG_COLOR_TYPE_GRAYSCALE : SPNG_COLOR_TYPE_TRUECOLOR};
    if (desc->has_alpha) header.color_type = SPNG_COLOR_TYPE_TRUECOLOR_ALPHA;
    struct spng_text texts[] = {
        {"Software", SPNG_TEXT, strlen(EXPORT_MARK), .text = (char *)EXPORT_MARK},
        {PNG_NOTE_KEY, SPNG_TEXT, desc->note ? strlen(desc->note) : 0, .text = (char *)desc->note}};
    spng_set_png_stream(encoder, write_bytes, sink);
    spng_set_option(encoder, SPNG_IMG_COMPRESSION_LEVEL, 4);
    int error = spng_set_ihdr(encoder, &header);
    if (!error) error = spng_set_text(encoder, texts, desc->note ? 2 : 1);
    if (!error)
        error = spng_encode_image(encoder, NULL, 0, SPNG_FMT_PNG, SPNG_ENCODE_PROGRESSIVE | SPNG_ENCODE_FINALIZE);

    size_t row_bytes = (size_t)desc->width * (desc->is_grey16 ? 2 : desc->has_alpha ? 4 : 3);
    void *row = memory_alloc(row_bytes, 1);
    for (int32_t y = 0; !error && sink->result == STATUS_OK; y++) {
        sink->result = desc->fill_row(desc->context, y, row, sink->why);
        if (sink->result == STATUS_OK) error = spng_encode_row(encoder, row, row_bytes);
    }
    free(row);
    return error;
}

status png_write_draft(const char *draft, const png_desc *desc, fault *why) {
    png_sink sink = {.why = why};
    TRY(file_open_draft(draft, &sink.file, why));
    spng_ctx *encoder = spng_ctx_new(SPNG_CTX_ENCODER);
    if (!encoder) abort();
    int error = encode(encoder, desc, &sink);
    spng_ctx_free(encoder);
    file_close(sink.file);
    TRY(sink.result);
    return error == SPNG_EOI ? STATUS_OK : FAIL(why, STATUS_IO, "cannot encode a PNG: %s", spng_strerror(error));
}

static status copy_row(void *context, int32_t row, void *out, fault *why) {
    (void)why;
    const bytes *first_row = context;
    memcpy(out, first_row->data + (size_t)row * first_row->size, first_row->size);
    return STATUS_OK;
}

status png_write_rgb(const char *path, const uint8_t *rgb, int32_t width, int32_t height, fault *why) {
    char *draft = NULL;
    TRY(file_create_draft(path, FILE_REPLACE, &draft, why));
    png_desc desc = {width, height, .fill_row = copy_row, .context = &(bytes){rgb, 3 * (size_t)width}};
    return file_finish_draft(draft, png_write_draft(draft, &desc, why), path, FILE_REPLACE, why);
}
