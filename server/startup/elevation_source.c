/* The part of source_reading.h that makes a world of elevation files. */
#include "startup/source_reading.h"

#include "base/text.h"
#include "compose/raster.h"
#include "formats/elevation_sets.h"
#include "mission/mission_defaults.h"
#include "mission/object_check.h"
#include "startup/ground_spacing.h"

#include <math.h>
#include <stdlib.h>

/* An inset fades into the ground below over this share of its width, where the two surveys disagree. */
#define INSET_FALLOFF_SHARE 0.02

static status find_lowest(const object *land, store *file, double *lowest_m, fault *why) {
    SCOPED(buffer) storage = {0};
    raster_description source = {0};
    TRY(raster_describe(file, &object_find_field(land, "file")->asset, &storage, &source, why));
    field_value range = object_value(land, "heightRange");
    for (int end = 0; end < 2; end++) {
        double value = (end ? source.info.high : source.info.low) * source.info.scale + source.info.offset;
        if (raster_holds_fractions(&source.info))
            value = range.numbers[0] + value * (range.numbers[1] - range.numbers[0]);
        *lowest_m = fmin(*lowest_m, round(value * 1000) / 1000);
    }
    return STATUS_OK;
}

static bool is_inset(const object *land) {
    field_value place = object_value(land, "position"), size = object_value(land, "size");
    for (const list_node *node = land->sibling.previous; node; node = node->previous) {
        const object *below = node->item;
        bool is_inside = below->kind == CLASS_TERRAIN_STAMP;
        for (int axis = 0; axis < 2 && is_inside; axis++) {
            double apart = fabs(place.numbers[axis] - object_value(below, "position").numbers[axis]);
            is_inside = 2 * apart + size.numbers[axis] <= object_value(below, "size").numbers[axis];
        }
        if (is_inside) return true;
    }
    return false;
}

static status add_land(source_reading *self, const elevation_set *set, double *lowest_m) {
    const path_list *paths = &set->paths;
    object *ground = self->defaults.ground;
    object *land =
        mission_add(ground->owner, ground->parent, 0, "TerrainStamp", mission_free_name(ground->owner, "Land").text);
    SCOPED(buffer) name = {0};
    buffer_print(&name, "%s", path_name(paths->items[0]));
    if (paths->count > 1) buffer_print(&name, " and %zu more", paths->count - 1);
    text_make_printable(object_set_field(land, "file", buffer_text(&name))->text);
    object_set_field(land, "blend", "replace");
    TRY(source_import_field(self, land, "file", paths));
    TRY(derive_fields(&self->defaults, land, true, self->why));
    field_value size = object_value(land, "size");
    if (!set->is_neighbour && is_inset(land))
        object_set_numbers(land, "falloff",
                           &(double){round(INSET_FALLOFF_SHARE * fmin(size.numbers[0], size.numbers[1]))}, 1);
    return find_lowest(land, self->file, lowest_m, self->why);
}

static status add_lands(source_reading *self, double *lowest_m) {
    SCOPED(elevation_sets) sets = {0};
    status result = elevation_sets_find(self->source.paths, self->source.count, &sets, self->why);
    for (size_t i = 0; i < sets.notes.count; i++) source_draft_note(self->draft, "%s", sets.notes.items[i]);
    for (size_t i = 0; i < sets.watched.count; i++) file_record_watch(&self->found, sets.watched.items[i]);
    for (size_t i = 0; i < sets.count && result == STATUS_OK; i++) result = add_land(self, &sets.items[i], lowest_m);
    return result == STATUS_OK ? ground_spacing_align_origin(self) : result;
}

status source_read_elevation(source_reading *self, const path_list *paths) {
    mission *objects = self->draft->read.objects = mission_create();
    object *ground = mission_add(objects, mission_add(objects, &objects->top, 0, "SimGroup", "MissionGroup"), 0,
                                 "Terrain", "Ground");
    source_keep_map(self);
    double lowest_m = INFINITY;
    if (paths->count) TRY(add_lands(self, &lowest_m));
    mission_add_defaults(objects);
    for (object *each = mission_next(&objects->top); each; each = mission_next(each)) {
        if (object_is_material(each)) TRY(derive_fields(&self->defaults, each, true, self->why));
    }
    if (!paths->count) return STATUS_OK;
    const char *base = object_set_numbers(ground, "baseHeight", &lowest_m, 1)->text;
    if (object_check_field(ground, "baseHeight", base, self->why) == STATUS_OK) return STATUS_OK;
    return FAIL(self->why, STATUS_INVALID, "%s goes down to %g m; if that marks missing data, declare it in the file",
                paths->items[0], lowest_m);
}
