/* Memory on the GPU that vertex shaders read for themselves, handed out in rows. Since all meshes and instances lie in
 * one texture, one draw call can show any mix of them. */
#pragma once

#include "render/gpu.h"

enum { ROW_TEXELS = 256, ROW_BYTES = 16 * ROW_TEXELS }; /* shaders/rows.glsl repeats the first */

typedef ARRAY_OF(uint32_t) row_list;

typedef struct texel_rows {
    gpu_texture *texture;
    uint32_t count, capacity; /* the count includes the spare ones */
    row_list spare;
} texel_rows;

void texel_rows_create(texel_rows *self, gpu *device);
void texel_rows_destroy(texel_rows *self);

/* Copies `size` bytes into as many rows as they need, and fills the last with zeros. `out` starts empty. False, taking
 * none, if RENDER_MAX_MESH_BYTES has no room for them. */
bool texel_rows_add(texel_rows *self, const void *texels, size_t size, row_list *out);

/* Leaves the list empty. */
void texel_rows_release(texel_rows *self, row_list *rows);
