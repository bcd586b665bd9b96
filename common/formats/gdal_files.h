/* Lets GDAL read files as people save them. Its drivers take a byte order mark, UTF-16 or a thousands separator in a
 * .hdr, a .prj or a world file for garbage, and go on without a word. Not for other rooms. */
#pragma once

#include "base/buffer.h"

#include <gdal.h>

/* Opens the raster at `path`, with the text files beside it tidied. Unless `content` is NULL, GDAL sees that in place
 * of the file's own bytes, and the buffer is emptied. STATUS_UNSUPPORTED, without a fault, if no driver knows it. */
status gdal_files_open(const char *path, const char *const *drivers, buffer *content, GDALDatasetH *out, fault *why);

/* As gdal_fail_as_damaged, for a file that was opened here. */
status gdal_files_fail_as_damaged(const char *path, fault *why);

/* Appends a short text file as plain lines. */
status gdal_files_read_text(const char *path, buffer *out, fault *why);

/* The file beside `path` that has this extension in place of its own, in either case; or NULL. Free it. */
char *gdal_files_find_sidecar(const char *path, const char *extension);

/* Fails if a world file lies beside the raster, but is not six numbers. */
status gdal_files_check_world_file(const char *path, fault *why);

/* How often GDAL has asked this thread for bytes past the end of a file that was opened here. */
uint64_t gdal_files_count_short_reads(void);
