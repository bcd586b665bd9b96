#include "render/decks.h"

#include "base/numbers.h"

#include <math.h>

/* A span is drawn as this many faces around its cross-section, and six that close its ends (shaders/deck.vert). */
enum { SPAN_VERTICES = 6 * (8 + 6) };

#define PARAPET_HEIGHT_M 0.8f
#define VANISHING_WIDTHS 8000.0

typedef struct span_end {
    float position[3], half_width;
    float direction[2], along, unused;
} span_end;

/* One straight piece of a deck. */
typedef struct span {
    span_end ends[2];
    float material, depth, parapet_height, unused;
} span;

typedef ARRAY_OF(span) span_list;

void decks_create(decks *self, gpu *device) {
    self->array = gpu_add_vertex_array(device, sizeof(span) / 16, 0, 1);
}

void decks_destroy(decks *self) {
    free(self->ribbons.items);
}

static void note_ribbon(void *context, const terrane_ribbon *ribbon) {
    decks *self = context;
    if (ribbon->kind == TERRANE_RIBBON_DECK) ARRAY_PUSH(&self->ribbons, ribbon);
}

static span_end end_at(const terrane_ribbon *ribbon, size_t index, const terrane_pose *eye) {
    const terrane_ribbon_point *at = &ribbon->points[index];
    span_end end = {{(float)(ribbon->x - eye->x + at->x), (float)(ribbon->y - eye->y + at->y), (float)(at->z - eye->z)},
                    at->half_width,
                    .along = camera_wrap(ribbon->along, FINE_PERIOD_M) + at->along};
    for (const terrane_ribbon_point *from = at - (index > 0); from <= at - (index + 1 == ribbon->count); from++) {
        float east = from[1].x - from->x, north = from[1].y - from->y, length = MAX(hypotf(east, north), 1e-6f);
        end.direction[0] += east / length, end.direction[1] += north / length;
    }
    return end;
}

static float ahead_of_eye(const camera *sight, const span_end *end) {
    return end->position[0] * sight->forward[0] + end->position[1] * sight->forward[1] +
           end->position[2] * sight->forward[2];
}

static void gather_spans(const terrane_ribbon *ribbon, const scene *seen, span_list slices[DEPTH_SLICES]) {
    const terrane_pose *eye = &seen->sight.eye;
    double away_m = MAX(MAX(ribbon->x0 - eye->x, eye->x - ribbon->x1), MAX(ribbon->y0 - eye->y, eye->y - ribbon->y1));
    if (away_m > MIN(ribbon->width * VANISHING_WIDTHS, seen->weather.visible_m)) return;
    span next = {{[1] = end_at(ribbon, 0, eye)},
                 ribbon->material,
                 ribbon->depth,
                 .parapet_height = ribbon->has_parapets ? PARAPET_HEIGHT_M : 0};
    for (size_t i = 1; i < ribbon->count; i++) {
        next.ends[0] = next.ends[1];
        next.ends[1] = end_at(ribbon, i, eye);
        float first = ahead_of_eye(&seen->sight, &next.ends[0]), second = ahead_of_eye(&seen->sight, &next.ends[1]);
        float reach_m = ribbon->width + ribbon->depth + 1;
        for (int slice = 0; slice < DEPTH_SLICES; slice++) {
            if (camera_slice_overlaps(slice, MIN(first, second) - reach_m, MAX(first, second) + reach_m))
                ARRAY_PUSH(&slices[slice], next);
        }
    }
}

bool decks_draw(decks *self, const scene *seen, const relief *light, const materials *surfaces) {
    const double all = 2.0 * TERRANE_WORLD_EXTENT;
    if (self->revision != terrane_ribbon_revision(seen->client)) {
        self->revision = terrane_ribbon_revision(seen->client);
        self->ribbons.count = 0;
        terrane_find_ribbons(seen->client, -all, -all, all, all, note_ribbon, self);
    }
    span_list slices[DEPTH_SLICES] = {0};
    for (size_t i = 0; i < self->ribbons.count; i++) gather_spans(self->ribbons.items[i], seen, slices);
    GLuint id = 0;
    for (int slice = 0; slice < DEPTH_SLICES; slice++) {
        if (!slices[slice].count) continue;
        if (!id) {
            unsigned filter = material_layers_choose_filter(&surfaces->layers, seen->effort);
            id = scene_use_program(seen, PROGRAM_DECK, filter | scene_cloud_option(seen));
            relief_bind(light, seen, id);
            materials_bind(surfaces, id);
        }
        camera_begin_slice(&seen->sight, slice, id);
        gpu_stream_vertices(seen->device, self->array, slices[slice].items, slices[slice].count * sizeof(span));
        glDrawArraysInstanced(GL_TRIANGLES, 0, SPAN_VERTICES, (GLsizei)slices[slice].count);
        seen->cost->spent.draw_calls++;
        seen->cost->spent.triangles += slices[slice].count * SPAN_VERTICES / 3;
        free(slices[slice].items);
    }
    return id != 0;
}
