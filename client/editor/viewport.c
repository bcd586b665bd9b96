#include "editor/viewport.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "render/camera.h"

#define NEAR_M 0.1
enum { RING_SEGMENTS = 64, BISECTIONS = 24, PROBE_REACH_M = 2000, THING_REACH_M = 10000 };

static vector widen(const float xyz[3]) {
    return (vector){xyz[0], xyz[1], xyz[2]};
}

void viewport_aim(viewport *self, const terrane_pose *eye, ui_point size) {
    camera lens = camera_make(eye, 1, 1);
    self->size = size;
    self->eye = (vector){eye->x, eye->y, eye->z};
    self->right = widen(lens.right);
    self->up = widen(lens.up);
    self->forward = widen(lens.forward);
    self->focal = size.y / 2 / lens.half_height;
}

int viewport_ground(const terrane_client *client, int level, double x, double y, double *height) {
    for (; level < TERRANE_LEVELS; level++) {
        if (terrane_fine_height(client, level, x, y, height) >= TERRANE_GROUND) return level;
    }
    return TERRANE_LEVELS;
}

terrane_id viewport_water(const terrane_client *client, int level, double x, double y) {
    terrane_water found = {0};
    terrane_wetness wetness = TERRANE_WATER_NOT_HERE_YET;
    while (wetness == TERRANE_WATER_NOT_HERE_YET) wetness = terrane_water_at(client, level++, x, y, &found);
    return wetness == TERRANE_WET || found.flow[0] != 0 || found.flow[1] != 0 ? found.object : 0;
}

vector viewport_drape(const viewport *self, double x, double y, double fallback) {
    viewport_ground(self->client, terrane_finest_level(self->client), x, y, &fallback);
    return (vector){x, y, fallback};
}

vector viewport_direction(const viewport *self, ui_point at) {
    vector across = vector_step(self->forward, self->right, (at.x - self->size.x / 2) / self->focal);
    return vector_unit(vector_step(across, self->up, (self->size.y / 2 - at.y) / self->focal));
}

/* NaN where no ground has come. */
static double clearance(const viewport *self, vector direction, double distance) {
    vector place = vector_step(self->eye, direction, distance);
    return place.z - viewport_drape(self, place.x, place.y, NAN).z;
}

/* Past the reach of level 0 the ground is known only coarsely, and steps that grow with the distance match that. */
static bool march(const viewport *self, vector direction, double above, vector *out) {
    double below = above;
    for (double gap; !((gap = clearance(self, direction, below)) <= 0);) {
        if (isnan(gap) || below > VIEW_MAX_DISTANCE_M) return false;
        above = below;
        below += fmax(gap / 3, 0.25 + below / 200);
    }
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (above + below) / 2;
        *(clearance(self, direction, middle) > 0 ? &above : &below) = middle;
    }
    *out = vector_step(self->eye, direction, below);
    return true;
}

bool viewport_pick(const viewport *self, ui_point at, bool holes_are_solid, vector *out) {
    vector way = viewport_direction(self, at);
    terrane_ray ray = {{self->eye.x, self->eye.y, self->eye.z}, {way.x, way.y, way.z}, PROBE_REACH_M};
    terrane_hit hit = {.distance = 0};
    if (holes_are_solid || terrane_probe_ray(self->probe, &ray, &hit, NULL) != TERRANE_RAY_HIT)
        return march(self, way, hit.distance, out);
    *out = vector_from(hit.position);
    return true;
}

terrane_id viewport_pick_thing(const viewport *self, ui_point at, vector *out) {
    vector way = viewport_direction(self, at), ground;
    terrane_ray ray = {{self->eye.x, self->eye.y, self->eye.z}, {way.x, way.y, way.z}, THING_REACH_M};
    if (viewport_pick(self, at, false, &ground))
        ray.max_distance = fmin(vector_length(vector_minus(ground, self->eye)), THING_REACH_M);
    terrane_thing_hit hit;
    if (terrane_solids_ray(self->solids, &ray, &hit, NULL) != TERRANE_RAY_HIT) return 0;
    *out = vector_from(hit.at.position);
    return hit.object;
}

bool viewport_pick_level(const viewport *self, ui_point at, double height, vector *out) {
    vector way = viewport_direction(self, at);
    double distance = (height - self->eye.z) / way.z;
    *out = vector_step(self->eye, way, distance);
    return distance > 0 && distance < VIEW_MAX_DISTANCE_M;
}

static double depth_of(const viewport *self, vector place) {
    return vector_dot(vector_minus(place, self->eye), self->forward);
}

bool viewport_project(const viewport *self, vector place, ui_point *out) {
    vector away = vector_minus(place, self->eye);
    double depth = depth_of(self, place), scale = self->focal / fmax(depth, NEAR_M / 2);
    *out = (ui_point){(float)(self->size.x / 2 + scale * vector_dot(away, self->right)),
                      (float)(self->size.y / 2 - scale * vector_dot(away, self->up))};
    return depth > NEAR_M / 2;
}

double viewport_metres_per_point(const viewport *self, vector place) {
    return fmax(depth_of(self, place), NEAR_M) / self->focal;
}

static void draw_segment(const viewport *self, vector from, vector to, uint32_t color, float width) {
    double from_depth = depth_of(self, from), to_depth = depth_of(self, to);
    if (from_depth < NEAR_M && to_depth < NEAR_M) return;
    if (from_depth < NEAR_M || to_depth < NEAR_M)
        *(from_depth < NEAR_M ? &from : &to) =
            vector_between(from, to, (NEAR_M - from_depth) / (to_depth - from_depth));
    ui_point start, end;
    viewport_project(self, from, &start);
    viewport_project(self, to, &end);
    ui_draw_line(start, end, color, width);
}

void viewport_draw_path(const viewport *self, const vector *places, size_t count, uint32_t color, float width) {
    for (size_t i = 1; i < count; i++) draw_segment(self, places[i - 1], places[i], (color & 0xff) / 3, width + 2);
    for (size_t i = 1; i < count; i++) draw_segment(self, places[i - 1], places[i], color, width);
}

void viewport_draw_line(const viewport *self, vector from, vector to, uint32_t color, float width) {
    viewport_draw_path(self, (vector[]){from, to}, 2, color, width);
}

void viewport_draw_tag(const viewport *self, vector place, float below, uint32_t color, const char *text) {
    ui_point at;
    if (viewport_project(self, place, &at))
        ui_draw_tag((ui_point){at.x - ui_text_size(text, 0).x / 2, at.y + below}, color, text, 0);
}

void viewport_draw_ring(const viewport *self, vector centre, double radius, uint32_t color, float width) {
    vector rim[RING_SEGMENTS + 1];
    for (int i = 0; i <= RING_SEGMENTS; i++) {
        double angle = 2 * PI * i / RING_SEGMENTS;
        rim[i] = viewport_drape(self, centre.x + radius * cos(angle), centre.y + radius * sin(angle), centre.z);
    }
    viewport_draw_path(self, rim, RING_SEGMENTS + 1, color, width);
}
