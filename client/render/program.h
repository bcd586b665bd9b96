/* Shader programs, and what is handed to the current one. */
#pragma once

#include "base/memory.h"
#include "base/status.h"

#include <glad/gl.h>

/* Each is a macro in the shaders, so that a world pays only for what it has. */
/* clang-format off */
#define PROGRAM_OPTIONS(X) \
    X(DEBUG) X(HOLES) X(FINE) X(SPLATS) X(TINTS) X(DETAIL_MAPS) X(ANISOTROPIC) X(CLOUDS) X(SKY_BOX) X(MASK) \
    X(SUBMERGED) X(PHOTOS) X(ROADS) X(BRUSHED_SPLATS) X(BRUSHED_TINTS) X(WATER_PAGES) X(SHADOWS) X(CANOPY) \
    X(GRASS) X(CASTING) X(BAKING) X(BLENDED_VIEWS)
/* clang-format on */

#define PROGRAM_OPTION_BIT(name) OPTION_BIT_##name,
#define PROGRAM_OPTION(name) WITH_##name = 1 << OPTION_BIT_##name,
enum { PROGRAM_OPTIONS(PROGRAM_OPTION_BIT) };
enum { PROGRAM_OPTIONS(PROGRAM_OPTION) };

/* With the names of their .vert and .frag files. */
#define PROGRAMS(X)                                                                                                    \
    X(RELIEF, relief, relief)                                                                                          \
    X(CLIPMAP, clipmap, clipmap)                                                                                       \
    X(MIX, mix, mix)                                                                                                   \
    X(HOLE, clipmap, hole)                                                                                             \
    X(DARK, screen, dark)                                                                                              \
    X(GROUND, screen, ground)                                                                                          \
    X(SKY, screen, sky)                                                                                                \
    X(WATER, screen, water)                                                                                            \
    X(SHAPE, shape, shape)                                                                                             \
    X(DECK, deck, deck)                                                                                                \
    X(LINE, line, line)                                                                                                \
    X(EDGES, screen, edges)                                                                                            \
    X(OVERLAY, overlay, overlay)                                                                                       \
    X(THING, thing, thing)                                                                                             \
    X(CARD, card, card)                                                                                                \
    X(LIT, screen, lit)

#define PROGRAM_KIND(kind, vertex, fragment) PROGRAM_##kind,
typedef enum program_kind { PROGRAMS(PROGRAM_KIND) PROGRAM_COUNT } program_kind;

typedef struct program_variant {
    unsigned options;
    GLuint id;
} program_variant;

/* Each source is compiled after shaders/prelude.glsl, and may include the other .glsl files, which include nothing. */
typedef struct program {
    const char *name, *vertex, *fragment;
    ARRAY_OF(program_variant) variants;
} program;

/* Compiles it without options, unless it is one of those from PROGRAM_THING on, which few worlds may need. Destroy it
 * also after a failure. */
status program_create(program *self, program_kind kind, fault *why);
void program_destroy(program *self);

/* Compiles a set of options on first use. If the driver rejects it, logs that and does without them. */
GLuint program_use(program *self, unsigned options);

/* Each sampler of a program has a texture unit of its own. One that the program lacks gets a unit that none reads. */
GLenum program_find_unit(GLuint id, const char *sampler);

void program_set_int(GLuint id, const char *name, int value);
void program_set_float(GLuint id, const char *name, float value);
void program_set_vector(GLuint id, const char *name, const float value[3]);
