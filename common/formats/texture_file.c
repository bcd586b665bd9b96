#include "formats/texture_file.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/memory.h"
#include "formats/dds_picture.h"
#include "formats/gdal_access.h"
#include "formats/picture_rows.h"
#include "terrain/texture_codec.h"

#include <string.h>
#include <webp/decode.h>

#define WHOLE_FILE_MAX_BYTES (1024 * MIB)
enum { SIGNATURE_BYTES = 12 };

static status read_with_gdal(const char *path, square_picture *out, fault *why) {
    picture_rows rows;
    status result = picture_rows_open(path, &rows, why);
    if (result == STATUS_OK) result = square_picture_begin(out, path, rows.width, rows.height, RASTER_MAX_SIDE, why);
    for (int32_t y = 0; result == STATUS_OK && y < rows.height; y++) {
        result = picture_rows_next(&rows, why);
        if (result == STATUS_OK) square_picture_add_row(out, rows.rgba[0]);
    }
    picture_rows_close(&rows);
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
    SCOPED(square_picture) picture = {.max_side = max_side};
    SCOPED(buffer) webp = {0};
    TRY(read_picture(path, &webp, &picture, why));
    if (webp.size && picture.is_copy)
        buffer_append(out, webp.data, webp.size);
    else
        texture_encode(picture.rgb, picture.side, out);
    return STATUS_OK;
}
