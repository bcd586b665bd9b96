#include "formats/map_crs.h"

#include "base/numbers.h"
#include "base/text.h"
#include "formats/gdal_access.h"

#include <cpl_conv.h>
#include <math.h>
#include <string.h>

#define WGS84_RADIUS_M 6378137.0
#define WGS84_ECCENTRICITY_SQUARED 0.00669437999014

/* National grids and UTM stay within a tenth of this; Mercator leaves it 8 degrees from the equator. */
#define TRUE_SCALE_TOLERANCE 0.01

map_scale map_scale_of_degrees(double latitude) {
    double sine = sin(latitude * RADIANS_PER_DEGREE), flattening = 1 - WGS84_ECCENTRICITY_SQUARED * sine * sine;
    double across = WGS84_RADIUS_M / sqrt(flattening) * RADIANS_PER_DEGREE;
    return (map_scale){.x_m = across * cos(latitude * RADIANS_PER_DEGREE),
                       .y_m = across * (1 - WGS84_ECCENTRICITY_SQUARED) / flattening,
                       .unit_m = 1,
                       .on_the_globe = true};
}

/* Takes one step along each axis of the map, and measures it on the globe. */
static bool measure(OGRSpatialReferenceH crs, double x, double y, map_scale *out) {
    OGRSpatialReferenceH map = OSRClone(crs), globe = OSRCloneGeogCS(crs);
    OSRSetAxisMappingStrategy(map, OAMS_TRADITIONAL_GIS_ORDER);
    if (globe) OSRSetAxisMappingStrategy(globe, OAMS_TRADITIONAL_GIS_ORDER);
    OGRCoordinateTransformationH to_globe = globe ? OCTNewCoordinateTransformation(map, globe) : NULL;
    double longitude[] = {x, x + 1, x}, latitude[] = {y, y, y + 1};
    bool measured = to_globe && OCTTransform(to_globe, 3, longitude, latitude, NULL);
    if (measured) {
        double degrees = OSRGetAngularUnits(globe, NULL) / RADIANS_PER_DEGREE;
        map_scale degree = map_scale_of_degrees(latitude[0] * degrees);
        for (int axis = 1; axis <= 2; axis++) {
            *(axis == 1 ? &out->x_m : &out->y_m) =
                degrees * hypot(remainder(longitude[axis] - longitude[0], 360 / degrees) * degree.x_m,
                                (latitude[axis] - latitude[0]) * degree.y_m);
        }
    }
    OCTDestroyCoordinateTransformation(to_globe);
    OSRDestroySpatialReference(globe);
    OSRDestroySpatialReference(map);
    return measured;
}

map_scale map_scale_at(OGRSpatialReferenceH crs, double x, double y) {
    if (crs && OSRIsGeographic(crs)) return map_scale_of_degrees(y);
    double unit_m = crs ? OSRGetLinearUnits(crs, NULL) : 1;
    map_scale nominal = {unit_m, unit_m, unit_m, .on_the_globe = crs && OSRIsProjected(crs)}, measured = nominal;
    if (nominal.on_the_globe && measure(crs, x, y, &measured) &&
        MAX(fabs(measured.x_m / unit_m - 1), fabs(measured.y_m / unit_m - 1)) > TRUE_SCALE_TOLERANCE) {
        return measured;
    }
    nominal.true_metres = nominal.on_the_globe && unit_m == 1;
    return nominal;
}

bool map_crs_name(OGRSpatialReferenceH crs, buffer *out) {
    const char *authority = OSRGetAuthorityName(crs, NULL), *code = OSRGetAuthorityCode(crs, NULL);
    char *wkt = NULL;
    if (authority && code && text_same(authority, "EPSG"))
        buffer_print(out, "EPSG:%s", code);
    else if (OSRExportToWkt(crs, &wkt) == OGRERR_NONE)
        buffer_print(out, "%s", wkt);
    CPLFree(wkt);
    return out->size > 0 && text_is_utf8(buffer_bytes(out));
}

OGRSpatialReferenceH map_crs_open(const char *name) {
    gdal_start();
    OGRSpatialReferenceH crs = OSRNewSpatialReference(NULL);
    OSRSetAxisMappingStrategy(crs, OAMS_TRADITIONAL_GIS_ORDER);
    char *cursor = (char *)name; /* only read */
    double code;
    bool is_code = STARTS_WITH_CI(name, "EPSG:") && text_to_number(name + 5, &code) && code > 0 && code < 1e9;
    if ((is_code ? OSRImportFromEPSG(crs, (int)code) : OSRImportFromWkt(crs, &cursor)) == OGRERR_NONE) return crs;
    OSRDestroySpatialReference(crs);
    return NULL;
}
