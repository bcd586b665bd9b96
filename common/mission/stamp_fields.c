#include "mission/stamp_fields.h"

#include "base/memory.h"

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
