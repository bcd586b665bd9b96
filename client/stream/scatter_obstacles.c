#include "stream/scatter_obstacles.h"

#include "base/numbers.h"

typedef struct lane_piece {
    area box;
    double x, y, east, north, half_width;
} lane_piece;

void scatter_obstacles_free(scatter_obstacles *self) {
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

uint64_t scatter_obstacles_revision(terrane_client *client) {
    return ribbon_set_revision(client->ribbons);
}

bool scatter_obstacles_gather(scatter_obstacles *self, terrane_client *client, area cell, double most_clearance_m) {
    self->ground = area_widen(cell, most_clearance_m);
    self->pieces.count = 0;
    ribbon_set_find(client->ribbons, self->ground, add_ribbon, self);
    return true;
}

static bool is_near(const lane_piece *piece, double x, double y, double clearance_m) {
    x -= piece->x, y -= piece->y;
    double along =
        clamp((x * piece->east + y * piece->north) / (piece->east * piece->east + piece->north * piece->north), 0, 1);
    x -= along * piece->east, y -= along * piece->north;
    return x * x + y * y < (piece->half_width + clearance_m) * (piece->half_width + clearance_m);
}

bool scatter_obstacles_block(const scatter_obstacles *self, double x, double y, double clearance_m) {
    area around = area_widen((area){x, y, x, y}, clearance_m);
    for (size_t i = 0; i < self->pieces.count; i++) {
        const lane_piece *each = &self->pieces.items[i];
        if (area_overlaps(each->box, around) && is_near(each, x, y, clearance_m)) return true;
    }
    return false;
}
