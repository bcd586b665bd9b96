#include "formats/photo_source.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "formats/gdal_files.h"
#include "formats/gdal_gaps.h"
#include "formats/photo_border.h"
#include "formats/photo_sample.h"

enum { ALPHA = 3, PROBED_ROWS = 32, PROBED_COLUMNS = 1024, PROBED_SAMPLES = PROBED_ROWS * PROBED_COLUMNS };
enum { PROBE_STAGGER = 13 };   /* shares no factor with PROBED_ROWS */
enum { LOSSY_TOLERANCE = 12 }; /* levels by which JPEG blurs an empty border */

typedef struct photo_source {
    grid_source base;
    GDALDatasetH dataset;
    mirroring mirror;
    int bands[3];          /* red, green and blue; all the same for grey */
    GDALRasterBandH alpha; /* or a mask, or NULL */
    float color_scale, alpha_scale;
    float *palette; /* a sample for each index, or NULL */
    int palette_size;
} photo_source;

static GDALRasterBandH band_of(const photo_source *self, int number) {
    return GDALGetRasterBand(self->dataset, number);
}

/* One channel after the other, in the file's own order of rows and columns. */
static status read_levels(photo_source *self, rect window, float *out, fault *why) {
    int width = window.x1 - window.x0, height = window.y1 - window.y0;
    int x = self->mirror.east_column_first ? self->base.info.width - window.x1 : window.x0,
        y = self->mirror.south_row_first ? self->base.info.height - window.y1 : window.y0;
    CPLErrorReset();
    CPLErr result = GDALDatasetRasterIO(self->dataset, GF_Read, x, y, width, height, out, width, height, GDT_Float32,
                                        self->bands[0] == self->bands[1] ? 1 : 3, self->bands, 0, 0, 0);
    if (result == CE_None && self->alpha)
        result = GDALRasterIO(self->alpha, GF_Read, x, y, width, height, out + ALPHA * rect_count(window), width,
                              height, GDT_Float32, 0, 0);
    return result == CE_None ? STATUS_OK : gdal_files_fail_as_damaged(self->base.name, why);
}

static void pack_row(const photo_source *self, const float *red, size_t plane, size_t width, float *out) {
    const float *green = self->bands[0] == self->bands[1] ? red : red + plane, *blue = green + (green - red);
    for (size_t x = 0; x < width; x++) {
        uint32_t alpha = self->alpha ? photo_level(red[ALPHA * plane + x] * self->alpha_scale) : UINT8_MAX;
        out[x] = photo_sample_pack(photo_level(red[x] * self->color_scale), photo_level(green[x] * self->color_scale),
                                   photo_level(blue[x] * self->color_scale), isnan(red[x]) ? 0 : alpha);
    }
    for (size_t x = 0; self->palette && x < width; x++) {
        if (!isnan(out[x])) out[x] = self->palette[(int)clamp(red[x], 0, self->palette_size - 1)];
    }
    for (size_t x = 0; self->mirror.east_column_first && x < width / 2; x++) {
        float west = out[width - 1 - x];
        out[width - 1 - x] = out[x], out[x] = west;
    }
}

static status read_window(grid_source *base, rect window, float *out, fault *why) {
    photo_source *self = (photo_source *)base;
    size_t width = (size_t)(window.x1 - window.x0), height = (size_t)(window.y1 - window.y0);
    SCOPED_MEMORY float *levels = memory_alloc(4 * width * height, sizeof *levels);
    TRY(read_levels(self, window, levels, why));
    for (size_t y = 0; y < height; y++)
        pack_row(self, levels + y * width, width * height, width,
                 out + (self->mirror.south_row_first ? height - 1 - y : y) * width);
    return STATUS_OK;
}

static void release(grid_source *base) {
    GDALClose(((photo_source *)base)->dataset);
    free(((photo_source *)base)->palette);
}

/* Fills PROBED_SAMPLES from all over the band, without its declared mark. Returns how many. Damage is left for the real
 * reading to report. */
static size_t probe(const photo_source *self, GDALRasterBandH band, float *out) {
    const raster_info *info = &self->base.info;
    int has_mark = 0, rows = MIN(info->height, PROBED_ROWS), columns = MIN(info->width, PROBED_COLUMNS);
    float mark = (float)GDALGetRasterNoDataValue(band, &has_mark), row[PROBED_COLUMNS];
    size_t count = 0;
    for (int64_t i = 0; i < rows; i++) {
        /* The rows are staggered, since a tile at the rim of a survey may be empty but for one side. */
        int west = (int)(i * PROBE_STAGGER % PROBED_ROWS * (info->width - columns) / (PROBED_ROWS - 1)),
            y = (int)((2 * i + 1) * info->height / (2 * rows));
        if (GDALRasterIO(band, GF_Read, west, y, columns, 1, row, columns, 1, GDT_Float32, 0, 0) != CE_None) break;
        for (int x = 0; x < columns; x++) {
            if (!has_mark || row[x] != mark) out[count++] = row[x];
        }
    }
    return count;
}

static float full_level(GDALRasterBandH band) {
    GDALDataType type = GDALGetRasterDataType(band);
    const char *stated = GDALGetMetadataItem(band, "NBITS", "IMAGE_STRUCTURE");
    int64_t bits = stated ? strtol(stated, NULL, 10) : GDALGetDataTypeSizeBits(type) - GDALDataTypeIsSigned(type);
    return GDALDataTypeIsFloating(type) ? 1 : ldexpf(1, (int)clamp_integer(bits, 1, 32)) - 1;
}

static bool is_format(const photo_source *self, const char *format) {
    return strcmp(self->base.format, format) == 0;
}

/* Surveys put 8, 11, 12 or 14 bits, or a reflectance out of 10,000, into 16 bits without saying so. */
static float find_white(const photo_source *self) {
    static const float whites[] = {1, 255, 2047, 4095, 10000, 16383, 65535};
    GDALRasterBandH first = band_of(self, self->bands[0]);
    if (GDALGetRasterDataType(first) == GDT_Byte || is_format(self, "PNG")) return full_level(first);
    SCOPED_MEMORY float *levels = memory_alloc(3 * PROBED_SAMPLES, sizeof *levels);
    size_t count = 0;
    for (int c = 0; c < 3; c++) count += probe(self, band_of(self, self->bands[c]), levels + count);
    for (size_t n = self->base.info.bits ? 1 : 0;; n++) {
        size_t brighter = 0;
        for (size_t i = 0; i < count; i++) brighter += levels[i] > whites[n];
        if (self->base.info.bits && whites[n] >= full_level(first)) return full_level(first);
        if (brighter <= count / 200 || n + 1 == COUNT_OF(whites)) return whites[n];
    }
}

/* Tools label any fourth band as alpha, also infrared. True alpha is mostly clear or opaque. */
static void choose_alpha(photo_source *self, GDALRasterBandH band, float white) {
    SCOPED_MEMORY float *levels = memory_alloc(PROBED_SAMPLES, sizeof *levels);
    bool is_sure = is_format(self, "PNG") || is_format(self, "WEBP");
    size_t count = is_sure ? 0 : probe(self, band, levels), between = 0;
    float opaque = full_level(band), highest = 0;
    for (size_t i = 0; i < count; i++) highest = MAX(levels[i], highest);
    if (highest == UINT8_MAX || highest == white) opaque = highest;
    size_t shown = 0;
    for (size_t i = 0; i < count; i++) shown += levels[i] != 0, between += levels[i] != 0 && levels[i] < opaque;
    if (between > shown / 2) {
        grid_source_note(&self->base, "the last band is taken as infrared, and left out");
        return;
    }
    self->alpha = band;
    self->alpha_scale = UINT8_MAX / opaque;
}

static void find_alpha(photo_source *self, float white) {
    for (int number = 2; number <= GDALGetRasterCount(self->dataset) && !self->alpha; number++) {
        if (GDALGetRasterColorInterpretation(band_of(self, number)) == GCI_AlphaBand)
            choose_alpha(self, band_of(self, number), white);
    }
    if (GDALGetMaskFlags(band_of(self, 1)) != GMF_PER_DATASET) return;
    self->alpha = GDALGetMaskBand(band_of(self, 1));
    self->alpha_scale = UINT8_MAX;
}

static void read_palette(photo_source *self, GDALColorTableH table) {
    int has_mark = 0;
    double mark = GDALGetRasterNoDataValue(band_of(self, 1), &has_mark);
    self->palette_size = MAX(GDALGetColorEntryCount(table), 1);
    self->palette = memory_alloc((size_t)self->palette_size, sizeof *self->palette);
    for (int i = 0; i < self->palette_size; i++) {
        const GDALColorEntry *entry = GDALGetColorEntry(table, i);
        self->palette[i] =
            !entry || (has_mark && mark == i)
                ? NAN
                : photo_sample_pack((uint8_t)entry->c1, (uint8_t)entry->c2, (uint8_t)entry->c3, (uint8_t)entry->c4);
    }
}

static status find_bands(photo_source *self, fault *why) {
    int count = GDALGetRasterCount(self->dataset);
    for (int c = 0; c < 3; c++) self->bands[c] = count >= 3 ? c + 1 : 1;
    int named[3] = {0};
    for (int number = count; number >= 1; number--) {
        GDALColorInterp meaning = GDALGetRasterColorInterpretation(band_of(self, number));
        if (meaning >= GCI_RedBand && meaning <= GCI_BlueBand) named[meaning - GCI_RedBand] = number;
    }
    if (named[0] && named[1] && named[2]) memcpy(self->bands, named, sizeof named);
    GDALDataType type = GDALGetRasterDataType(band_of(self, 1));
    if (count < 3 && type != GDT_Byte && type != GDT_UInt16)
        return FAIL(why, STATUS_INVALID, "%s holds heights or other measurements, not a photograph", self->base.name);
    GDALColorTableH table = count < 3 ? GDALGetRasterColorTable(band_of(self, 1)) : NULL;
    if (table) read_palette(self, table);
    self->base.content = count < 3 && !table ? GRID_OF_GREYS : GRID_OF_COLORS;
    return STATUS_OK;
}

static status describe(photo_source *self, const elevation_request *request, fault *why) {
    raster_info *info = &self->base.info;
    info->width = GDALGetRasterCount(self->dataset) ? GDALGetRasterXSize(self->dataset) : 0;
    info->height = GDALGetRasterYSize(self->dataset);
    if (MIN(info->width, info->height) < 2)
        return FAIL(why, STATUS_INVALID, "%s is too small: a photograph needs at least 2 x 2 pixels", self->base.name);
    TRY(grid_source_check_size(self->base.name, info->width, info->height, why));
    TRY(find_bands(self, why));
    TRY(gdal_layout_read(self->dataset, &(gdal_claims){0},
                         &(elevation_request){.is_mask = true, .reads_mask_map = true}, &self->base, &self->mirror,
                         why));
    self->base.range_low_m = self->base.range_high_m = 0;
    float white = find_white(self);
    if (white > UINT8_MAX || (info->bits > 8 && request->photo_white > 0)) white = MAX(white, request->photo_white);
    if (info->bits != 8 && !self->palette) grid_source_note(&self->base, "%.0f taken as white", white);
    *info = (raster_info){info->width, info->height, .scale = 1, .bits = info->bits, .high = white};
    self->color_scale = UINT8_MAX / white;
    find_alpha(self, white);
    return STATUS_OK;
}

static photo_border_desc find_border(const photo_source *self, const elevation_request *request) {
    const char *coding = GDALGetMetadataItem(self->dataset, "COMPRESSION", "IMAGE_STRUCTURE"),
               *loss = GDALGetMetadataItem(self->dataset, "COMPRESSION_REVERSIBILITY", "IMAGE_STRUCTURE");
    bool is_lossy = is_format(self, "JPEG") || (coding && strstr(coding, "JPEG")) || (loss && strstr(loss, "LOSSY"));
    photo_border_desc border = {BORDER_DECLARED, .white = UINT8_MAX / self->color_scale,
                                .tolerance = is_lossy ? LOSSY_TOLERANCE : 0};
    for (int c = 0; c < 3; c++) {
        int has_mark = request->no_data_rule == NO_DATA_VALUE;
        double mark = has_mark ? request->no_data : GDALGetRasterNoDataValue(band_of(self, self->bands[c]), &has_mark);
        border.rgb[c] = photo_level((float)mark * (self->palette ? 1 : self->color_scale));
        if (!has_mark || isnan(mark) || (self->palette && request->no_data_rule == NO_DATA_AUTO))
            border.kind = self->base.has_layout && !self->alpha ? BORDER_UNDECLARED : BORDER_NONE;
    }
    if (request->no_data_rule == NO_DATA_NONE) border.kind = BORDER_NONE;
    return border;
}

status photo_source_open(GDALDatasetH dataset, const char *path, const elevation_request *request, grid_source **out,
                         fault *why) {
    GDALDriverH driver = GDALGetDatasetDriver(dataset);
    photo_source *self =
        grid_source_create(sizeof *self, path, driver ? GDALGetDriverShortName(driver) : "VRT", read_window, release);
    self->dataset = dataset;
    grid_source *source = NULL;
    TRY(grid_source_finish(&self->base, describe(self, request, why), &source));
    source = photo_border_wrap(source, find_border(self, request));
    if (source->skew_x != 0 || source->skew_y != 0) return warped_source_open(source, source->crs, false, out, why);
    *out = source;
    return STATUS_OK;
}

status photo_source_open_file(const char *path, const elevation_request *request, grid_source **out, fault *why) {
    static const char *const drivers[] = {"GTiff", "JP2OpenJPEG", "JPEG", "PNG", "WEBP", "BMP", "TGA", "HFA", NULL};
    GDALDatasetH dataset = NULL;
    status result = gdal_gaps_open(path, drivers, &dataset, why);
    if (result == STATUS_UNSUPPORTED)
        return FAIL(why, STATUS_UNSUPPORTED,
                    "%s is not a photograph, or is cut short; expected TIFF, JPEG 2000, JPEG, PNG, WebP, BMP, TGA or "
                    "Erdas Imagine",
                    path);
    TRY(result);
    return photo_source_open(dataset, path, request, out, why);
}
