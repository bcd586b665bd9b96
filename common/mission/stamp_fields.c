#include "mission/stamp_fields.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

const char *stamp_field_name(const object *stamp, const char *key) {
    static const char *const in_atlas[][2] = {{"file", "chunkFile"},
                                              {"indexMap", "tqtFile"},
                                              {"textureLibrary", "detailTexture1"},
                                              {"blendMask", "detailTexture2"}};
    if (stamp->kind == CLASS_TERRAIN_BLOCK && strcmp(key, "file") == 0) return "terrainFile";
    if (!object_is_atlas(stamp)) return key;
    if (strcmp(key, "detailMap") == 0) return object_asset(stamp, "detailTex") ? "detailTex" : "detailTexture";
    for (size_t i = 0; i < COUNT_OF(in_atlas); i++) {
        if (strcmp(key, in_atlas[i][0]) == 0) return in_atlas[i][1];
    }
    return key;
}

bool stamp_brings_materials(const object *stamp) {
    if (stamp->kind == CLASS_TERRAIN_BLOCK || object_asset(stamp, stamp_field_name(stamp, "indexMap"))) return true;
    for (size_t i = 0; stamp->kind == CLASS_TERRAIN_STAMP && i < stamp->fields.count; i++) {
        const object_field *field = &stamp->fields.items[i];
        if (*field->text && (strncmp(field->key, "splatMap[", 9) == 0 || strcmp(field->key, "material") == 0 ||
                             strcmp(field->key, "baseMaterial") == 0))
            return true;
    }
    return false;
}

bool stamp_brings_colors(const object *stamp) {
    return object_asset(stamp, "groundMap") || object_asset(stamp, stamp_field_name(stamp, "indexMap"));
}

void stamp_append_reading_options(const object *stamp, buffer *out) {
    const class_spec *kind = schema_class(stamp->kind);
    for (size_t i = 0; i < kind->field_count; i++) {
        const object_field *given =
            kind->fields[i].is_reading_option ? object_find_field(stamp, kind->fields[i].name) : NULL;
        if (given) buffer_print(out, "\n%s=%s", given->key, given->text);
    }
}

double stamp_angle(const object *placed) {
    if (placed->kind != CLASS_TERRAIN_BLOCK)
        return schema_find_field(placed->kind, "angle") ? object_number(placed, "angle") : 0;
    field_value rotation = object_value(placed, "rotation");
    const double *axis = rotation.numbers;
    if (!object_value(placed, "applyRotation").choice || !stamp_asks_for_turn(placed)) return 0;
    return axis[2] > 0 ? -axis[3] : axis[3]; /* Torque turns clockwise */
}

/* The vertical share of the axis, squared. */
static double upright_share(const double axis[3]) {
    double whole = axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2];
    return whole > 0 ? axis[2] * axis[2] / whole : 0;
}

bool stamp_asks_for_turn(const object *block) {
    field_value rotation = object_value(block, "rotation");
    return rotation.numbers[3] != 0 && upright_share(rotation.numbers) > 0.5;
}

bool stamp_asks_for_tilt(const object *block) {
    field_value rotation = object_value(block, "rotation");
    return fabs(remainder(rotation.numbers[3], 360)) > 0.01 && upright_share(rotation.numbers) < 0.9999;
}

void stamp_apply_rotation(object *given) {
    if (given->kind == CLASS_TERRAIN_BLOCK && stamp_asks_for_turn(given)) object_set_field(given, "applyRotation", "1");
}

void stamp_prepare_export(object *stored) {
    if (stored->kind == CLASS_TERRAIN_BLOCK)
        object_remove_field(stored, "terrainAsset"); /* the export has its own file */
    if (stored->kind == CLASS_TERRAIN_BLOCK && stamp_asks_for_turn(stored) &&
        !object_find_field(stored, "applyRotation"))
        object_set_field(stored, "applyRotation", "0");
}
