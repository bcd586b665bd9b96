/* The kinds of asset_file.h. Not for other rooms. */
#pragma once

#include "formats/asset_file.h"

/* An exported TIFF keeps its raster's description under one of these, in hex. */
#define HEIGHTS_NOTE_KEY "TERRANE_HEIGHTS"
#define MASK_NOTE_KEY "TERRANE_MASK"

/* The note in the PNG of an image that lies on a map: this, and then its description in hex. */
#define IMAGE_NOTE_START "image "

/* Allocates `size` bytes, and gives them to `*out` at once, so that it is closed after a failure too. */
void *asset_file_create(size_t size, const char *path, asset_file **out);

status asset_open_heights(const path_list *paths, const asset_request *request, asset_file **out, fault *why);
status asset_open_mask(const path_list *paths, const asset_request *request, asset_file **out, fault *why);
status asset_open_image(const char *path, const asset_request *request, asset_file **out, fault *why);
status asset_open_index_image(const char *path, const asset_request *request, asset_file **out, fault *why);
status asset_open_photo(const path_list *paths, const asset_request *request, asset_file **out, fault *why);
