#include "render/picture.h"

#include "base/numbers.h"

enum { MAX_SUPERSAMPLED_SIDE = 5120 };

static const texture_format color_format = {GL_TEXTURE_2D, GL_RGBA8,        GL_RGBA, GL_UNSIGNED_BYTE, 4,
                                            GL_LINEAR,     GL_CLAMP_TO_EDGE};

void picture_create(picture *self, gpu *device) {
    for (size_t i = 0; i < COUNT_OF(self->buffers); i++)
        self->buffers[i] = (picture_buffers){gpu_add_framebuffer(device), gpu_add_texture(device, color_format),
                                             gpu_add_texture(device, DEPTH_TEXTURE)};
}

void picture_resize(picture *self, int width, int height, int samples_across, bool is_draft) {
    if (width * samples_across > MAX_SUPERSAMPLED_SIDE || height * samples_across > MAX_SUPERSAMPLED_SIDE) {
        samples_across = 1;
    }
    self->width = width;
    self->height = height;
    width *= samples_across;
    height *= samples_across;
    self->drawn_width = is_draft ? (width + 1) / 2 : width;
    self->drawn_height = is_draft ? (height + 1) / 2 : height;
    if (width == self->buffer_width && height == self->buffer_height) return;
    self->buffer_width = width;
    self->buffer_height = height;
    for (picture_buffers *each = self->buffers; each < self->buffers + COUNT_OF(self->buffers); each++) {
        glBindFramebuffer(GL_FRAMEBUFFER, each->framebuffer);
        gpu_allocate(each->color, width, height, 1);
        gpu_allocate(each->depth, width, height, 1);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, each->color->id, 0);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, GL_TEXTURE_2D, each->depth->id, 0);
    }
}

void picture_begin(const picture *self) {
    glBindFramebuffer(GL_FRAMEBUFFER, self->buffers[PICTURE_DRAWN].framebuffer);
    glViewport(0, 0, self->drawn_width, self->drawn_height);
    glClearColor(0, 0, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
}

static void copy(GLuint from, int from_width, int from_height, GLuint to, int to_width, int to_height,
                 GLbitfield what) {
    glBindFramebuffer(GL_READ_FRAMEBUFFER, from);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, to);
    glBlitFramebuffer(0, 0, from_width, from_height, 0, 0, to_width, to_height, what,
                      from_width == to_width ? GL_NEAREST : GL_LINEAR);
}

static void copy_to_kept(const picture *self, int width, int height, GLbitfield what) {
    int spare =
        width > self->drawn_width && MIN(self->drawn_width, self->drawn_height) > 1; /* enlarging reads one further */
    copy(self->buffers[PICTURE_DRAWN].framebuffer, self->drawn_width - spare, self->drawn_height - spare,
         self->buffers[PICTURE_KEPT].framebuffer, width, height, what);
}

void picture_keep(const picture *self, GLbitfield what) {
    if (what & GL_DEPTH_BUFFER_BIT) what |= GL_STENCIL_BUFFER_BIT; /* whole texels copy faster */
    copy_to_kept(self, self->drawn_width, self->drawn_height, what);
    glBindFramebuffer(GL_FRAMEBUFFER, self->buffers[PICTURE_DRAWN].framebuffer);
}

void picture_bind_kept(const picture *self, GLuint id) {
    gpu_bind_texture(id, "drawn", self->buffers[PICTURE_KEPT].color);
    gpu_bind_texture(id, "depths", self->buffers[PICTURE_KEPT].depth);
}

void picture_draw_masked(picture *self, const masked_pass *pass, const scene *seen) {
    picture_keep(self, GL_COLOR_BUFFER_BIT);
    self->stencil_mark = self->stencil_mark % 255 + 1;
    glEnable(GL_STENCIL_TEST);
    for (int is_mask = 1; is_mask >= 0; is_mask--) {
        GLuint id = scene_use_program(seen, pass->shaders, is_mask ? WITH_MASK | pass->mask_options : pass->options);
        picture_bind_kept(self, id);
        if (pass->set_uniforms) pass->set_uniforms(pass->context, seen, id);
        glColorMask(!is_mask, !is_mask, !is_mask, !is_mask);
        glStencilFunc(is_mask ? GL_ALWAYS : GL_EQUAL, self->stencil_mark, 255);
        glStencilOp(GL_KEEP, GL_KEEP, is_mask ? GL_REPLACE : GL_KEEP);
        scene_cover_screen(id, GL_ALWAYS, 0, seen->cost);
    }
    glDisable(GL_STENCIL_TEST);
}

void picture_smooth_edges(picture *self, const scene *seen) {
    if (self->drawn_width < self->buffer_width) return; /* a draft is blurred anyway */
    picture_draw_masked(self, &(masked_pass){.shaders = PROGRAM_EDGES}, seen);
}

static bool is_scaled(const picture *self) {
    return self->drawn_width != self->width || self->drawn_height != self->height;
}

static GLuint finished(const picture *self) {
    return self->buffers[is_scaled(self) ? PICTURE_KEPT : PICTURE_DRAWN].framebuffer;
}

void picture_end(const picture *self) {
    if (is_scaled(self)) copy_to_kept(self, self->width, self->height, GL_COLOR_BUFFER_BIT);
}

void picture_copy_to_window(const picture *self) {
    copy(finished(self), self->width, self->height, 0, self->width, self->height, GL_COLOR_BUFFER_BIT);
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

float picture_read_depth(const picture *self, int x, int y) {
    float depth = 1;
    glBindFramebuffer(GL_READ_FRAMEBUFFER, self->buffers[PICTURE_DRAWN].framebuffer);
    glReadPixels(x, y, 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT, &depth);
    return depth;
}
