#include "render/picture.h"

#include "base/memory.h"

enum { SAMPLES = 4 }; /* OpenGL 3.3 promises this many */

void picture_create(picture *self, bool multisample) {
    *self = (picture){.samples = multisample ? SAMPLES : 0};
    glGenFramebuffers(1, &self->drawn);
    glGenFramebuffers(1, &self->resolved);
    glGenRenderbuffers(1, &self->color);
    glGenRenderbuffers(1, &self->depth);
    glGenRenderbuffers(1, &self->resolved_color);
}

void picture_destroy(picture *self) {
    glDeleteFramebuffers(2, (GLuint[]){self->drawn, self->resolved});
    glDeleteRenderbuffers(3, (GLuint[]){self->color, self->depth, self->resolved_color});
}

static void attach(const picture *self, GLuint storage, GLenum attachment, GLenum format, GLint samples) {
    glBindRenderbuffer(GL_RENDERBUFFER, storage);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, self->width, self->height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, storage);
}

static void resize(picture *self, int width, int height) {
    self->width = width;
    self->height = height;
    glBindFramebuffer(GL_FRAMEBUFFER, self->drawn);
    attach(self, self->color, GL_COLOR_ATTACHMENT0, GL_RGBA8, self->samples);
    attach(self, self->depth, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24, self->samples);
    if (!self->samples) return;
    glBindFramebuffer(GL_FRAMEBUFFER, self->resolved);
    attach(self, self->resolved_color, GL_COLOR_ATTACHMENT0, GL_RGBA8, 0);
}

void picture_begin(picture *self, int width, int height) {
    if (width != self->width || height != self->height) resize(self, width, height);
    glBindFramebuffer(GL_FRAMEBUFFER, self->drawn);
    glViewport(0, 0, width, height);
    glClearColor(0, 0, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

static void copy(const picture *self, GLuint from, GLuint to) {
    glBindFramebuffer(GL_READ_FRAMEBUFFER, from);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, to);
    glBlitFramebuffer(0, 0, self->width, self->height, 0, 0, self->width, self->height, GL_COLOR_BUFFER_BIT,
                      GL_NEAREST);
}

static GLuint finished(const picture *self) {
    return self->samples ? self->resolved : self->drawn;
}

void picture_end(const picture *self) {
    if (self->samples) copy(self, self->drawn, self->resolved);
}

void picture_copy_to_window(const picture *self) {
    copy(self, finished(self), 0);
    glViewport(0, 0, self->width, self->height);
}

status picture_read(const picture *self, uint8_t **rgb, fault *why) {
    size_t row_bytes = 3 * (size_t)self->width;
    uint8_t *pixels = memory_alloc((size_t)self->height, row_bytes);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, finished(self));
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, self->width, self->height, GL_RGB, GL_UNSIGNED_BYTE, pixels);
    GLenum error = glGetError();
    if (error != GL_NO_ERROR) {
        free(pixels);
        return FAIL(why, STATUS_IO,
                    "the graphics driver could not draw %d x %d pixels (error 0x%x); try a smaller size", self->width,
                    self->height, error);
    }
    for (uint8_t *top = pixels, *bottom = pixels + row_bytes * (size_t)(self->height - 1); top < bottom;
         top += row_bytes, bottom -= row_bytes) {
        for (size_t i = 0; i < row_bytes; i++) {
            uint8_t kept = top[i];
            top[i] = bottom[i];
            bottom[i] = kept;
        }
    }
    *rgb = pixels;
    return STATUS_OK;
}
