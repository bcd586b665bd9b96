#include "render/program.h"

#include "base/buffer.h"
#include "base/log.h"

#include <string.h>

/* clang-format off */
#define LIBRARIES(X) \
    X(air) X(canopy) X(heights) X(marks) X(rows) X(shelter) X(views) X(clouds) X(cover) X(debug) X(holes) \
    X(levels) X(paving) X(photo) X(rays) X(relief) X(roads) X(sky) X(surface) X(waters)
/* clang-format on */
#define DECLARE_LIBRARY(name) extern const char embedded_##name##_glsl[];
#define LIST_LIBRARY(name) {"#include \"" #name ".glsl\"\n", embedded_##name##_glsl},
#define OPTION_NAME(name) #name,
#define DECLARE_SOURCES(kind, vertex, fragment)                                                                        \
    extern const char embedded_##vertex##_vert[], embedded_##fragment##_frag[];
#define LIST_SOURCES(kind, vertex, fragment) {#fragment, embedded_##vertex##_vert, embedded_##fragment##_frag, {0}},

enum { SPARE_UNIT = 31 }; /* the last that WebGL 2 promises */

extern const char embedded_prelude_glsl[];
LIBRARIES(DECLARE_LIBRARY)
PROGRAMS(DECLARE_SOURCES)

/* A message from the driver names source 0 for the shader's own file, and a library by its place in the list. */
static void expand_includes(buffer *out, const char *source) {
    static const struct { const char *line, *text; } libraries[] = {LIBRARIES(LIST_LIBRARY)};
    buffer_print(out, "#line 1\n");
    for (int line = 1; *source; line++) {
        size_t length = strcspn(source, "\n"), found = 0;
        length += source[length] != 0;
        while (found < COUNT_OF(libraries) && strncmp(source, libraries[found].line, length) != 0) found++;
        if (found < COUNT_OF(libraries))
            buffer_print(out, "#line 1 %zu\n%s#line %d 0\n", found + 1, libraries[found].text, line + 1);
        else
            buffer_append(out, source, length);
        source += length;
    }
}

static void attach(GLuint id, GLenum stage, const char *source, unsigned options, fault *log) {
    static const char *const names[] = {PROGRAM_OPTIONS(OPTION_NAME)};
    SCOPED(buffer) text = {0};
    buffer_print(&text, "%s", embedded_prelude_glsl);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (options >> i & 1) buffer_print(&text, "#define %s\n", names[i]);
    }
    expand_includes(&text, source);
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, (const char *[]){buffer_text(&text)}, NULL);
    glCompileShader(shader);
    GLint compiled;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (!compiled) glGetShaderInfoLog(shader, sizeof log->text, NULL, log->text);
    glAttachShader(id, shader);
    glDeleteShader(shader); /* takes effect when the program goes */
}

static void assign_units(GLuint id) {
    static const GLint samplers[] = {
        GL_SAMPLER_2D,     GL_SAMPLER_2D_ARRAY,     GL_SAMPLER_2D_SHADOW,       GL_SAMPLER_CUBE,
        GL_INT_SAMPLER_2D, GL_INT_SAMPLER_2D_ARRAY, GL_UNSIGNED_INT_SAMPLER_2D, GL_UNSIGNED_INT_SAMPLER_2D_ARRAY};
    GLint count, size, unit = 0;
    glUseProgram(id);
    glGetProgramiv(id, GL_ACTIVE_UNIFORMS, &count);
    for (GLuint i = 0; i < (GLuint)count; i++) {
        char name[64];
        GLenum type;
        glGetActiveUniform(id, i, sizeof name, NULL, &size, &type, name);
        for (size_t k = 0; k < COUNT_OF(samplers); k++) {
            if ((GLint)type == samplers[k]) program_set_int(id, name, unit++);
        }
    }
}

/* A variant that fails is kept with the id 0, so that it is tried once. */
static status add_variant(program *self, unsigned options, fault *why) {
    fault log = {""};
    GLuint id = glCreateProgram();
    attach(id, GL_VERTEX_SHADER, self->vertex, options, &log);
    attach(id, GL_FRAGMENT_SHADER, self->fragment, options, &log);
    glLinkProgram(id);
    GLint linked;
    glGetProgramiv(id, GL_LINK_STATUS, &linked);
    ARRAY_PUSH(&self->variants, (program_variant){options, linked ? id : 0});
    if (linked) return assign_units(id), STATUS_OK;
    if (!*log.text) glGetProgramInfoLog(id, sizeof log.text, NULL, log.text);
    glDeleteProgram(id);
    return FAIL(why, STATUS_UNSUPPORTED, "the graphics driver rejects the %s shader: %.600s", self->name, log.text);
}

status program_create(program *self, program_kind kind, fault *why) {
    static const program sources[] = {PROGRAMS(LIST_SOURCES)};
    *self = sources[kind];
    return kind < PROGRAM_THING ? add_variant(self, 0, why) : STATUS_OK;
}

void program_destroy(program *self) {
    for (size_t i = 0; i < self->variants.count; i++) glDeleteProgram(self->variants.items[i].id);
    free(self->variants.items);
}

GLuint program_use(program *self, unsigned options) {
    size_t found = 0;
    while (found < self->variants.count && self->variants.items[found].options != options) found++;
    fault why;
    if (found == self->variants.count && add_variant(self, options, &why) != STATUS_OK)
        log_line(LOG_ERROR, "%s", why.text);
    GLuint id = self->variants.items[found].id ? self->variants.items[found].id : self->variants.items[0].id;
    glUseProgram(id);
    return id;
}

GLenum program_find_unit(GLuint id, const char *sampler) {
    GLint location = glGetUniformLocation(id, sampler), unit = SPARE_UNIT;
    if (location >= 0) glGetUniformiv(id, location, &unit);
    return GL_TEXTURE0 + (GLenum)unit;
}

void program_set_int(GLuint id, const char *name, int value) {
    glUniform1i(glGetUniformLocation(id, name), value);
}

void program_set_float(GLuint id, const char *name, float value) {
    glUniform1f(glGetUniformLocation(id, name), value);
}

void program_set_vector(GLuint id, const char *name, const float value[3]) {
    glUniform3fv(glGetUniformLocation(id, name), 1, value);
}
