/* Between a world's map and the latitudes and longitudes of WGS 84. `crs` is as in Ground.crs. */
#pragma once

#include "base/status.h"

/* `point` is easting and northing on one side, and longitude and latitude on the other. */
status globe_convert(const char *crs, bool to_globe, double point[2], fault *why);
