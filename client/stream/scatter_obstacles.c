#include "stream/scatter_obstacles.h"

#include "base/numbers.h"
#include "stream/things.h"

typedef struct lane_piece {
    area box;
    double x, y, east, north, half_width;
} lane_piece;

/* A building's walls, or a model's turned box. */
typedef struct footprint {
    area box;
    plan_point origin;
    floor_plan plan;
} footprint;

static void drop_footprints(scatter_obstacles *self) {
    while (self->footprints.count) floor_plan_free(&self->footprints.items[--self->footprints.count].plan);
}

void scatter_obstacles_free(scatter_obstacles *self) {
    drop_footprints(self);
    free(self->footprints.items);
    free(self->pieces.items);
}

static void add_piece(scatter_obstacles *self, double x0, double y0, double x1, double y1, double half_width) {
    area box = area_widen((area){MIN(x0, x1), MIN(y0, y1), MAX(x0, x1), MAX(y0, y1)}, half_width);
    if (area_overlaps(box, self->ground))
        ARRAY_PUSH(&self->pieces, (lane_piece){box, x0, y0, x1 - x0, y1 - y0, half_width});
}

static void add_ribbon(void *context, const terrane_ribbon *found) {
    for (const terrane_ribbon_point *to = found->points + 1; to < found->points + found->count; to++)
        add_piece(context, found->x + to[-1].x, found->y + to[-1].y, found->x + to->x, found->y + to->y,
                  MAX(to[-1].half_width, to->half_width));
}

static void read_turned_box(const object *model, const thing_file *file, floor_plan *out) {
    model_place place = placed_read_model(model);
    plan_point corners[4], east;
    sin_cos_degrees(place.angle, &east.y, &east.x);
    for (int i = 0; i < 4; i++) {
        double x = (i % 3 ? file->high : file->low)[0] * place.scale[0],
               y = (i / 2 ? file->high : file->low)[1] * place.scale[1];
        corners[i] = (plan_point){x * east.x - y * east.y, x * east.y + y * east.x};
    }
    floor_plan_add_ring(out, corners, 4);
}

/* A model that is not on the ground may be a tunnel or a bridge, with a wood above or below it. */
static void add_thing(void *context, const indexed_thing *found) {
    scatter_obstacles *self = context;
    const object *described = mission_get(self->objects, found->id);
    footprint added = {found->box, .origin = things_middle(found->foot)};
    if (!found->file)
        things_read_plan(described, &added.plan);
    else if (object_value(described, "solid").choice && object_value(described, "onGround").choice)
        read_turned_box(described, found->file, &added.plan);
    ARRAY_PUSH(&self->footprints, added);
}

uint64_t scatter_obstacles_revision(terrane_client *client) {
    return ribbon_set_revision(client->ribbons) << 32 ^ things_index(client)->revision;
}

bool scatter_obstacles_gather(scatter_obstacles *self, terrane_client *client, area cell, double most_clearance_m) {
    self->ground = area_widen(cell, most_clearance_m);
    self->pieces.count = 0;
    ribbon_set_find(client->ribbons, self->ground, add_ribbon, self);
    drop_footprints(self);
    self->objects = client->mirror.objects;
    thing_index_find(things_index(client), self->ground, add_thing, self);
    return things_are_known(client);
}

static bool is_near(const lane_piece *piece, double x, double y, double clearance_m) {
    x -= piece->x, y -= piece->y;
    double along =
        clamp((x * piece->east + y * piece->north) / (piece->east * piece->east + piece->north * piece->north), 0, 1);
    x -= along * piece->east, y -= along * piece->north;
    return x * x + y * y < (piece->half_width + clearance_m) * (piece->half_width + clearance_m);
}

bool scatter_obstacles_block(const scatter_obstacles *self, double x, double y, double clearance_m) {
    area around = area_widen(area_at(x, y), clearance_m);
    for (size_t i = 0; i < self->pieces.count; i++) {
        const lane_piece *each = &self->pieces.items[i];
        if (area_overlaps(each->box, around) && is_near(each, x, y, clearance_m)) return true;
    }
    for (size_t i = 0; i < self->footprints.count; i++) {
        const footprint *each = &self->footprints.items[i];
        plan_point place = {x - each->origin.x, y - each->origin.y};
        if (area_overlaps(each->box, around) && floor_plan_is_near(&each->plan, place, clearance_m)) return true;
    }
    return false;
}
