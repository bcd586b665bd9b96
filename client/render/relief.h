/* What the GPU derives from the heights for shading: slopes, sunshine and hollowness (shaders/relief.frag). It is kept
 * from frame to frame, and made again in blocks, where the heights or the sun have changed. */
#pragma once

#include "render/page_texture.h"

enum { RELIEF_BLOCK = 32, RELIEF_MAX_BLOCKS = PAGE_TEXTURE_MAX_PAGES * PAGE_SIDE / RELIEF_BLOCK };

typedef enum block_state {
    BLOCK_WRONG, /* its own heights have changed, so it must be made before it is read */
    BLOCK_STALE, /* only its shadows have */
    BLOCK_FRESH
} block_state;

typedef struct relief {
    GLuint vertex_array, framebuffer;
    /* Even layers of the heights and odd ones lie apart, since a level is drawn while the next is read. */
    gpu_texture *shading[2], *shadows[2];
    int side, first_level, level_count, top_level;
    float to_sun[3];
    const page_texture *heights;
    uint8_t blocks[PAGE_TEXTURE_LEVELS][RELIEF_MAX_BLOCKS][RELIEF_MAX_BLOCKS]; /* block_state, addressed toroidally */
} relief;

/* Follows `heights` from now on. */
void relief_create(relief *self, gpu *device, page_texture *heights);

/* Changes the vertex array, the framebuffer and the viewport. */
void relief_update(relief *self, const scene *seen);

/* For shaders/relief.glsl. */
void relief_bind(const relief *self, const scene *seen, GLuint id);

/* And for what stands above the ground: the heights, and how far up the shadows reach. */
void relief_bind_heights(const relief *self, const scene *seen, GLuint id);
