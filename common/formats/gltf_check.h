/* Mends, or refuses by name, the glTF files that Assimp would misread or hand to another importer. Not for other rooms.
 */
#pragma once

#include "formats/model_folder.h"

bool gltf_is_binary(bytes content);

/* `content` is a whole .glb or .gltf file, and may be hostile. If another must be read in its place, that goes into
 * `mended`, which starts empty. A fault does not name the file. */
status gltf_check(bytes content, model_folder *folder, buffer *mended, fault *why);
