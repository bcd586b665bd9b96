/* Latitudes and longitudes as people paste them: "42.5063, 1.5218", "42.5N 1.52E", or with minutes and seconds. */
#pragma once

#include <stdbool.h>

/* The latitude comes first, unless the letters say otherwise. The ranges are not checked. */
bool degrees_read_place(const char *text, double *latitude, double *longitude);
