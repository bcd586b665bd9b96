/* Moves pages of one texture part of the way towards the same texels of another, on the GPU. So a page that fades in is
 * uploaded once, and no shader that reads it knows of the fade. */
#pragma once

#include "render/scene.h"

enum { PAGE_MIX_WHOLE = 1 << 16 };

typedef struct page_mix {
    GLint x, y;  /* the page's first texel */
    GLint share; /* of the way; PAGE_MIX_WHOLE copies it exactly */
} page_mix;

typedef struct page_mixer {
    GLuint vertex_array, framebuffer;
} page_mixer;

page_mixer page_mixer_create(gpu *device);

/* Both are arrays, `side` texels a side. Changes the framebuffer, the viewport and the vertex array. */
void page_mixer_run(const page_mixer *self, const scene *seen, const gpu_texture *from, const gpu_texture *into,
                    int side, int layer, const page_mix *pages, size_t count);
