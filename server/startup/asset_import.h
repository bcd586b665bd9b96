/* Reads one file, mosaic or folder into the world as an asset, and logs what it was. */
#pragma once

#include "formats/asset_file.h"
#include "store/store.h"

/* Appends to `crs` the map that the result lies on, if any. */
status asset_import(store *file, const path_list *paths, const asset_request *request, asset_hash *hash, buffer *crs,
                    fault *why);

/* Appends to `inputs` as in formats/model_inputs.h, also after a failure. */
status asset_import_model(store *file, const char *path, asset_hash *hash, buffer *inputs, fault *why);

/* Leaves `hash` alone if the folder holds no strokes. */
status asset_import_strokes(store *file, const char *folder, asset_hash *hash, fault *why);
