#include "render/program.h"

#include <stddef.h>

extern const char embedded_prelude_glsl[];

static void attach(GLuint program, GLenum stage, const char *source, char *log, GLsizei log_size) {
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 3, (const char *[]){embedded_prelude_glsl, "#line 1\n", source}, NULL);
    glCompileShader(shader);
    GLint compiled;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (!compiled) glGetShaderInfoLog(shader, log_size, NULL, log);
    glAttachShader(program, shader);
    glDeleteShader(shader); /* takes effect when the program goes */
}

status program_create(const char *name, const char *vertex, const char *fragment, GLuint *out, fault *why) {
    char log[600] = "";
    GLuint program = *out = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, vertex, log, sizeof log);
    attach(program, GL_FRAGMENT_SHADER, fragment, log, sizeof log);
    glLinkProgram(program);
    GLint linked;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (linked) return STATUS_OK;
    if (!*log) glGetProgramInfoLog(program, sizeof log, NULL, log);
    return FAIL(why, STATUS_UNSUPPORTED, "the graphics driver rejects the %s shader: %s", name, log);
}

GLuint program_create_texture(GLenum target, GLint min_filter, GLint mag_filter) {
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(target, texture);
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, min_filter);
    glTexParameteri(target, GL_TEXTURE_MAG_FILTER, mag_filter);
    return texture;
}

void program_bind_texture(GLuint program, const char *sampler, GLint unit, GLenum target, GLuint texture) {
    glActiveTexture(GL_TEXTURE0 + (GLenum)unit);
    glBindTexture(target, texture);
    glUniform1i(glGetUniformLocation(program, sampler), unit);
}
