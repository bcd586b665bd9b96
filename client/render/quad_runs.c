#include "render/quad_runs.h"

GLuint quad_runs_add_array(gpu *device) {
    GLuint array = gpu_add_vertex_array(device, sizeof(quad_run) / 16, 0, 1);
    gpu_add_grids(device, 2, LONGEST_RUN);
    return array;
}

void quad_runs_add(run_lists *self, quad_run run, const row_list *rows, uint32_t count, uint32_t item_texels) {
    for (uint32_t done = 0; done < count;) {
        bool is_long = count - done > LONG_RUN - 2 * SHORT_RUN;
        uint32_t texel = done * item_texels,
                 address = rows->items[texel / ROW_TEXELS] * ROW_TEXELS + texel % ROW_TEXELS;
        run.source[0] = (float)address;
        run_list *runs = is_long ? &self->long_runs : &self->short_runs;
        ARRAY_PUSH(runs, run);
        done += is_long ? LONG_RUN : SHORT_RUN;
    }
}

void quad_runs_add_mesh(run_lists *self, quad_run run, const gpu_level *mesh) {
    quad_runs_add(self, run, &mesh->rows, mesh->quads, ROW_TEXELS / ROW_QUADS);
}

void quad_runs_draw_list(const run_list *runs, int quads, GLuint array, const scene *seen) {
    if (!runs->count) return;
    gpu_stream_vertices(seen->device, array, runs->items, runs->count * sizeof(quad_run));
    glDrawElementsInstanced(GL_TRIANGLES, 6 * quads, GL_UNSIGNED_SHORT, NULL, (GLsizei)runs->count);
    seen->cost->spent.draw_calls++;
    seen->cost->spent.triangles += 2 * runs->count * (size_t)quads;
}

void quad_runs_draw(const run_lists *self, GLuint array, const scene *seen) {
    quad_runs_draw_list(&self->long_runs, LONG_RUN, array, seen);
    quad_runs_draw_list(&self->short_runs, SHORT_RUN, array, seen);
}

void quad_runs_free(run_lists *self) {
    free(self->long_runs.items);
    free(self->short_runs.items);
}
