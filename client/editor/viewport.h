/* Between the window and the world: what lies under a point, and where a place shows. */
#pragma once

#include "editor/ui.h"
#include "physics/vector.h"

#include <terrane.h>

typedef struct viewport {
    const terrane_client *client;
    terrane_probe *probe;
    terrane_solids *solids;
    ui_point size;
    vector eye, right, up, forward;
    double focal; /* points that a metre spans, a metre ahead */
} viewport;

void viewport_aim(viewport *self, const terrane_pose *eye, ui_point size);

/* From the finest level that has come, but none finer than `level`, and across holes. Returns that level, or
 * TERRANE_LEVELS without writing. */
int viewport_ground(const terrane_client *client, int level, double x, double y, double *height);

/* Likewise the water that shows there, or 0. */
terrane_id viewport_water(const terrane_client *client, int level, double x, double y);

/* On the ground, or at `fallback` where that has not come. */
vector viewport_drape(const viewport *self, double x, double y, double fallback);

/* Of length 1, from the eye through a point. */
vector viewport_direction(const viewport *self, ui_point at);

/* The ground under a point. With `holes_are_solid`, as if it had none. */
bool viewport_pick(const viewport *self, ui_point at, bool holes_are_solid, vector *out);

/* The model, building or deck that shows at a point, or 0. `out` is where it is met. */
terrane_id viewport_pick_thing(const viewport *self, ui_point at, vector *out);

/* The place under a point on the level plane at a height. False above its horizon. */
bool viewport_pick_level(const viewport *self, ui_point at, double height, vector *out);

static inline float viewport_points_between(ui_point a, ui_point b) {
    return hypotf(a.x - b.x, a.y - b.y);
}

/* False behind the eye. */
bool viewport_project(const viewport *self, vector place, ui_point *out);
double viewport_metres_per_point(const viewport *self, vector place);

/* Lines with a dark edge, which show on any ground. */
void viewport_draw_line(const viewport *self, vector from, vector to, uint32_t color, float width);
void viewport_draw_path(const viewport *self, const vector *places, size_t count, uint32_t color, float width);

/* Centred across a place, and that many points below it. Nothing behind the eye. */
void viewport_draw_tag(const viewport *self, vector place, float below, uint32_t color, const char *text);

/* A circle laid on the ground. */
void viewport_draw_ring(const viewport *self, vector centre, double radius, uint32_t color, float width);
