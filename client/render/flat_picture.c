#include "render/flat_picture.h"

#include <glad/gl.h>

void flat_picture_upload(uint32_t *texture, int side, const void *rgba) {
    GLint bound;
    glGetIntegerv(GL_TEXTURE_BINDING_2D, &bound);
    if (!*texture) glGenTextures(1, texture);
    glBindTexture(GL_TEXTURE_2D, *texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, rgba);
    glBindTexture(GL_TEXTURE_2D, (GLuint)bound);
}

void flat_picture_destroy(uint32_t texture) {
    if (texture) glDeleteTextures(1, &texture);
}
