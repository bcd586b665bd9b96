/* The part of grid_source.h that tells a file's format, and hands it to the reader of that. */
#include "formats/grid_source.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/file_names.h"
#include "formats/gdal_files.h"
#include "formats/gdal_gaps.h"
#include "formats/photo_source.h"
#include "formats/text_grid.h"
#include "formats/variable_file.h"

#include <string.h>

enum { START_BYTES = 1024, BT_AT_SCALE = 62 };

static bool starts_with(bytes start, const char *signature) {
    return start.size >= strlen(signature) && memcmp(start.data, signature, strlen(signature)) == 0;
}

static bool is_text(bytes start) {
    if (starts_with(start, "\xff\xfe") || starts_with(start, "\xfe\xff")) return true;
    return !memchr(start.data, 0, start.size);
}

/* Binary Terrain gives the metres in its unit, and GDAL passes on only feet and metres. */
static double find_bt_unit_m(bytes start) {
    float unit_m = 0;
    if (starts_with(start, "binterr1.3") && start.size >= BT_AT_SCALE + sizeof unit_m)
        memcpy(&unit_m, start.data + BT_AT_SCALE, sizeof unit_m);
    return unit_m > 0 ? unit_m : 0;
}

static status refuse_unknown(const char *path, fault *why) {
    if (text_has_suffix(path, ".xyz") || text_has_suffix(path, ".csv") || text_has_suffix(path, ".asc")) {
        return FAIL(why, STATUS_UNSUPPORTED,
                    "%s is not an elevation file: it has neither rows of three numbers, for x, y and the height, nor a "
                    "header with ncols and nrows",
                    path);
    }
    if (text_has_suffix(path, ".hgt") || text_has_suffix(path, ".hgt.zip")) {
        return FAIL(why, STATUS_UNSUPPORTED,
                    "%s is not an elevation file as it stands: an .hgt must be named after its south-west corner, like "
                    "N42E001.hgt, and must not be cut short",
                    path);
    }
    SCOPED_MEMORY char *header = text_has_suffix(path, ".hdr") ? NULL : gdal_files_find_sidecar(path, "hdr");
    if (header)
        return FAIL(why, STATUS_UNSUPPORTED, "%s is not an elevation file, or %s is no ENVI or BIL header that fits it",
                    path, header);
    return FAIL(why, STATUS_UNSUPPORTED,
                "%s is not an elevation file, or is cut short; expected GeoTIFF, .hgt, .asc, XYZ, CSV, netCDF, Erdas "
                "Imagine, GeoPackage, BT, ENVI, BIL, Terragen, PNG, BMP, TGA, JPEG, WebP, EXR, .raw, .r16, .r32, .vrt, "
                "zip or gzip",
                path);
}

static status open_dataset(const char *path, bytes start, const char *variable, GDALDatasetH *out, gdal_claims *claims,
                           fault *why) {
    static const char *const drivers[] = {"GTiff", "PNG", "JPEG", "WEBP", "BMP",      "SRTMHGT", "TGA",
                                          "HFA",   "BT",  "ENVI", "EHdr", "Terragen", NULL};
    if (starts_with(start, "LASF")) {
        return FAIL(why, STATUS_UNSUPPORTED,
                    "%s is a LAS or LAZ point cloud, not a grid; grid its ground points first, for example with: pdal "
                    "translate IN.laz OUT.tif range --filters.range.limits=\"Classification[2:2]\" "
                    "--writers.gdal.resolution=1 --writers.gdal.output_type=idw",
                    path);
    }
    if (starts_with(start, "CDF\1") || starts_with(start, "CDF\2") || starts_with(start, "CDF\5") ||
        starts_with(start, "\x89HDF"))
        return variable_file_open(path, true, variable, out, claims, why);
    if (starts_with(start, "SQLite format 3")) return variable_file_open(path, false, variable, out, claims, why);
    if (is_text(start) && ascii_grid_is_file(path)) return ascii_grid_open(path, out, why);
    if (is_text(start) && point_grid_is_file(path)) return point_grid_open(path, variable, out, claims, why);
    claims->height_unit_m = find_bt_unit_m(start);
    status result = gdal_gaps_open(path, drivers, out, why);
    return result == STATUS_UNSUPPORTED ? refuse_unknown(path, why) : result;
}

status grid_source_open_file(const char *path, const elevation_request *request, grid_source **out, fault *why) {
    SCOPED(buffer) read = {0};
    TRY(file_read_start(path, START_BYTES, &read, why));
    bytes start = buffer_bytes(&read);
    if (!start.size) return FAIL(why, STATUS_UNSUPPORTED, "%s is empty", path);
    if (request->is_photo) return photo_source_open_file(path, request, out, why);
    if (starts_with(start, "\x76\x2f\x31\x01")) return exr_source_open(path, request, out, why);
    if (request->encoding >= ENCODING_U8 && request->encoding <= ENCODING_F32LE)
        return raw_source_open(path, request, out, why);
    GDALDatasetH dataset = NULL;
    gdal_claims claims = {0};
    status result = open_dataset(path, start, request->variable ? request->variable : "", &dataset, &claims, why);
    if (result == STATUS_OK) return gdal_source_open(dataset, path, &claims, request, out, why);
    /* A file without a header has nothing but its name to tell it by. */
    bool may_be_raw = result == STATUS_UNSUPPORTED && (request->raw_width || file_name_kind(path) == NAME_HEADERLESS);
    return may_be_raw ? raw_source_open(path, request, out, why) : result;
}
