/* Shader programs. */
#pragma once

#include "base/status.h"

#include <glad/gl.h>

/* Each source is compiled after shaders/prelude.glsl, which holds the version and what all shaders share. */
status program_create(const char *name, const char *vertex, const char *fragment, GLuint *out, fault *why);

/* Makes a texture of two dimensions or an array of them, with repeating coordinates, and leaves it bound. */
GLuint program_create_texture(GLenum target, GLint min_filter, GLint mag_filter);

/* Binds a texture to a unit, and points the current program's sampler at it. */
void program_bind_texture(GLuint program, const char *sampler, GLint unit, GLenum target, GLuint texture);
