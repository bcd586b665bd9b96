#include "history/map_import.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/text.h"
#include "history/drape.h"
#include "history/effect.h"
#include "history/intent.h"
#include "history/map_clipping.h"
#include "history/map_fitting.h"
#include "mission/object_check.h"
#include "mission/point_list.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_DEPTH = 8, STEM_MAX_BYTES = NAME_MAX_BYTES - 8 };

typedef struct naming {
    const mission *world_objects;
    map taken, last_numbers; /* by the hashes of names */
    uint32_t last_id;
} naming;

static double measure_m(const object *drawn) {
    SCOPED(point_list) points = {0};
    point_list_read(object_text(drawn, object_is_draped(drawn) ? "points" : "outline"), &points, &(fault){{0}});
    double length_m = 0;
    for (size_t i = 1; i < points.count; i++)
        length_m += hypot(points.items[i].x - points.items[i - 1].x, points.items[i].y - points.items[i - 1].y);
    return length_m;
}

static status check_object(const object *drawn, fault *why) {
    bool is_group = drawn->kind == CLASS_SIM_GROUP;
    bool is_area = drawn->kind == CLASS_TERRAIN_LAKE || drawn->kind == CLASS_TERRAIN_SCATTER ||
                   drawn->kind == CLASS_TERRAIN_BUILDING;
    if ((!is_group && !object_is_draped(drawn) && !is_area) || (!is_group && drawn->children.count) ||
        object_depth(drawn) > MAX_DEPTH)
        return FAIL(why, STATUS_INVALID,
                    "a map holds only roads, rivers, lakes, woods and buildings, in SimGroups at most %d deep",
                    MAX_DEPTH - 1);
    if (strlen(drawn->name) > STEM_MAX_BYTES)
        return FAIL(why, STATUS_LIMIT, "a name in a map may have %d bytes", STEM_MAX_BYTES);
    for (const object_field *each = drawn->fields.items; each && each < drawn->fields.items + drawn->fields.count;
         each++) {
        const field_spec *known = schema_find_field(drawn->kind, each->key);
        if (!known || known->author != GIVEN_ANYWHERE || known->type == FIELD_PATH || each->derived ||
            asset_hash_is_set(&each->asset) || object_find_field(drawn, each->key) != each)
            return FAIL(why, STATUS_INVALID, "a map cannot give a %s the field %s", drawn->class_name, each->key);
        TRY(object_check_field(drawn, each->key, each->text, why));
    }
    if (is_area && !*object_text(drawn, "outline"))
        return FAIL(why, STATUS_INVALID, "the %s %s has no outline", drawn->class_name, object_get_label(drawn).text);
    return object_check(drawn, why);
}

static status check_map(const mission *drawn, fault *why) {
    if (drawn->top.children.count != 1 || !object_is_group(list_first(&drawn->top.children)))
        return FAIL(why, STATUS_INVALID, "a map is one SimGroup, which holds all else");
    double length_m = 0;
    for (const object *each = mission_next(&drawn->top); each; each = mission_next(each)) {
        TRY(check_object(each, why));
        if (!object_is_group(each)) length_m += measure_m(each);
    }
    if (length_m <= MAP_MAX_LENGTH_KM * 1e3) return STATUS_OK;
    return FAIL(why, STATUS_LIMIT, "the map's lines are %.0f km long, and the limit is %d km; import a part of it",
                length_m / 1e3, MAP_MAX_LENGTH_KM);
}

static object_label take_name(naming *self, const char *stem) {
    object_label name;
    snprintf(name.text, sizeof name.text, "%s", stem);
    unsigned *number = map_get_or_add(&self->last_numbers, text_hash(stem), sizeof *number);
    while (*stem && map_put(&self->taken, text_hash(name.text), self))
        snprintf(name.text, sizeof name.text, "%s_%u", stem, 1 + ++*number);
    return name;
}

static status copy_tree(naming *self, const object *drawn, object *parent, fault *why) {
    object_label name = take_name(self, drawn->name);
    TRY(intent_check_new_names(self->world_objects, drawn->class_name, name.text, why));
    object *copy = mission_add(parent->owner, parent, ++self->last_id, drawn->class_name, name.text);
    for (size_t i = 0; i < drawn->fields.count; i++) object_append_copy(copy, &drawn->fields.items[i]);
    LIST_FOR_EACH (node, &drawn->children) TRY(copy_tree(self, node->item, copy, why));
    return STATUS_OK;
}

static status copy_with_free_names(const mission *objects, const mission *drawn, object *parent, fault *why) {
    if (objects->by_id.count + drawn->by_id.count >= MISSION_MAX_OBJECTS ||
        objects->last_id >= UINT32_MAX - 2 - drawn->by_id.count)
        return FAIL(why, STATUS_LIMIT, "a world may have %d objects; import a part of the map", MISSION_MAX_OBJECTS);
    naming names = {objects, .last_id = objects->last_id};
    names.taken.salt = names.last_numbers.salt = (uintptr_t)&names;
    for (const object *each = mission_next(&objects->top); each; each = mission_next(each))
        map_put(&names.taken, text_hash(each->name), &names);
    for (class_id kind = 0; kind < CLASS_COUNT; kind++) {
        if (schema_class(kind)->alias) map_put(&names.taken, text_hash(schema_class(kind)->alias), &names);
    }
    status result = copy_tree(&names, list_first(&drawn->top.children), parent, why);
    map_free(&names.taken, NULL);
    map_free(&names.last_numbers, free);
    return result;
}

status map_import_into(world *self, mission *drawn, object *parent, buffer *notes, fault *why) {
    TRY(check_map(drawn, why));
    SCOPED(survey_cover) data = survey_cover_begin(&self->now);
    size_t outside_count = map_clipping_apply(drawn, &data);
    if (drawn->by_id.count == 1)
        return FAIL(why, STATUS_NOT_FOUND,
                    "nothing of the map lies where this world has data, which is within "
                    "%.0f %.0f to %.0f %.0f",
                    data.bounds.x0, data.bounds.y0, data.bounds.x1, data.bounds.y1);
    if (outside_count) buffer_print(notes, "left out %zu where the world has no data\n", outside_count);
    map_fitting_apply(self, drawn, &data, notes);
    return copy_with_free_names(self->now.objects, drawn, parent, why);
}

static status add_map(world *self, mission *drawn, mission *made, edit_draft *out, fault *why) {
    TRY(map_import_into(self, drawn, &made->top, &out->notes, why));
    TRY(drape_all_within(self, &made->top, &out->notes, why));
    if (!mission_has_room(self->now.objects, 0, made->weight))
        return FAIL(why, STATUS_LIMIT, "the world's objects would take more than %zu MiB; import a part of the map",
                    MISSION_MAX_WEIGHT / MIB);
    const object *group = list_first(&made->top.children);
    edit_draft_describe(out, "import map %s", object_get_label(group).text);
    effect_write_insertion(&out->effects, group, intent_place_for(self->now.objects, group));
    return STATUS_OK;
}

status intent_import_map(world *self, bytes packed, edit_draft *out, fault *why) {
    mission *drawn = mission_unpack_within(packed, MISSION_MAX_BYTES);
    if (!drawn) return FAIL(why, STATUS_MALFORMED, "the map is malformed or too large");
    mission *made = mission_create();
    status result = add_map(self, drawn, made, out, why);
    mission_destroy(made);
    mission_destroy(drawn);
    return result;
}
