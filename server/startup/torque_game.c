#include "startup/torque_game.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "mission/mis_text.h"
#include "mission/mission_defaults.h"
#include "mission/object_check.h"
#include "startup/legacy_ground.h"
#include "startup/path_search.h"
#include "terrain/raster_format.h"

#include <stdio.h>
#include <string.h>

static const char *const terrain_extensions[] = {".ter", NULL};

/* A file that was found from another's folder is named from the mission's. */
static void set_found_path(const source_reading *reading, object *holder, const char *key, const char *found,
                           const char *written) {
    SCOPED_MEMORY char *from = path_absolute(reading->folder), *to = found ? path_absolute(found) : NULL,
                       *way = to ? path_relative(from, to) : NULL;
    object_set_field(holder, key, way && text_is_utf8(bytes_of_text(way)) ? way : written);
}

static void set_path(const source_reading *reading, object *holder, const char *key, const char *written,
                     const char *written_in) {
    SCOPED_MEMORY char *folder = path_folder(written_in),
                       *found = *written ? path_search_around(folder, written, picture_extensions) : NULL;
    set_found_path(reading, holder, key, found, written);
}

static status set_asset_path(torque_game *self, object *holder, const char *key, const char *id, fault *why) {
    bool is_terrain = holder->kind == CLASS_TERRAIN_BLOCK;
    const torque_asset *asset = NULL;
    SCOPED_MEMORY char *found = NULL;
    TRY(torque_scripts_find_asset(self, is_terrain ? "TerrainAsset" : "ImageAsset", id, &asset, why));
    TRY(torque_asset_find_file(asset, is_terrain ? "terrainFile" : "imageFile",
                               is_terrain ? terrain_extensions : picture_extensions, &found, why));
    set_found_path(self->reading, holder, key, found, id);
    return STATUS_OK;
}

/* One that cannot be found keeps its id as its path, and is then named with the object's other missing textures. */
static void set_image(torque_game *self, object *holder, const char *key, const char *id) {
    if (set_asset_path(self, holder, key, id, &(fault){{0}}) != STATUS_OK) object_set_field(holder, key, id);
}

void torque_game_add_images(torque_game *self, object *material) {
    const class_spec *kind = schema_class(material->kind);
    for (const field_spec *field = kind->fields; field < kind->fields + kind->field_count; field++) {
        if (!schema_is_texture(field)) continue;
        SCOPED_MEMORY char *asset_key = path_with_suffix(field->name, "Asset");
        const char *id = object_text(material, *object_text(material, field->name) ? field->name : asset_key);
        if (id && torque_modules_is_id(id)) set_image(self, material, field->name, id);
    }
}

static const char *remembered_terrain(const source_reading *self, const char *id) {
    const mission *earlier = self->draft->earlier.objects;
    for (const object *each = earlier ? mission_next(&earlier->top) : NULL; each; each = mission_next(each)) {
        if (each->kind == CLASS_TERRAIN_BLOCK && text_same(object_text(each, "terrainAsset"), id))
            return object_text(each, "terrainFile");
    }
    return "";
}

status torque_game_add_terrain(torque_game *self, object *block) {
    source_reading *reading = self->reading;
    const char *written = object_text(block, "terrainFile"), *id = object_text(block, "terrainAsset");
    if (torque_modules_is_id(written)) id = written;
    SCOPED_MEMORY char *own = *written && *id ? path_search_around(reading->folder, written, terrain_extensions) : NULL;
    bool is_settled = own || !*id || (!*written && legacy_ground_ignores_asset(reading, block));
    status result = is_settled ? STATUS_OK : set_asset_path(self, block, "terrainFile", id, reading->why);
    if (result != STATUS_NOT_FOUND || !*remembered_terrain(reading, id)) return result;
    object_set_field(block, "terrainFile", remembered_terrain(reading, id)); /* of which the world has a copy */
    return STATUS_OK;
}

static void copy_definition(source_reading *reading, definition from, object *material) {
    for (size_t i = 0; i < from.defined->fields.count; i++) {
        const object_field *field = &from.defined->fields.items[i];
        const field_spec *known = schema_find_field(material->kind, field->key);
        bool renames =
            text_same(field->key, "internalName") && !text_same(field->text, object_text(material, field->key));
        fault why;
        if (field->derived || renames) continue;
        if (object_check_field(material, field->key, field->text, &why) != STATUS_OK)
            source_draft_note(reading->draft, "%s:%u: %s; it is left out", from.path, MAX(field->place.line, 1u),
                              why.text);
        else if (from.path && known && known->type == FIELD_PATH)
            set_path(reading, material, field->key, field->text, from.path);
        else
            object_set_field(material, field->key, field->text);
    }
}

static const object *find_material(const mission *objects, const char *name) {
    for (const object *each = objects ? mission_next(&objects->top) : NULL; each; each = mission_next(each)) {
        if (!object_is_material(each) || !object_is_active(each)) continue;
        if (text_same(each->name, name) ||
            (each->kind == CLASS_TERRAIN_MATERIAL && text_same(object_text(each, "internalName"), name)))
            return each;
    }
    return NULL;
}

typedef struct material_query {
    torque_game *game;
    const char *name;
    definition found;
} material_query;

static bool take_if_named(void *context, const torque_asset *each) {
    material_query *query = context;
    definition own = torque_scripts_find_in_asset(query->game, each, "TerrainMaterial");
    if (!own.defined) return false;
    const char *names[] = {object_text(each->declared, "materialDefinitionName"),
                           object_text(each->declared, "AssetName"), object_text(own.defined, "internalName")};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i] && text_same(names[i], query->name)) query->found = own;
    }
    if (query->found.defined) file_record_watch(&query->game->reading->found, each->path);
    return query->found.defined;
}

/* A terrain that Torque3D 4 has saved names its materials by their assets. One from before has their own names. */
static definition find_material_definition(script_search *self, const char *name) {
    material_query query = {self->game, name,
                            torque_scripts_find_nearby(self, "TerrainMaterial", "internalName", name)};
    if (query.found.defined || strchr(name, '/')) return query.found;
    if (torque_modules_is_id(name))
        return torque_scripts_find_by_id(self->game, "TerrainMaterialAsset", "TerrainMaterial", name);
    torque_modules_walk(self->game->modules, "TerrainMaterialAsset", take_if_named, &query);
    return query.found;
}

static void add_material(script_search *self, const object *block, const char *name) {
    source_reading *reading = self->game->reading;
    object *material = derive_add_block_material(block->owner, mission_main_group(block->owner), 0, name);
    definition found = find_material_definition(self, name);
    const object *remembered = found.defined ? NULL : find_material(reading->draft->earlier.objects, name);
    if (found.defined) {
        copy_definition(reading, found, material);
    } else if (strchr(name, '/')) { /* version 3 names a texture */
        object_set_field(material, "diffuseMap", name);
        if (*object_text(block, "detailTexture"))
            object_set_field(material, "detailMap", object_text(block, "detailTexture"));
    } else if (remembered && *object_text(remembered, "internalName") && *object_text(remembered, "diffuseMap")) {
        source_draft_note(reading->draft, "no script defines the material %s any more; it keeps its fields", name);
        copy_definition(reading, (definition){remembered, NULL}, material);
    } else {
        source_draft_note(reading->draft,
                          "no script or asset nearby defines the material %s; it gets a generated stand-in", name);
    }
    torque_game_add_images(self->game, material);
}

status torque_game_add_materials(torque_game *self, const object *block) {
    source_reading *reading = self->reading;
    SCOPED(buffer) names = {0};
    script_search search = {.game = self};
    status result = derive_block_materials(reading->file, block, &names, reading->why);
    SCOPED_MEMORY char *terrain =
        names.size ? path_search_around(reading->folder, object_text(block, "terrainFile"), terrain_extensions) : NULL;
    SCOPED_MEMORY char *folder = terrain ? path_folder(terrain) : NULL;
    if (folder) torque_scripts_list(folder, 1, &search.nearby);
    if (names.size)
        torque_scripts_list_nearby(&search, (const char *const[]){"art/terrains", "core/art/terrains", NULL});
    raster_name name;
    for (const char *rest = buffer_text(&names); raster_next_name(&rest, &name);) {
        if (*name.text && !find_material(block->owner, name.text)) add_material(&search, block, name.text);
    }
    path_list_free(&search.nearby);
    return result;
}

static void add_listed_faces(source_reading *self, object *sky) {
    static const char *const faces[] = {"front", "right", "back", "left", "top", "bottom"};
    SCOPED_MEMORY char *path =
        path_search_around(self->folder, object_text(sky, "materialList"), (const char *const[]){".dml", NULL});
    SCOPED(buffer) saved = {0}, text = {0};
    if (path) file_record_watch(&self->found, path);
    if (!path || file_read(path, VALUE_MAX_BYTES / 4, &saved, &(fault){{0}}) != STATUS_OK ||
        !mis_text_decode(buffer_bytes(&saved), &text)) {
        source_draft_note(self->draft, "%s gets a generated stand-in for what is missing: %s",
                          object_get_label(sky).text, object_text(sky, "materialList"));
        text.size = 0;
    }
    char *line = buffer_text(&text);
    for (size_t face = 0; path && face < COUNT_OF(faces) && *(line += strspn(line, " \t\n")); face++) {
        char *end = line + strcspn(line, "\n"), *next = *end ? end + 1 : end;
        while (end[-1] == ' ' || end[-1] == '\t') end--;
        *end = 0;
        set_path(self, sky, faces[face], line, path);
        line = next;
    }
}

static void add_cube_face(torque_game *self, object *sky, definition cube, int face) {
    static const char *const stems[] = {"cubeFace", "cubeFaceAsset", "cubeMapFaceAsset"};
    char own_key[32], key[32];
    snprintf(own_key, sizeof own_key, "cubeFace[%d]", face);
    for (size_t i = 0; i < COUNT_OF(stems); i++) {
        snprintf(key, sizeof key, "%s[%d]", stems[i], face);
        const char *written = object_text(cube.defined, key);
        if (written && torque_modules_is_id(written))
            set_image(self, sky, own_key, written);
        else if (written && *written)
            set_path(self->reading, sky, own_key, written, cube.path);
    }
}

static void add_cube_faces(torque_game *self, object *sky) {
    script_search search = {.game = self};
    const char *id = object_text(sky, "MaterialAsset"), *name = *id ? id : object_text(sky, "Material");
    torque_scripts_list_nearby(&search, (const char *const[]){"art/skies", "core/art/skies", NULL});
    definition material = torque_modules_is_id(name)
                              ? torque_scripts_find_by_id(self, "MaterialAsset", "Material", name)
                              : (definition){0},
               cube = {0};
    if (material.defined) {
        SCOPED_MEMORY char *folder = path_folder(material.path);
        torque_scripts_list(folder, 0, &search.nearby);
        cube = torque_scripts_find_among(material.defined->owner, material.path, "CubemapData", NULL,
                                         object_text(material.defined, "cubemap"));
    } else {
        material = torque_scripts_find_nearby(&search, "Material", NULL, object_text(sky, "Material"));
    }
    if (material.defined && !cube.defined)
        cube = torque_scripts_find_nearby(&search, "CubemapData", NULL, object_text(material.defined, "cubemap"));
    for (int face = 0; cube.defined && face < 6; face++) add_cube_face(self, sky, cube, face);
    if (!cube.defined)
        source_draft_note(self->reading->draft,
                          "no script or asset nearby defines the cubemap of %s; the sky gets a generated stand-in",
                          name);
    path_list_free(&search.nearby);
}

void torque_game_add_sky_faces(torque_game *self, object *sky) {
    if (object_find_field(sky, "front") || object_find_field(sky, "cubeFace[0]")) return;
    if (sky->kind == CLASS_SKY && *object_text(sky, "materialList")) add_listed_faces(self->reading, sky);
    if (sky->kind == CLASS_SKY_BOX && (*object_text(sky, "Material") || *object_text(sky, "MaterialAsset")))
        add_cube_faces(self, sky);
}
