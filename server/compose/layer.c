#include "compose/layer.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/shared.h"
#include "mission/scatter_fields.h"
#include "mission/stamp_fields.h"

#include <math.h>
#include <string.h>

#define LAKE_SHOWS_LONGER 4 /* than a stamp of its size, since water stands out */

static double opacity_of(const object *described) {
    return object_value(described, "enabled").choice ? object_number(described, "opacity") : 0;
}

static frame place_of(const layer_desc *desc) {
    return desc->group ? desc->group->members.place : WORLD_FRAME;
}

static size_t measure_surface(const layer_desc *desc) {
    bool has_one = desc->known ? desc->known->stamp.surface != NULL
                               : stamp_brings_materials(desc->described) || stamp_brings_colors(desc->described);
    return has_one ? sizeof(stamp_surface) : 0;
}

static size_t measure_corners(const layer_desc *desc) {
    return lake_count_corners(desc->described) * sizeof(lake_corner);
}

/* The surface is always read afresh, since materials may have come or gone. It lies behind the layer. */
static status read_stamp(const layer_desc *desc, layer *out, fault *why) {
    if (desc->known)
        out->stamp = desc->known->stamp;
    else
        TRY(stamp_from_object(desc->described, place_of(desc), desc->blocks, &out->stamp, why));
    out->narrow_m = out->stamp.narrow_m;
    if (shared_size(out) != sizeof *out) {
        stamp_surface *surface = (stamp_surface *)(out + 1);
        out->stamp.surface = surface;
        TRY(stamp_surface_from_object(desc->described, desc->materials, desc->blocks, surface, why));
    }
    out->detail = stamp_find_detail(&out->stamp);
    return STATUS_OK;
}

static status read_group(const layer_desc *desc, layer *out, fault *why) {
    (void)why;
    field_value position = object_value(desc->described, "position"), scale = object_value(desc->described, "scale");
    out->members.place = frame_within(place_of(desc), desc->described);
    out->members.blend = (blend_mode)object_value(desc->described, "blend").choice;
    out->members.opacity = opacity_of(desc->described);
    out->members.height_scale = scale.count == 2 ? 1 : scale.numbers[scale.count - 1];
    out->members.lift_mm = position.numbers[2] * 1000;
    out->narrow_m = out->members.opacity > 0 ? INFINITY : 0;
    return STATUS_OK;
}

static status read_brush(const layer_desc *desc, layer *out, fault *why) {
    (void)why;
    out->brush_opacity = opacity_of(desc->described);
    out->planes = plane_set_parse(object_text(desc->described, "planes"));
    out->narrow_m = out->brush_opacity > 0 ? INFINITY : 0;
    return STATUS_OK;
}

static status read_photo(const layer_desc *desc, layer *out, fault *why) {
    return photo_layer_from_object(desc->described, place_of(desc), desc->blocks, &out->photo, &out->narrow_m, why);
}

/* Its corners lie behind the layer. */
static status read_lake(const layer_desc *desc, layer *out, fault *why) {
    (void)why;
    lake_corner *corners = (lake_corner *)(out + 1);
    out->lake = desc->known ? desc->known->lake : lake_read(desc->described, corners);
    if (desc->known) out->lake.corners = memcpy(corners, out->lake.corners, out->lake.count * sizeof *corners);
    area box = out->lake.outline_box;
    if (out->lake.count && !isnan(out->lake.level_m) && object_value(desc->described, "enabled").choice)
        out->narrow_m = LAKE_SHOWS_LONGER * MIN(box.x1 - box.x0, box.y1 - box.y0);
    return STATUS_OK;
}

static status read_mask(const layer_desc *desc, layer *out, fault *why) {
    area box;
    if (desc->known)
        out->stamp = desc->known->stamp;
    else if (scatter_is_shown(desc->described) && scatter_find_mask_box(desc->described, &box))
        TRY(stamp_from_mask(desc->described, box, desc->blocks, &out->stamp, why));
    out->narrow_m = out->stamp.narrow_m;
    return STATUS_OK;
}

static void add_lake_box(const layer *self, const brushwork *strokes, area_list *out) {
    (void)strokes;
    ARRAY_PUSH(out, self->lake.bounds);
}

static void add_photo_box(const layer *self, const brushwork *strokes, area_list *out) {
    (void)strokes;
    ARRAY_PUSH(out, self->photo.place.bounds);
}

static void add_stamp_box(const layer *self, const brushwork *strokes, area_list *out) {
    (void)strokes;
    ARRAY_PUSH(out, self->stamp.bounds);
}

static void add_brushed_box(const layer *self, const brushwork *strokes, area_list *out) {
    area all = AREA_NONE;
    buffer places = {0};
    for (int32_t index = 0; strokes && index < PLANE_COUNT; index++) {
        if (plane_set_has(&self->planes, index) &&
            brushwork_list_pages(strokes, plane_sheet(self->id, index), &places, &(fault){{0}}) != STATUS_OK)
            all = EVERYWHERE;
    }
    for (wire_reader in = wire_open(buffer_bytes(&places)); wire_has_more(&in);)
        all = area_union(all, page_key_area(page_key_from_id(wire_read_word(&in))));
    buffer_free(&places);
    if (all.x0 <= all.x1) ARRAY_PUSH(out, all);
}

/* The boxes give a kind its place in the index, its stale pages and its check against protected areas. */
static const struct {
    status (*read)(const layer_desc *desc, layer *out, fault *why);
    void (*add_boxes)(const layer *self, const brushwork *strokes, area_list *out); /* optional */
    size_t (*measure_tail)(const layer_desc *desc); /* optional: the bytes that lie behind the layer */
    const char *noun;                               /* for a kind whose reading can fail */
} kinds[LAYER_KIND_COUNT] = {
    [LAYER_STAMP] = {read_stamp, add_stamp_box, measure_surface, "stamp"},
    [LAYER_GROUP] = {.read = read_group},
    [LAYER_BRUSH] = {read_brush, .add_boxes = add_brushed_box},
    [LAYER_PHOTO] = {read_photo, add_photo_box, .noun = "photograph"},
    [LAYER_LAKE] = {read_lake, add_lake_box, .measure_tail = measure_corners},
    [LAYER_MASK] = {read_mask, add_stamp_box, .noun = "mask of"},
};

static layer_kind kind_of(const object *described) {
    switch (described->kind) {
    case CLASS_TERRAIN_PHOTO:
        return LAYER_PHOTO;
    case CLASS_TERRAIN_LAKE:
        return LAYER_LAKE;
    case CLASS_TERRAIN_SCATTER:
        return LAYER_MASK;
    default:
        return object_is_stamp(described) ? LAYER_STAMP : object_is_group(described) ? LAYER_GROUP : LAYER_BRUSH;
    }
}

bool layer_is_made_of(const object *described) {
    return object_is_layer(described) || (described->kind == CLASS_TERRAIN_SCATTER && *object_text(described, "mask"));
}

status layer_create(const layer_desc *desc, layer **out, fault *why) {
    const object *described = desc->described;
    layer_kind kind = kind_of(described);
    layer *self = shared_create(NULL, sizeof *self + (kinds[kind].measure_tail ? kinds[kind].measure_tail(desc) : 0));
    self->kind = kind, self->id = described->id, self->rank = desc->rank, self->group = desc->group;
    if (kinds[kind].read(desc, self, why) != STATUS_OK) {
        shared_release(self);
        fault_prefix(why, "cannot read the %s %s: ", kinds[kind].noun, object_get_label(described).text);
        return STATUS_NOT_FOUND;
    }
    if (self->group && self->group->narrow_m == 0) self->narrow_m = 0;
    *out = self;
    return STATUS_OK;
}

void layer_add_boxes(const layer *self, const brushwork *strokes, area_list *out) {
    if (self->narrow_m > 0 && kinds[self->kind].add_boxes) kinds[self->kind].add_boxes(self, strokes, out);
}

bool layer_surface_follows_heights(const layer *self) {
    return self->kind == LAYER_STAMP && self->stamp.surface &&
           (self->stamp.has_band || stamp_is_conditional(&self->stamp));
}

bool layer_holds(const layer *group, const layer *other) {
    while (other && other != group) other = other->group;
    return other == group;
}
