/* The part of source_reading.h that looks through the scripts of a Torque game. Nothing in them is run. */
#include "startup/source_reading.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "mission/mis_reader.h"
#include "mission/mis_text.h"
#include "mission/mission_defaults.h"
#include "mission/object_check.h"
#include "startup/path_search.h"
#include "terrain/raster_format.h"

#include <stdio.h>
#include <string.h>

typedef struct script {
    char *path;
    mission *objects; /* NULL if it cannot be read */
} script;

typedef struct script_search {
    source_reading *reading;
    map *scripts;     /* those read so far */
    path_list nearby; /* the nearest first */
} script_search;

static void free_script(void *item) {
    mission_destroy(((script *)item)->objects);
    free(((script *)item)->path);
    free(item);
}

void source_free_scripts(map *scripts) {
    map_free(scripts, free_script);
}

static void list_scripts(const char *folder, int depth, path_list *out) {
    path_list entries = {0};
    path_match(folder, "*", &entries);
    for (size_t i = 0; i < entries.count; i++) {
        const char *name = path_name(entries.items[i]);
        if (text_contains(name, "material") && (text_has_suffix(name, ".cs") || text_has_suffix(name, ".tscript")))
            ARRAY_PUSH(out, path_absolute(entries.items[i]));
    }
    for (size_t i = 0; i < entries.count && depth > 0; i++) {
        if (file_is_folder(entries.items[i])) list_scripts(entries.items[i], depth - 1, out);
    }
    path_list_free(&entries);
}

/* Beside the mission, then in the usual `places` under each folder that could be the game's root. */
static void list_nearby(script_search *self, const char *const *places) {
    list_scripts(self->reading->folder, 0, &self->nearby);
    char *root = memory_copy_text(self->reading->folder);
    for (int step = 0; step <= GAME_ROOT_MAX_STEPS && root; step++) {
        for (const char *const *place = places; *place; place++) {
            char *folder = path_search_below(root, *place, NULL);
            if (folder) list_scripts(folder, 3, &self->nearby);
            free(folder);
        }
        char *above = path_search_parent(root);
        free(root);
        root = above;
    }
    free(root);
}

static const script *read_script(script_search *self, const char *path) {
    script *known = map_get(self->scripts, text_hash(path));
    if (known) return known;
    known = memory_alloc(1, sizeof *known);
    known->path = memory_copy_text(path);
    map_put(self->scripts, text_hash(path), known);
    file_record_watch(&self->reading->found, path);
    buffer saved = {0};
    fault why;
    status result = file_read(path, MISSION_MAX_BYTES, &saved, &why);
    if (result == STATUS_OK)
        result = mis_read(&(mis_source){path, buffer_bytes(&saved), .is_script = true}, &known->objects, &why);
    if (result != STATUS_OK) source_draft_note(self->reading->draft, "%s; the script is passed over", why.text);
    buffer_free(&saved);
    return known;
}

/* By the field `key`, or by name if that is NULL. As in Torque, a later definition in a script replaces an earlier. */
static const object *find_definition(script_search *self, const char *class_name, const char *key, const char *wanted,
                                     const script **holder) {
    const object *found = NULL;
    for (size_t i = 0; i < self->nearby.count && !found && wanted && *wanted; i++) {
        *holder = read_script(self, self->nearby.items[i]);
        for (const object *each = (*holder)->objects ? mission_next(&(*holder)->objects->top) : NULL; each;
             each = mission_next(each)) {
            if (text_same(each->class_name, class_name) && text_same(key ? object_text(each, key) : each->name, wanted))
                found = each;
        }
    }
    return found;
}

/* A path that counts from another file's folder is rewritten to count from the mission's. */
static void set_path(const source_reading *reading, object *holder, const char *key, const char *written,
                     const char *written_in) {
    char *folder = path_folder(written_in),
         *found = *written ? path_search_around(folder, written, picture_extensions) : NULL;
    char *from = path_absolute(reading->folder), *to = found ? path_absolute(found) : NULL,
         *way = to ? path_relative(from, to) : NULL;
    object_set_field(holder, key, way && text_is_utf8(bytes_of_text(way)) ? way : written);
    free(folder), free(found), free(from), free(to), free(way);
}

static void copy_definition(source_reading *reading, const object *defined, const char *script_path, object *material) {
    for (const object_field *field = defined->fields.items; field < defined->fields.items + defined->fields.count;
         field++) {
        const field_spec *known = schema_find_field(material->kind, field->key);
        fault why;
        if (field->derived) continue;
        if (object_check_field(material, field->key, field->text, &why) != STATUS_OK)
            source_draft_note(reading->draft, "%s:%u: %s; it is left out", script_path, field->place.line, why.text);
        else if (script_path && known && known->type == FIELD_PATH)
            set_path(reading, material, field->key, field->text, script_path);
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

static void add_material(script_search *self, const object *block, const char *name) {
    source_reading *reading = self->reading;
    object *material = derive_add_block_material(block->owner, mission_main_group(block->owner), 0, name);
    const script *holder = NULL;
    const object *defined = find_definition(self, "TerrainMaterial", "internalName", name, &holder);
    const object *remembered = defined ? NULL : find_material(reading->draft->earlier.objects, name);
    if (defined) {
        copy_definition(reading, defined, holder->path, material);
    } else if (strchr(name, '/')) { /* version 3 names a texture */
        object_set_field(material, "diffuseMap", name);
        if (*object_text(block, "detailTexture"))
            object_set_field(material, "detailMap", object_text(block, "detailTexture"));
    } else if (remembered && *object_text(remembered, "internalName") && *object_text(remembered, "diffuseMap")) {
        source_draft_note(reading->draft, "no script defines the material %s any more; it keeps its fields", name);
        copy_definition(reading, remembered, NULL, material);
    } else {
        source_draft_note(reading->draft,
                          "no materials.cs nearby defines the material %s; it gets a generated stand-in", name);
    }
}

status source_add_block_materials(source_reading *self, const object *block, map *scripts) {
    buffer names = {0};
    script_search search = {self, .scripts = scripts};
    status result = derive_block_materials(self->file, block, &names, self->why);
    char *terrain = names.size ? path_search_around(self->folder, object_text(block, "terrainFile"),
                                                    (const char *const[]){".ter", NULL})
                               : NULL;
    char *folder = terrain ? path_folder(terrain) : NULL;
    if (folder) list_scripts(folder, 1, &search.nearby);
    if (names.size) list_nearby(&search, (const char *const[]){"art/terrains", "core/art/terrains", NULL});
    raster_name name;
    for (const char *rest = buffer_text(&names); raster_next_name(&rest, &name);) {
        if (*name.text && !find_material(block->owner, name.text)) add_material(&search, block, name.text);
    }
    path_list_free(&search.nearby);
    buffer_free(&names);
    free(terrain);
    free(folder);
    return result;
}

static void add_listed_faces(source_reading *self, object *sky) {
    static const char *const faces[] = {"front", "right", "back", "left", "top", "bottom"};
    char *path =
        path_search_around(self->folder, object_text(sky, "materialList"), (const char *const[]){".dml", NULL});
    buffer saved = {0}, text = {0};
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
    buffer_free(&saved);
    buffer_free(&text);
    free(path);
}

static void add_cube_faces(source_reading *self, object *sky, map *scripts) {
    script_search search = {self, .scripts = scripts};
    list_nearby(&search, (const char *const[]){"art/skies", "core/art/skies", NULL});
    const script *holder = NULL;
    const object *material = find_definition(&search, "Material", NULL, object_text(sky, "Material"), &holder);
    const object *cube =
        material ? find_definition(&search, "CubemapData", NULL, object_text(material, "cubemap"), &holder) : NULL;
    for (int face = 0; cube && face < 6; face++) {
        char key[32];
        snprintf(key, sizeof key, "cubeFace[%d]", face);
        if (object_text(cube, key)) set_path(self, sky, key, object_text(cube, key), holder->path);
    }
    if (!cube)
        source_draft_note(self->draft,
                          "no materials.cs nearby defines the cubemap of %s; the sky gets a generated stand-in",
                          object_text(sky, "Material"));
    path_list_free(&search.nearby);
}

void source_add_sky_faces(source_reading *self, object *sky, map *scripts) {
    if (object_find_field(sky, "front") || object_find_field(sky, "cubeFace[0]")) return;
    if (sky->kind == CLASS_SKY && *object_text(sky, "materialList")) add_listed_faces(self, sky);
    if (sky->kind == CLASS_SKY_BOX && *object_text(sky, "Material")) add_cube_faces(self, sky, scripts);
}
