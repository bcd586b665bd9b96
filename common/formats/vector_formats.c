#include "formats/vector_formats.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/file_names.h"
#include "formats/gdal_access.h"
#include "formats/gdal_files.h"
#include "formats/vector_map.h"
#include "mission/mis_text.h"

#include <cpl_string.h>
#include <string.h>

enum { START_BYTES = 16 * KIB };

static const vector_format formats[] = {
    {"OSM", " pbf ", "\n\tOSMHeader", .is_text = false},
    {"GPKG", "", "SQLite format 3", .is_text = false},
    {"ESRI Shapefile", " shp ", "\x27\x0a", .is_text = false},
    {"OSM", " osm ", "<osm", .is_text = true},
    {"GPX", " gpx ", "<gpx", .is_text = true},
    {"GeoJSON", " geojson ", "\"FeatureCollection\"", .is_text = true},
    {"GeoJSON", "", "\"features\"", .is_text = true},
    {"GeoJSON", " geojsonl geojsons ", "\"coordinates\"", .is_text = true},
};

/* Each binary format has its mark after a few bytes that are zero or tell a length. */
static bool has_mark(const vector_format *format, bytes start) {
    size_t length = strlen(format->mark);
    for (size_t at = 0; at <= 4 && at + length <= start.size; at += 2) {
        if (memcmp(start.data + at, format->mark, length) == 0) return at == 0 || start.data[0] == 0;
    }
    return false;
}

const vector_format *vector_format_of(const char *path) {
    SCOPED(buffer) start = {0}, text = {0};
    if (file_read_start(path, START_BYTES, &start, &(fault){{0}}) != STATUS_OK) return NULL;
    bool is_text = mis_text_decode(buffer_bytes(&start), &text);
    for (const vector_format *each = formats; each < formats + COUNT_OF(formats); each++) {
        if (each->is_text ? is_text && strstr(buffer_text(&text), each->mark) : has_mark(each, buffer_bytes(&start)))
            return text_has_suffix(path, ".shx") ? NULL : each; /* an index starts as its shapes do */
    }
    return NULL;
}

bool vector_format_is_named(const char *path) {
    SCOPED_MEMORY char *name = text_has_suffix(path, ".gz") ? path_stem(path) : memory_copy_text(path_name(path));
    const char *dot = strrchr(name, '.');
    SCOPED(buffer) word = {0};
    buffer_print(&word, " %s ", dot ? dot + 1 : ".");
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (text_contains(formats[i].extensions, buffer_text(&word))) return true;
    }
    return false;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void vector_format_list_folder(const char *folder, path_list *out) {
    char **names = VSIReadDirRecursive(folder);
    if (names) qsort(names, (size_t)CSLCount(names), sizeof *names, compare_names);
    for (char **name = names; name && *name; name++) {
        if (!text_has_suffix(*name, "/") && !file_name_is_hidden(*name)) ARRAY_PUSH(out, path_join(folder, *name));
    }
    CSLDestroy(names);
}

/* Surveys often come with a map of their outlines. */
static bool holds_only_maps(const char *folder) {
    SCOPED(path_list) files = {0};
    vector_format_list_folder(folder, &files);
    bool has_map = false;
    for (size_t i = 0; i < files.count; i++) {
        const char *each = files.items[i];
        if (vector_format_is_named(each))
            has_map = true;
        else if (file_name_kind(each) != NAME_SIDE && !text_contains(path_name(each), "readme") &&
                 !text_contains(path_name(each), "licen") && !text_has_suffix(each, ".qmd"))
            return false;
    }
    return has_map;
}

static bool is_package_of_features(const char *path) {
    GDALDatasetH package = gdal_open_vetted(path, "GPKG", NULL);
    bool has_only_features = package && GDALDatasetGetLayerCount(package) && !GDALGetRasterCount(package) &&
                             !GDALGetMetadata(package, "SUBDATASETS");
    if (package) GDALClose(package);
    return has_only_features;
}

char *vector_map_find_shapes(const char *path) {
    static const char *const suffixes[] = {".dbf", ".shx", ".prj", ".cpg", ".qix", ".qmd", ".sbn", ".sbx"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (text_has_suffix(path, suffixes[i])) return gdal_files_find_sidecar(path, "shp");
    }
    return NULL;
}

bool vector_map_is_one(const char *path) {
    SCOPED_MEMORY char *absolute = path_absolute(path);
    if (gdal_check_path(absolute, &(fault){{0}}) != STATUS_OK) return false;
    gdal_start();
    if (file_is_folder(path)) return holds_only_maps(absolute);
    SCOPED_MEMORY char *shapes = vector_map_find_shapes(path);
    if (shapes || vector_format_is_named(path)) return true;
    if (text_has_suffix(path, ".zip")) {
        SCOPED_MEMORY char *inside = path_with_suffix("/vsizip/", absolute);
        return holds_only_maps(inside);
    }
    const vector_format *format = vector_format_of(path);
    return format && (strcmp(format->driver, "GPKG") != 0 || is_package_of_features(absolute));
}
