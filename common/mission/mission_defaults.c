#include "mission/mission_defaults.h"

#include <stdio.h>

static object *add_with_free_name(mission *self, object *group, class_id kind, const char *name) {
    char numbered[32];
    snprintf(numbered, sizeof numbered, "%s", name);
    for (int number = 2; mission_find(self, numbered); number++) {
        snprintf(numbered, sizeof numbered, "%s%d", name, number);
    }
    return mission_add(self, group, 0, schema_class(kind)->name, numbered);
}

static void add_material(mission *self, object *group, const char *name, const char *generator, const char *slopes) {
    object *material = add_with_free_name(self, group, CLASS_TERRAIN_MATERIAL, name);
    object_set_field(material, "generator", generator);
    object_set_field(material, "slopeRange", slopes);
}

static bool top_layer_takes_strokes(const mission *self) {
    class_id top = CLASS_FOREIGN;
    for (const object *each = mission_next(&self->top); each; each = mission_next(each)) {
        bool is_layer = each->kind == CLASS_TERRAIN_STAMP || each->kind == CLASS_BRUSH_LAYER;
        if (is_layer && object_is_active(each)) top = each->kind;
    }
    return top == CLASS_BRUSH_LAYER;
}

void mission_add_defaults(mission *self) {
    object *group = list_first(&self->top.children);
    if (self->top.children.count != 1 || (group->kind != CLASS_SIM_GROUP && group->kind != CLASS_SCENE)) {
        group = &self->top;
    }
    for (class_id kind = 0; kind < CLASS_COUNT; kind++) {
        const char *alias = schema_class(kind)->alias;
        if (alias && !mission_first(self, kind)) add_with_free_name(self, group, kind, alias);
    }
    if (!mission_first(self, CLASS_TERRAIN_MATERIAL)) {
        add_material(self, group, "Grass", "grass", "0 30");
        add_material(self, group, "Rock", "rock", "28 90");
    }
    if (!top_layer_takes_strokes(self)) add_with_free_name(self, group, CLASS_BRUSH_LAYER, "Brushwork");
}
