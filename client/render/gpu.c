#include "render/gpu.h"

#include <assert.h>

enum { CUBE_FACES = 6 };

status gpu_open(gpu *self, fault *why) {
    glGenFramebuffers(GPU_MAX_OBJECTS, self->framebuffers);
    glGenVertexArrays(GPU_MAX_OBJECTS, self->arrays);
    glGenBuffers(GPU_MAX_OBJECTS, self->buffers);
    self->buffer_count = 1; /* all arrays take their vertices from the first */
    for (program_kind kind = 0; kind < PROGRAM_COUNT; kind++) TRY(program_create(&self->programs[kind], kind, why));
    return STATUS_OK;
}

void gpu_close(gpu *self) {
    for (program_kind kind = 0; kind < PROGRAM_COUNT; kind++) program_destroy(&self->programs[kind]);
    for (int i = 0; i < self->texture_count; i++) glDeleteTextures(1, &self->textures[i].id);
    glDeleteFramebuffers(GPU_MAX_OBJECTS, self->framebuffers);
    glDeleteVertexArrays(GPU_MAX_OBJECTS, self->arrays);
    glDeleteBuffers(GPU_MAX_OBJECTS, self->buffers);
}

static int take_next(int *count) {
    assert(*count < GPU_MAX_OBJECTS);
    return (*count)++;
}

static void generate(gpu_texture *added) {
    texture_format format = added->format;
    glGenTextures(1, &added->id);
    glBindTexture(format.target, added->id);
    glTexParameteri(format.target, GL_TEXTURE_MIN_FILTER, format.filter);
    glTexParameteri(format.target, GL_TEXTURE_MAG_FILTER, format.filter == GL_NEAREST ? GL_NEAREST : GL_LINEAR);
    glTexParameteri(format.target, GL_TEXTURE_WRAP_S, format.wrap);
    glTexParameteri(format.target, GL_TEXTURE_WRAP_T, format.wrap);
}

gpu_texture *gpu_add_texture(gpu *self, texture_format format) {
    gpu_texture *added = &self->textures[take_next(&self->texture_count)];
    *added = (gpu_texture){.format = format};
    generate(added);
    return added;
}

GLuint gpu_add_framebuffer(gpu *self) {
    return self->framebuffers[take_next(&self->framebuffer_count)];
}

GLuint gpu_add_vertex_array(gpu *self, GLuint attributes, GLint integers, GLuint divisor) {
    GLuint array = self->arrays[take_next(&self->array_count)];
    gpu_stream_vertices(self, array, NULL, 0);
    for (GLuint i = 0; i < attributes; i++) {
        glEnableVertexAttribArray(i);
        glVertexAttribDivisor(i, divisor);
        if (integers)
            glVertexAttribIPointer(i, integers, GL_INT, 0, NULL);
        else /* NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes an offset as a pointer */
            glVertexAttribPointer(i, 4, GL_FLOAT, GL_FALSE, (GLsizei)(16 * attributes), (void *)(16 * (uintptr_t)i));
    }
    return array;
}

void gpu_add_grids(gpu *self, int side, int count) {
    const int corners[] = {0, 1, side + 1, 0, side + 1, side};
    ARRAY_OF(GLushort) indices = {0};
    for (int vertex = 0; vertex < count * side * side; vertex++) {
        bool starts_cell = vertex % side < side - 1 && vertex / side % side < side - 1;
        for (int i = 0; i < 6 && starts_cell; i++) ARRAY_PUSH(&indices, (GLushort)(vertex + corners[i]));
    }
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, self->buffers[take_next(&self->buffer_count)]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(indices.count * sizeof(GLushort)), indices.items,
                 GL_STATIC_DRAW);
    free(indices.items);
}

void gpu_stream_vertices(const gpu *self, GLuint array, const void *vertices, size_t size) {
    glBindVertexArray(array);
    glBindBuffer(GL_ARRAY_BUFFER, self->buffers[0]);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)size, vertices, GL_STREAM_DRAW);
}

static void allocate_level(gpu_texture *texture, GLint level, GLsizei width, GLsizei height, GLsizei layers) {
    const texture_format *own = &texture->format;
    bool is_cube = own->target == GL_TEXTURE_CUBE_MAP;
    for (GLenum face = 0; face < (is_cube ? CUBE_FACES : 1); face++) {
        GLenum target = is_cube ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + face : own->target;
        if (target == GL_TEXTURE_2D_ARRAY)
            glTexImage3D(target, level, own->internal, width, height, layers, 0, own->channels, own->type, NULL);
        else
            glTexImage2D(target, level, own->internal, width, height, 0, own->channels, own->type, NULL);
        texture->bytes += (size_t)width * (size_t)height * (size_t)layers * own->texel_bytes;
    }
}

void gpu_clear_attached(const texture_format *format) {
    GLenum channels = format->channels;
    bool is_integer = channels == GL_RED_INTEGER || channels == GL_RG_INTEGER || channels == GL_RGBA_INTEGER;
    if (channels == GL_DEPTH_STENCIL)
        glClearBufferfi(GL_DEPTH_STENCIL, 0, 0, 0);
    else if (is_integer && (format->type == GL_INT || format->type == GL_SHORT))
        glClearBufferiv(GL_COLOR, 0, (const GLint[4]){0});
    else if (is_integer)
        glClearBufferuiv(GL_COLOR, 0, (const GLuint[4]){0});
    else
        glClearBufferfv(GL_COLOR, 0, (const GLfloat[4]){0});
}

/* OpenGL 3.3 has no glClearTexImage, but a layered attachment clears all layers or faces at once, and on the GPU. */
static void clear_levels(GLuint texture, const texture_format *format, GLint level_count) {
    GLint drawn, read;
    GLuint framebuffer;
    glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &drawn);
    glGetIntegerv(GL_READ_FRAMEBUFFER_BINDING, &read);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    bool is_depth = format->channels == GL_DEPTH_STENCIL;
    if (is_depth) glDrawBuffer(GL_NONE), glReadBuffer(GL_NONE); /* or the framebuffer is not complete */
    for (GLint level = 0; level < level_count; level++) {
        glFramebufferTexture(GL_DRAW_FRAMEBUFFER, is_depth ? GL_DEPTH_STENCIL_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                             texture, level);
        gpu_clear_attached(format);
    }
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, (GLuint)drawn);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, (GLuint)read);
    glDeleteFramebuffers(1, &framebuffer);
}

void gpu_allocate(gpu_texture *texture, GLsizei width, GLsizei height, GLsizei layers) {
    glBindTexture(texture->format.target, texture->id);
    texture->bytes = 0;
    GLint level = 0;
    do allocate_level(texture, level, width >> level, height >> level, layers);
    while (width >> ++level && texture->format.filter == GL_LINEAR_MIPMAP_LINEAR);
    if (width) clear_levels(texture->id, &texture->format, level);
}

void gpu_add_layers(gpu_texture *texture, GLsizei side, GLsizei kept, GLsizei layers) {
    GLuint before = texture->id, framebuffer;
    GLint read;
    generate(texture);
    gpu_allocate(texture, side, side, layers);
    glGetIntegerv(GL_READ_FRAMEBUFFER_BINDING, &read);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    for (GLint level = 0; side >> level && (!level || texture->format.filter == GL_LINEAR_MIPMAP_LINEAR); level++) {
        for (GLint layer = 0; layer < kept; layer++) {
            glFramebufferTextureLayer(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, before, level, layer);
            glCopyTexSubImage3D(GL_TEXTURE_2D_ARRAY, level, 0, 0, layer, 0, 0, side >> level, side >> level);
        }
    }
    glBindFramebuffer(GL_READ_FRAMEBUFFER, (GLuint)read);
    glDeleteFramebuffers(1, &framebuffer);
    glDeleteTextures(1, &before);
}

size_t gpu_allocated_bytes(const gpu *self) {
    size_t total = 0;
    for (int i = 0; i < self->texture_count; i++) total += self->textures[i].bytes;
    return total;
}

void gpu_bind_texture(GLuint id, const char *sampler, const gpu_texture *texture) {
    glActiveTexture(program_find_unit(id, sampler));
    glBindTexture(texture->format.target, texture->id);
}
