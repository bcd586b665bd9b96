/* Levels of detail for a model from a file. Not for other rooms. */
#pragma once

#include "models/model.h"

/* Adds to the one level that model_meshes_convert has made, and chooses the level to collide with. Each has at most
 * half the triangles of the one before. */
void model_levels_add(model_draft *draft);
