/* What a frame is drawn into: the same with a window and without. */
#pragma once

#include "render/program.h"

#include <stdint.h>

typedef struct picture {
    GLint samples;
    int width, height;
    GLuint drawn, resolved; /* framebuffers; the second only matters with multisampling */
    GLuint color, depth, resolved_color;
} picture;

void picture_create(picture *self, bool multisample);
void picture_destroy(picture *self);

/* Resizes if need be, binds and clears. */
void picture_begin(picture *self, int width, int height);
void picture_end(const picture *self);

/* Leaves the window's framebuffer bound. */
void picture_copy_to_window(const picture *self);

/* Fails if the driver has had an error since the last reading, such as running out of memory. */
status picture_read(const picture *self, uint8_t **rgb, fault *why);
