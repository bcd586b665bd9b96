/* Refuses by name the glTF files that Assimp would misread, or hand to another importer. Not for other rooms. */
#pragma once

#include "base/buffer.h"

bool gltf_is_binary(bytes content);

/* `content` is a whole .glb or .gltf file, and may be hostile. A fault does not name the file. */
status gltf_check(bytes content, fault *why);
