/* One function for each format of height_export.h. Not for other rooms. */
#pragma once

#include "formats/height_export.h"

struct height_export {
    height_export_desc desc;
    open_file *spool; /* float metres, row after row */
    height_export_result result;
    status (*write)(height_export *self, const char *draft, fault *why);
};

/* Metres, or fractions where there is a range. */
status height_export_read_rows(height_export *self, int32_t first, int32_t count, float *out, fault *why);

status height_write_geotiff(height_export *self, const char *draft, fault *why);
status height_write_png16(height_export *self, const char *draft, fault *why);
status height_write_r16(height_export *self, const char *draft, fault *why);
status height_write_r32(height_export *self, const char *draft, fault *why);
status height_write_exr(height_export *self, const char *draft, fault *why);
status height_write_shaded_map(height_export *self, const char *draft, fault *why);
