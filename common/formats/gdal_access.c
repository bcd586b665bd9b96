#include "formats/gdal_access.h"

#include "base/memory.h"

#include <cpl_conv.h>
#include <gdal.h>
#include <gdal_frmts.h>
#include <ogr_srs_api.h>
#include <string.h>
#include <threads.h>

enum { BLOCK_CACHE_MIB = 192 };

void RegisterOGRGeoPackage(void); /* its header is C++ */

static void register_drivers(void) {
    static void (*const drivers[])(void) = {
        GDALRegister_GTiff,   GDALRegister_PNG, GDALRegister_JPEG, GDALRegister_BMP,    GDALRegister_SRTMHGT,
        GDALRegister_AAIGrid, GDALRegister_TGA, GDALRegister_ENVI, GDALRegister_EHdr,   GDALRegister_Terragen,
        GDALRegister_MEM,     GDALRegister_HFA, GDALRegister_BT,   GDALRegister_netCDF, RegisterOGRGeoPackage,
    };
    CPLSetErrorHandler(CPLQuietErrorHandler);
    CPLSetConfigOption("GDAL_ERROR_ON_LIBJPEG_WARNING", "TRUE");   /* a cut-off JPEG is otherwise filled with grey */
    CPLSetConfigOption("OGR_SQLITE_PRAGMA", "trusted_schema=OFF"); /* a GeoPackage's views may call no function */
    OSRSetPROJEnableNetwork(FALSE);
    GDALSetCacheMax64((GIntBig)BLOCK_CACHE_MIB << 20);
    for (size_t i = 0; i < COUNT_OF(drivers); i++) drivers[i]();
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

const char *gdal_reason(void) {
    const char *reason = CPLGetLastErrorMsg();
    return *reason ? reason : "no reason given";
}

status gdal_fail_as_damaged(const char *path, fault *why) {
    return FAIL(why, STATUS_DAMAGED, "%s is damaged or cut short (%s)", path, gdal_reason());
}
