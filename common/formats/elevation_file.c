#include "formats/elevation_file.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/gdal_access.h"
#include "formats/map_crs.h"

#include <gdal.h>
#include <math.h>
#include <string.h>

#define FOOT_M 0.3048
#define SURVEY_FOOT_M (1200.0 / 3937)
#define LARGEST_SAMPLE 1e9f /* anything beyond is some tool's mark for no-data, declared or not */

struct elevation_file {
    char *path;
    GDALDatasetH dataset;
    GDALRasterBandH band;
    elevation_facts facts;
    buffer crs, assumed;
    bool south_row_first, east_column_first;
};

static void assume(elevation_file *self, const char *what) {
    buffer_print(&self->assumed, "%s%s", self->assumed.size ? ", " : "", what);
}

static status check_shape(elevation_file *self, fault *why) {
    int width = self->facts.width, height = self->facts.height, bands = GDALGetRasterCount(self->dataset);
    if (bands < 1 || width < 2 || height < 2) {
        return FAIL(why, STATUS_INVALID, "%s is too small: a heightmap needs at least 2 x 2 samples", self->path);
    }
    if (width > RASTER_MAX_SIDE || height > RASTER_MAX_SIDE) {
        return FAIL(why, STATUS_LIMIT, "%s has %d x %d samples, and the limit is %d a side; split it", self->path,
                    width, height, RASTER_MAX_SIDE);
    }
    self->band = GDALGetRasterBand(self->dataset, 1);
    GDALColorInterp colour = GDALGetRasterColorInterpretation(self->band);
    if (colour == GCI_RedBand || colour == GCI_PaletteIndex) {
        return FAIL(why, STATUS_UNSUPPORTED, "%s is a %s image; save the heights as one grey channel", self->path,
                    colour == GCI_RedBand ? "colour" : "palette");
    }
    return STATUS_OK;
}

/* Returns the metres in the map's own unit of length, which is also that of heights that declare none. */
static double read_layout(elevation_file *self, const double *transform) {
    elevation_facts *facts = &self->facts;
    self->south_row_first = transform[5] > 0;
    self->east_column_first = transform[1] < 0;
    double step_x = fabs(transform[1]), step_y = fabs(transform[5]);
    double west = MIN(transform[0], transform[0] + transform[1] * facts->width);
    double north = MAX(transform[3], transform[3] + transform[5] * facts->height);
    int32_t centre_column = facts->width / 2, centre_row = facts->height / 2;
    double x = west + (centre_column + 0.5) * step_x, y = north - (centre_row + 0.5) * step_y;

    OGRSpatialReferenceH crs = GDALGetSpatialRef(self->dataset);
    bool looks_like_degrees = !crs && step_x < 0.01 && fabs(x) <= 360 && fabs(y) <= 90;
    map_scale scale = looks_like_degrees ? map_scale_of_degrees(y) : map_scale_at(crs, x, y);
    if (looks_like_degrees) assume(self, "cell size taken as degrees");
    facts->spacing_x_m = step_x * scale.x_m;
    facts->spacing_y_m = step_y * scale.y_m;
    facts->on_a_map = looks_like_degrees || scale.on_the_globe;
    if (scale.true_metres && map_crs_name(crs, &self->crs)) {
        facts->crs = buffer_text(&self->crs);
        facts->centre_easting = x;
        facts->centre_northing = y;
    }
    return scale.unit_m;
}

/* 0 where the unit is missing or unknown. */
static double declared_unit_m(const char *unit) {
    static const char *const metres[] = {"m", "metre", "meter", "metres", "meters", NULL};
    static const char *const feet[] = {"ft", "foot", "feet", "international foot", NULL};
    static const char *const survey_feet[] = {"US survey foot", "ftUS", "us-ft", "Foot_US", NULL};
    if (text_find_choice(metres, unit) >= 0) return 1;
    if (text_find_choice(feet, unit) >= 0) return FOOT_M;
    if (text_find_choice(survey_feet, unit) >= 0) return SURVEY_FOOT_M;
    return text_same(unit, "cm") ? 0.01 : 0;
}

static void read_meaning(elevation_file *self, bool has_layout, double map_unit_m) {
    elevation_facts *facts = &self->facts;
    double unit_m = declared_unit_m(GDALGetRasterUnitType(self->band));
    double scale = GDALGetRasterScale(self->band, NULL), offset = GDALGetRasterOffset(self->band, NULL);
    GDALDataType type = GDALGetRasterDataType(self->band);
    bool has_unit = unit_m > 0 || has_layout || scale != 1 || offset != 0;

    facts->scale = 1;
    if (!has_unit && (type == GDT_Byte || type == GDT_UInt16)) {
        const char *declared_bits = GDALGetMetadataItem(self->band, "NBITS", "IMAGE_STRUCTURE");
        double bits;
        if (!declared_bits || !text_to_number(declared_bits, &bits)) bits = GDALGetDataTypeSizeBits(type);
        facts->meaning = SAMPLES_ARE_FRACTIONS;
        facts->scale = 1.0 / ((1 << (int)clamp(bits, 1, 16)) - 1);
    } else if (!has_unit && GDALDataTypeIsFloating(type)) {
        facts->meaning = SAMPLES_ARE_EITHER;
    } else {
        if (unit_m == 0 && map_unit_m != 1) assume(self, "heights taken to be in the map's unit");
        if (unit_m == 0) unit_m = map_unit_m;
        facts->scale = scale * unit_m;
        facts->offset = offset * unit_m;
    }
}

static status read_facts(elevation_file *self, fault *why) {
    elevation_facts *facts = &self->facts;
    *facts = (elevation_facts){.width = GDALGetRasterXSize(self->dataset),
                               .height = GDALGetRasterYSize(self->dataset),
                               .spacing_x_m = 1,
                               .spacing_y_m = 1,
                               .format = GDALGetDriverShortName(GDALGetDatasetDriver(self->dataset))};
    TRY(check_shape(self, why));
    double transform[6];
    bool has_layout = GDALGetGeoTransform(self->dataset, transform) == CE_None;
    if (has_layout && (transform[2] != 0 || transform[4] != 0)) {
        return FAIL(why, STATUS_UNSUPPORTED, "%s has a turned grid; make it north-up with gdalwarp", self->path);
    }
    read_meaning(self, has_layout, has_layout ? read_layout(self, transform) : 1);
    facts->assumed = buffer_text(&self->assumed);
    bool usable = facts->spacing_x_m > 0 && facts->spacing_y_m > 0 &&
                  isfinite(facts->spacing_x_m + facts->spacing_y_m + facts->scale + facts->offset);
    return usable ? STATUS_OK : FAIL(why, STATUS_INVALID, "%s declares an impossible cell size or scale", self->path);
}

status elevation_file_open(const char *path, elevation_file **out, fault *why) {
    TRY(gdal_check_path(path, why));
    TRY(file_check_readable(path, why));
    gdal_start();
    GDALDatasetH dataset = GDALOpenEx(path, GDAL_OF_RASTER | GDAL_OF_READONLY, NULL, NULL, NULL);
    if (!dataset && CPLGetLastErrorNo() != CPLE_None) {
        return FAIL(why, STATUS_DAMAGED, "%s is damaged or cut short (%s)", path, gdal_reason());
    }
    if (!dataset) {
        return FAIL(why, STATUS_UNSUPPORTED,
                    "%s is not an elevation file; expected GeoTIFF, .hgt, .asc, ENVI, BIL, Terragen or a grey image",
                    path);
    }
    elevation_file *self = memory_alloc(1, sizeof *self);
    self->path = memory_copy_text(path);
    self->dataset = dataset;
    status result = read_facts(self, why);
    if (result == STATUS_OK)
        *out = self;
    else
        elevation_file_close(self);
    return result;
}

void elevation_file_close(elevation_file *self) {
    if (!self) return;
    GDALClose(self->dataset);
    buffer_free(&self->crs);
    buffer_free(&self->assumed);
    free(self->path);
    free(self);
}

const elevation_facts *elevation_file_facts(const elevation_file *self) {
    return &self->facts;
}

status elevation_file_read(elevation_file *self, int32_t first_row, int32_t row_count, float *out, fault *why) {
    int width = self->facts.width;
    size_t count = (size_t)width * (size_t)row_count;

    /* Negative strides make GDAL write a mirrored file the right way round. */
    GSpacing sample_bytes = sizeof *out, row_bytes = sample_bytes * width;
    float *start =
        out + (self->south_row_first ? count - (size_t)width : 0) + (self->east_column_first ? width - 1 : 0);
    if (self->south_row_first) first_row = self->facts.height - first_row - row_count;
    if (GDALRasterIOEx(self->band, GF_Read, 0, first_row, width, row_count, start, width, row_count, GDT_Float32,
                       self->east_column_first ? -sample_bytes : sample_bytes,
                       self->south_row_first ? -row_bytes : row_bytes, NULL) != CE_None) {
        return FAIL(why, STATUS_DAMAGED, "%s is damaged or cut short (%s)", self->path, gdal_reason());
    }

    int has_mark = 0;
    double declared = GDALGetRasterNoDataValue(self->band, &has_mark);
    float mark = has_mark && fabs(declared) < LARGEST_SAMPLE ? (float)declared : NAN;
    for (size_t i = 0; i < count; i++) out[i] = out[i] != mark && fabsf(out[i]) < LARGEST_SAMPLE ? out[i] : NAN;
    return STATUS_OK;
}

bool elevation_same_crs(const char *a, const char *b) {
    OGRSpatialReferenceH first = map_crs_open(a), second = map_crs_open(b);
    bool same = first && second && OSRIsSame(first, second);
    OSRDestroySpatialReference(first);
    OSRDestroySpatialReference(second);
    return same;
}
