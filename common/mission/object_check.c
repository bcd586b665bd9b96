#include "mission/object_check.h"

#include "base/bounds.h"
#include "base/text.h"
#include "mission/placed_fields.h"

#include <string.h>

bool object_check_is_games(const char *name) {
    char start[sizeof GAME_PREFIX] = "";
    for (size_t i = 0; i < sizeof start - 1 && name[i]; i++) start[i] = name[i];
    return text_same(start, GAME_PREFIX);
}

status object_check_field(const object *self, const char *key, const char *text, fault *why) {
    const field_spec *known = schema_find_field(self->kind, key);
    size_t most_bytes = known && known->is_long ? POINTS_MAX_BYTES : VALUE_MAX_BYTES;
    if (strlen(text) > most_bytes) {
        return FAIL(why, STATUS_LIMIT, "%s.%s is longer than the limit of %zu bytes", object_get_label(self).text, key,
                    most_bytes);
    }
    if (known && known->author == GIVEN_BY_SERVER && strcmp(known->name, "splatId") != 0 &&
        strcmp(known->name, "plantId") != 0)
        return FAIL(why, STATUS_INVALID, "%s.%s is worked out by the server; leave it out", object_get_label(self).text,
                    known->name);
    field_value value;
    if (!known || field_value_parse(known, text, &value, why) == STATUS_OK) return STATUS_OK;
    fault_prefix(why, "%s.%s ", object_get_label(self).text, known->name);
    return STATUS_INVALID;
}

status object_check_place(const object *self, const object *parent, fault *why) {
    const object *group = parent;
    while (group && group->kind != CLASS_STAMP_GROUP) group = group->parent;
    int shift = object_depth(parent) + 1 - object_depth(self);
    for (const object *each = self; each; each = mission_next_within(self, each)) {
        if (object_depth(each) + shift >= MISSION_MAX_DEPTH) {
            return FAIL(why, STATUS_LIMIT, "objects may be nested at most %d deep", MISSION_MAX_DEPTH - 1);
        }
        if (group && (object_is_draped(each) || object_is_placed(each) || each->kind == CLASS_TERRAIN_LAKE ||
                      each->kind == CLASS_TERRAIN_SCATTER)) {
            return FAIL(why, STATUS_INVALID,
                        "the %s %s cannot lie inside the StampGroup %s, since it has its own place in the world; "
                        "use a SimGroup",
                        each->class_name, object_get_label(each).text, object_get_label(group).text);
        }
        if (!group || each->kind != CLASS_BRUSH_LAYER) continue;
        return FAIL(why, STATUS_INVALID,
                    "the brush layer %s cannot lie inside the StampGroup %s, since strokes stay where they were made",
                    object_get_label(each).text, object_get_label(group).text);
    }
    return STATUS_OK;
}

static status check_building(const object *self, fault *why) {
    SCOPED(point_list) outline = {0};
    return placed_read_outline(self, &outline, &(area){0}, why);
}

status object_check(const object *self, fault *why) {
    bool is_building = self->kind == CLASS_TERRAIN_BUILDING;
    const char *needed = object_is_draped(self)                            ? "points"
                         : self->kind == CLASS_TERRAIN_LAKE || is_building ? "outline"
                                                                           : NULL;
    if (needed && !*object_text(self, needed)) {
        return FAIL(why, STATUS_INVALID, "the %s %s has no %s; give it some, as in %s=\"0 0; 100 0; 100 50\"",
                    self->class_name, object_get_label(self).text, needed, needed);
    }
    if (is_building) return check_building(self, why);
    if (self->kind == CLASS_TERRAIN_PHOTO && !*object_text(self, "file"))
        return FAIL(why, STATUS_INVALID, "the photograph %s has no file; give it one", object_get_label(self).text);
    if (self->kind == CLASS_TERRAIN_MODEL && !*object_text(self, "file"))
        return FAIL(why, STATUS_INVALID, "the model %s has no file; give it one", object_get_label(self).text);
    if (self->kind != CLASS_TERRAIN_STAMP && self->kind != CLASS_TERRAIN_SCATTER) return STATUS_OK;
    bool has_file = *object_text(self, "file"), has_generator = *object_text(self, "generator");
    if (has_file != has_generator) return STATUS_OK;
    return FAIL(why, STATUS_INVALID, "the %s %s has %s; give it one of the two",
                self->kind == CLASS_TERRAIN_STAMP ? "stamp" : "scatter", object_get_label(self).text,
                has_file ? "both a file and a generator" : "neither a file nor a generator");
}
