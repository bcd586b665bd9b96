#include "formats/vrt_file.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/gdal_access.h"
#include "formats/gdal_layout.h"

#include <cpl_conv.h>
#include <cpl_minixml.h>
#include <string.h>

#define VRT_MAX_BYTES ((size_t)32 * MIB)
/* Of the samples that it has, or draws one over another, to those of its files. Small ones are exempt. */
#define VRT_MAX_RATIO 1024
#define VRT_ALLOWANCE_SAMPLES ((double)(1 << 26))

enum { SNIFFED_BYTES = 1024, MAX_NESTING = 16 };

/* GDAL takes an attribute for an element of that name, so this lists both. */
static const char *const allowed[] = {
    "VRTDataset", "rasterXSize", "rasterYSize", "SRS", "dataAxisToSRSAxisMapping", "coordinateEpoch", "GeoTransform",
    "VRTRasterBand", "dataType", "band", "blockXSize", "blockYSize", "subClass", "MaskBand", "ColorInterp",
    "NoDataValue", "HideNoDataValue", "UnitType", "Offset", "Scale", "ColorTable", "Entry", "c1", "c2", "c3", "c4",
    "SimpleSource", "ComplexSource", "AveragedSource", "resampling", "SourceFilename", "relativeToVRT", "shared",
    "SourceBand", "SourceProperties", "SrcRect", "DstRect", "xOff", "yOff", "xSize", "ySize", "NODATA", "UseMaskBand",
    "ScaleOffset", "ScaleRatio", "Exponent", "SrcMin", "SrcMax", "DstMin", "DstMax", "LUT", "ColorTableComponent",
    /* What `gdalwarp -of VRT` writes for a change of map. */
    "BlockXSize", "GDALWarpOptions", "WarpMemoryLimit", "ResampleAlg", "WorkingDataType", "SourceDataset",
    "Transformer", "ApproxTransformer", "MaxError", "BaseTransformer", "GenImgProjTransformer", "SrcGeoTransform",
    "SrcInvGeoTransform", "DstGeoTransform", "DstInvGeoTransform", "ReprojectTransformer", "ReprojectionTransformer",
    "SourceSRS", "TargetSRS", "BandList", "BandMapping", "src", "dst", "SrcNoDataReal", "SrcNoDataImag",
    "DstNoDataReal", "DstNoDataImag", "SrcAlphaBand", "DstAlphaBand", NULL};
static const char *const classes[] = {"VRTSourcedRasterBand", "VRTWarpedDataset", "VRTWarpedRasterBand", NULL};

/* These change no sample, or only how fast it comes, and are cut out. */
static const char *const ignored[] = {"Metadata", "Description",   "Histograms",
                                      "Overview", "OverviewList",  "Option",
                                      "Options",  "CategoryNames", "GDALRasterAttributeTable",
                                      "GCPList",  "xmlns",         NULL};

typedef struct vrt_reading {
    const char *path;
    char *folder;
    CPLXMLNode *tree, *root;
    path_list sources;
    double drawn_samples;
    bool is_rescaled;
} vrt_reading;

bool vrt_file_is_one(const char *path) {
    SCOPED(buffer) start = {0};
    file_read_start(path, SNIFFED_BYTES, &start, &(fault){{0}});
    return strstr(buffer_text(&start), "<VRTDataset");
}

static status refuse(const vrt_reading *self, const char *what, fault *why) {
    return FAIL(
        why, STATUS_DENIED,
        "%s uses %.200s, but a VRT may only put local raster files together; if you trust it, make a GeoTIFF of "
        "it with gdal_translate",
        self->path, what);
}

/* An absolute path is one that no driver takes for a URL or for a syntax of its own. */
static status take_source(vrt_reading *self, CPLXMLNode *node, fault *why) {
    char *name = memory_copy_text(CPLGetXMLValue(node, "", ""));
    for (char *slash = name; (slash = strchr(slash, '\\'));) *slash = '/';
    bool is_special = strpbrk(name, "<\"") || strstr(name, "://") || gdal_check_path(name, why) != STATUS_OK;
    char *joined = path_join(self->folder, name), *path = path_absolute(file_exists(joined) ? joined : name);
    status result = STATUS_OK;
    if (is_special || node->eType != CXT_Element || strchr(path, '<') || gdal_check_path(path, why) != STATUS_OK)
        result = refuse(self, name, why);
    else if (!file_exists(path))
        result = FAIL(why, STATUS_INVALID, "%s needs the file %s, which is missing", self->path, joined);
    else if (vrt_file_is_one(path))
        result = FAIL(why, STATUS_UNSUPPORTED, "%s names a VRT, %s; list the rasters themselves in one VRT", self->path,
                      name);
    else if (self->sources.count == (size_t)4 * MOSAIC_MAX_FILES)
        result = FAIL(why, STATUS_LIMIT, "%s has more than %d sources", self->path, 4 * MOSAIC_MAX_FILES);
    ARRAY_PUSH(&self->sources, path);
    free(joined), free(name);
    TRY(result);
    CPLDestroyXMLNode(node->psChild);
    node->psChild = NULL;
    CPLCreateXMLNode(node, CXT_Text, path);
    return STATUS_OK;
}

/* GDAL would also take the name of a file or a URL. */
static bool is_plain_map(const char *text) {
    text += strspn(text, " \t\r\n");
    size_t keyword = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
    bool is_code = STARTS_WITH_CI(text, "EPSG:") && !text[5 + strspn(text + 5, "0123456789+ \t\r\n")];
    return !*text || is_code || (keyword && text[keyword] == '[') || STARTS_WITH(text, "+proj=");
}

static double count_samples(const CPLXMLNode *node, const char *width, const char *height) {
    return fabs(CPLAtof(CPLGetXMLValue(node, width, "0")) * CPLAtof(CPLGetXMLValue(node, height, "0")));
}

static status check_node(vrt_reading *self, CPLXMLNode *node, fault *why) {
    const char *name = node->pszValue, *text = CPLGetXMLValue(node, "", "");
    if (text_find_choice(allowed, name) < 0) return refuse(self, name, why);
    if (text_same(name, "subClass") && text_find_choice(classes, text) < 0) return refuse(self, text, why);
    if (text_has_suffix(name, "SRS") && !is_plain_map(text)) return refuse(self, text, why);
    self->is_rescaled |= text_find_choice((const char *const[]){"ScaleRatio", "Exponent", "LUT", NULL}, name) >= 0;
    if (text_same(name, "DstRect")) self->drawn_samples += count_samples(node, "xSize", "ySize");
    return text_same(name, "SourceFilename") || text_same(name, "SourceDataset") ? take_source(self, node, why)
                                                                                 : STATUS_OK;
}

static status check_children(vrt_reading *self, CPLXMLNode *parent, int depth, fault *why) {
    if (depth > MAX_NESTING) return refuse(self, "elements that lie too deep", why);
    for (CPLXMLNode **link = &parent->psChild, *node; (node = *link);) {
        if (node->eType != CXT_Text && (node->eType == CXT_Comment || text_find_choice(ignored, node->pszValue) >= 0)) {
            *link = node->psNext;
            node->psNext = NULL;
            CPLDestroyXMLNode(node);
        } else {
            link = &node->psNext;
        }
    }
    for (CPLXMLNode *node = parent->psChild; node; node = node->psNext) {
        if (node->eType == CXT_Text) continue;
        TRY(check_children(self, node, depth + 1, why)); /* first, so that a text is judged as GDAL will see it */
        TRY(check_node(self, node, why));
    }
    return STATUS_OK;
}

static status read_checked(vrt_reading *self, const char *path, fault *why) {
    gdal_start();
    *self = (vrt_reading){.path = path, .folder = path_folder(path)};
    SCOPED(buffer) text = {0};
    TRY(file_read(path, VRT_MAX_BYTES, &text, why));
    self->tree = CPLParseXMLString(buffer_text(&text));
    self->root = self->tree ? CPLGetXMLNode(self->tree, "=VRTDataset") : NULL;
    return self->root ? check_children(self, self->root, 0, why) : gdal_fail_as_damaged(path, why);
}

static void vrt_reading_free(vrt_reading *self) {
    CPLDestroyXMLNode(self->tree);
    path_list_free(&self->sources);
    free(self->folder);
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* gdalbuildvrt leaves it out. */
static void take_unit(const vrt_reading *self, GDALDatasetH source) {
    CPLXMLNode *band = CPLGetXMLNode(self->root, "VRTRasterBand");
    const char *unit = GDALGetRasterCount(source) ? GDALGetRasterUnitType(GDALGetRasterBand(source, 1)) : "";
    if (band && *unit && !self->is_rescaled && !CPLGetXMLNode(band, "UnitType")) CPLSetXMLValue(band, "UnitType", unit);
}

/* GDAL opens a source only when it is drawn, and draws nothing where that fails. */
static status check_sources(vrt_reading *self, fault *why) {
    path_list *sources = &self->sources;
    if (!sources->count) return FAIL(why, STATUS_INVALID, "%s names no file", self->path);
    qsort(sources->items, sources->count, sizeof *sources->items, compare_paths);
    double own_samples = 0;
    for (size_t i = 0; i < sources->count; i++) {
        if (i && strcmp(sources->items[i], sources->items[i - 1]) == 0) continue;
        TRY(file_check_readable(sources->items[i], why));
        GDALDatasetH source = GDALOpenEx(sources->items[i], GDAL_OF_RASTER | GDAL_OF_READONLY, NULL, NULL, NULL);
        if (!source)
            return FAIL(why, STATUS_INVALID, "%s names %s, which cannot be read as a raster", self->path,
                        sources->items[i]);
        own_samples += (double)GDALGetRasterXSize(source) * GDALGetRasterYSize(source);
        take_unit(self, source);
        GDALClose(source);
    }
    double made_samples = fmax(self->drawn_samples, count_samples(self->root, "rasterXSize", "rasterYSize"));
    if (made_samples <= fmax(VRT_ALLOWANCE_SAMPLES, VRT_MAX_RATIO * own_samples)) return STATUS_OK;
    return FAIL(why, STATUS_LIMIT, "%s makes %.0f samples of the %.0f in its files, and the limit is %d times as many",
                self->path, made_samples, own_samples, VRT_MAX_RATIO);
}

/* Without a mark for no-data, the gaps between tiles would be ground at 0 m. Without gaps, it could only cost a peak.
 */
static void mark_gaps(const vrt_reading *self) {
    CPLXMLNode *root = self->root, *band = CPLGetXMLNode(root, "VRTRasterBand");
    if (!band || self->drawn_samples == count_samples(root, "rasterXSize", "rasterYSize")) return;
    GDALDataType type = GDALGetDataTypeByName(CPLGetXMLValue(band, "dataType", "Byte"));
    if (type != GDT_Byte && !CPLGetXMLNode(band, "NoDataValue") && CPLGetXMLNode(root, "GeoTransform"))
        CPLSetXMLValue(band, "NoDataValue", GDALDataTypeIsSigned(type) ? "-32768" : "65535");
    if (!CPLGetXMLNode(root, "GDALWarpOptions")) return;
    CPLSetXMLValue(root, "GDALWarpOptions.Option.#name", "INIT_DEST");
    CPLSetXMLValue(root, "GDALWarpOptions.Option", CPLGetXMLValue(band, "NoDataValue", "0"));
}

status vrt_file_open(const char *path, const elevation_request *request, grid_source **out, fault *why) {
    SCOPED(vrt_reading) reading = {0};
    TRY(read_checked(&reading, path, why));
    TRY(check_sources(&reading, why));
    mark_gaps(&reading);
    CPLDestroyXMLNode(reading.root->psNext);
    reading.root->psNext = NULL;
    char *text = CPLSerializeXMLTree(reading.root);
    GDALDatasetH dataset = gdal_open_vetted(text, "VRT", NULL);
    CPLFree(text);
    if (!dataset) return gdal_fail_as_damaged(path, why);
    return gdal_source_open(dataset, path, &(gdal_claims){0}, request, out, why);
}

status vrt_file_list(const char *path, path_list *out, fault *why) {
    SCOPED(vrt_reading) reading = {0};
    TRY(read_checked(&reading, path, why));
    for (size_t i = 0; i < reading.sources.count; i++) ARRAY_PUSH(out, memory_copy_text(reading.sources.items[i]));
    return STATUS_OK;
}
