/* Lists of runs of quads, each of which is one draw call. A run is an instance of a fixed number of quads, and its
 * shader finds what they show. */
#pragma once

#include "render/model_store.h"

/* The ends of meshes and stands are short runs, so that few quads are wasted. */
enum { LONG_RUN = ROW_QUADS, SHORT_RUN = 4, LONGEST_RUN = 256 };

/* shaders/thing.vert and shaders/card.vert say what they make of it. */
typedef struct quad_run {
    float place[4], form[4], source[4];
} quad_run;

typedef ARRAY_OF(quad_run) run_list;

typedef struct run_lists {
    run_list long_runs, short_runs;
} run_lists;

/* Leaves it bound. */
GLuint quad_runs_add_array(gpu *device);

/* Copies `run` as often as it takes for `count` items that lie in `rows`, each of which makes one quad. The first of
 * `source` becomes the texel that a run starts at. */
void quad_runs_add(run_lists *self, quad_run run, const row_list *rows, uint32_t count, uint32_t item_texels);
void quad_runs_add_mesh(run_lists *self, quad_run run, const gpu_level *mesh);

static inline size_t quad_runs_count_quads(const run_lists *self) {
    return LONG_RUN * self->long_runs.count + SHORT_RUN * self->short_runs.count;
}

/* With the current program. */
void quad_runs_draw_list(const run_list *runs, int quads, GLuint array, const scene *seen);
void quad_runs_draw(const run_lists *self, GLuint array, const scene *seen);

void quad_runs_free(run_lists *self);
