/* The part of variable_file.h that keeps a netCDF-4 file to itself. */
#include "formats/variable_file.h"

#include <hdf5.h>

enum { NETCDF_MAX_OBJECTS = 16384, NETCDF_MAX_DEPTH = 16 };

typedef struct walk {
    int objects, depth;
    const char *fault;
} walk;

static bool has_samples_elsewhere(hid_t dataset) {
    hid_t storage = H5Dget_create_plist(dataset);
    bool is_elsewhere = H5Pget_external_count(storage) != 0 || H5Pget_layout(storage) == H5D_VIRTUAL;
    H5Pclose(storage);
    return is_elsewhere;
}

/* Enters a group once for each link to it, as the netCDF library will. */
static herr_t visit(hid_t group, const char *name, const H5L_info_t *link, void *context) {
    walk *self = context;
    if (link->type != H5L_TYPE_HARD) self->fault = "has a link that may lead to another file";
    if (++self->objects > NETCDF_MAX_OBJECTS || self->depth > NETCDF_MAX_DEPTH)
        self->fault = "has too many variables, or groups that lie too deep";
    hid_t object = self->fault ? H5I_INVALID_HID : H5Oopen(group, name, H5P_DEFAULT);
    if (object < 0) return -1;
    if (H5Iget_type(object) == H5I_DATASET && has_samples_elsewhere(object))
        self->fault = "takes samples from another file";
    herr_t result = self->fault ? -1 : 0;
    self->depth++;
    if (H5Iget_type(object) == H5I_GROUP) result = H5Literate(object, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, visit, self);
    self->depth--;
    H5Oclose(object);
    return result;
}

status netcdf_links_check(const char *path, fault *why) {
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    if (H5Fis_hdf5(path) == 0) return STATUS_OK;
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_stdio(access); /* the default driver would insist on the settings of whoever else has it open */
    hid_t file = H5Fopen(path, H5F_ACC_RDONLY, access);
    H5Pclose(access);
    walk seen = {0};
    herr_t result = file < 0 ? -1 : H5Literate(file, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, visit, &seen);
    if (file >= 0) H5Fclose(file);
    if (seen.fault) {
        return FAIL(why, STATUS_DENIED, "%s %s; if you trust it, make a GeoTIFF of it with gdal_translate", path,
                    seen.fault);
    }
    return result < 0 ? FAIL(why, STATUS_DAMAGED, "%s is damaged or cut short", path) : STATUS_OK;
}
