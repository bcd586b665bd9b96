/* A model's file, as Assimp reads it. Bad files can crash Assimp, so all this runs in a child process. No fault names
 * the model's own file. Not for other rooms. */
#pragma once

#include "formats/model_folder.h"
#include "models/model.h"

#include <assimp/scene.h>

typedef enum model_format { MODEL_GLTF, MODEL_OBJ, MODEL_FBX } model_format;

typedef struct model_scene {
    model_format format;
    model_folder *folder;
    const struct aiScene *content;
} model_scene;

/* Takes the first two members as given. `file` is the model's own. Free the scene also after a failure. */
status model_scene_read(model_scene *self, bytes file, fault *why);
void model_scene_free(model_scene *self);
