/* Shader programs, and what is handed to the current one. */
#pragma once

#include "base/status.h"

#include <glad/gl.h>
#include <stddef.h>

/* Each is a macro in the shaders, so that a world pays only for what it has. */
#define PROGRAM_OPTIONS(X)                                                                                             \
    X(DEBUG) X(HOLES) X(SPLATS) X(TINTS) X(DETAIL_MAPS) X(ANISOTROPIC) X(CLOUDS) X(SKY_BOX) X(MASK) X(SUBMERGED)

#define PROGRAM_OPTION_BIT(name) OPTION_BIT_##name,
#define PROGRAM_OPTION(name) WITH_##name = 1 << OPTION_BIT_##name,
enum { PROGRAM_OPTIONS(PROGRAM_OPTION_BIT) };
enum { PROGRAM_OPTIONS(PROGRAM_OPTION) };

/* Each source is compiled after shaders/prelude.glsl, and may include the other .glsl files, which include nothing. */
typedef struct program {
    const char *name, *vertex, *fragment;
    struct program_variant {
        unsigned options;
        GLuint id;
    } * items;
    size_t count, capacity;
} program;

/* Compiles it without options. Destroy it also after a failure. */
status program_create(program *self, const char *name, const char *vertex, const char *fragment, fault *why);
void program_destroy(program *self);

/* Compiles a set of options on first use. If the driver rejects it, logs that and does without them. */
GLuint program_use(program *self, unsigned options);

void program_set_int(GLuint id, const char *name, int value);
void program_set_float(GLuint id, const char *name, float value);
void program_set_vector(GLuint id, const char *name, const float value[3]);

/* Every sampler has a unit of its own. OpenGL 3.3 promises 16. */
typedef enum texture_unit {
    UNIT_HEIGHTS,
    UNIT_EVEN_RELIEF,
    UNIT_ODD_RELIEF,
    UNIT_SPLATS,
    UNIT_TINTS,
    UNIT_MATERIAL_TABLE,
    UNIT_MATERIAL_COLORS,
    UNIT_MATERIAL_SLOPES,
    UNIT_VARIATION,
    UNIT_DEPTHS,
    UNIT_DRAWN,
    UNIT_SKY_BOX,
    UNIT_RIPPLES,
    UNIT_ARRIVALS
} texture_unit;

/* Makes a texture with repeating coordinates, and leaves it bound. */
GLuint program_create_texture(GLenum target, GLint min_filter, GLint mag_filter);

/* Binds a texture to a unit, and points the current program's sampler at it. */
void program_bind_texture(GLuint id, const char *sampler, texture_unit unit, GLenum target, GLuint texture);
