/* From a scene's nodes and meshes to the finest level of a model. Not for other rooms. */
#pragma once

#include "formats/model_scene.h"

/* Makes one part for each finish, with vertices of its own that lie together. `notes` is as for
 * model_materials_convert. */
status model_meshes_convert(const model_scene *scene, model_draft *out, buffer *notes, fault *why);
