#include "render/blank_texture.h"

#include <stddef.h>

enum { CUBE_FACES = 6 };

static void allocate_level(const blank_texture *desc, GLint level) {
    GLsizei width = desc->width >> level, height = desc->height >> level;
    if (desc->target == GL_TEXTURE_2D_ARRAY) {
        glTexImage3D(desc->target, level, desc->internal, width, height, desc->layers, 0, desc->channels, desc->type,
                     NULL);
        return;
    }
    bool is_cube = desc->target == GL_TEXTURE_CUBE_MAP;
    for (GLenum face = 0; face < (is_cube ? CUBE_FACES : 1); face++) {
        glTexImage2D(is_cube ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + face : desc->target, level, desc->internal, width,
                     height, 0, desc->channels, desc->type, NULL);
    }
}

void blank_texture_clear_attached(GLenum channels) {
    if (channels == GL_DEPTH_STENCIL)
        glClearBufferfi(GL_DEPTH_STENCIL, 0, 0, 0);
    else if (channels == GL_RG_INTEGER)
        glClearBufferuiv(GL_COLOR, 0, (const GLuint[4]){0});
    else
        glClearBufferfv(GL_COLOR, 0, (const GLfloat[4]){0});
}

/* OpenGL 3.3 has no glClearTexImage, but a layered attachment clears all layers or faces at once, and on the GPU. */
static void clear_levels(GLuint texture, GLenum channels, GLint level_count) {
    GLint drawn, read;
    GLuint framebuffer;
    glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &drawn);
    glGetIntegerv(GL_READ_FRAMEBUFFER_BINDING, &read);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    bool is_depth = channels == GL_DEPTH_STENCIL;
    if (is_depth) glDrawBuffer(GL_NONE), glReadBuffer(GL_NONE); /* or the framebuffer is not complete */
    for (GLint level = 0; level < level_count; level++) {
        glFramebufferTexture(GL_DRAW_FRAMEBUFFER, is_depth ? GL_DEPTH_STENCIL_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                             texture, level);
        blank_texture_clear_attached(channels);
    }
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, (GLuint)drawn);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, (GLuint)read);
    glDeleteFramebuffers(1, &framebuffer);
}

void blank_texture_allocate(GLuint texture, const blank_texture *desc) {
    glBindTexture(desc->target, texture);
    GLint level_count = 0;
    do allocate_level(desc, level_count++);
    while (desc->has_mipmaps && desc->width >> level_count);
    if (desc->width) clear_levels(texture, desc->channels, level_count);
}
