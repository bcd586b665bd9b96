#include "formats/png_writer.h"

#include "base/file.h"

#include <spng.h>
#include <stdlib.h>

status png_write_rgb(const char *path, const uint8_t *rgb, int32_t width, int32_t height, fault *why) {
    spng_ctx *encoder = spng_ctx_new(SPNG_CTX_ENCODER);
    if (!encoder) abort();
    spng_set_option(encoder, SPNG_ENCODE_TO_BUFFER, 1);
    spng_set_option(encoder, SPNG_IMG_COMPRESSION_LEVEL, 4);
    struct spng_ihdr header = {
        .width = (uint32_t)width, .height = (uint32_t)height, .bit_depth = 8, .color_type = SPNG_COLOR_TYPE_TRUECOLOR};
    size_t size = (size_t)width * (size_t)height * 3;
    int error = spng_set_ihdr(encoder, &header);
    if (!error) error = spng_encode_image(encoder, rgb, size, SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE);
    uint8_t *encoded = error ? NULL : spng_get_png_buffer(encoder, &size, &error);
    status result = encoded ? file_write(path, (bytes){encoded, size}, FILE_REPLACE, why)
                            : FAIL(why, STATUS_IO, "cannot encode %s: %s", path, spng_strerror(error));
    free(encoded);
    spng_ctx_free(encoder);
    return result;
}
