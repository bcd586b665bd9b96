#include "formats/variable_file.h"

#include "base/memory.h"
#include "base/text.h"
#include "formats/gdal_access.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <stdio.h>
#include <string.h>

enum { MAX_VARIABLES = 256 };

typedef enum likelihood { NOT_HEIGHTS, MAY_BE_HEIGHTS, NAMED_AS_HEIGHTS } likelihood;

typedef struct variable_file {
    const char *path;
    char *absolute; /* so that no library takes it for a URL, or for a name with a prefix of GDAL's */
    bool is_netcdf;
    char *chosen; /* NULL where the file has only one grid */
} variable_file;

/* With a `name` of NULL, the whole file. */
static GDALDatasetH open_variable(const variable_file *self, const char *name) {
    SCOPED(buffer) text = {0};
    if (self->is_netcdf) {
        if (name) buffer_print(&text, "NETCDF:\"%s\":%s", self->absolute, name);
        return gdal_open_vetted(name ? buffer_text(&text) : self->absolute, "netCDF", NULL);
    }
    if (name) buffer_print(&text, "TABLE=%s", name);
    CPLSetThreadLocalConfigOption("SPATIALITE_LOAD", "NO"); /* its virtual tables read other files */
    return GDALOpenEx(self->absolute, GDAL_OF_RASTER | GDAL_OF_READONLY, (const char *const[]){"GPKG", NULL},
                      (const char *const[]){name ? buffer_text(&text) : NULL, NULL}, NULL);
}

static const char *attribute(GDALDatasetH dataset, const char *key) {
    const char *value = GDALGetMetadataItem(GDALGetRasterBand(dataset, 1), key, NULL);
    if (!value) value = GDALGetMetadataItem(dataset, key, NULL);
    return value ? value : "";
}

static bool has_word(const char *text, const char *const *choices) {
    char **words = CSLTokenizeString2(text, " _-.,/()[]0123456789", 0);
    bool is_found = false;
    for (char **word = words; *word; word++) is_found |= text_find_choice(choices, *word) >= 0;
    CSLDestroy(words);
    return is_found;
}

static likelihood judge(GDALDatasetH dataset, const char *name) {
    static const char *const heights[] = {"z",     "elevation", "elev", "height", "heights",    "altitude",   "dem",
                                          "dtm",   "dsm",       "dgm",  "topo",   "topography", "bathymetry", "bathy",
                                          "depth", "bed",       "hgt",  "orog",   "surface",    "terrain",    NULL};
    static const char *const others[] = {
        "lat",         "lon",       "latitude", "longitude",   "bnds",    "bounds",  "mask",      "count",
        "num",         "number",    "error",    "err",         "errbed",  "std",     "stdev",     "stddev",
        "sd",          "deviation", "min",      "max",         "minimum", "maximum", "sid",       "tid",
        "source",      "flag",      "quality",  "slope",       "aspect",  "shade",   "hillshade", "hs",
        "uncertainty", "thickness", "smooth",   "temperature", NULL};
    GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
    const char *unit = GDALGetRasterUnitType(band), *standard = attribute(dataset, "standard_name");
    bool is_picture = GDALGetRasterDataType(band) == GDT_Byte;
    if (is_picture || has_word(name, others) || has_word(standard, others) || (*unit && gdal_layout_unit_m(unit) == 0))
        return NOT_HEIGHTS;
    const char *title = attribute(dataset, "long_name");
    if (has_word(name, heights) || has_word(standard, heights)) return NAMED_AS_HEIGHTS;
    return has_word(title, others) ? NOT_HEIGHTS : has_word(title, heights) ? NAMED_AS_HEIGHTS : MAY_BE_HEIGHTS;
}

/* From entries like SUBDATASET_1_NAME=NETCDF:"path":name. */
static char **list_variables(const variable_file *self, GDALDatasetH whole) {
    char **names = NULL;
    for (char **entry = GDALGetMetadata(whole, "SUBDATASETS"); entry && *entry; entry++) {
        const char *value = strchr(*entry, '='), *path = strstr(*entry, self->absolute);
        const char *colon = path ? strchr(path + strlen(self->absolute), ':') : NULL;
        if (colon && value && value[-1] == 'E' && CSLCount(names) < MAX_VARIABLES)
            names = CSLAddString(names, colon + 1);
    }
    return names;
}

static status choose(variable_file *self, char **names, const char *wanted, fault *why) {
    likelihood best = MAY_BE_HEIGHTS;
    size_t best_count = 0;
    SCOPED(buffer) listed = {0};
    for (char **name = names; name && *name; name++) {
        GDALDatasetH dataset = open_variable(self, *name);
        likelihood found = dataset && GDALGetRasterCount(dataset) ? judge(dataset, *name) : NOT_HEIGHTS;
        if (dataset) GDALClose(dataset);
        if (*wanted) found = text_same(wanted, *name) ? NAMED_AS_HEIGHTS : NOT_HEIGHTS;
        text_append_printable(&listed, "%s%s", name == names ? "" : ", ", *name);
        if (found > best) best = found, best_count = 0;
        if (found < best || best_count++) continue;
        free(self->chosen);
        self->chosen = memory_copy_text(*name);
    }
    if (best_count != 1 && *wanted)
        fault_write(why, "%s has no variable \"%s\"; it has %s", self->path, wanted, buffer_text(&listed));
    else if (best_count != 1)
        fault_write(why, "cannot tell which grid of %s holds the heights; give its stamp variable = one of %s",
                    self->path, buffer_text(&listed));
    return best_count == 1 ? STATUS_OK : STATUS_INVALID;
}

static status open_chosen(variable_file *self, const char *wanted, GDALDatasetH *out, gdal_claims *claims, fault *why) {
    gdal_start();
    GDALDatasetH whole = open_variable(self, NULL);
    if (!whole && CPLGetLastErrorType() >= CE_Failure) return gdal_fail_as_damaged(self->path, why);
    if (whole && GDALGetRasterCount(whole)) {
        *out = whole;
        return STATUS_OK;
    }
    char **names = whole ? list_variables(self, whole) : NULL;
    if (whole) GDALClose(whole);
    status result = names ? choose(self, names, wanted, why)
                          : FAIL(why, STATUS_UNSUPPORTED, "%s holds no grid, or is cut short", self->path);
    CSLDestroy(names);
    TRY(result);
    snprintf(claims->note, sizeof claims->note, "took the variable %.60s", self->chosen);
    text_make_printable(claims->note);
    *out = open_variable(self, self->chosen);
    return *out && GDALGetRasterCount(*out) ? STATUS_OK : gdal_fail_as_damaged(self->path, why);
}

static status read_conventions(const variable_file *self, GDALDatasetH *dataset, gdal_claims *claims, fault *why) {
    const char *name = self->chosen ? self->chosen : attribute(*dataset, "NETCDF_VARNAME");
    const char *way = attribute(*dataset, "positive");
    claims->is_positive_down = text_same(way, "down");
    claims->is_named_depth =
        !*way && (text_contains(name, "depth") || text_contains(attribute(*dataset, "standard_name"), "depth") ||
                  text_contains(attribute(*dataset, "long_name"), "depth"));
    TRY(netcdf_axes_read(self->path, self->absolute, name, claims, why));
    if (!claims->has_transform && GDALGetMetadata(*dataset, "GEOLOCATION")) {
        return FAIL(why, STATUS_INVALID,
                    "%s gives each sample a place of its own; make it a regular grid with gdalwarp", self->path);
    }
    if (!claims->has_transform) return STATUS_OK;
    GDALClose(*dataset);
    CPLSetThreadLocalConfigOption("GDAL_NETCDF_BOTTOMUP", "NO"); /* rows as they are stored */
    *dataset = open_variable(self, self->chosen);
    CPLSetThreadLocalConfigOption("GDAL_NETCDF_BOTTOMUP", NULL);
    return *dataset ? STATUS_OK : gdal_fail_as_damaged(self->path, why);
}

status variable_file_open(const char *path, bool is_netcdf, const char *variable, GDALDatasetH *out,
                          gdal_claims *claims, fault *why) {
    if (is_netcdf) TRY(netcdf_length_check(path, why));
    TRY(gdal_check_path(path, why));
    if (is_netcdf) TRY(netcdf_links_check(path, why));
    variable_file self = {path, path_absolute(path), .is_netcdf = is_netcdf};
    GDALDatasetH dataset = NULL;
    status result = open_chosen(&self, variable, &dataset, claims, why);
    if (result == STATUS_OK && is_netcdf) result = read_conventions(&self, &dataset, claims, why);
    if (result == STATUS_OK && !is_netcdf)
        claims->is_named_depth = text_contains(attribute(dataset, "IDENTIFIER"), "depth");
    if (result == STATUS_OK)
        *out = dataset;
    else if (dataset)
        GDALClose(dataset);
    free(self.chosen);
    free(self.absolute);
    return result;
}
