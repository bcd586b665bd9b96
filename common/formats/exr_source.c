/* One OpenEXR file, which Debian's GDAL cannot read. Its library decodes the whole image at once. */
#include "formats/color_heights.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

#include <math.h>
#include <tinyexr.h>

enum { PROBED_PIXELS = 65536 };

typedef struct exr_source {
    grid_source base;
    float *samples;
} exr_source;

typedef struct exr_image {
    EXRHeader header;
    EXRImage image;
    int channels[4]; /* for red, green, blue and alpha; -1 for an opaque alpha */
} exr_image;

static status read_window(grid_source *base, rect window, float *out, fault *why) {
    (void)why;
    for (int32_t y = window.y0; y < window.y1; y++) {
        const float *row = ((exr_source *)base)->samples + (size_t)y * (size_t)base->info.width;
        for (int32_t x = window.x0; x < window.x1; x++) *out++ = row[x];
    }
    return STATUS_OK;
}

static void release(grid_source *base) {
    free(((exr_source *)base)->samples);
}

static status fail_to_read(const char *path, const char *reason, fault *why) {
    fault_write(why,
                "%s is damaged, cut short, or compressed in a way that cannot be read (%s); save it with ZIP or PIZ",
                path, reason ? reason : "no reason given");
    FreeEXRErrorMessage(reason);
    return STATUS_DAMAGED;
}

static int find_channel(const EXRHeader *header, const char *name, int otherwise) {
    for (int i = 0; i < header->num_channels; i++) {
        if (text_same(header->channels[i].name, name)) return i;
    }
    return otherwise;
}

static status load(const char *path, exr_image *out, fault *why) {
    EXRVersion version;
    const char *reason = NULL;
    if (ParseEXRVersionFromFile(&version, path) != TINYEXR_SUCCESS ||
        ParseEXRHeaderFromFile(&out->header, &version, path, &reason) != TINYEXR_SUCCESS) {
        return fail_to_read(path, reason, why);
    }
    EXRHeader *header = &out->header;
    int64_t width = (int64_t)header->data_window.max_x - header->data_window.min_x + 1;
    int64_t height = (int64_t)header->data_window.max_y - header->data_window.min_y + 1;
    TRY(grid_source_check_size(path, width, height, why));
    if (MAX(width, height) > WHOLE_IMAGE_MAX_SIDE ||
        width * height * header->num_channels > 4LL * WHOLE_IMAGE_MAX_SIDE * WHOLE_IMAGE_MAX_SIDE) {
        return FAIL(why, STATUS_LIMIT, "%s is past the limit for EXR, %d samples a side; save it as TIFF", path,
                    WHOLE_IMAGE_MAX_SIDE);
    }
    for (int i = 0; i < header->num_channels; i++) {
        if (header->pixel_types[i] == TINYEXR_PIXELTYPE_UINT) {
            return FAIL(why, STATUS_INVALID, "%s has an integer channel; save it with float channels", path);
        }
        header->requested_pixel_types[i] = TINYEXR_PIXELTYPE_FLOAT;
    }
    header->line_order = 0; /* each block says where it lies, but the library would mirror them by this */
    int grey = find_channel(header, "R", find_channel(header, "Y", header->num_channels - 1));
    const int channels[] = {grey, find_channel(header, "G", grey), find_channel(header, "B", grey),
                            find_channel(header, "A", -1)};
    for (int c = 0; c < 4; c++) out->channels[c] = channels[c];
    if (LoadEXRImageFromFile(&out->image, header, path, &reason) == TINYEXR_SUCCESS) return STATUS_OK;
    InitEXRImage(&out->image); /* after some failures the library has freed a part, and left the pointer behind */
    return fail_to_read(path, reason, why);
}

static pixel pixel_at(const exr_image *self, unsigned char *const *planes, size_t index) {
    pixel color = {{0, 0, 0, 1}};
    for (int c = 0; c < 4; c++) {
        if (self->channels[c] >= 0) color.channels[c] = ((const float *)(const void *)planes[self->channels[c]])[index];
    }
    return color;
}

/* A file of scanlines counts as one tile. Returns how many of its pixels went into `probe`. */
static size_t convert(const exr_image *self, height_encoding encoding, float *out, pixel *probe) {
    const EXRImage *image = &self->image;
    EXRTile whole = {.width = image->width, .height = image->height, .images = image->images};
    size_t probed = 0, every = (size_t)image->width * (size_t)image->height / PROBED_PIXELS + 1, seen = 0;
    int stride = image->tiles ? self->header.tile_size_x : image->width;
    for (int t = 0; t < (image->tiles ? image->num_tiles : 1); t++) {
        const EXRTile *tile = image->tiles ? &image->tiles[t] : &whole;
        int64_t left = (int64_t)tile->offset_x * stride, top = (int64_t)tile->offset_y * self->header.tile_size_y;
        for (int64_t i = 0; left >= 0 && top >= 0 && i < (int64_t)tile->width * tile->height; i++) {
            int64_t x = i % tile->width, y = i / tile->width;
            if (left + x >= image->width || top + y >= image->height) continue;
            pixel color = pixel_at(self, tile->images, (size_t)(y * stride + x));
            out[(top + y) * image->width + left + x] = color_heights_decode(encoding, color, 1);
            if (seen++ % every == 0 && probed < PROBED_PIXELS) probe[probed++] = color;
        }
    }
    return probed;
}

static status take_samples(exr_source *self, const exr_image *loaded, const elevation_request *request, fault *why) {
    raster_info *info = &self->base.info;
    *info = (raster_info){loaded->image.width, loaded->image.height, .scale = 1, .meaning = SAMPLES_ARE_EITHER};
    bool must_be_grey = request->encoding < ENCODING_RED && !request->is_mask;
    self->samples = memory_alloc((size_t)info->width * (size_t)info->height, sizeof *self->samples);
    SCOPED_MEMORY pixel *probe = memory_alloc(PROBED_PIXELS, sizeof *probe);
    size_t probed = convert(loaded, must_be_grey ? ENCODING_RED : request->encoding, self->samples, probe);

    /* Game engines save heights in red alone. */
    bool only_red = true;
    for (size_t i = 0; i < probed; i++) only_red &= probe[i].channels[1] == 0 && probe[i].channels[2] == 0;
    bool usable = !must_be_grey || only_red || color_heights_detect(probe, probed, 1, false) == ENCODING_RED;
    return usable ? STATUS_OK : color_heights_refuse(self->base.name, why);
}

status exr_source_open(const char *path, const elevation_request *request, grid_source **out, fault *why) {
    exr_source *self = grid_source_create(sizeof *self, path, "EXR", read_window, release);
    exr_image loaded;
    InitEXRHeader(&loaded.header);
    InitEXRImage(&loaded.image);
    status result = load(path, &loaded, why);
    if (result == STATUS_OK) result = take_samples(self, &loaded, request, why);
    FreeEXRImage(&loaded.image);
    FreeEXRHeader(&loaded.header);
    TRY(grid_source_finish(&self->base, result, out));
    *out = no_data_source_create(*out, &(no_data_desc){0}, request);
    return STATUS_OK;
}
