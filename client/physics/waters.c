#include "physics/waters.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "physics/vector.h"

/* A plane is a block without end. */
typedef struct pool {
    double x, y, surface, half_width, half_length;
    double sine, cosine; /* of its turn about the vertical */
} pool;

void waters_free(waters *self) {
    free(self->items);
}

static pool read_pool(const terrane_client *client, terrane_id id, bool is_block) {
    double position[3], scale[3] = {INFINITY, INFINITY}, rotation[4] = {0};
    terrane_get_numbers(client, id, is_block ? "surface" : "position", position, 3);
    if (is_block) terrane_get_numbers(client, id, "scale", scale, 3);
    if (is_block) terrane_get_numbers(client, id, "rotation", rotation, 4);
    pool read = {position[0], position[1], position[2], fabs(scale[0]) / 2, fabs(scale[1]) / 2, 0, 1};

    /* Torque gives an axis and an angle, which is clockwise. */
    sin_cos_degrees(-vector_unit(vector_from(rotation)).z * rotation[3], &read.sine, &read.cosine);
    return read;
}

void waters_update(waters *self, const terrane_client *client) {
    uint64_t revision = terrane_get_info(client)->object_revision;
    if (revision == self->revision) return;
    self->revision = revision;
    self->count = 0;
    for (terrane_id id = 0; (id = terrane_next_object(client, id));) {
        terrane_object each = terrane_get_object(client, id);
        bool is_block = text_same(each.class_name, "WaterBlock");
        if (each.active && (is_block || text_same(each.class_name, "WaterPlane")))
            ARRAY_PUSH(self, read_pool(client, id, is_block));
    }
}

double waters_surface(const waters *self, double x, double y) {
    double highest = -INFINITY;
    for (size_t i = 0; i < self->count; i++) {
        const pool *each = &self->items[i];
        double east = x - each->x, north = y - each->y;
        if (fabs(east * each->cosine + north * each->sine) <= each->half_width &&
            fabs(north * each->cosine - east * each->sine) <= each->half_length) {
            highest = MAX(highest, each->surface);
        }
    }
    return highest;
}
