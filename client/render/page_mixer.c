#include "render/page_mixer.h"

page_mixer page_mixer_create(gpu *device) {
    return (page_mixer){gpu_add_vertex_array(device, 1, 3, 1), gpu_add_framebuffer(device)};
}

void page_mixer_run(const page_mixer *self, const scene *seen, const gpu_texture *from, const gpu_texture *into,
                    int side, int layer, const page_mix *pages, size_t count) {
    GLuint id = program_use(&seen->device->programs[PROGRAM_MIX], 0);
    glBindFramebuffer(GL_FRAMEBUFFER, self->framebuffer);
    glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, into->id, 0, layer);
    glViewport(0, 0, side, side);
    gpu_bind_texture(id, "coming", from);
    program_set_int(id, "side", side);
    program_set_int(id, "layer", layer);
    gpu_stream_vertices(seen->device, self->vertex_array, pages, count * sizeof *pages);

    /* Alpha is data here, so it cannot carry the share. One pass scales what is there, and one adds. */
    glEnable(GL_BLEND);
    for (int is_adding = 0; is_adding < 2; is_adding++) {
        glBlendFunc(is_adding ? GL_ONE : GL_ZERO, is_adding ? GL_ONE : GL_SRC_COLOR);
        program_set_int(id, "is_adding", is_adding);
        glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)count);
        seen->cost->spent.draw_calls++;
    }
    glDisable(GL_BLEND);
}
