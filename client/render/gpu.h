/* Owns a renderer's OpenGL objects. They last as long as it does, so the passes that use them free nothing. */
#pragma once

#include "render/program.h"

enum { GPU_MAX_OBJECTS = 48 }; /* of each sort */

typedef struct texture_format {
    GLenum target; /* GL_TEXTURE_2D, GL_TEXTURE_2D_ARRAY or GL_TEXTURE_CUBE_MAP */
    GLint internal;
    GLenum channels, type;
    size_t texel_bytes;
    GLint filter; /* for minifying; one with mipmaps only for a square */
    GLint wrap;
} texture_format;

/* For one whose user gives it storage and content at once. */
#define TILING_TEXTURE ((texture_format){GL_TEXTURE_2D, .filter = GL_LINEAR_MIPMAP_LINEAR, GL_REPEAT})

#define DEPTH_TEXTURE                                                                                                  \
    ((texture_format){GL_TEXTURE_2D, GL_DEPTH24_STENCIL8, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, 4, GL_NEAREST,       \
                      GL_CLAMP_TO_EDGE})

typedef struct gpu_texture {
    GLuint id;

    texture_format format;
    size_t bytes;
} gpu_texture;

typedef struct gpu {
    program programs[PROGRAM_COUNT];
    gpu_texture textures[GPU_MAX_OBJECTS];
    GLuint framebuffers[GPU_MAX_OBJECTS], arrays[GPU_MAX_OBJECTS], buffers[GPU_MAX_OBJECTS];
    int texture_count, framebuffer_count, array_count, buffer_count;
} gpu;

/* Starts from {0}. Close it also after a failure. */
status gpu_open(gpu *self, fault *why);
void gpu_close(gpu *self);

/* Leaves it bound, and without storage. */
gpu_texture *gpu_add_texture(gpu *self, texture_format format);
GLuint gpu_add_framebuffer(gpu *self);

/* Each attribute is `integers` whole numbers, or with 0 four floats. Leaves the array bound. */
GLuint gpu_add_vertex_array(gpu *self, GLuint attributes, GLint integers, GLuint divisor);

/* Gives the bound array the triangles of `count` grids, each `side` vertices a side. An index is the vertex: the shader
 * turns it into a column and a row. Cells split from south-west to north-east. */
void gpu_add_grids(gpu *self, int side, int count);

/* Binds an array, with the vertices of the next draw. */
void gpu_stream_vertices(const gpu *self, GLuint array, const void *vertices, size_t size);

/* Storage whose content comes later, or only in part. OpenGL leaves such texels undefined, and on a GPU they may be
 * NaN, so these start as zero. `layers` is 1 but for an array. Leaves the texture bound, and the framebuffer as it was.
 */
void gpu_allocate(gpu_texture *texture, GLsizei width, GLsizei height, GLsizei layers);
size_t gpu_allocated_bytes(const gpu *self);

/* Gives an array of squares `layers` layers, and keeps the first `kept`. Its id changes. Otherwise as gpu_allocate. */
void gpu_add_layers(gpu_texture *texture, GLsizei side, GLsizei kept, GLsizei layers);

/* Zeroes the current framebuffer, as far as the scissor reaches. `format` is that of its one attachment. */
void gpu_clear_attached(const texture_format *format);

/* Binds a texture for a sampler of the current program. */
void gpu_bind_texture(GLuint id, const char *sampler, const gpu_texture *texture);
