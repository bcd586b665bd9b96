#include "formats/gdal_layout.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/gdal_access.h"
#include "formats/map_crs.h"

#include <math.h>
#include <string.h>

#define FOOT_M 0.3048
#define SURVEY_FOOT_M (1200.0 / 3937)

/* Returns the metres in the map's own unit of length, which is also that of heights that declare none. */
static double read_map(GDALDatasetH dataset, grid_source *source) {
    OGRSpatialReferenceH crs = GDALGetSpatialRef(dataset);
    if (!crs && source->step_x < 0.01 && fabs(source->west) <= 360 && fabs(source->north) <= 90.01) {
        grid_source_note(source, "cell size taken as degrees of WGS 84");
        source->crs = map_crs_open("EPSG:4326");
    }
    if (!crs) return 1;
    bool in_degrees = OSRIsGeographic(crs);
    double unit_m = in_degrees ? 1 : OSRGetLinearUnits(crs, NULL);
    if (in_degrees || OSRIsProjected(crs)) source->crs = map_crs_in_metres(crs);
    source->west *= unit_m;
    source->north *= unit_m;
    source->step_x *= unit_m;
    source->step_y *= unit_m;
    return OSRIsCompound(crs) ? OSRGetTargetLinearUnits(crs, "VERT_CS", NULL) : unit_m;
}

static void read_grid(const double *transform, grid_source *source, mirroring *out) {
    /* GDAL hands Terragen's rows out north first, although its transform says the opposite. */
    *out = (mirroring){transform[5] > 0 && strcmp(source->format, "Terragen") != 0, transform[1] < 0};
    source->step_x = fabs(transform[1]);
    source->step_y = fabs(transform[5]);
    source->west = MIN(transform[0], transform[0] + transform[1] * source->info.width) + source->step_x / 2;
    source->north = MAX(transform[3], transform[3] + transform[5] * source->info.height) - source->step_y / 2;
}

/* By the first of these words that the unit holds, in any spelling. 0 where it is missing or unknown. */
static double declared_unit_m(const char *unit) {
    static const struct {
        const char *part, *symbol;
        double metres;
    } units[] = {{"survey", "ftUS", SURVEY_FOOT_M},
                 {"foot_us", "us-ft", SURVEY_FOOT_M},
                 {"foot", "ft", FOOT_M},
                 {"feet", "ft", FOOT_M},
                 {"kilomet", "km", 1000},
                 {"decimet", "dm", 0.1},
                 {"centimet", "cm", 0.01},
                 {"millimet", "mm", 0.001},
                 {"metre", "m", 1},
                 {"meter", "m", 1}};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (text_same(unit, units[i].symbol) || text_contains(unit, units[i].part)) return units[i].metres;
    }
    return 0;
}

static int32_t count_bits(GDALRasterBandH band) {
    GDALDataType type = GDALGetRasterDataType(band);
    if (GDALDataTypeIsFloating(type)) return 0;
    const char *declared = GDALGetMetadataItem(band, "NBITS", "IMAGE_STRUCTURE");
    double bits;
    if (!declared || !text_to_number(declared, &bits)) bits = GDALGetDataTypeSizeBits(type);
    return (int32_t)clamp(bits, 1, 32);
}

static void read_meaning(GDALRasterBandH band, bool is_mask, double map_unit_m, grid_source *source) {
    raster_info *info = &source->info;
    double unit_m = declared_unit_m(GDALGetRasterUnitType(band));
    double scale = GDALGetRasterScale(band, NULL), offset = GDALGetRasterOffset(band, NULL);
    bool has_unit = !is_mask && (unit_m > 0 || source->has_layout || scale != 1 || offset != 0);
    if (unit_m == 0 && *GDALGetRasterUnitType(band) && !is_mask) {
        grid_source_note(source, "the unit \"%.40s\" is unknown and ignored; use heightScale",
                         GDALGetRasterUnitType(band));
    }
    info->bits = count_bits(band);
    if (!has_unit && !info->bits) {
        info->meaning = SAMPLES_ARE_EITHER;
    } else if (!has_unit && !GDALDataTypeIsSigned(GDALGetRasterDataType(band))) {
        info->meaning = SAMPLES_ARE_FRACTIONS;
        info->scale = 1 / (ldexp(1, info->bits) - 1);
    } else {
        if (unit_m == 0 && map_unit_m != 1) grid_source_note(source, "heights taken as feet, like the map");
        if (unit_m == 0) unit_m = map_unit_m;
        info->scale = scale * unit_m;
        info->offset = offset * unit_m;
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

status gdal_layout_read(GDALDatasetH dataset, bool is_mask, grid_source *source, mirroring *out, fault *why) {
    double transform[6], map_unit_m = 1;
    source->has_layout = GDALGetGeoTransform(dataset, transform) == CE_None;
    if (source->has_layout && (transform[2] != 0 || transform[4] != 0)) {
        return FAIL(why, STATUS_INVALID, "%s has a turned grid; make it north-up with gdalwarp", source->name);
    }
    if (source->has_layout) read_grid(transform, source, out);
    if (source->has_layout && !is_mask) map_unit_m = read_map(dataset, source);
    read_meaning(GDALGetRasterBand(dataset, 1), is_mask, map_unit_m, source);
    read_own_notes(dataset, source);
    double sum = fabs(source->west) + fabs(source->north) + source->step_x + source->step_y + fabs(source->info.scale) +
                 fabs(source->info.offset);
    if (source->step_x > 0 && source->step_y > 0 && sum < RASTER_LARGEST_SAMPLE) return STATUS_OK;
    return FAIL(why, STATUS_INVALID, "%s declares an impossible place, cell size or scale", source->name);
}
