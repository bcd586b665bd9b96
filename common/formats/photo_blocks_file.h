/* A photograph as a world keeps it, in a file of its own. It reads back to the very same asset, where a picture would
 * be coded anew and lose a little each time. docs/payloads.md gives the bytes. */
#pragma once

#include "formats/asset_file.h"

bool photo_blocks_file_is_one(const char *path);

/* The file may be hostile. */
status photo_blocks_file_open(const char *path, asset_file **out, fault *why);

/* Into a file from file_create_draft. Each row that the writer takes is the `bytes` of one part. */
status photo_blocks_file_open_writer(const char *draft, const raster_description *raster, row_writer **out, fault *why);
