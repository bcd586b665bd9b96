#include "formats/map_crs.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/gdal_access.h"

#include <cpl_conv.h>
#include <math.h>
#include <string.h>

#define EARTH_RADIUS_M 6371e3

/* National grids and UTM stay within this. Web Mercator never does, not even on the equator. */
#define TRUE_SCALE_TOLERANCE 0.005

/* GDAL does not count planetocentric latitudes and longitudes as geographic. On a sphere they are. */
static OGRSpatialReferenceH open_sphere(OGRSpatialReferenceH crs) {
    OGRErr failure = OGRERR_NONE;
    double radius_m = OSRGetSemiMajor(crs, &failure);
    if (failure != OGRERR_NONE || OSRIsGeocentric(crs)) return NULL;
    OGRSpatialReferenceH sphere = OSRNewSpatialReference(NULL);
    OSRSetGeogCS(sphere, OSRGetName(crs), "Sphere", "Sphere", radius_m, 0, "Reference meridian", 0, NULL, 0);
    OSRSetAxisMappingStrategy(sphere, OAMS_TRADITIONAL_GIS_ORDER);
    return sphere;
}

#define IN_METRES ", in metres"

OGRSpatialReferenceH map_crs_in_metres(OGRSpatialReferenceH crs) {
    if (!OSRIsGeographic(crs) && !OSRIsProjected(crs)) return open_sphere(crs);
    OGRSpatialReferenceH map = OSRClone(crs);
    if (OSRIsCompound(map)) OSRStripVertical(map);
    OSRSetAxisMappingStrategy(map, OAMS_TRADITIONAL_GIS_ORDER);
    if (OSRIsProjected(map) && OSRGetLinearUnits(map, NULL) != 1) {
        SCOPED(buffer) name = {0};
        buffer_print(&name, "%s" IN_METRES, OSRGetName(map));
        OSRSetLinearUnitsAndUpdateParameters(map, "metre", 1);
        OSRSetProjCS(map, buffer_text(&name)); /* which also drops the code of the map in feet */
    }
    return map;
}

/* Only the name still tells which foot it was, as EPSG or ESRI write it. The two differ by metres at a state's edge. */
double map_crs_former_foot_m(OGRSpatialReferenceH crs) {
    const char *name = OSRGetName(crs);
    if (!name || !text_has_suffix(name, IN_METRES)) return 0;
    return text_contains(name, "(ft)") || text_contains(name, "Intl") ? 0.3048 : 1200.0 / 3937;
}

/* Venus, the nearest in size, is 5 % smaller. */
static bool is_on_earth(OGRSpatialReferenceH crs) {
    return fabs(OSRGetSemiMajor(crs, NULL) / EARTH_RADIUS_M - 1) < 0.02;
}

/* Degrees east and north: those of WGS 84, or on another body those of the map's own ellipsoid. */
static OGRSpatialReferenceH open_globe(OGRSpatialReferenceH crs) {
    if (is_on_earth(crs)) return map_crs_open("EPSG:4326");
    OGRSpatialReferenceH globe = OSRNewSpatialReference(NULL);
    const char *names[] = {"GEOGCS", "DATUM", "SPHEROID"};
    char *own[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *name = OSRGetAttrValue(crs, names[i], 0);
        own[i] = memory_copy_text(name ? name : "unknown");
    }
    OSRSetGeogCS(globe, own[0], own[1], own[2], OSRGetSemiMajor(crs, NULL), OSRGetInvFlattening(crs, NULL),
                 "Reference meridian", 0, NULL, 0);
    OSRSetAxisMappingStrategy(globe, OAMS_TRADITIONAL_GIS_ORDER);
    for (size_t i = 0; i < COUNT_OF(names); i++) free(own[i]);
    return globe;
}

bool map_crs_convert(OGRSpatialReferenceH crs, bool to_globe, int count, double *x, double *y) {
    OGRSpatialReferenceH globe = open_globe(crs);
    OGRCoordinateTransformationH way =
        globe ? OCTNewCoordinateTransformation(to_globe ? crs : globe, to_globe ? globe : crs) : NULL;
    bool converted = way && OCTTransform(way, count, x, y, NULL);
    for (int i = 0; i < count; i++) converted &= isfinite(x[i] + y[i]) != 0;
    OCTDestroyCoordinateTransformation(way);
    OSRDestroySpatialReference(globe);
    return converted;
}

/* Around a pole, both axes are said to run south, or both north. */
static bool runs_backwards(OGRSpatialReferenceH crs) {
    OGRAxisOrientation first = OAO_East, second = OAO_North;
    OSRGetAxis(crs, NULL, 0, &first);
    OSRGetAxis(crs, NULL, 1, &second);
    return first == OAO_West || second == OAO_West || (first == OAO_South) != (second == OAO_South);
}

/* Takes a metre's step along each axis of the map, and measures it on the globe. */
bool map_crs_is_true_at(OGRSpatialReferenceH crs, double x, double y) {
    if (!OSRIsProjected(crs) || runs_backwards(crs)) return false;
    double longitude[] = {x, x + 1, x}, latitude[] = {y, y, y + 1};
    if (!map_crs_convert(crs, true, 3, longitude, latitude)) return true; /* nothing to go by */
    OGRSpatialReferenceH globe = open_globe(crs);
    double radius_m = OSRGetSemiMajor(globe, NULL), roundness = pow(OSRGetSemiMinor(globe, NULL) / radius_m, 2);
    OSRDestroySpatialReference(globe);
    double sine = sin(latitude[0] * RADIANS_PER_DEGREE), flattening = 1 - (1 - roundness) * sine * sine;
    double degree_m = radius_m / sqrt(flattening) * RADIANS_PER_DEGREE;
    for (int axis = 1; axis <= 2; axis++) {
        double east = remainder(longitude[axis] - longitude[0], 360) * cos(latitude[0] * RADIANS_PER_DEGREE);
        double north = (latitude[axis] - latitude[0]) * roundness / flattening;
        if (fabs(degree_m * hypot(east, north) - 1) > TRUE_SCALE_TOLERANCE) return false;
    }
    return true;
}

OGRSpatialReferenceH map_crs_local(OGRSpatialReferenceH crs, double x, double y) {
    if (!map_crs_convert(crs, true, 1, &x, &y) || fabs(y) > 90) return NULL;
    OGRSpatialReferenceH map = OSRNewSpatialReference(NULL);
    OSRSetProjCS(map, "Local transverse Mercator");
    if (is_on_earth(crs)) {
        OSRSetWellKnownGeogCS(map, "WGS84");
    } else {
        OGRSpatialReferenceH globe = open_globe(crs);
        OSRCopyGeogCSFrom(map, globe);
        OSRDestroySpatialReference(globe);
    }
    OSRSetTM(map, y, remainder(x, 360), 1, 0, 0);
    OSRSetAxisMappingStrategy(map, OAMS_TRADITIONAL_GIS_ORDER);
    return map;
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

/* A world's map may come from a peer, and PROJ would open the files that it names. Only a PROJ string has '='. */
static bool names_a_file(const char *wkt) {
    static const char *const keywords[] = {"PARAMETERFILE", "GEOIDMODEL", "_GRIDS"};
    static const char *const options[] = {"grids", "init", "file", "model"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(keywords); i++) found |= text_contains(wkt, keywords[i]);
    for (size_t i = 0; i < COUNT_OF(options); i++) found |= strchr(wkt, '=') && text_contains(wkt, options[i]);
    return found;
}

OGRSpatialReferenceH map_crs_open(const char *name) {
    if (names_a_file(name)) return NULL;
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

status map_crs_open_world(const char *name, OGRSpatialReferenceH *out, fault *why) {
    *out = map_crs_open(name);
    if (*out && OSRIsProjected(*out) && OSRGetLinearUnits(*out, NULL) == 1) return STATUS_OK;
    OSRDestroySpatialReference(*out);
    *out = NULL;
    return FAIL(why, STATUS_INVALID,
                "Ground.crs is \"%.80s\"; expected a projection in metres, as EPSG:code or WKT that names no file",
                name);
}
