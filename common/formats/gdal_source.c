/* One file that GDAL can read. */
#include "formats/color_heights.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "formats/gdal_files.h"
#include "formats/gdal_layout.h"
#include "formats/no_data_source.h"
#include "formats/photo_source.h"

#include <math.h>
#include <string.h>

enum { PROBED_ROWS = 48, PROBED_COLUMNS = 4096 };
#define SMOOTH_ENOUGH 0.5
#define SHARP_TURN 64 /* eight indices up and eight down */

typedef struct gdal_source {
    grid_source base;
    GDALDatasetH dataset;
    mirroring mirror;
    bool has_signed_bytes;
    GDALRasterBandH presence; /* 0 where there is no data; may be NULL */

    bool is_color;
    height_encoding encoding;
    int bands[4]; /* for red, green, blue and alpha; 0 for an opaque alpha */
    GDALColorTableH palette;
    float largest;
} gdal_source;

static status read_band(gdal_source *self, GDALRasterBandH band, rect window, float *out, fault *why) {
    int width = window.x1 - window.x0, height = window.y1 - window.y0;
    /* Negative strides make GDAL write a mirrored file the right way round. */
    GSpacing sample_bytes = sizeof *out, row_bytes = sample_bytes * width;
    if (self->mirror.south_row_first) {
        window.y0 = self->base.info.height - window.y1;
        out += (size_t)width * (size_t)(height - 1);
        row_bytes = -row_bytes;
    }
    if (self->mirror.east_column_first) {
        window.x0 = self->base.info.width - window.x1;
        out += width - 1;
        sample_bytes = -sample_bytes;
    }
    CPLErrorReset();
    CPLErr result = GDALRasterIOEx(band, GF_Read, window.x0, window.y0, width, height, out, width, height, GDT_Float32,
                                   sample_bytes, row_bytes, NULL);
    return result == CE_None ? STATUS_OK : gdal_files_fail_as_damaged(self->base.name, why);
}

static pixel look_up(GDALColorTableH palette, float index) {
    const GDALColorEntry *entry = GDALGetColorEntry(palette, (int)clamp(index, 0, UINT16_MAX));
    return entry ? (pixel){{entry->c1, entry->c2, entry->c3, entry->c4}} : (pixel){{0}};
}

/* One row of a window. `scratch` has room for it. */
static status read_pixels(gdal_source *self, rect row, float *scratch, pixel *out, fault *why) {
    size_t count = rect_count(row);
    for (int c = 0; c < (self->palette ? 1 : 4); c++) {
        if (self->bands[c]) TRY(read_band(self, GDALGetRasterBand(self->dataset, self->bands[c]), row, scratch, why));
        for (size_t i = 0; i < count; i++) {
            if (self->palette)
                out[i] = look_up(self->palette, scratch[i]);
            else
                out[i].channels[c] = self->bands[c] ? scratch[i] : self->largest;
        }
    }
    return STATUS_OK;
}

static status read_colors(gdal_source *self, rect window, float *out, fault *why) {
    size_t width = (size_t)(window.x1 - window.x0);
    SCOPED_MEMORY pixel *pixels = memory_alloc(width, sizeof *pixels);
    for (int32_t y = window.y0; y < window.y1; y++, out += width) {
        TRY(read_pixels(self, (rect){window.x0, y, window.x1, y + 1}, out, pixels, why));
        for (size_t i = 0; i < width; i++) out[i] = color_heights_decode(self->encoding, pixels[i], self->largest);
    }
    return STATUS_OK;
}

static status remove_absent(gdal_source *self, rect window, float *out, fault *why) {
    size_t count = rect_count(window);
    SCOPED_MEMORY float *presence = memory_alloc(count, sizeof *presence);
    TRY(read_band(self, self->presence, window, presence, why));
    for (size_t i = 0; i < count; i++) out[i] = presence[i] != 0 ? out[i] : NAN;
    return STATUS_OK;
}

static status read_window(grid_source *base, rect window, float *out, fault *why) {
    gdal_source *self = (gdal_source *)base;
    TRY(self->is_color ? read_colors(self, window, out, why)
                       : read_band(self, GDALGetRasterBand(self->dataset, 1), window, out, why));
    if (self->presence) TRY(remove_absent(self, window, out, why));
    for (size_t i = 0, count = self->has_signed_bytes ? rect_count(window) : 0; i < count; i++)
        out[i] -= out[i] > INT8_MAX ? 256 : 0;
    return STATUS_OK;
}

static void release(grid_source *base) {
    GDALClose(((gdal_source *)base)->dataset);
}

static no_data_desc find_marks(const gdal_source *self) {
    int has_mark = 0;
    double mark = GDALGetRasterNoDataValue(GDALGetRasterBand(self->dataset, 1), &has_mark);
    if (color_heights_is_code(self->encoding)) return color_heights_find_marks(self->encoding, &self->base.info);
    return (no_data_desc){has_mark && !self->is_color, self->has_signed_bytes && mark > INT8_MAX ? mark - 256 : mark,
                          self->presence != NULL, .is_complete = strcmp(self->base.format, "Terragen") == 0};
}

/* Surveys and map tiles mark missing data by transparency or a mask. In a game tool's heightmap, alpha means nothing.
 */
static void find_presence(gdal_source *self) {
    GDALRasterBandH first = GDALGetRasterBand(self->dataset, 1);
    if (self->encoding == ENCODING_ALPHA || !(self->base.has_layout || color_heights_is_code(self->encoding))) return;
    if (self->bands[3])
        self->presence = GDALGetRasterBand(self->dataset, self->bands[3]);
    else if (GDALGetMaskFlags(first) == GMF_PER_DATASET)
        self->presence = GDALGetMaskBand(first);
}

/* Transparent pixels may have any colour, so each is judged as the opaque one before it. */
static void cover_transparent(pixel *pixels, size_t count) {
    size_t opaque = 0;
    while (opaque < count && pixels[opaque].channels[3] == 0) opaque++;
    for (size_t i = 0; i < count && opaque < count; i++) {
        if (pixels[i].channels[3] != 0) opaque = i;
        pixels[i] = pixels[opaque];
    }
}

/* A photograph's indices jump about, and turn back, even where its colours hardly change. */
static bool are_smooth_indices(const float *indices, size_t count, int32_t width) {
    size_t sharp_turns = 0;
    for (size_t i = 2; i < count; i++) {
        float before = indices[i - 1] - indices[i - 2], after = indices[i] - indices[i - 1];
        if (i % (size_t)width >= 2 && before * after < -SHARP_TURN) sharp_turns++;
    }
    return sharp_turns <= count / 200 && samples_roughness(indices, indices + 1, count - 1) < SMOOTH_ENOUGH;
}

/* Where a palette's colours are no heights, its indices may be: some tools tint a heightmap that way. */
static status probe_colors(gdal_source *self, bool *indices_are_smooth, fault *why) {
    const raster_info *info = &self->base.info;
    int32_t width = MIN(info->width, PROBED_COLUMNS), rows = MIN(info->height, PROBED_ROWS);
    size_t count = (size_t)width * (size_t)rows;
    SCOPED_MEMORY pixel *pixels = memory_alloc(count, sizeof *pixels);
    SCOPED_MEMORY float *first_band = memory_alloc(count, sizeof *first_band);
    for (int32_t i = 0; i < rows; i++) {
        int32_t x = (info->width - width) / 2, y = (int32_t)((int64_t)i * info->height / rows);
        TRY(read_pixels(self, (rect){x, y, x + width, y + 1}, first_band + i * width, pixels + i * width, why));
    }
    cover_transparent(pixels, count);
    const char *coding = GDALGetMetadataItem(self->dataset, "COMPRESSION_REVERSIBILITY", "IMAGE_STRUCTURE");
    bool is_lossy = strcmp(self->base.format, "JPEG") == 0 || (coding && strcmp(coding, "LOSSY") == 0);
    self->encoding = color_heights_detect(pixels, count, (size_t)width, self->largest == 255 && !is_lossy);
    *indices_are_smooth = self->palette && (info->bits < 4 || are_smooth_indices(first_band, count, width));
    return STATUS_OK;
}

static void find_channels(gdal_source *self, const elevation_request *request) {
    int count = GDALGetRasterCount(self->dataset);
    GDALRasterBandH first = GDALGetRasterBand(self->dataset, 1);
    GDALDataType type = GDALGetRasterDataType(first);
    bool has_rgb = count >= 3 && (GDALGetRasterColorInterpretation(first) == GCI_RedBand ||
                                  (request->takes_bands_as_colors && (type == GDT_Byte || type == GDT_UInt16)));
    bool has_alpha =
        count > 1 && GDALGetRasterColorInterpretation(GDALGetRasterBand(self->dataset, count)) == GCI_AlphaBand;
    memcpy(self->bands, (int[]){1, has_rgb ? 2 : 1, has_rgb ? 3 : 1, has_alpha ? count : 0}, sizeof self->bands);
    /* On a map, a palette only tints the heights. */
    if (!self->base.has_layout) self->palette = GDALGetRasterColorTable(first);
    self->is_color = has_rgb || self->palette;
    self->largest = self->palette ? 255 : self->base.info.bits ? ldexpf(1, self->base.info.bits) - 1 : 1;
}

static status choose_encoding(gdal_source *self, const elevation_request *request, fault *why) {
    find_channels(self, request);
    self->encoding = !request->encoding && request->rgb_step_m > 0 ? ENCODING_TERRAIN_RGB : request->encoding;
    if (color_heights_is_code(self->encoding) && (!self->is_color || self->largest != 255)) {
        return FAIL(why, STATUS_INVALID, "%s is not an 8-bit colour picture, which that encoding needs",
                    self->base.name);
    }
    self->is_color |= self->encoding != ENCODING_AUTO || (request->is_mask && self->bands[3]);
    if (self->encoding == ENCODING_ALPHA && !self->bands[3] && !self->palette) {
        return FAIL(why, STATUS_INVALID, "%s has no alpha channel; choose another encoding", self->base.name);
    }
    if (self->is_color && self->encoding == ENCODING_AUTO && !request->is_mask) {
        bool indices_are_smooth;
        TRY(probe_colors(self, &indices_are_smooth, why));
        if (self->encoding == ENCODING_AUTO && !indices_are_smooth) return color_heights_refuse(self->base.name, why);
        self->is_color = self->encoding != ENCODING_AUTO;
        if (!self->is_color) grid_source_note(&self->base, "palette indices taken as heights");
    }
    if (self->is_color && self->palette) {
        self->base.info.bits = 8;
        self->base.info.scale = 1.0 / 255;
    }
    color_heights_describe(self->encoding, request, &self->base);
    return STATUS_OK;
}

static status describe(gdal_source *self, const gdal_claims *claims, const elevation_request *request, fault *why) {
    raster_info *info = &self->base.info;
    bool has_bands = GDALGetRasterCount(self->dataset) > 0;
    info->width = has_bands ? GDALGetRasterXSize(self->dataset) : 0;
    info->height = GDALGetRasterYSize(self->dataset);
    TRY(grid_source_check_size(self->base.name, info->width, info->height, why));
    TRY(gdal_layout_read(self->dataset, claims, request, &self->base, &self->mirror, why));
    TRY(choose_encoding(self, request, why));
    self->has_signed_bytes = !self->is_color && gdal_layout_has_signed_bytes(GDALGetRasterBand(self->dataset, 1));
    find_presence(self);
    return STATUS_OK;
}

status gdal_source_open(GDALDatasetH dataset, const char *path, const gdal_claims *claims,
                        const elevation_request *request, grid_source **out, fault *why) {
    if (request->is_photo) return photo_source_open(dataset, path, request, out, why);
    GDALDriverH driver = GDALGetDatasetDriver(dataset);
    const char *format = claims->format ? claims->format : driver ? GDALGetDriverShortName(driver) : "VRT";
    gdal_source *self = grid_source_create(sizeof *self, path, format, read_window, release);
    self->dataset = dataset;
    grid_source *source = NULL;
    TRY(grid_source_finish(&self->base, describe(self, claims, request, why), &source));
    no_data_desc marks = find_marks(self);
    source = no_data_source_create(source, &marks, request);
    if (source->skew_x != 0 || source->skew_y != 0) return warped_source_open(source, source->crs, false, out, why);
    *out = source;
    return STATUS_OK;
}
