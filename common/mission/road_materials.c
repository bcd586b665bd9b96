#include "mission/road_materials.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

/* Torque's roads name materials for meshes, which Terrane does not read. Its levels also use them for surf and litter,
 * which are mostly clear. */
static built_in guess_from_name(const char *name) {
    static const struct {
        const char *hint;
        built_in meant;
    } hints[] = {{"asphalt", BUILT_IN_ASPHALT}, {"wave", NOT_BUILT_IN},    {"foam", NOT_BUILT_IN},
                 {"debris", NOT_BUILT_IN},      {"dirt", BUILT_IN_TRACK},  {"sand", BUILT_IN_TRACK},
                 {"mud", BUILT_IN_TRACK},       {"trail", BUILT_IN_TRACK}, {"track", BUILT_IN_TRACK},
                 {"gravel", BUILT_IN_TRACK},    {"path", BUILT_IN_TRACK}};
    SCOPED_MEMORY char *lower = memory_copy_text(name);
    for (char *letter = lower; *letter; letter++) *letter = (char)tolower((unsigned char)*letter);
    for (size_t i = 0; i < COUNT_OF(hints); i++) {
        if (strstr(lower, hints[i].hint)) return hints[i].meant;
    }
    return BUILT_IN_ASPHALT;
}

static const char *name_given(const object *described) {
    bool is_mesh = described->kind == CLASS_MESH_ROAD;
    const char *name = object_text(described, is_mesh ? "topMaterial" : "material");
    if (name && *name) return name;
    name = object_text(described, is_mesh ? "topMaterialAsset" : "materialAsset"); /* in Torque3D 4 */
    return name ? name : "";
}

road_material road_material_of(const object *described, const material_table *materials) {
    const char *name = name_given(described);
    road_material found = {material_table_find(materials, name), NOT_BUILT_IN};
    if (found.id) return found;
    built_in meant = (built_in)text_find_choice(built_in_names, name);
    if (meant == NOT_BUILT_IN && described->kind != CLASS_TERRAIN_RIVER)
        meant = described->kind == CLASS_TERRAIN_ROAD ? BUILT_IN_ASPHALT : guess_from_name(name);
    if (meant == NOT_BUILT_IN) return found;
    found.id = material_table_find(materials, built_in_names[meant]);
    found.built_in = found.id ? NOT_BUILT_IN : meant;
    return found;
}
