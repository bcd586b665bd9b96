#include "terrain/texture_codec.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>
#include <string.h>
#include <webp/decode.h>
#include <webp/encode.h>

enum {
    LOSSY_QUALITY = 92,
    MAX_CHROMA_ERROR = 36, /* a mean square, in 8-bit levels: 32.6 dB */
    EXACT_MAX_CHANGES = 128 * 128,
    ROUNDED_STEP = 8 /* leaves 41 dB */
};

status texture_read_side(bytes packed, int32_t *side, fault *why) {
    WebPBitstreamFeatures found;
    if (!packed.size || WebPGetFeatures(packed.data, packed.size, &found) != VP8_STATUS_OK || found.has_animation)
        return FAIL(why, STATUS_MALFORMED, "the texture is not a still WebP picture");
    *side = found.width;
    if (*side != found.height || *side > TEXTURE_MAX_SIDE || (*side & (*side - 1)) != 0) {
        return FAIL(why, STATUS_MALFORMED, "the texture is %d x %d; expected a square, a power of two up to %d wide",
                    found.width, found.height, TEXTURE_MAX_SIDE);
    }
    return STATUS_OK;
}

status texture_decode(bytes packed, texture_image *out, fault *why) {
    *out = (texture_image){0};
    int32_t side;
    TRY(texture_read_side(packed, &side, why));
    size_t count = (size_t)side * (size_t)side;
    uint8_t(*rgba)[4] = memory_alloc(count, sizeof *rgba);
    if (!WebPDecodeRGBAInto(packed.data, packed.size, (uint8_t *)rgba, count * sizeof *rgba, side * 4)) {
        free(rgba);
        return FAIL(why, STATUS_MALFORMED, "the texture is damaged or cut short");
    }
    for (size_t i = 0; i < count; i++) rgba[i][3] = UINT8_MAX;
    *out = (texture_image){side, rgba};
    return STATUS_OK;
}

static double linear_light(double level) {
    double value = level / UINT8_MAX;
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static uint8_t mean_level(const uint32_t counts[256], size_t total) {
    double light = 0;
    for (int level = 0; level <= UINT8_MAX; level++) light += counts[level] * linear_light(level) / (double)total;
    uint8_t level = 0;
    while (level < UINT8_MAX && linear_light(level + 0.5) < light) level++;
    return level;
}

status texture_measure(bytes packed, int32_t *side, uint8_t mean_rgb[3], fault *why) {
    texture_image image;
    TRY(texture_decode(packed, &image, why));
    uint32_t counts[3][256] = {{0}};
    size_t total = (size_t)image.side * (size_t)image.side;
    for (size_t i = 0; i < total; i++) {
        for (int c = 0; c < 3; c++) counts[c][image.rgba[i][c]]++;
    }
    for (int c = 0; c < 3; c++) mean_rgb[c] = mean_level(counts[c], total);
    *side = image.side;
    free(image.rgba);
    return STATUS_OK;
}

/* Lossy WebP keeps one hue for each 2 x 2 pixels, at any quality. Photographs bear that; in a sharp normal map the
 * hue is the content. */
static bool bears_shared_hues(const uint8_t *pixels, size_t width, size_t height, size_t channels) {
    int64_t squares = 0, count = 0;
    for (size_t y = 0; y + 1 < height; y += 5) { /* odd steps, since decoders also blend between the squares */
        for (size_t x = 0; x + 1 < width; x += 3, count += 12) {
            int sums[3] = {0}, sum_of_squares = 0;
            for (size_t i = 0; i < 4; i++) {
                const uint8_t *pixel = pixels + channels * ((y + i / 2) * width + x + i % 2);
                int luma = (77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2]) >> 8;
                for (int c = 0; c < 3; c++) {
                    sums[c] += pixel[c] - luma;
                    sum_of_squares += (pixel[c] - luma) * (pixel[c] - luma);
                }
            }
            squares += sum_of_squares - (sums[0] * sums[0] + sums[1] * sums[1] + sums[2] * sums[2]) / 4;
        }
    }
    return squares <= MAX_CHROMA_ERROR * count;
}

/* WebP's own near-lossless mode does nothing at its fastest setting, and takes seconds at the others. */
static void round_levels(uint32_t *argb, size_t count) {
    uint8_t *levels = (uint8_t *)argb;
    for (size_t i = 0; i < 4 * count; i++)
        levels[i] = (uint8_t)MIN((levels[i] + ROUNDED_STEP / 2) / ROUNDED_STEP * ROUNDED_STEP, UINT8_MAX);
}

static int append_output(const uint8_t *data, size_t size, const WebPPicture *picture) {
    buffer_append(picture->custom_ptr, data, size);
    return true;
}

static void encode(const uint8_t *pixels, int32_t width, int32_t height, int32_t channels, bool is_exact, buffer *out) {
    WebPConfig config;
    WebPPicture picture;
    if (!WebPConfigInit(&config) || !WebPPictureInit(&picture)) abort();
    config.lossless = picture.use_argb =
        is_exact || !bears_shared_hues(pixels, (size_t)width, (size_t)height, (size_t)channels);
    config.quality = config.lossless ? 0 : LOSSY_QUALITY;
    config.method = 0;
    config.sns_strength = 0;      /* it moves errors to where an eye misses them, but lighting does not */
    config.exact = channels == 4; /* filters mix in the colours of clear pixels */
    picture.width = width;
    picture.height = height;
    picture.writer = append_output;
    picture.custom_ptr = out;
    if (!(channels == 4 ? WebPPictureImportRGBA : WebPPictureImportRGB)(&picture, pixels, channels * width))
        abort(); /* only memory can run out */
    if (config.lossless && !is_exact) round_levels(picture.argb, (size_t)picture.argb_stride * (size_t)height);
    if (!WebPEncode(&config, &picture)) abort();
    WebPPictureFree(&picture);
}

void texture_encode(const uint8_t *rgb, int32_t side, buffer *out) {
    encode(rgb, side, side, 3, false, out);
}

void texture_encode_picture(const uint8_t *rgba, int32_t width, int32_t height, buffer *out) {
    size_t count = (size_t)width * (size_t)height, changes = 0;
    for (size_t i = 1; i < count; i++) changes += memcmp(rgba + 4 * i, rgba + 4 * i - 4, 4) != 0;
    encode(rgba, width, height, 4, changes <= MAX(EXACT_MAX_CHANGES, count / 16), out);
}
