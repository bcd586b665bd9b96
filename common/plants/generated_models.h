/* The models of generated plants and rocks, so that a world needs no files. */
#pragma once

#include "models/model.h"

/* As terrane_generated_model. */
const terrane_model *generated_model(terrane_scatter_kind kind, uint32_t variant);
