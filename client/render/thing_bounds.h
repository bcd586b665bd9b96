/* What the GPU holds of models. */
#pragma once

#include "base/bounds.h"

#define RENDER_MAX_MESH_BYTES (256 * MIB) /* with the scatters' instances; a float must count its texels exactly */
#define RENDER_MAX_MODEL_PICTURES 128
#define RENDER_MAX_IMPOSTORS 64 /* shaders/card.vert repeats it */
