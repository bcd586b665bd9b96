#include "formats/globe.h"

#include "formats/map_crs.h"

status globe_convert(const char *crs, bool to_globe, double point[2], fault *why) {
    OGRSpatialReferenceH map;
    TRY(map_crs_open_world(crs, &map, why));
    bool converted = map_crs_convert(map, to_globe, 1, &point[0], &point[1]);
    OSRDestroySpatialReference(map);
    return converted ? STATUS_OK : FAIL(why, STATUS_INVALID, "the world's map does not reach that place");
}
