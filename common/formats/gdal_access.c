#include "formats/gdal_access.h"

#include "base/memory.h"

#include <cpl_conv.h>
#include <cpl_http.h>
#include <cpl_string.h>
#include <cpl_vsi.h>
#include <gdal_frmts.h>
#include <ogr_srs_api.h>
#include <string.h>
#include <threads.h>

enum { BLOCK_CACHE_MIB = 192 };

/* Their header is C++. */
void RegisterOGRGeoPackage(void), RegisterOGROSM(void), RegisterOGRGeoJSON(void), RegisterOGRGeoJSONSeq(void),
    RegisterOGRShape(void), RegisterOGRGPX(void);

static int find_nothing(void *context, const char *path, VSIStatBufL *facts, int flags) {
    (void)context, (void)path, (void)facts, (void)flags;
    return -1;
}

static void *open_nothing(void *context, const char *path, const char *access) {
    (void)context, (void)path, (void)access;
    return NULL;
}

/* Any raster may name a file of overviews, which GDAL opens unasked, also at a URL. GDAL cannot remove a file system,
 * but it takes the first prefix that matches, and one without its slash sorts first. */
static void close_remote_file_systems(void) {
    static const char *const local[] = {"/vsimem/", "/vsizip/", "/vsigzip/", "/vsitar/", "/vsisubfile/", NULL};
    static char **volatile prefixes; /* GDAL keeps pointers to these */
    prefixes = VSIGetFileSystemsPrefixes();
    VSIFilesystemPluginCallbacksStruct nothing = {.stat = find_nothing, .open = open_nothing};
    for (char **each = prefixes; *each; each++) {
        char *last = *each + strlen(*each) - 1;
        if (*last != '/' || CSLFindString((CSLConstList)local, *each) >= 0) continue;
        *last = 0;
        VSIInstallPluginHandler(*each, &nothing);
    }
}

/* A GeoJSON file may give its projection as a link, which its driver follows without any file system. */
static CPLHTTPResult *fetch_nothing(const char *url, CSLConstList options, GDALProgressFunc progress, void *shown,
                                    CPLHTTPFetchWriteFunc write, void *sink, void *context) {
    (void)url, (void)options, (void)progress, (void)shown, (void)write, (void)sink, (void)context;
    CPLHTTPResult *refusal = CPLCalloc(1, sizeof *refusal);
    refusal->nStatus = 1;
    return refusal;
}

/* A driver that is not known to read rasters is passed over unless gdal_open_vetted asks for it. */
static void hide_driver(const char *name) {
    GDALSetMetadataItem(GDALGetDriverByName(name), GDAL_DCAP_RASTER, NULL, NULL);
}

static void register_drivers(void) {
    /* ENVI and EHdr come last, since they take any file that has a header beside it. */
    static void (*const drivers[])(void) = {
        GDALRegister_GTiff,       GDALRegister_PNG,    GDALRegister_JPEG,     GDALRegister_BMP, GDALRegister_SRTMHGT,
        GDALRegister_AAIGrid,     GDALRegister_TGA,    GDALRegister_Terragen, GDALRegister_MEM, GDALRegister_HFA,
        GDALRegister_BT,          GDALRegister_netCDF, RegisterOGRGeoPackage, GDALRegister_VRT, GDALRegister_WEBP,
        RegisterOGROSM,           RegisterOGRGeoJSON,  RegisterOGRGeoJSONSeq, RegisterOGRShape, RegisterOGRGPX,
        GDALRegister_JP2OpenJPEG, GDALRegister_ENVI,   GDALRegister_EHdr,
    };
    CPLSetErrorHandler(CPLQuietErrorHandler);
    CPLSetConfigOption("GDAL_ERROR_ON_LIBJPEG_WARNING", "TRUE");   /* a cut-off JPEG is otherwise filled with grey */
    CPLSetConfigOption("OGR_SQLITE_PRAGMA", "trusted_schema=OFF"); /* a GeoPackage's views may call no function */
    CPLSetConfigOption("GDAL_VRT_ENABLE_PYTHON", "NO");
    CPLSetConfigOption("CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO"); /* a file beside the user's */
    CPLSetConfigOption("TEMP", "/var/tmp"); /* without TMPDIR, a large map's index would go into the current folder */
    CPLHTTPSetFetchCallback(fetch_nothing, NULL);
    OSRSetPROJEnableNetwork(FALSE);
    GDALSetCacheMax64((GIntBig)BLOCK_CACHE_MIB << 20);
    for (size_t i = 0; i < COUNT_OF(drivers); i++) drivers[i]();
    hide_driver("VRT");
    hide_driver("netCDF");
    hide_driver("MEM"); /* its names are addresses in memory */
    close_remote_file_systems();
}

void gdal_start(void) {
    static once_flag once = ONCE_FLAG_INIT;
    call_once(&once, register_drivers);
    CPLErrorReset();
}

status gdal_check_path(const char *path, fault *why) {
    if (strncmp(path, "/vsi", 4) != 0 && !STARTS_WITH_CI(path, "MEM:::")) return STATUS_OK;
    return FAIL(why, STATUS_INVALID, "%s is one of GDAL's virtual paths; give an ordinary file", path);
}

GDALDatasetH gdal_open_vetted(const char *name, const char *driver, const char *const *options) {
    return GDALOpenEx(name, GDAL_OF_RASTER | GDAL_OF_VECTOR | GDAL_OF_READONLY, (const char *const[]){driver, NULL},
                      options, NULL);
}

const char *gdal_reason(void) {
    const char *reason = CPLGetLastErrorMsg();
    return *reason ? reason : "no reason given";
}

status gdal_fail_as_damaged(const char *path, fault *why) {
    return FAIL(why, STATUS_DAMAGED, "%s is damaged or cut short (%s)", path, gdal_reason());
}
