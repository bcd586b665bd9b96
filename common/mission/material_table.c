#include "mission/material_table.h"

#include "base/text.h"
#include "mission/stamp_fields.h"
#include "terrain/brush_planes.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const char *const built_in_names[BUILT_IN_COUNT + 1] = {"Asphalt", "Track", NULL};

size_t material_read_list(const object *holder, const char *key, int max, uint8_t out[LIBRARY_CELLS]) {
    const char *text = schema_find_field(holder->kind, key) ? object_text(holder, key) : "";
    size_t count = 0;
    for (double number; count < LIBRARY_CELLS && text_scan_number(&text, &number); text += strspn(text, " ")) {
        if (number < 0 || number > max || number != floor(number)) break;
        out[count++] = (uint8_t)number;
    }
    return count;
}

static void add_stamp(material_table *self, const object *stamp) {
    uint8_t cells[LIBRARY_CELLS], ids[LIBRARY_CELLS];
    self->splats.stamps |= stamp_brings_materials(stamp);
    self->colors.stamps |= stamp_brings_colors(stamp);
    if (!object_find_field(stamp, "splatIds")) return;
    size_t cell_count = material_read_list(stamp, "libraryCells", LIBRARY_CELLS - 1, cells);
    size_t id_count = material_read_list(stamp, "splatIds", MATERIAL_MAX_ID, ids);
    for (size_t i = 0; i < cell_count && i < id_count; i++) self->by_id[ids[i]] = (material_entry){stamp, cells[i]};
}

static void add_brush_layer(material_table *self, const object *brushed) {
    plane_set planes = plane_set_parse(object_text(brushed, "planes"));
    self->colors.brushes |= plane_set_has(&planes, PLANE_TINT + TINT_PLANES - 1);
    for (int32_t id = 0; id <= MATERIAL_MAX_ID; id++) {
        if (plane_set_has(&planes, PLANE_PAINT + id)) self->splats.brushes = self->is_painted[id] = true;
    }
}

void material_table_read(const mission *objects, material_table *out) {
    *out = (material_table){0};
    for (const object *each = mission_next(&objects->top); each; each = mission_next(each)) {
        if (object_is_material(each) && object_is_active(each)) {
            out->by_id[(size_t)object_number(each, "splatId")] = (material_entry){each, NO_LIBRARY_CELL};
        } else if (object_is_stamp(each) && object_is_active(each)) {
            add_stamp(out, each);
        } else if (each->kind == CLASS_BRUSH_LAYER) {
            add_brush_layer(out, each);
        }
    }
    out->by_id[0] = (material_entry){0};
}

uint8_t material_table_find(const material_table *self, const char *name) {
    uint8_t namesake = 0;
    for (size_t id = MATERIAL_MAX_ID; *name && id > 0; id--) {
        const object *each = self->by_id[id].source;
        if (!each || !object_is_material(each)) continue;
        if (each->kind == CLASS_TERRAIN_MATERIAL && text_same(object_text(each, "internalName"), name))
            return (uint8_t)id;
        if (text_same(each->name, name)) namesake = (uint8_t)id;
    }
    return namesake;
}

object_label material_next_name(const char **cursor) {
    const char *start = *cursor + strspn(*cursor, " \t,");
    size_t length = strcspn(start, " \t,");
    object_label name;
    snprintf(name.text, sizeof name.text, "%.*s", (int)length, start);
    *cursor = start + length;
    return name;
}

static status check_name(const material_table *self, const object *holder, const char *key, const char *name,
                         fault *why) {
    if (!*name || strcmp(name, "-") == 0 || material_table_find(self, name)) return STATUS_OK;
    fault_write(why, "%s.%s names %.130s, which is no material", object_get_label(holder).text, key, name);
    for (size_t id = 1; id <= MATERIAL_MAX_ID; id++) {
        const object *each = self->by_id[id].source;
        if (each && object_is_material(each) && text_resembles(name, each->name))
            return FAIL(why, STATUS_NOT_FOUND, "%s; did you mean %s?", why->text, each->name);
    }
    return STATUS_NOT_FOUND;
}

status material_check_names(const material_table *self, const object *holder, const char *key, fault *why) {
    static const char *const singles[] = {"material", "baseMaterial", "flatMaterial", "steepMaterial", NULL};
    bool may_name = holder->kind == CLASS_TERRAIN_STAMP || holder->kind == CLASS_AUTO_MATERIAL ||
                    object_is_draped(holder) || holder->kind == CLASS_TERRAIN_SCATTER;
    const field_spec *known = may_name ? schema_find_field(holder->kind, key) : NULL;
    if (!known) return STATUS_OK;
    const char *text = object_text(holder, key);
    if (object_is_draped(holder) && text_find_choice(built_in_names, text) != NOT_BUILT_IN) return STATUS_OK;
    bool is_list =
        strncmp(known->name, "splatMaterials[", 15) == 0 ||
        (holder->kind == CLASS_TERRAIN_SCATTER && text_same(key, "material") && !material_table_find(self, text));
    if (!is_list && text_find_choice(singles, key) >= 0) return check_name(self, holder, known->name, text, why);
    while (*text && is_list) TRY(check_name(self, holder, known->name, material_next_name(&text).text, why));
    return STATUS_OK;
}
