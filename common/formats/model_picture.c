#include "formats/model_picture.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "base/text.h"

#include <stb_image.h>
#include <stb_image_resize.h>
#include <string.h>
#include <webp/decode.h>

enum { ALPHA = 3, ALL_BUT_CLEAR = 16, ALL_BUT_OPAQUE = 240 };

static size_t count_pixels(const model_picture *self) {
    return (size_t)self->width * (size_t)self->height;
}

static const char *after_folders(const char *name) {
    for (const char *at = name; *at; at++) {
        if (*at == '/' || *at == '\\') name = at + 1;
    }
    return name;
}

/* glTF's are named *0, *1 and so on, and FBX's by the files that they once were. */
static bytes find_embedded(const model_scene *scene, const char *name) {
    for (unsigned i = 0; i < scene->content->mNumTextures; i++) {
        const struct aiTexture *each = scene->content->mTextures[i];
        bool is_named = *name == '*' ? strtoul(name + 1, NULL, 10) == i
                                     : scene->format == MODEL_FBX &&
                                           text_same(after_folders(each->mFilename.data), after_folders(name));
        if (is_named && !each->mHeight) return (bytes){(const uint8_t *)each->pcData, each->mWidth};
    }
    return (bytes){0};
}

/* GDAL reads Terrane's other pictures, but its locks make it unsafe in a child process. */
static status decode(bytes file, const char *name, model_picture *out, fault *why) {
    int width = 0, height = 0, channels;
    bool is_webp = file.size && WebPGetInfo(file.data, file.size, &width, &height);
    if (!is_webp && (!file.size || !stbi_info_from_memory(file.data, (int)file.size, &width, &height, &channels))) {
        return FAIL(why, STATUS_UNSUPPORTED, "its picture %.200s is not PNG, JPEG, TGA, BMP or WebP; convert it to one",
                    name);
    }
    if (MIN(width, height) < 1 || MAX(width, height) > WHOLE_IMAGE_MAX_SIDE) {
        return FAIL(why, STATUS_LIMIT, "its picture %.200s has %d x %d pixels; the limit is %d a side", name, width,
                    height, WHOLE_IMAGE_MAX_SIDE);
    }
    uint8_t *pixels = is_webp ? WebPDecodeRGBA(file.data, file.size, &width, &height)
                              : stbi_load_from_memory(file.data, (int)file.size, &width, &height, &channels, 4);
    if (!pixels) return FAIL(why, STATUS_DAMAGED, "its picture %.200s is damaged or cut short", name);
    *out = (model_picture){width, height, (uint8_t(*)[4])pixels}; /* both libraries use malloc */
    return STATUS_OK;
}

status model_picture_read(const model_scene *scene, const char *name, model_picture *out, fault *why) {
    SCOPED(buffer) own = {0};
    bytes embedded = find_embedded(scene, name);
    if (embedded.size) return decode(embedded, *name == '*' ? "inside the file" : name, out, why);
    TRY(model_folder_read(scene->folder, name, &own, why));
    return decode(buffer_bytes(&own), name, out, why);
}

void model_picture_free(model_picture *self) {
    free(self->rgba);
    *self = (model_picture){0};
}

void model_picture_resize(model_picture *self, int32_t width, int32_t height, bool holds_colors) {
    if (width == self->width && height == self->height) return;
    model_picture sized = {width, height, memory_alloc((size_t)width * (size_t)height, 4)};
    if (!stbir_resize_uint8_generic(*self->rgba, self->width, self->height, 0, *sized.rgba, width, height, 0, 4,
                                    holds_colors ? ALPHA : STBIR_ALPHA_CHANNEL_NONE, 0, STBIR_EDGE_CLAMP,
                                    STBIR_FILTER_DEFAULT,
                                    holds_colors ? STBIR_COLORSPACE_SRGB : STBIR_COLORSPACE_LINEAR, NULL))
        abort(); /* only memory can run out */
    free(self->rgba);
    self->rgba = sized.rgba;
    self->width = width;
    self->height = height;
}

void model_picture_take_alpha(model_picture *self, model_picture *mask) {
    int channel = 1;
    for (size_t i = 0; i < count_pixels(mask); i++) channel = mask->rgba[i][ALPHA] < ALL_BUT_OPAQUE ? ALPHA : channel;
    model_picture_resize(mask, self->width, self->height, false);
    for (size_t i = 0; i < count_pixels(self); i++) self->rgba[i][ALPHA] = mask->rgba[i][channel];
}

void model_picture_make_opaque(model_picture *self) {
    for (size_t i = 0; i < count_pixels(self); i++) self->rgba[i][ALPHA] = UINT8_MAX;
}

bool model_picture_has_gaps(const model_picture *self) {
    bool has_clear = false, has_opaque = false;
    for (size_t i = 0; i < count_pixels(self); i++) {
        has_clear |= self->rgba[i][ALPHA] <= ALL_BUT_CLEAR;
        has_opaque |= self->rgba[i][ALPHA] >= ALL_BUT_OPAQUE;
    }
    return has_clear && has_opaque;
}

static void measure_mean(const model_picture *self, uint8_t out[3]) {
    uint64_t sums[3] = {0}, weight = 0;
    for (size_t i = 0; i < count_pixels(self); i++) {
        weight += self->rgba[i][ALPHA];
        for (int c = 0; c < 3; c++) sums[c] += (uint64_t)self->rgba[i][c] * self->rgba[i][ALPHA];
    }
    for (int c = 0; c < 3; c++) out[c] = (uint8_t)(sums[c] / MAX(weight, 1));
}

void model_picture_color_gaps(model_picture *self) {
    uint8_t mean[3];
    measure_mean(self, mean);
    for (size_t i = 0; i < count_pixels(self); i++) {
        uint8_t *pixel = self->rgba[i];
        int sum = pixel[0] + pixel[1] + pixel[2];
        if (!pixel[ALPHA] && (!sum || sum == 3 * UINT8_MAX)) memcpy(pixel, mean, sizeof mean);
    }
}

bool model_picture_looks_like_normals(const model_picture *self) {
    uint8_t mean[3];
    measure_mean(self, mean);
    return abs(mean[0] - 128) < 32 && abs(mean[1] - 128) < 32 && mean[2] > 192;
}
