#include "viewer/play_geometry.h"

#include "base/numbers.h"

#include <string.h>

enum { RECENTRE_M = 8 };

/* The collider is shown as far around the eye as this many triangles reach. */
enum { MAX_SHOWN_TRIANGLES = 30000, MAX_REACH_M = COLLIDER_VIEW_REACH_M - RECENTRE_M };

void play_geometry_free(play_geometry *self) {
    free(self->shapes.items);
    free(self->lines.items);
}

static render_shape shape_of(const body_view *each, double step_share) {
    static const shape_kind kinds[] = {
        [SOLID_SPHERE] = SHAPE_SPHERE, [SOLID_BOX] = SHAPE_BOX, [SOLID_CAPSULE] = SHAPE_CAPSULE};
    static const float colors[][3] = {{0.93f, 0.20f, 0.22f}, {1.00f, 0.58f, 0.10f}, {1.00f, 0.88f, 0.15f},
                                      {0.10f, 0.80f, 0.72f}, {0.20f, 0.45f, 0.98f}, {0.70f, 0.32f, 0.92f},
                                      {1.00f, 0.48f, 0.72f}};
    body_pose now = body_pose_during(each, step_share);
    render_shape shape = {kinds[each->now.shape], .position = {now.centre.x, now.centre.y, now.centre.z}};
    for (int i = 0; i < 4; i++) shape.rotation[i] = (float)now.rotation[i];
    for (int i = 0; i < 3; i++) shape.half_size[i] = (float)each->now.half_size[i];
    memcpy(shape.color, colors[each->id % COUNT_OF(colors)], sizeof shape.color);
    return shape;
}

static vector corner_of(const terrane_mesh *mesh, uint32_t index) {
    const float *vertex = mesh->vertices + 3 * (size_t)index;
    return (vector){(double)mesh->x * mesh->side + vertex[0], (double)mesh->y * mesh->side + vertex[1], vertex[2]};
}

/* Whole metres to a triangle's nearest corner, seen from above. */
static size_t metres_to(const terrane_mesh *mesh, const uint32_t corners[3], vector centre) {
    double nearest = MAX_REACH_M;
    for (int i = 0; i < 3; i++) {
        vector away = vector_minus(corner_of(mesh, corners[i]), centre);
        nearest = fmin(nearest, sqrt(away.x * away.x + away.y * away.y));
    }
    return (size_t)nearest;
}

static size_t choose_reach(const physics_world *play, const terrane_pose *eye, vector centre) {
    size_t counts[MAX_REACH_M + 1] = {0}, reach = 0;
    int cursor = 0;
    for (const terrane_mesh *mesh; (mesh = physics_world_next_mesh(play, eye, &cursor));) {
        for (size_t i = 0; i < mesh->triangle_count; i++) counts[metres_to(mesh, mesh->indices + 3 * i, centre)]++;
    }
    for (size_t total = 0; reach < MAX_REACH_M && (total += counts[reach]) <= MAX_SHOWN_TRIANGLES;) reach++;
    return reach;
}

/* Neighbouring patches take turns at two colours. */
static void add_edges(play_geometry *self, const terrane_mesh *mesh, size_t reach) {
    static const float colors[2][3] = {{1, 0.25f, 0.85f}, {0.2f, 0.95f, 1}};
    const float *color = colors[(mesh->x + mesh->y) & 1];
    map drawn = {0};
    for (const uint32_t *corners = mesh->indices; corners < mesh->indices + 3 * mesh->triangle_count; corners += 3) {
        if (metres_to(mesh, corners, self->lines_centre) >= reach) continue;
        for (int i = 0; i < 3; i++) {
            uint32_t first = MIN(corners[i], corners[(i + 1) % 3]), second = MAX(corners[i], corners[(i + 1) % 3]);
            if (map_put(&drawn, (uint64_t)first << 32 | second, self)) continue;
            vector from = corner_of(mesh, first), to = corner_of(mesh, second);
            ARRAY_PUSH(&self->lines,
                       (render_line){{from.x, from.y, from.z}, {to.x, to.y, to.z}, {color[0], color[1], color[2]}});
        }
    }
    map_free(&drawn, NULL);
}

static void update_lines(play_geometry *self, const physics_world *play, const terrane_pose *eye) {
    vector centre = {eye->x, eye->y, 0};
    if (self->lines_revision == play->collider_revision &&
        vector_length(vector_minus(centre, self->lines_centre)) < RECENTRE_M)
        return;
    self->lines_revision = play->collider_revision;
    self->lines_centre = centre;
    self->lines.count = 0;
    size_t reach = choose_reach(play, eye, centre);
    int cursor = 0;
    for (const terrane_mesh *mesh; (mesh = physics_world_next_mesh(play, eye, &cursor));) add_edges(self, mesh, reach);
}

void play_geometry_show(play_geometry *self, const physics_world *play, frame_desc *frame) {
    self->shapes.count = 0;
    for (size_t i = 0; i < bodies_count(play->things); i++)
        ARRAY_PUSH(&self->shapes, shape_of(bodies_at(play->things, i), play->step_share));
    update_lines(self, play, &frame->eye);
    frame->shapes = self->shapes.items;
    frame->shape_count = self->shapes.count;
    frame->lines = self->lines.items;
    frame->line_count = self->lines.count;
}
