#include "formats/gdal_layout.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/gdal_access.h"
#include "formats/gdal_files.h"
#include "formats/map_crs.h"
#include "formats/no_data_source.h"

#include <cpl_string.h>
#include <math.h>
#include <string.h>

#define FOOT_M 0.3048
#define STANDARD_GRAVITY 9.80665
#define SURVEY_FOOT_M (1200.0 / 3937)
#define HIGHEST_GROUND_M 9000
#define HIGHEST_FRACTION 1.5
#define STRAIGHT_ENOUGH 0.01 /* of a sample, over the whole grid */
enum { PROBED_ROWS = 3, PROBED_COLUMNS = 256 };

typedef struct layout {
    GDALDatasetH dataset;
    GDALRasterBandH band;
    gdal_claims claims;
    OGRSpatialReferenceH crs; /* as the file has it; owned */
    bool is_picture;
    grid_source *source;
} layout;

/* What some samples are like, leaving out those that may mark missing data. */
typedef struct sample_summary {
    double highest, sum, steps, count;
    float codes[2]; /* the least and the greatest, leaving out only the declared mark */
} sample_summary;

double gdal_layout_unit_m(const char *unit) {
    static const struct {
        const char *part, *symbol;
        double metres;
    } units[] = {{"survey", "ftUS", SURVEY_FOOT_M},
                 {"foot_us", "us-ft", SURVEY_FOOT_M},
                 {"feet_us", "sft", SURVEY_FOOT_M},
                 {"foot", "ft", FOOT_M},
                 {"feet", "ft", FOOT_M},
                 {"fathom", "fath", 6 * FOOT_M},
                 {"kilomet", "km", 1000},
                 {"decimet", "dm", 0.1},
                 {"centimet", "cm", 0.01},
                 {"millimet", "mm", 0.001},
                 {"m**2 s**-2", "m2 s-2", 1 / STANDARD_GRAVITY}, /* geopotential, as weather models give the ground */
                 {"metre", "m", 1},
                 {"meter", "m", 1}};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (text_same(unit, units[i].symbol) || text_contains(unit, units[i].part)) return units[i].metres;
    }
    return 0;
}

bool gdal_layout_has_signed_bytes(GDALRasterBandH band) {
    const char *type = GDALGetMetadataItem(band, "PIXELTYPE", "IMAGE_STRUCTURE");
    return GDALGetRasterDataType(band) == GDT_Byte && type && text_same(type, "SIGNEDBYTE");
}

/* The middle of some rows, spread evenly, until a sample is higher than `enough`. Damage is left for the real reading
 * to report. */
static sample_summary summarize(const layout *self, int32_t rows, int32_t columns, double enough) {
    const raster_info *info = &self->source->info;
    rows = MIN(rows, info->height), columns = MIN(columns, info->width);
    int has_mark = 0;
    float mark = (float)GDALGetRasterNoDataValue(self->band, &has_mark),
          *row = memory_alloc((size_t)columns, sizeof *row);
    sample_summary seen = {.codes = {INFINITY, -INFINITY}};
    for (int64_t i = 0; i < rows && seen.highest <= enough; i++) {
        if (GDALRasterIO(self->band, GF_Read, (info->width - columns) / 2,
                         (int)((2 * i + 1) * info->height / (2 * rows)), columns, 1, row, columns, 1, GDT_Float32, 0,
                         0) != CE_None)
            break;
        for (int32_t x = 0, before = -1; x < columns; x++) {
            if (has_mark && row[x] == mark) continue;
            seen.codes[0] = MIN(row[x], seen.codes[0]), seen.codes[1] = MAX(row[x], seen.codes[1]);
            if (no_data_source_may_be_mark(row[x])) continue;
            seen.highest = fmax(seen.highest, row[x]), seen.sum += row[x], seen.count++;
            seen.steps += before < 0 ? 0 : fabsf(row[x] - row[before]);
            before = x;
        }
    }
    free(row);
    return seen;
}

/* The old form of a .prj has a line such as "Zunits FEET", or gives the units in a metre. */
static double find_z_unit_m(char **lines) {
    for (; lines && *lines; lines++) {
        if (!STARTS_WITH_CI(*lines, "Zunits")) continue;
        const char *unit = *lines + strlen("Zunits");
        double per_metre;
        return text_scan_number(&unit, &per_metre) && per_metre > 0 ? 1 / per_metre : gdal_layout_unit_m(unit);
    }
    return 0;
}

static OGRSpatialReferenceH parse_prj(char **lines) {
    if (STARTS_WITH_CI(lines[0], "EPSG:")) return map_crs_open(lines[0]);
    SCOPED(buffer) joined = {0};
    for (char **line = lines; *line; line++) buffer_print(&joined, "%s", *line);
    bool is_wkt = strchr(lines[0], '[');
    OGRSpatialReferenceH crs = is_wkt ? map_crs_open(buffer_text(&joined)) : OSRNewSpatialReference(NULL);
    if (is_wkt || OSRImportFromESRI(crs, lines) == OGRERR_NONE) return crs;
    OSRDestroySpatialReference(crs);
    return NULL;
}

/* Only some of GDAL's drivers look for a .prj, and none for the unit of heights in it. */
static status read_prj(layout *self, fault *why) {
    SCOPED_MEMORY char *path = gdal_files_find_sidecar(self->source->name, "prj");
    SCOPED(buffer) text = {0};
    status result = path ? gdal_files_read_text(path, &text, why) : STATUS_OK;
    char **lines = CSLTokenizeString2(buffer_text(&text), "\n", CSLT_STRIPENDSPACES);
    bool is_own = !self->crs || strcmp(self->source->format, "GTiff") != 0;
    if (is_own && self->claims.height_unit_m == 0) self->claims.height_unit_m = find_z_unit_m(lines);
    /* ArcGIS writes a number in braces for "unknown". */
    if (result == STATUS_OK && !self->crs && lines[0] && *lines[0] != '{' && !(self->crs = parse_prj(lines)))
        result = FAIL(why, STATUS_INVALID, "%s names no map that can be read; mend it, or remove it", path);
    CSLDestroy(lines);
    return result;
}

/* Without a map. GDAL labels the axes of any such netCDF file as degrees, so they must also fit the globe. Half a metre
 * is also half a degree, but no ground is five times as steep as it is wide. */
static bool seems_in_degrees(const layout *self) {
    const grid_source *source = self->source;
    double step = hypot(source->step_x, source->skew_y), seconds = step * 3600;
    if (fabs(source->west) > 360 || fabs(source->north) > 90.01) return false;
    if (source->north - (source->info.height - 1) * source->step_y < -90.01) return false;
    if (self->claims.is_in_degrees || self->claims.map_unit_m > 0) return self->claims.is_in_degrees;
    if (step < 0.01 || step > 0.5) return step < 0.01;
    if (fabs(seconds / round(seconds) - 1) < 1e-3 && fabs(remainder(step, 0.005)) > 1e-3) return true;
    if (self->is_picture || fabs(source->west) < step) return false;
    sample_summary seen = summarize(self, PROBED_ROWS, PROBED_COLUMNS, INFINITY);
    return seen.steps > 5 * step * seen.count;
}

/* Returns the metres in the map's own unit of length, which is also that of heights that declare none. */
static double read_map(const layout *self) {
    grid_source *source = self->source;
    OGRSpatialReferenceH crs = self->crs;
    if (!crs && seems_in_degrees(self)) {
        grid_source_note(source, "cell size taken as degrees of WGS 84");
        source->crs = map_crs_open("EPSG:4326");
        return 1;
    }
    source->crs = crs ? map_crs_in_metres(crs) : NULL;
    bool in_degrees = source->crs && OSRIsGeographic(source->crs);
    double unit_m = !crs || in_degrees ? 1 : OSRGetLinearUnits(crs, NULL), factor = unit_m;
    if (!in_degrees && self->claims.map_unit_m > 0 && fabs(self->claims.map_unit_m / unit_m - 1) > 1e-4)
        factor = self->claims.map_unit_m;
    double *lengths[] = {&source->west,   &source->north,  &source->step_x,
                         &source->step_y, &source->skew_x, &source->skew_y};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) *lengths[i] *= factor;
    if (crs && OSRIsCompound(crs)) return OSRGetTargetLinearUnits(crs, "VERT_CS", NULL);
    return factor < 1 ? factor : 1; /* nobody gives heights in kilometres without saying so */
}

static void read_grid(const double *transform, grid_source *source, mirroring *out) {
    int32_t width = source->info.width, height = source->info.height;
    if (fabs(transform[2]) * height > STRAIGHT_ENOUGH * fabs(transform[1]) ||
        fabs(transform[4]) * width > STRAIGHT_ENOUGH * fabs(transform[5])) {
        source->west = transform[0] + (transform[1] + transform[2]) / 2;
        source->north = transform[3] + (transform[4] + transform[5]) / 2;
        source->step_x = transform[1], source->skew_x = transform[2];
        source->step_y = -transform[5], source->skew_y = transform[4];
        return;
    }
    /* GDAL hands Terragen's rows out north first, although its transform says the opposite. */
    *out = (mirroring){transform[5] > 0 && strcmp(source->format, "Terragen") != 0, transform[1] < 0};
    source->step_x = fabs(transform[1]);
    source->step_y = fabs(transform[5]);
    source->west = MIN(transform[0], transform[0] + transform[1] * width) + source->step_x / 2;
    source->north = MAX(transform[3], transform[3] + transform[5] * height) - source->step_y / 2;
}

static int32_t count_bits(GDALRasterBandH band) {
    GDALDataType type = GDALGetRasterDataType(band);
    if (GDALDataTypeIsFloating(type)) return 0;
    const char *declared = GDALGetMetadataItem(band, "NBITS", "IMAGE_STRUCTURE");
    double bits;
    if (!declared || !text_to_number(declared, &bits)) bits = GDALGetDataTypeSizeBits(type);
    return (int32_t)clamp(bits, 1, 32);
}

/* A heightmap that was made from a survey keeps the survey's place, but its codes are stretched and have no unit. */
static bool is_stretched(const layout *self, double map_unit_m) {
    int32_t bits = self->source->info.bits;
    bool is_tiff = strcmp(self->source->format, "GTiff") == 0 || strcmp(self->source->format, "VRT") == 0;
    double top = ldexp(1, bits) - 1;
    if (self->is_picture || (is_tiff && !self->crs && bits == 16)) {
        double limit = fmin(HIGHEST_GROUND_M / map_unit_m, 0.97 * top);
        return summarize(self, INT32_MAX, INT32_MAX, limit).highest > limit;
    }
    if (!is_tiff || bits != 16 ||
        summarize(self, PROBED_ROWS, PROBED_COLUMNS, INFINITY).highest < HIGHEST_GROUND_M / FOOT_M)
        return false;
    /* Decimetres and centimetres do not reach both ends. GDAL 3.6's own search for those misses some rows. */
    sample_summary seen = summarize(self, INT32_MAX, INT32_MAX, INFINITY);
    return seen.codes[0] < 0.01 * top && seen.codes[1] > 0.99 * top;
}

/* What tools write for a picture that has no place: its own columns and rows. Where those count northwards or lie on a
 * projection, they may also be a survey's metres, so the samples must be those of a picture too. */
static bool counts_pixels(const layout *self) {
    const double *t = self->claims.transform;
    const raster_info *info = &self->source->info;
    if (!self->is_picture && strcmp(self->source->format, "GTiff") != 0) return false;
    if (t[1] != 1 || fabs(t[5]) != 1 || t[2] != 0 || t[4] != 0) return false;
    bool is_at_origin =
        t[5] > 0 ? t[0] == t[3] && (t[0] == 0 || t[0] == -0.5) : t[0] == 0 && (t[3] == 0 || t[3] == info->height);
    if (!is_at_origin || (self->crs ? OSRIsGeographic(self->crs) : t[5] > 0)) return is_at_origin;
    if (self->crs && t[5] < 0) return false;
    if (info->bits) return !GDALDataTypeIsSigned(GDALGetRasterDataType(self->band)) && is_stretched(self, 1);
    sample_summary seen = summarize(self, INT32_MAX, INT32_MAX, HIGHEST_FRACTION);
    return seen.highest <= HIGHEST_FRACTION && seen.sum >= 0;
}

static bool points_down(const layout *self) {
    OGRAxisOrientation way = OAO_Up;
    if (self->crs && OSRIsCompound(self->crs)) OSRGetAxis(self->crs, "VERT_CS", 0, &way);
    if (way == OAO_Down || self->claims.is_positive_down) return true;
    if (!self->claims.is_named_depth) return false;
    sample_summary seen = summarize(self, 16 * PROBED_ROWS, INT32_MAX, INFINITY);
    return seen.sum * GDALGetRasterScale(self->band, NULL) + seen.count * GDALGetRasterOffset(self->band, NULL) > 0;
}

static void read_heights(const layout *self, double unit_m) {
    grid_source *source = self->source;
    source->info.scale = GDALGetRasterScale(self->band, NULL) * unit_m;
    source->info.offset = GDALGetRasterOffset(self->band, NULL) * unit_m;
    if (source->crs && fabs(source->info.offset / OSRGetSemiMajor(source->crs, NULL) - 1) < 0.01) {
        grid_source_note(source, "distances from the centre read as heights over %.0f m", source->info.offset);
        source->info.offset = 0;
    }
    if (!points_down(self)) return;
    grid_source_note(source, "depths read as heights below 0");
    source->info.scale = -source->info.scale;
    source->info.offset = 0 - source->info.offset;
}

static void read_meaning(const layout *self, bool is_mask, double map_unit_m) {
    grid_source *source = self->source;
    raster_info *info = &source->info;
    const char *unit = GDALGetRasterUnitType(self->band);
    double unit_m = gdal_layout_unit_m(unit);
    if (unit_m == 0) unit_m = self->claims.height_unit_m;
    if (unit_m == 0 && *unit && !is_mask)
        grid_source_note(source, "the unit \"%.40s\" is unknown and ignored; use heightScale", unit);
    bool is_signed =
        GDALDataTypeIsSigned(GDALGetRasterDataType(self->band)) || gdal_layout_has_signed_bytes(self->band);
    bool has_unit =
        unit_m > 0 || GDALGetRasterScale(self->band, NULL) != 1 || GDALGetRasterOffset(self->band, NULL) != 0;
    has_unit = !is_mask && (has_unit || (source->has_layout && (is_signed || !is_stretched(self, map_unit_m))));
    if (!has_unit && !info->bits) {
        info->meaning = SAMPLES_ARE_EITHER;
    } else if (!has_unit && !is_signed) {
        info->meaning = SAMPLES_ARE_FRACTIONS;
        info->scale = 1 / (ldexp(1, info->bits) - 1);
    } else {
        if (unit_m == 0 && map_unit_m != 1) grid_source_note(source, "heights taken as feet, like the map");
        read_heights(self, unit_m > 0 ? unit_m : map_unit_m);
    }
}

/* What `export heights` leaves in a PNG, which has no place of its own for it. */
static void read_own_notes(GDALDatasetH dataset, grid_source *source) {
    const char *note = GDALGetMetadataItem(dataset, PNG_NOTE_KEY, NULL);
    double low, high, step;
    if (!note || !text_scan_number(&note, &low) || !text_scan_number(&note, &high) || !text_scan_number(&note, &step))
        return;
    source->range_low_m = low;
    source->range_high_m = high;
    if (!source->has_layout) source->step_x = source->step_y = step;
}

static status read_layout(layout *self, const elevation_request *request, mirroring *out, fault *why) {
    grid_source *source = self->source;
    source->info.bits = count_bits(self->band);
    bool reads_map = !request->is_mask || request->reads_mask_map;
    if (!self->claims.has_transform)
        self->claims.has_transform = GDALGetGeoTransform(self->dataset, self->claims.transform) == CE_None;
    if (!self->claims.has_transform && reads_map) TRY(gdal_files_check_world_file(source->name, why));
    source->has_layout = self->claims.has_transform && !counts_pixels(self);
    if (source->has_layout) read_grid(self->claims.transform, source, out);
    if (source->has_layout && reads_map) TRY(read_prj(self, why));
    double map_unit_m = source->has_layout && reads_map ? read_map(self) : 1;
    read_meaning(self, request->is_mask, request->is_mask ? 1 : map_unit_m);
    read_own_notes(self->dataset, source);
    if (*self->claims.note) grid_source_note(source, "%s", self->claims.note);
    double skew = fabs(source->skew_x) + fabs(source->skew_y);
    double sum = fabs(source->west) + fabs(source->north) + fabs(source->step_x) + fabs(source->step_y) + skew +
                 fabs(source->info.scale) + fabs(source->info.offset);
    bool has_cells = skew > 0 ? source->step_x * source->step_y + source->skew_x * source->skew_y != 0
                              : source->step_x > 0 && source->step_y > 0;
    if (has_cells && sum < RASTER_LARGEST_SAMPLE) return STATUS_OK;
    return FAIL(why, STATUS_INVALID, "%s declares an impossible place, cell size or scale", source->name);
}

status gdal_layout_read(GDALDatasetH dataset, const gdal_claims *claims, const elevation_request *request,
                        grid_source *source, mirroring *out, fault *why) {
    OGRSpatialReferenceH crs = GDALGetSpatialRef(dataset);
    layout self = {dataset,
                   GDALGetRasterBand(dataset, 1),
                   *claims,
                   crs ? OSRClone(crs) : NULL,
                   text_find_choice((const char *const[]){"PNG", "JPEG", "BMP", "TGA", NULL}, source->format) >= 0,
                   source};
    status result = read_layout(&self, request, out, why);
    OSRDestroySpatialReference(self.crs);
    return result;
}
