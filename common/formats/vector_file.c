#include "formats/vector_file.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/archive.h"
#include "formats/file_names.h"
#include "formats/gdal_access.h"
#include "formats/gdal_files.h"
#include "formats/osm_text.h"
#include "formats/vector_formats.h"
#include "formats/vector_map.h"
#include "mission/mis_text.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <ogr_srs_api.h>
#include <string.h>

#define OSM_CREDIT "© OpenStreetMap contributors, under the Open Database License (openstreetmap.org/copyright)"
#define SPACES " \t\n"
#define DECODED_MAX_BYTES (256 * MIB) /* a longer text is streamed, and must be UTF-8 */
enum { CREDIT_MAX_BYTES = 300, HEAD_BYTES = 4096 };

struct vector_file {
    const char *const *keys;
    unpacker unpacked;
    path_list paths;
    size_t opened_count;
    bool is_unsorted; /* as OpenStreetMap's ids go */
    buffer credit, tag;

    /* Of the file that is open. */
    const char *path;
    char *shown;
    const vector_format *format;
    GDALDatasetH data;
    buffer text;
    char text_name[64], settings_name[64]; /* in GDAL's memory */
    OGRSpatialReferenceH own_crs;
    double done;

    OGRLayerH layer;
    uint64_t layer_number;
    OGRFeatureH feature;
};

static bool uses_driver(const vector_file *self, const char *driver) {
    return strcmp(self->format->driver, driver) == 0;
}

static void close_dataset(vector_file *self) {
    if (self->feature) OGR_F_Destroy(self->feature);
    if (self->data) GDALClose(self->data);
    OSRDestroySpatialReference(self->own_crs);
    VSIUnlink(self->text_name);
    VSIUnlink(self->settings_name);
    buffer_free(&self->text);
    self->feature = NULL, self->layer = NULL, self->data = NULL, self->own_crs = NULL;
    self->done = 0;
}

void vector_file_close(vector_file *self) {
    if (!self) return;
    close_dataset(self);
    unpacker_free(&self->unpacked);
    path_list_free(&self->paths);
    buffer_free(&self->credit);
    buffer_free(&self->tag);
    free(self->shown);
    free(self);
}

static status list_maps(vector_file *self, const char *path, fault *why) {
    SCOPED(path_list) members = {0};
    if (file_is_folder(path)) {
        SCOPED_MEMORY char *absolute = path_absolute(path);
        TRY(gdal_check_path(absolute, why));
        vector_format_list_folder(absolute, &members);
    } else {
        TRY(file_check_readable(path, why));
        char *shapes = vector_map_find_shapes(path);
        if (!archive_is_one(path)) {
            ARRAY_PUSH(&self->paths, shapes ? shapes : memory_copy_text(path));
            return STATUS_OK;
        }
        free(shapes);
        TRY(archive_unpack(&self->unpacked, path, &members, why));
    }
    for (size_t i = 0; i < members.count; i++) {
        const char *each = members.items[i];
        if (vector_format_of(each) || (vector_format_is_named(each) && !text_has_suffix(each, ".gz")))
            ARRAY_PUSH(&self->paths, memory_copy_text(each));
    }
    if (self->paths.count) return STATUS_OK;
    return FAIL(why, STATUS_NOT_FOUND, "%s holds no OpenStreetMap, GeoJSON, GeoPackage, Shapefile or GPX", path);
}

status vector_file_open(const char *path, const char *const *keys, vector_file **out, fault *why) {
    TRY(gdal_check_path(path, why));
    gdal_start();
    vector_file *self = memory_alloc(1, sizeof *self);
    self->keys = keys;
    snprintf(self->text_name, sizeof self->text_name, "/vsimem/map/%p", (void *)self);
    snprintf(self->settings_name, sizeof self->settings_name, "/vsimem/map/%p.ini", (void *)self);
    status result = list_maps(self, path, why);
    if (result == STATUS_OK) {
        *out = self;
    } else {
        archive_name_members(why->text);
        vector_file_close(self);
    }
    return result;
}

static void add_credit(vector_file *self, const char *text, size_t length) {
    SCOPED(buffer) line = {0};
    text_append_printable(&line, "%.*s", (int)MIN(length, (size_t)CREDIT_MAX_BYTES), text);
    const char *added = text_contains(buffer_text(&line), "openstreetmap") ? OSM_CREDIT : buffer_text(&line);
    if (self->credit.size < CREDIT_MAX_BYTES && !strstr(buffer_text(&self->credit), added))
        buffer_print(&self->credit, "%s%s", self->credit.size ? "; " : "", added);
}

/* OGR gives neither a GPX file's metadata nor, short of all its JSON, a collection's own members. */
static void find_credit(vector_file *self, const char *text) {
    static const char *const marks[] = {"<copyright author", "\"copyright\"", "\"attribution\"", "\"license\""};
    char head[HEAD_BYTES];
    snprintf(head, sizeof head, "%s", text);
    char *features = strstr(head, "\"features\"");
    if (features) *features = 0;
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        const char *at = strstr(head, marks[i]);
        if (!at) continue;
        at += strlen(marks[i]);
        at += strspn(at, SPACES ":=");
        if (*at == '"') add_credit(self, at + 1, strcspn(at + 1, "\""));
    }
}

/* GDAL gets plain UTF-8, without the declaration that may say otherwise. */
static status decode_text(vector_file *self, const char **name, fault *why) {
    SCOPED(buffer) saved = {0};
    status result = file_read(self->path, DECODED_MAX_BYTES, &saved, why);
    if (result != STATUS_OK) return result == STATUS_LIMIT ? STATUS_OK : result;
    if (!mis_text_decode(buffer_bytes(&saved), &self->text))
        return FAIL(why, STATUS_DAMAGED, "%s is damaged: part of it is not text", self->shown);
    char *start = buffer_text(&self->text);
    start += strspn(start, SPACES);
    if (strncmp(start, "<?xml", 5) == 0 && strchr(start, '>')) start = strchr(start, '>') + 1;
    if (!strchr(uses_driver(self, "GeoJSON") ? "{\x1e" : "<" SPACES, *start))
        return FAIL(why, STATUS_DAMAGED, "%s has other text before its map; remove that", self->shown);
    find_credit(self, start);
    if (uses_driver(self, "OSM")) osm_text_blank_deleted(start);
    VSIFCloseL(VSIFileFromMemBuffer(self->text_name, (GByte *)start, strlen(start), FALSE));
    *name = self->text_name;
    return STATUS_OK;
}

/* The driver's own settings lie in a file that differs between systems, and make other tags into columns. */
static void write_osm_settings(const vector_file *self) {
    static const char *const layers[] = {"points", "lines", "multipolygons", "multilinestrings", "other_relations"};
    VSILFILE *file = VSIFOpenL(self->settings_name, "wb");
    VSIFPrintfL(file, "closed_ways_are_polygons=building,landuse,natural,water,leisure,waterway=riverbank\n"
                      "attribute_name_laundering=no\n");
    for (size_t i = 0; i < COUNT_OF(layers); i++) {
        VSIFPrintfL(file, "[%s]\nosm_id=yes\nother_tags=no\nattributes=type", layers[i]);
        for (const char *const *key = self->keys; *key; key++) {
            if (strcmp(*key, "type") != 0) VSIFPrintfL(file, ",%s", *key);
        }
        VSIFPrintfL(file, "\n");
    }
    VSIFCloseL(file);
}

/* Editors number their new nodes downwards, and queries give them in any order. The fast index takes neither, and
 * says so before it gives any way. */
static GDALDatasetH open_osm(vector_file *self, const char *name) {
    write_osm_settings(self);
    add_credit(self, OSM_CREDIT, strlen(OSM_CREDIT));
    SCOPED_MEMORY char *settings = path_with_suffix("CONFIG_FILE=", self->settings_name);
    const char *index = self->format->is_text || self->is_unsorted ? "USE_CUSTOM_INDEXING=NO" : NULL;
    return gdal_open_vetted(name, "OSM", (const char *const[]){settings, index, NULL});
}

/* The driver passes over a .prj that an editor has saved with a byte order mark. */
static OGRSpatialReferenceH read_prj(const char *path) {
    SCOPED_MEMORY char *sidecar = gdal_files_find_sidecar(path, "prj");
    SCOPED(buffer) text = {0};
    if (!sidecar || gdal_files_read_text(sidecar, &text, &(fault){{0}}) != STATUS_OK) return NULL;
    OGRSpatialReferenceH crs = OSRNewSpatialReference(NULL);
    OSRSetAxisMappingStrategy(crs, OAMS_TRADITIONAL_GIS_ORDER);
    if (OSRImportFromESRI(crs, (char *[]){buffer_text(&text), NULL}) == OGRERR_NONE) return crs;
    OSRDestroySpatialReference(crs);
    return NULL;
}

/* One feature a line is what streaming tools write. The other driver would take the first line, and say nothing. */
static bool is_sequence(vector_file *self) {
    const char *text = buffer_text(&self->text);
    if (*text == '\x1e' || strstr(text, "\"features\"")) return *text == '\x1e';
    while ((text = strchr(text, '}'))) {
        size_t gap = strspn(++text, SPACES);
        if (text[gap] == '{' && memchr(text, '\n', gap)) return true;
    }
    return false;
}

static GDALDatasetH open_dataset(vector_file *self, const char *name) {
    if (uses_driver(self, "OSM")) return open_osm(self, name);
    if (uses_driver(self, "GeoJSON")) { /* named, since the drivers' own guess goes by the order of the members */
        const char *driver = is_sequence(self) ? "GeoJSONSeq" : "GeoJSON";
        SCOPED(buffer) named = {0};
        buffer_print(&named, "%s:%s", driver, name);
        return gdal_open_vetted(buffer_text(&named), driver, NULL);
    }
    if (!uses_driver(self, "ESRI Shapefile")) return gdal_open_vetted(name, self->format->driver, NULL);
    self->own_crs = read_prj(self->path);
    CPLErrorReset();
    return gdal_open_vetted(name, self->format->driver, (const char *const[]){"ENCODING=", NULL});
}

static status fail_as_damaged(const vector_file *self, fault *why) {
    status result = gdal_fail_as_damaged(self->shown, why);
    char *copy = strstr(why->text, self->text_name);
    if (copy) snprintf(copy, sizeof why->text - (size_t)(copy - why->text), "it)");
    archive_name_members(why->text);
    return result;
}

static status check_side_files(const vector_file *self, fault *why) {
    static const char *const needed[] = {"shx", "dbf"};
    for (size_t i = 0; i < COUNT_OF(needed); i++) {
        SCOPED_MEMORY char *sidecar = gdal_files_find_sidecar(self->path, needed[i]);
        if (!sidecar)
            return FAIL(why, STATUS_NOT_FOUND, "%s needs its .%s file beside it; a Shapefile is several files",
                        self->shown, needed[i]);
    }
    return STATUS_OK;
}

static status open_next(vector_file *self, fault *why) {
    self->path = self->paths.items[self->opened_count++];
    free(self->shown);
    archive_name_members(self->shown = memory_copy_text(self->path));
    self->format = vector_format_of(self->path);
    if (!self->format) {
        SCOPED(buffer) start = {0};
        TRY(file_read_start(self->path, 1, &start, why));
        if (file_name_kind(self->path) == NAME_FOREIGN_ARCHIVE)
            return FAIL(why, STATUS_UNSUPPORTED, "%s is packed in a way that cannot be read; unpack it first",
                        self->shown);
        if (!start.size) return FAIL(why, STATUS_DAMAGED, "%s is empty", self->shown);
        return FAIL(why, STATUS_UNSUPPORTED,
                    "%s is damaged, or is no map; expected OpenStreetMap, GeoJSON, GeoPackage, a Shapefile or GPX",
                    self->shown);
    }
    if (uses_driver(self, "ESRI Shapefile")) TRY(check_side_files(self, why));
    SCOPED_MEMORY char *absolute = path_absolute(self->path); /* a driver takes other names for URLs or for content */
    const char *name = absolute;
    TRY(gdal_check_path(name, why));
    if (self->format->is_text) TRY(decode_text(self, &name, why));
    CPLErrorReset();
    self->data = open_dataset(self, name);
    return self->data ? STATUS_OK : fail_as_damaged(self, why);
}

bool vector_file_has_column(const vector_file *self, const char *key) {
    return OGR_F_GetFieldIndex(self->feature, key) >= 0;
}

static const char *read_column(const vector_file *self, const char *key) {
    int column = OGR_F_GetFieldIndex(self->feature, key);
    return column >= 0 && OGR_F_IsFieldSetAndNotNull(self->feature, column)
               ? OGR_F_GetFieldAsString(self->feature, column)
               : "";
}

/* Converters keep the tags that have no column as "key"=>"value", or as JSON. */
static bytes find_other_tag(const vector_file *self, const char *key) {
    static const char *const columns[] = {"other_tags", "all_tags", "tags"};
    char quoted[NAME_MAX_BYTES];
    snprintf(quoted, sizeof quoted, "\"%s\"", key);
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        for (const char *at = read_column(self, columns[i]); (at = strstr(at, quoted));) {
            at += strlen(quoted);
            size_t gap = strspn(at, "=>: ");
            if (gap && at[gap] == '"') return (bytes){(const uint8_t *)at + gap + 1, strcspn(at + gap + 1, "\"")};
        }
    }
    return (bytes){0};
}

/* Many programs write UTF-8 into a Shapefile that declares an old encoding, and hardly any other text looks like it. */
static const char *encoding_of(const vector_file *self, bytes text) {
    if (text_is_utf8(text)) return "UTF-8";
    const char *declared = GDALGetMetadataItem(self->layer, "ENCODING_FROM_CPG", "SHAPEFILE");
    if (!declared) declared = GDALGetMetadataItem(self->layer, "ENCODING_FROM_LDID", "SHAPEFILE");
    return declared && !text_same(declared, "ISO-8859-1") && !text_same(declared, "UTF-8") ? declared : "WINDOWS-1252";
}

const char *vector_file_tag(vector_file *self, const char *key) {
    bytes text = bytes_of_text(read_column(self, key));
    if (!text.size && !uses_driver(self, "OSM")) text = find_other_tag(self, key);
    while (text.size && strchr(SPACES, text.data[text.size - 1])) text.size--;
    if (!text.size) return "";
    self->tag.size = 0;
    if (!text_append_converted(&self->tag, text, encoding_of(self, text)))
        text_append_converted(&self->tag, text, "WINDOWS-1252");
    return buffer_text(&self->tag) + strspn(buffer_text(&self->tag), SPACES);
}

/* As a number, or as "way/123". */
static int64_t find_osm_id(const vector_file *self) {
    static const char *const columns[] = {"osm_id", "osm_way_id", "@id", "id"};
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        const char *text = read_column(self, columns[i]);
        bool is_typed = STARTS_WITH(text, "way/") || STARTS_WITH(text, "relation/");
        if (is_typed || (*text && STARTS_WITH(columns[i], "osm")))
            return strtoll(is_typed ? strchr(text, '/') + 1 : text, NULL, 10);
    }
    return 0;
}

/* A GeoPackage has rows that stand for no projection. */
static OGRSpatialReferenceH find_crs(const vector_file *self) {
    OGRSpatialReferenceH crs = OGR_L_GetSpatialRef(self->layer);
    const char *name = crs ? OSRGetName(crs) : NULL;
    return !crs || OSRIsLocal(crs) || (name && STARTS_WITH_CI(name, "Undefined")) ? self->own_crs : crs;
}

/* A driver for text complains of a single feature and goes on. With the others, the file has lost bytes. */
static status read_feature(vector_file *self, fault *why) {
    OGRLayerH before = self->layer;
    if (self->feature) OGR_F_Destroy(self->feature);
    CPLErrorReset();
    self->feature = GDALDatasetGetNextFeature(self->data, &self->layer, &self->done, NULL, NULL);
    self->layer_number += self->layer != before;
    bool is_damaged = CPLGetLastErrorType() >= CE_Failure && (!self->feature || !uses_driver(self, "GeoJSON"));
    if (is_damaged && !self->is_unsorted && strstr(gdal_reason(), "CUSTOM_INDEXING")) {
        close_dataset(self);
        self->is_unsorted = true, self->opened_count--;
        return STATUS_OK;
    }
    return is_damaged ? fail_as_damaged(self, why) : STATUS_OK;
}

status vector_file_next(vector_file *self, vector_feature *out, fault *why) {
    for (;; close_dataset(self)) {
        if (!self->data && self->opened_count == self->paths.count) return STATUS_ENOUGH;
        if (!self->data) TRY(open_next(self, why));
        TRY(read_feature(self, why));
        if (self->feature) break;
    }
    const char *layer_name = OGR_L_GetName(self->layer);
    *out = (vector_feature){OGR_F_GetGeometryRef(self->feature),
                            find_crs(self),
                            self->layer_number,
                            strstr(self->text_name, layer_name) ? path_name(self->shown) : layer_name,
                            uses_driver(self, "GPX"),
                            find_osm_id(self)};
    if (out->id && !self->credit.size) add_credit(self, OSM_CREDIT, strlen(OSM_CREDIT));
    return STATUS_OK;
}

double vector_file_progress(const vector_file *self) {
    return ((double)self->opened_count - (self->data ? 1 - MAX(self->done, 0) : 0)) / (double)self->paths.count;
}

const char *vector_file_credit(vector_file *self) {
    return buffer_text(&self->credit);
}

const char *vector_file_name(const vector_file *self) {
    return self->shown;
}
