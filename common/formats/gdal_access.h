/* What this room's users of GDAL share. Not for other rooms. */
#pragma once

#include "base/status.h"

#include <gdal.h>

/* The text chunk in which an exported PNG keeps its range of heights and its step. */
#define PNG_NOTE_KEY "TerraneHeights"

/* Registers the allowed drivers, once, and silences GDAL. Other drivers can open further files or reach the network on
 * the say of a file's content, so they are never loaded, and neither are GDAL's remote file systems. */
void gdal_start(void);

/* Fails for names that GDAL would take as a URL or an archive member. */
status gdal_check_path(const char *path, fault *why);

/* The only way to the drivers that would follow a URL, so that no side file can lead GDAL to them. The caller vouches
 * for `name`. `options` may be NULL. */
GDALDatasetH gdal_open_vetted(const char *name, const char *driver, const char *const *options);

/* GDAL's account of this thread's last failure. */
const char *gdal_reason(void);

/* Says that the file is damaged, with that account. */
status gdal_fail_as_damaged(const char *path, fault *why);
