#include "mission/scatter_fields.h"

#include "base/numbers.h"
#include "mission/point_list.h"
#include "terrain/brush_planes.h"

#include <math.h>

bool scatter_is_shown(const object *self) {
    return self && self->kind == CLASS_TERRAIN_SCATTER && object_is_active(self) &&
           object_value(self, "enabled").choice;
}

static bool find_outline_box(const object *self, area *out) {
    SCOPED(point_list) points = {0};
    if (point_list_read(object_text(self, "outline"), &points, &(fault){{0}}) != STATUS_OK || !points.count)
        return false;
    *out = AREA_NONE;
    for (const control_point *each = points.items; each && each < points.items + points.count; each++)
        *out = area_including(*out, each->x, each->y);
    return true;
}

static bool find_true_place(const object *self, area *out) {
    field_value given = object_value(self, "maskBox");
    if (given.count != 4 || !*object_text(self, "mask")) return false;
    const double *edges = given.numbers;
    *out = (area){MIN(edges[0], edges[2]), MIN(edges[1], edges[3]), MAX(edges[0], edges[2]), MAX(edges[1], edges[3])};
    return true;
}

area scatter_box(const object *self) {
    area box = AREA_ALL, mask;
    find_outline_box(self, &box);
    if (!find_true_place(self, &mask)) return box;
    return (area){MAX(box.x0, mask.x0), MAX(box.y0, mask.y0), MIN(box.x1, mask.x1), MIN(box.y1, mask.y1)};
}

bool scatter_find_mask_box(const object *self, area *out) {
    return *object_text(self, "mask") && (find_true_place(self, out) || find_outline_box(self, out));
}

uint8_t scatter_plant_id(const object *self) {
    bool has_one = self->kind == CLASS_TERRAIN_SCATTER && object_find_field(self, "plantId");
    return (uint8_t)(has_one ? object_number(self, "plantId") : 0);
}

const object *scatter_find_holder(const mission *objects, uint8_t plant_id, const object *except) {
    LIST_FOR_EACH (node, &objects->by_class[CLASS_TERRAIN_SCATTER]) {
        if (node->item != except && scatter_plant_id(node->item) == plant_id) return node->item;
    }
    return NULL;
}

bool scatter_plant_id_is_free(const mission *objects, uint8_t plant_id, const object *except) {
    LIST_FOR_EACH (node, &objects->by_class[CLASS_BRUSH_LAYER]) {
        plane_set planes = plane_set_parse(object_text(node->item, "planes"));
        if (plane_set_has(&planes, PLANE_PLANTS + plant_id)) return false;
    }
    return !scatter_find_holder(objects, plant_id, except);
}

static bool fills_scatter_pages(const object *self) {
    if (self->kind == CLASS_TERRAIN_SCATTER) return *object_text(self, "mask");
    if (self->kind == CLASS_TERRAIN_STAMP) return object_find_field(self, "hole") && object_value(self, "hole").choice;
    if (self->kind == CLASS_TERRAIN_BLOCK) return true;
    plane_set planes = plane_set_parse(object_text(self, "planes"));
    bool has_any = plane_set_has(&planes, PLANE_HOLES);
    for (int32_t index = PLANE_PLANTS; index < PLANE_MASKS; index++) has_any |= plane_set_has(&planes, index);
    return has_any;
}

bool scatter_pages_matter(const mission *objects) {
    static const class_id sources[] = {CLASS_BRUSH_LAYER, CLASS_TERRAIN_BLOCK, CLASS_TERRAIN_STAMP,
                                       CLASS_TERRAIN_SCATTER};
    for (size_t i = 0; objects->by_class[CLASS_TERRAIN_SCATTER].count && i < sizeof sources / sizeof *sources; i++) {
        LIST_FOR_EACH (node, &objects->by_class[sources[i]]) {
            if (fills_scatter_pages(node->item)) return true;
        }
    }
    return false;
}
