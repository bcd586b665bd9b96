/* netCDF files and GeoPackages, which may hold several grids by name. Not for other rooms. */
#pragma once

#include "formats/gdal_layout.h"

/* Opens the grid that `variable` names, or with "" the one that holds heights. Where that is not clear, the fault
 * lists them. STATUS_UNSUPPORTED if the file holds no grid. */
status variable_file_open(const char *path, bool is_netcdf, const char *variable, GDALDatasetH *out,
                          gdal_claims *claims, fault *why);

/* Claims a transform for rows and columns as they are stored, if the variable's last two dimensions have coordinates.
 * GDAL's own misses those of GMT's grids, and takes the last dimension for x whatever it is. */
status netcdf_axes_read(const char *path, const char *absolute, const char *variable, gdal_claims *claims, fault *why);

/* Fails for a file of the classic format that is cut short, since the library reads what is missing as zeros. */
status netcdf_length_check(const char *path, fault *why);

/* Fails for a netCDF-4 file that leads to other files or round in a circle. HDF5 allows both, and the library follows.
 */
status netcdf_links_check(const char *path, fault *why);
