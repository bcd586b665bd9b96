#include "formats/color_heights.h"

#include <math.h>

#define JPEG_GREY_TOLERANCE 3
#define DEEPEST_M (-11500)
#define HIGHEST_M 9000

/* Counted from the code's own sea level, where a float has its finest steps. 24 bits are exact in one. */
static float packed(height_encoding encoding, pixel color) {
    float sea_level = encoding == ENCODING_TERRARIUM ? 32768 * 256 : 100000;
    return (color.channels[0] * 256 + color.channels[1]) * 256 + color.channels[2] - sea_level;
}

static double metres_per_code(height_encoding encoding) {
    return encoding == ENCODING_TERRARIUM ? 1.0 / 256 : 0.1;
}

static bool stays_within(height_encoding encoding, const pixel *pixels, size_t count, double lowest_m) {
    for (size_t i = 0; i < count; i++) {
        double metres = packed(encoding, pixels[i]) * metres_per_code(encoding);
        if (metres < lowest_m || metres > HIGHEST_M) return false;
    }
    return true;
}

/* In Terrarium, red ticks over because green wraps, so the height hardly moves. In a photograph it jumps by 256 m. */
static bool green_wraps_with_red(const pixel *pixels, size_t count, size_t width) {
    size_t ticks = 0, jumps = 0;
    for (size_t i = 1; i < count; i++) {
        if (i % width == 0 || pixels[i].channels[0] == pixels[i - 1].channels[0]) continue;
        ticks++;
        jumps += fabsf(packed(ENCODING_TERRARIUM, pixels[i]) - packed(ENCODING_TERRARIUM, pixels[i - 1])) > 200 * 256;
    }
    return jumps <= ticks / 2;
}

height_encoding color_heights_detect(const pixel *pixels, size_t count, size_t width, bool is_lossless_bytes) {
    float tint = 0, brightest = 0;
    for (size_t i = 0; i < count; i++) {
        const float *c = pixels[i].channels;
        tint = fmaxf(tint, fmaxf(fabsf(c[0] - c[1]), fabsf(c[0] - c[2])));
        brightest = fmaxf(brightest, fabsf(c[0]));
    }
    if (tint <= (is_lossless_bytes ? 0 : brightest * JPEG_GREY_TOLERANCE / 255)) return ENCODING_RED;
    if (!is_lossless_bytes) return ENCODING_AUTO;
    /* This keeps red at 1 or 2, as no photograph does. */
    if (stays_within(ENCODING_TERRAIN_RGB, pixels, count, -3400)) return ENCODING_TERRAIN_RGB;
    bool is_terrarium =
        stays_within(ENCODING_TERRARIUM, pixels, count, DEEPEST_M) && green_wraps_with_red(pixels, count, width);
    return is_terrarium ? ENCODING_TERRARIUM : ENCODING_AUTO;
}

void color_heights_describe(height_encoding encoding, grid_source *source) {
    if (!color_heights_is_code(encoding)) return;
    source->info.scale = metres_per_code(encoding);
    source->info.meaning = SAMPLES_ARE_METRES;
    source->info.bits = 24;
    grid_source_note(source, "colours read as %s", encoding == ENCODING_TERRARIUM ? "Terrarium" : "Terrain-RGB");
}

float color_heights_decode(height_encoding encoding, pixel color, float largest) {
    const float *c = color.channels;
    if (encoding >= ENCODING_RED) return c[encoding - ENCODING_RED];
    if (encoding != ENCODING_AUTO) return packed(encoding, color);
    return (c[0] + 0.7152f * (c[1] - c[0]) + 0.0722f * (c[2] - c[0])) * (c[3] / largest);
}

status color_heights_refuse(const char *path, fault *why) {
    return FAIL(why, STATUS_INVALID,
                "%s is a colour picture, not a heightmap; save it as grey, or give its stamp an encoding: red, green, "
                "blue, alpha, terrain-rgb or terrarium",
                path);
}
