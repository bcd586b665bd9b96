#include "mission/mission_defaults.h"

#include <stdio.h>

object *mission_main_group(mission *self) {
    object *first = list_first(&self->top.children);
    return self->top.children.count == 1 && object_is_group(first) && !object_is_layer(first) ? first : &self->top;
}

object_label mission_free_name(const mission *self, const char *name) {
    object_label numbered;
    snprintf(numbered.text, sizeof numbered.text, "%s", name);
    for (int number = 2; mission_find(self, numbered.text); number++) {
        snprintf(numbered.text, sizeof numbered.text, "%s%d", name, number);
    }
    return numbered;
}

static object *top_layer_within(const object *group) {
    object *top = NULL;
    for (const list_node *node = group->children.last; node && !top; node = node->previous)
        top = object_is_layer(node->item)   ? node->item
              : object_is_group(node->item) ? top_layer_within(node->item)
                                            : NULL;
    return top;
}

object *mission_top_layer(const mission *self) {
    return top_layer_within(&self->top);
}

static object *add_with_free_name(mission *self, object *group, class_id kind, const char *name) {
    return mission_add(self, group, 0, schema_class(kind)->name, mission_free_name(self, name).text);
}

static void add_material(mission *self, object *group, const char *name, const char *generator, const char *slopes) {
    object *material = add_with_free_name(self, group, CLASS_TERRAIN_MATERIAL, name);
    object_set_field(material, "generator", generator);
    object_set_field(material, "slopeRange", slopes);
}

void mission_add_defaults(mission *self) {
    object *group = mission_main_group(self);
    for (class_id kind = 0; kind < CLASS_COUNT; kind++) {
        const char *alias = schema_class(kind)->alias;
        if (alias && !mission_find(self, alias)) add_with_free_name(self, group, kind, alias);
    }
    if (!mission_first(self, CLASS_TERRAIN_MATERIAL)) {
        add_material(self, group, "Grass", "grass", "0 30");
        add_material(self, group, "Rock", "rock", "28 90");
    }
    const object *top = mission_top_layer(self);
    if (!top || top->kind != CLASS_BRUSH_LAYER) {
        /* The empty field tells a reload that the layer was never in the file. */
        object_set_field(add_with_free_name(self, group, CLASS_BRUSH_LAYER, "Brushwork"), "strokes", "")->derived =
            true;
    }
}

int32_t mission_finest_level(const mission *self) {
    const object *ground = mission_first(self, CLASS_TERRAIN);
    double spacing_m = ground ? object_number(ground, "spacing") : 1;
    return spacing_m <= 0.25 ? -2 : spacing_m <= 0.5 ? -1 : 0;
}
