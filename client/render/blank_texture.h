/* Storage for a texture whose content comes later, or only in part. OpenGL leaves such texels undefined, and on a GPU
 * they may be NaN, so these start as zero. */
#pragma once

#include <glad/gl.h>
#include <stdbool.h>

typedef struct blank_texture {
    GLenum target; /* GL_TEXTURE_2D, GL_TEXTURE_2D_ARRAY or GL_TEXTURE_CUBE_MAP */
    GLint internal;
    GLenum channels, type;
    GLsizei width, height, layers; /* the last only for an array */
    bool has_mipmaps;              /* only for a square */
} blank_texture;

/* Leaves the texture bound, and the framebuffer as it was. */
void blank_texture_allocate(GLuint texture, const blank_texture *desc);

/* Zeroes the current framebuffer, as far as the scissor reaches. `channels` are those of its one attachment. */
void blank_texture_clear_attached(GLenum channels);
