#include "render/decks.h"

#include "base/numbers.h"
#include "models/deck_sizes.h"

#include <math.h>

/* A span is drawn as this many faces around its cross-section, and six that close its ends (shaders/deck.vert). */
enum { SPAN_VERTICES = 6 * (8 + 6) };

#define RAIL_SIDE_M 0.07f
#define RAIL_SIGHT_M 200.0f
#define POST_STEP_M 2.0
#define VANISHING_WIDTHS 8000.0

typedef struct span_end {
    float position[3], half_width;
    float direction[2], along, unused;
} span_end;

/* One straight piece of a deck. A rail, a post and a pier are each one too, without a material or parapets. */
typedef struct span {
    span_end ends[2];
    float material, depth, parapet_height, unused;
} span;

typedef ARRAY_OF(span) span_list;

/* One for each depth slice, and one of all spans, since those behind the eye cast shadows too. */
enum { ALL_SPANS = DEPTH_SLICES, LISTS };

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

static void add_span(const span *added, const scene *seen, span_list slices[LISTS]) {
    float first = ahead_of_eye(&seen->sight, &added->ends[0]), second = ahead_of_eye(&seen->sight, &added->ends[1]);
    ARRAY_PUSH(&slices[ALL_SPANS], *added);
    float reach_m = 2 * MAX(added->ends[0].half_width, added->ends[1].half_width) + added->depth + 1;
    for (int slice = 0; slice < DEPTH_SLICES; slice++) {
        if (camera_slice_overlaps(slice, MIN(first, second) - reach_m, MAX(first, second) + reach_m))
            ARRAY_PUSH(&slices[slice], *added);
    }
}

static span_end move_end(span_end end, float ahead_m, float left_m, float up_m) {
    float length = MAX(hypotf(end.direction[0], end.direction[1]), 1e-6f);
    end.position[0] += (ahead_m * end.direction[0] - left_m * end.direction[1]) / length;
    end.position[1] += (ahead_m * end.direction[1] + left_m * end.direction[0]) / length;
    end.position[2] += up_m;
    return end;
}

static span_end end_within(const span *whole, float share) {
    span_end end = whole->ends[0];
    const span_end *last = &whole->ends[1];
    for (int axis = 0; axis < 3; axis++) end.position[axis] += share * (last->position[axis] - end.position[axis]);
    end.half_width += share * (last->half_width - end.half_width);
    return end;
}

/* An upright block that hangs from `top`. */
static span make_column(span_end top, float thickness_m, float height_m) {
    top.along = 0;
    return (span){{move_end(top, -thickness_m / 2, 0, 0), move_end(top, thickness_m / 2, 0, 0)}, .depth = height_m};
}

static span_end on_rail(span_end middle, float side) {
    span_end end = move_end(middle, 0, side * (middle.half_width + DECK_PARAPET_WIDTH_M / 2), DECK_RAIL_HEIGHT_M);
    end.half_width = RAIL_SIDE_M / 2;
    return end;
}

/* `along_m` is where its ends are on the road, so that posts and piers keep their step from one span to the next. */
static void add_rails(const span *deck, const double along_m[2], const scene *seen, span_list slices[LISTS]) {
    for (int side = -1; side <= 1; side += 2) {
        span rail = {{on_rail(deck->ends[0], (float)side), on_rail(deck->ends[1], (float)side)}, .depth = RAIL_SIDE_M};
        add_span(&rail, seen, slices);
        for (int64_t n = (int64_t)ceil(along_m[0] / POST_STEP_M); (double)n * POST_STEP_M < along_m[1]; n++) {
            span_end top =
                end_within(&rail, (float)(((double)n * POST_STEP_M - along_m[0]) / (along_m[1] - along_m[0])));
            if (hypotf(hypotf(top.position[0], top.position[1]), top.position[2]) > RAIL_SIGHT_M / 2) continue;
            span post =
                make_column(move_end(top, 0, 0, -RAIL_SIDE_M), RAIL_SIDE_M, DECK_RAIL_HEIGHT_M - DECK_PARAPET_HEIGHT_M);
            add_span(&post, seen, slices);
        }
    }
}

/* None stands on a road, or where the deck nearly lies on the ground. */
static void add_pier(const span *deck, span_end middle, const scene *seen, span_list slices[LISTS]) {
    const terrane_pose *eye = &seen->sight.eye;
    double x = eye->x + middle.position[0], y = eye->y + middle.position[1], ground_m = 0;
    int level = 0;
    while (level < TERRANE_LEVELS && terrane_height(seen->client, level, x, y, &ground_m) < TERRANE_GROUND) level++;
    float clear_m = (float)(eye->z + middle.position[2] - ground_m) - deck->depth;
    if (level == TERRANE_LEVELS || clear_m < 1) return;
    middle.half_width *= DECK_PIER_WIDTH_SHARE;
    span pier = make_column(move_end(middle, 0, 0, -deck->depth / 2), DECK_PIER_THICKNESS_M,
                            clear_m + deck->depth + 2 * middle.half_width + (float)(1 << level));
    for (int side = -1; side <= 1; side++) {
        const span_end edge = move_end(middle, 0, (float)side * middle.half_width, 0);
        if (terrane_ribbon_share(seen->client, eye->x + edge.position[0], eye->y + edge.position[1]) > 0) return;
    }
    add_span(&pier, seen, slices);
}

static void gather_spans(const terrane_ribbon *ribbon, const scene *seen, span_list slices[LISTS]) {
    const terrane_pose *eye = &seen->sight.eye;
    double away_m = MAX(MAX(ribbon->x0 - eye->x, eye->x - ribbon->x1), MAX(ribbon->y0 - eye->y, eye->y - ribbon->y1));
    if (away_m > MIN(ribbon->width * VANISHING_WIDTHS, seen->weather.visible_m)) return;
    span next = {{[1] = end_at(ribbon, 0, eye)},
                 ribbon->material,
                 ribbon->depth,
                 .parapet_height = ribbon->has_parapets ? DECK_PARAPET_HEIGHT_M : 0};
    for (size_t i = 1; i < ribbon->count; i++) {
        next.ends[0] = next.ends[1];
        next.ends[1] = end_at(ribbon, i, eye);
        add_span(&next, seen, slices);
        if (!ribbon->has_parapets || away_m > DECK_PIER_THICKNESS_M * VANISHING_WIDTHS / 2) continue;
        const double along_m[] = {ribbon->along + ribbon->points[i - 1].along, ribbon->along + ribbon->points[i].along};
        if (away_m < RAIL_SIGHT_M) add_rails(&next, along_m, seen, slices);
        for (int64_t n = (int64_t)ceil(along_m[0] / DECK_PIER_STEP_M); (double)n * DECK_PIER_STEP_M < along_m[1]; n++) {
            double share = ((double)n * DECK_PIER_STEP_M - along_m[0]) / (along_m[1] - along_m[0]);
            add_pier(&next, end_within(&next, (float)share), seen, slices);
        }
    }
}

static void find_ribbons(decks *self, const scene *seen) {
    const double all = 2.0 * TERRANE_WORLD_EXTENT;
    if (self->revision != terrane_ribbon_revision(seen->client)) {
        self->revision = terrane_ribbon_revision(seen->client);
        self->ribbons.count = 0;
        terrane_find_ribbons(seen->client, -all, -all, all, all, note_ribbon, self);
    }
}

static void draw_spans(const decks *self, const scene *seen, const span_list *spans) {
    gpu_stream_vertices(seen->device, self->array, spans->items, spans->count * sizeof(span));
    glDrawArraysInstanced(GL_TRIANGLES, 0, SPAN_VERTICES, (GLsizei)spans->count);
    seen->cost->spent.draw_calls++;
    seen->cost->spent.triangles += spans->count * SPAN_VERTICES / 3;
}

void decks_cast_shadows(decks *self, const scene *seen, shadow_map *shadows) {
    find_ribbons(self, seen);
    if (!shadows->count || seen->mode != DRAW_SHADED) return;
    const terrane_pose *eye = &seen->sight.eye;
    double reach_m = 2 * shadows->cascades[shadows->count - 1].radius_m;
    span_list slices[LISTS] = {0};
    for (size_t i = 0; i < self->ribbons.count; i++) {
        const terrane_ribbon *each = self->ribbons.items[i];
        if (MAX(MAX(each->x0 - eye->x, eye->x - each->x1), MAX(each->y0 - eye->y, eye->y - each->y1)) < reach_m)
            gather_spans(each, seen, slices);
    }
    for (int i = 0; i < shadows->count && slices[ALL_SPANS].count; i++) {
        shadow_map_begin(shadows, i, scene_use_program(seen, PROGRAM_DECK, WITH_CASTING));
        draw_spans(self, seen, &slices[ALL_SPANS]);
    }
    for (int i = 0; i < LISTS; i++) free(slices[i].items);
}

bool decks_draw(decks *self, const scene *seen, const relief *light, const materials *surfaces,
                const shadow_map *shadows) {
    find_ribbons(self, seen);
    span_list slices[LISTS] = {0};
    for (size_t i = 0; i < self->ribbons.count; i++) gather_spans(self->ribbons.items[i], seen, slices);
    GLuint id = 0;
    for (int slice = 0; slice < DEPTH_SLICES; slice++) {
        if (!slices[slice].count) continue;
        if (!id) {
            unsigned filter = material_layers_choose_filter(&surfaces->layers, seen->effort);
            id = scene_use_program(seen, PROGRAM_DECK, filter | scene_cloud_option(seen) | shadow_map_option(shadows));
            shadow_map_bind(shadows, id);
            relief_bind_heights(light, seen, id);
            materials_bind(surfaces, id);
        }
        camera_begin_slice(&seen->sight, slice, id);
        draw_spans(self, seen, &slices[slice]);
    }
    for (int i = 0; i < LISTS; i++) free(slices[i].items);
    return id != 0;
}
