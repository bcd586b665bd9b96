#include "mission/water_pool.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>

bool water_pool_is(const object *self) {
    return self->kind == CLASS_WATER_PLANE || self->kind == CLASS_WATER_BLOCK;
}

static bool has_water_pages(const object *self) {
    return self->kind == CLASS_TERRAIN_LAKE || self->kind == CLASS_TERRAIN_RIVER || self->kind == CLASS_RIVER;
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

bool water_pools_read(water_pools *self, const mission *objects) {
    bool has_pages = false;
    self->count = 0;
    for (const object *each = mission_next(&objects->top); each; each = mission_next(each)) {
        if (water_pool_is(each) && object_is_active(each))
            ARRAY_PUSH(self, each->kind == CLASS_WATER_BLOCK ? read_block(each) : read_plane(each));
        has_pages = has_pages || (has_water_pages(each) && object_is_active(each));
    }
    return has_pages;
}

const water_pool *water_pools_find(const water_pools *self, double x, double y) {
    const water_pool *highest = NULL;
    for (size_t i = 0; i < self->count; i++) {
        const water_pool *each = &self->items[i];
        double east = x - each->x, north = y - each->y;
        if (fabs(east * each->cosine + north * each->sine) <= each->half_width_m &&
            fabs(north * each->cosine - east * each->sine) <= each->half_length_m &&
            (!highest || each->surface_m > highest->surface_m))
            highest = each;
    }
    return highest;
}
