#include "mission/new_names.h"

#include "base/memory.h"
#include "base/text.h"
#include "mission/object_check.h"

#include <string.h>

/* Torque's roads and rivers are not among them, since they change no heights. */
static const char *const classes[] = {"Game_TerrainPhoto",   "Game_TerrainRoad",    "Game_TerrainRiver",
                                      "Game_TerrainLake",    "Game_TerrainScatter", "Game_TerrainModel",
                                      "Game_TerrainBuilding"};

static const struct {
    class_id kind;
    const char *aside;
} fields[] = {{CLASS_TERRAIN, "game_spacing"}};

const char *new_names_class_aside(const char *class_name) {
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        if (text_same(classes[i] + strlen(GAME_PREFIX), class_name)) return classes[i];
    }
    return NULL;
}

const char *new_names_field_aside(const object *holder, const char *key) {
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (fields[i].kind == holder->kind && text_same(fields[i].aside + strlen(GAME_PREFIX), key))
            return fields[i].aside;
    }
    return NULL;
}

const char *new_names_find_class(const mission *earlier, const char *class_name, const char *name) {
    const char *aside = earlier ? new_names_class_aside(class_name) : NULL;
    if (!aside) return NULL;
    LIST_FOR_EACH (node, &earlier->by_class[CLASS_FOREIGN]) {
        const object *each = node->item;
        if (text_same(each->class_name, aside) && text_same(each->name, name)) return aside;
    }
    return NULL;
}

const char *new_names_find_field(const mission *earlier, const object *holder, const char *key, const char *text) {
    const char *aside = earlier ? new_names_field_aside(holder, key) : NULL;
    if (!aside) return NULL;
    LIST_FOR_EACH (node, &earlier->by_class[holder->kind]) {
        const object *each = node->item;
        const object_field *kept = text_same(each->name, holder->name) ? object_find_field(each, aside) : NULL;
        if (kept && strcmp(kept->text, text) == 0) return aside;
    }
    return NULL;
}
