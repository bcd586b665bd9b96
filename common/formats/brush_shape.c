#include "formats/brush_shape.h"

#include "base/file.h"
#include "base/numbers.h"
#include "formats/picture_rows.h"

/* Each pixel counts towards the one sample that it lies in. */
static status average(picture_rows *picture, brush_shape *out, fault *why) {
    double sums[BRUSH_SHAPE_MAX_SIDE * BRUSH_SHAPE_MAX_SIDE] = {0},
                                       counts[BRUSH_SHAPE_MAX_SIDE * BRUSH_SHAPE_MAX_SIDE] = {0};
    out->side = MIN(MIN(picture->width, picture->height), BRUSH_SHAPE_MAX_SIDE);
    for (int32_t y = 0; y < picture->height; y++) {
        TRY(picture_rows_next(picture, why));
        for (int32_t x = 0; x < picture->width; x++) {
            const uint8_t *pixel = picture->rgba[x];
            int32_t at = y * out->side / picture->height * out->side + x * out->side / picture->width;
            sums[at] += (pixel[0] + pixel[1] + pixel[2]) / 3.0 * pixel[3] / 255;
            counts[at]++;
        }
    }
    for (int i = 0; i < out->side * out->side; i++) out->levels[i] = (uint8_t)round_to_int32(sums[i] / counts[i]);
    return STATUS_OK;
}

status brush_shape_read(const char *path, brush_shape *out, fault *why) {
    TRY(file_check_readable(path, why));
    picture_rows picture;
    status result = picture_rows_open(path, &picture, why);
    if (result == STATUS_OK) result = average(&picture, out, why);
    picture_rows_close(&picture);
    return result;
}
