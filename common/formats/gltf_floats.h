/* Assimp takes every vertex for floats, so the whole numbers of a quantized glTF file are turned into those first. Not
 * for other rooms. */
#pragma once

#include "formats/model_folder.h"

#include <jansson.h>

/* Changes the document so that positions, normals and texture coordinates are floats, in a buffer inside it. `binary`
 * is a .glb file's own buffer. All may be hostile. `*has_changed` is false if they were floats already. */
status gltf_floats_widen(json_t *root, bytes binary, model_folder *folder, bool *has_changed, fault *why);
