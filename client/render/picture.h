/* What a frame is drawn into: the same with a window and without. A pass that needs what is there so far reads a kept
 * copy of it. */
#pragma once

#include "render/scene.h"

typedef struct picture_buffers {
    GLuint framebuffer;
    gpu_texture *color, *depth;
} picture_buffers;

enum { PICTURE_DRAWN, PICTURE_KEPT };

typedef struct picture {
    int width, height;
    int buffer_width, buffer_height;
    int drawn_width, drawn_height; /* the part of the buffers that this frame uses */
    picture_buffers buffers[2];
    GLint stencil_mark;
} picture;

void picture_create(picture *self, gpu *device);

/* A very large picture gets one sample a pixel, whatever is asked for. A draft is half as wide and high. */
void picture_resize(picture *self, int width, int height, int samples_across, bool is_draft);

/* Binds and clears. */
void picture_begin(const picture *self);
void picture_end(const picture *self);

/* Takes GL_COLOR_BUFFER_BIT, GL_DEPTH_BUFFER_BIT or both. Shaders know the copies as `drawn` and `depths`. */
void picture_keep(const picture *self, GLbitfield what);
void picture_bind_kept(const picture *self, GLuint id);

/* A costly shader that changes few pixels. With MASK it only discards the others, which the stencil then spares: a
 * software renderer runs all of a shader whatever it discards. */
typedef struct masked_pass {
    program_kind shaders;
    unsigned options;
    void (*set_uniforms)(const void *context, const scene *seen, GLuint id); /* optional */
    const void *context;
    unsigned mask_options; /* those that the mask depends on */
} masked_pass;

/* Both keep the colours first, and need the depths kept. */
void picture_draw_masked(picture *self, const masked_pass *pass, const scene *seen);
void picture_smooth_edges(picture *self, const scene *seen);

/* Leaves the window's framebuffer bound. */
void picture_copy_to_window(const picture *self);

/* Fails if the driver has had an error since the last reading, such as running out of memory. */
status picture_read(const picture *self, uint8_t **rgb, fault *why);

/* Of one drawn sample, counted from the bottom left. */
float picture_read_depth(const picture *self, int x, int y);
