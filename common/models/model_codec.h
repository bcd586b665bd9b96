/* A model as it is stored, sent and exported. docs/payloads.md gives the form. */
#pragma once

#include "models/model.h"
#include "terrain/asset_format.h"

/* Appends it. Its pictures must be WebP. All is kept exactly but the normals, which keep ten bits for each axis. */
void model_encode(const terrane_model *self, buffer *out);

/* True if it starts as a packed model does. */
bool model_is_packed(bytes start);

/* For all below, `packed` may be hostile. Of a picture, only the header is checked. */

/* At least the model_memory_bytes of what it decodes to. It reads only the first few bytes. */
size_t model_foresee_bytes(bytes packed);

/* Release `*out` with free(). */
status model_decode(bytes packed, terrane_model **out, fault *why);

/* Succeeds where model_decode does, and takes as long. */
status model_describe(bytes packed, asset_description *out, fault *why);
