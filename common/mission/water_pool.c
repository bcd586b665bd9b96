#include "mission/water_pool.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>

bool water_pool_is(const object *self) {
    return self->kind == CLASS_WATER_PLANE || self->kind == CLASS_WATER_BLOCK;
}

static water_pool read_block(const object *block) {
    field_value middle = object_value(block, "surface"), size = object_value(block, "scale"),
                rotation = object_value(block, "rotation");
    /* Torque3D's block is centred on its surface, so only its lower half holds water. */
    double depth_m = size.numbers[2] / (object_find_field(block, "surfaceTexture") ? 1 : 2);
    water_pool read = {block->id,
                       middle.numbers[0],
                       middle.numbers[1],
                       middle.numbers[2],
                       depth_m > 0 ? middle.numbers[2] - depth_m : -INFINITY,
                       .half_width_m = fabs(size.numbers[0]) / 2,
                       .half_length_m = fabs(size.numbers[1]) / 2};

    /* Torque gives an axis and an angle, which is clockwise. Water stays level, and turns by the upright share. */
    const double *axis = rotation.numbers;
    double length = sqrt(axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2]);
    sin_cos_degrees(length > 0 ? -axis[2] / length * axis[3] : 0, &read.sine, &read.cosine);
    return read;
}

static water_pool read_plane(const object *plane) {
    return (water_pool){plane->id, 0, 0, object_value(plane, "position").numbers[2], -INFINITY, INFINITY,
                        INFINITY,  0, 1};
}

water_pool water_pool_read(const object *self) {
    return self->kind == CLASS_WATER_BLOCK ? read_block(self) : read_plane(self);
}

bool water_pool_holds(const water_pool *self, double x, double y) {
    double east = x - self->x, north = y - self->y;
    return fabs(east * self->cosine + north * self->sine) <= self->half_width_m &&
           fabs(north * self->cosine - east * self->sine) <= self->half_length_m;
}

area water_pool_box(const water_pool *self) {
    double half_m = MIN(self->half_width_m + self->half_length_m, 1e9);
    return (area){self->x - half_m, self->y - half_m, self->x + half_m, self->y + half_m};
}

bool water_pools_read(water_pools *self, const mission *objects) {
    static const class_id classes[] = {CLASS_WATER_PLANE, CLASS_WATER_BLOCK, CLASS_TERRAIN_LAKE, CLASS_TERRAIN_RIVER,
                                       CLASS_RIVER};
    self->count = 0;
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        LIST_FOR_EACH (node, &objects->by_class[classes[i]]) {
            if (!object_is_active(node->item)) continue;
            if (!water_pool_is(node->item)) return true;
            ARRAY_PUSH(self, water_pool_read(node->item));
        }
    }
    return false;
}

const water_pool *water_pools_find(const water_pools *self, double x, double y) {
    const water_pool *highest = NULL;
    for (size_t i = 0; i < self->count; i++) {
        const water_pool *each = &self->items[i];
        if (water_pool_holds(each, x, y) && (!highest || each->surface_m > highest->surface_m)) highest = each;
    }
    return highest;
}
