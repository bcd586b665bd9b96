#include "render/renderer.h"

#include "base/memory.h"
#include "render/clipmap.h"
#include "render/overlay.h"
#include "render/picture.h"

#include <string.h>

extern const char embedded_screen_vert[], embedded_sky_frag[];

struct renderer {
    GLuint sky_program, no_vertices;
    picture target;
    height_textures heights;
    materials surfaces;
    clipmap ground;
    overlay text;
    render_counters counters;
};

static status set_up(renderer *self, fault *why) {
    /* On a CPU, multisampling and anisotropic filtering would each cost more than all the rest. */
    const char *name = (const char *)glGetString(GL_RENDERER);
    bool is_software = !name || strstr(name, "llvmpipe") || strstr(name, "softpipe") || strstr(name, "SwiftShader");
    glGenVertexArrays(1, &self->no_vertices);
    picture_create(&self->target, !is_software);
    materials_create(&self->surfaces, !is_software);
    TRY(program_create("sky", embedded_screen_vert, embedded_sky_frag, &self->sky_program, why));
    TRY(height_textures_create(&self->heights, why));
    TRY(clipmap_create(&self->ground, why));
    return overlay_create(&self->text, why);
}

status renderer_create(gl_function (*find_function)(const char *name), renderer **out, fault *why) {
    if (gladLoadGL(find_function) < GLAD_MAKE_VERSION(3, 3)) {
        return FAIL(why, STATUS_UNSUPPORTED, NO_OPENGL_FORMAT, "the driver offers an older version");
    }
    renderer *self = memory_alloc(1, sizeof *self);
    status result = set_up(self, why);
    if (result == STATUS_OK)
        *out = self;
    else
        renderer_destroy(self);
    return result;
}

void renderer_destroy(renderer *self) {
    if (!self) return;
    overlay_destroy(&self->text);
    clipmap_destroy(&self->ground);
    materials_destroy(&self->surfaces);
    height_textures_destroy(&self->heights);
    picture_destroy(&self->target);
    glDeleteProgram(self->sky_program);
    glDeleteVertexArrays(1, &self->no_vertices);
    free(self);
}

/* After the ground, at the far end of the depth range, so that it shades only the pixels that are left. */
static void draw_sky(renderer *self, const scene *seen) {
    glUseProgram(self->sky_program);
    scene_set_uniforms(seen, self->sky_program);
    glBindVertexArray(self->no_vertices);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    self->counters.draw_calls++;
}

void renderer_draw(renderer *self, const terrane_client *client, const frame_desc *frame) {
    self->counters = (render_counters){0};
    scene seen = scene_read(client, frame);
    glBindVertexArray(self->no_vertices);
    height_textures_update(&self->heights, client, &seen, &self->counters);
    materials_update(&self->surfaces, client, &self->counters);

    picture_begin(&self->target, frame->width, frame->height);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LEQUAL);
    clipmap_draw(&self->ground, &seen, &self->heights, &self->surfaces, &self->counters);
    if (frame->mode != DRAW_SILHOUETTE) draw_sky(self, &seen);
    glDisable(GL_DEPTH_TEST);
    picture_end(&self->target);
}

void renderer_present(renderer *self, const char *text, float text_scale) {
    picture_copy_to_window(&self->target);
    overlay_draw(&self->text, text, text_scale, self->target.width, self->target.height);
}

status renderer_read_picture(renderer *self, uint8_t **rgb, fault *why) {
    return picture_read(&self->target, rgb, why);
}

render_counters renderer_get_counters(const renderer *self) {
    return self->counters;
}
