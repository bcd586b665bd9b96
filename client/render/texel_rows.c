#include "render/texel_rows.h"

#include "base/bounds.h"
#include "base/numbers.h"

#include <string.h>

enum { LAYER_ROWS = ROW_TEXELS, MAX_ROWS = RENDER_MAX_MESH_BYTES / ROW_BYTES };

void texel_rows_create(texel_rows *self, gpu *device) {
    self->texture = gpu_add_texture(device, (texture_format){GL_TEXTURE_2D_ARRAY, GL_RGBA32UI, GL_RGBA_INTEGER,
                                                             GL_UNSIGNED_INT, 16, GL_NEAREST, GL_CLAMP_TO_EDGE});
}

void texel_rows_destroy(texel_rows *self) {
    free(self->spare.items);
}

static uint32_t take_row(texel_rows *self) {
    if (self->spare.count) return self->spare.items[--self->spare.count];
    if (self->count == self->capacity) {
        uint32_t layers = self->capacity / LAYER_ROWS, more = MAX(2 * layers, 4);
        gpu_add_layers(self->texture, ROW_TEXELS, (GLsizei)layers, (GLsizei)more);
        self->capacity = more * LAYER_ROWS;
    }
    return self->count++;
}

bool texel_rows_add(texel_rows *self, const void *texels, size_t size, row_list *out) {
    if ((size + ROW_BYTES - 1) / ROW_BYTES > MAX_ROWS - self->count + self->spare.count) return false;
    for (size_t done = 0; done < size; done += ROW_BYTES) {
        uint32_t row = take_row(self), padded[ROW_BYTES / sizeof(uint32_t)] = {0};
        memcpy(padded, (const uint8_t *)texels + done, MIN(size - done, ROW_BYTES));
        glBindTexture(GL_TEXTURE_2D_ARRAY, self->texture->id);
        glTexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, 0, (GLint)(row % LAYER_ROWS), (GLint)(row / LAYER_ROWS), ROW_TEXELS, 1,
                        1, GL_RGBA_INTEGER, GL_UNSIGNED_INT, padded);
        ARRAY_PUSH(out, row);
    }
    return true;
}

void texel_rows_release(texel_rows *self, row_list *rows) {
    for (size_t i = 0; i < rows->count; i++) ARRAY_PUSH(&self->spare, rows->items[i]);
    free(rows->items);
    *rows = (row_list){0};
}
