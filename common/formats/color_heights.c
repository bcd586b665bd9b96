#include "formats/color_heights.h"

#include <math.h>

#define JPEG_GREY_TOLERANCE 3
#define DEEPEST_M (-11500)
#define LOWEST_BASE_M (-500) /* a code that starts any higher may mean its black as ground */
#define HIGHEST_M 9000

/* Counted from the code's own sea level, where a float has its finest steps. 24 bits are exact in one. */
static float packed(height_encoding encoding, pixel color) {
    float sea_level = encoding == ENCODING_TERRARIUM ? 32768 * 256 : 100000;
    return (color.channels[0] * 256 + color.channels[1]) * 256 + color.channels[2] - sea_level;
}

static double metres_per_code(height_encoding encoding) {
    return encoding == ENCODING_TERRARIUM ? 1.0 / 256 : 0.1;
}

/* Map tiles are black where they have no data. */
static bool is_black(pixel color) {
    return color.channels[0] + color.channels[1] + color.channels[2] == 0;
}

static bool stays_within(height_encoding encoding, const pixel *pixels, size_t count, double lowest_m) {
    for (size_t i = 0; i < count; i++) {
        double metres = packed(encoding, pixels[i]) * metres_per_code(encoding);
        if (!is_black(pixels[i]) && (metres < lowest_m || metres > HIGHEST_M)) return false;
    }
    return true;
}

/* In Terrarium, red ticks over because green wraps, so the height hardly moves. In a photograph it jumps by 256 m. */
static bool green_wraps_with_red(const pixel *pixels, size_t count, size_t width) {
    size_t ticks = 0, jumps = 0;
    for (size_t i = 1; i < count; i++) {
        if (i % width == 0 || pixels[i].channels[0] == pixels[i - 1].channels[0]) continue;
        if (is_black(pixels[i]) || is_black(pixels[i - 1])) continue;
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

void color_heights_describe(height_encoding encoding, const elevation_request *request, grid_source *source) {
    if (!color_heights_is_code(encoding)) return;
    source->info.scale = metres_per_code(encoding);
    source->info.offset = 0;
    if (encoding == ENCODING_TERRAIN_RGB && request->rgb_step_m > 0) {
        source->info.scale = request->rgb_step_m;
        source->info.offset = request->rgb_base_m - packed(encoding, (pixel){{0}}) * request->rgb_step_m;
    }
    source->info.meaning = SAMPLES_ARE_METRES;
    source->info.bits = 24;
    grid_source_note(source, "colours read as %s", encoding == ENCODING_TERRARIUM ? "Terrarium" : "Terrain-RGB");
}

no_data_desc color_heights_find_marks(height_encoding encoding, const raster_info *info) {
    double black = packed(encoding, (pixel){{0}});
    return (no_data_desc){black * info->scale + info->offset < LOWEST_BASE_M, black, .is_color_code = true,
                          .is_complete = true};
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
                "blue, alpha, terrain-rgb or terrarium; for Terrain-RGB with another step than 0.1 m, give rgbStep; "
                "a photograph belongs in a TerrainPhoto",
                path);
}
