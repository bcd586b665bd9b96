/* Pictures out. */
#pragma once

#include "base/status.h"

#include <stdint.h>

/* `rgb` has three bytes a pixel, the top row first. The file appears whole or not at all. */
status png_write_rgb(const char *path, const uint8_t *rgb, int32_t width, int32_t height, fault *why);
