#include "startup/torque_scripts.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "mission/mis_reader.h"
#include "startup/path_search.h"

typedef struct script {
    char *path;
    mission *objects; /* NULL if it cannot be read */
} script;

static void free_script(void *item) {
    mission_destroy(((script *)item)->objects);
    free(((script *)item)->path);
    free(item);
}

torque_game torque_game_begin(source_reading *reading) {
    return (torque_game){reading, .modules = torque_modules_create(reading->folder)};
}

void torque_game_end(torque_game *self) {
    map_free(&self->scripts, free_script);
    torque_modules_destroy(self->modules);
}

void torque_scripts_list(const char *folder, int depth, path_list *out) {
    SCOPED(path_list) entries = {0};
    path_match(folder, "*", &entries);
    for (size_t i = 0; i < entries.count; i++) {
        const char *name = path_name(entries.items[i]);
        if (text_contains(name, "material") && (text_has_suffix(name, ".cs") || text_has_suffix(name, ".tscript")))
            ARRAY_PUSH(out, path_absolute(entries.items[i]));
    }
    for (size_t i = 0; i < entries.count && depth > 0; i++) {
        if (file_is_folder(entries.items[i])) torque_scripts_list(entries.items[i], depth - 1, out);
    }
}

void torque_scripts_list_nearby(script_search *self, const char *const *places) {
    torque_scripts_list(self->game->reading->folder, 0, &self->nearby);
    SCOPED(path_list) roots = path_search_list_roots(self->game->reading->folder);
    for (size_t i = 0; i < roots.count; i++) {
        for (const char *const *place = places; *place; place++) {
            SCOPED_MEMORY char *folder = path_search_below(roots.items[i], *place, NULL);
            if (folder) torque_scripts_list(folder, 3, &self->nearby);
        }
    }
}

static const script *read_script(torque_game *self, const char *path) {
    script *known = map_get_or_add(&self->scripts, text_hash(path), sizeof *known);
    if (known->path) return known;
    known->path = memory_copy_text(path);
    file_record_watch(&self->reading->found, path);
    SCOPED(buffer) saved = {0};
    fault why;
    status result = file_read(path, MISSION_MAX_BYTES, &saved, &why);
    if (result == STATUS_OK)
        result = mis_read(&(mis_source){path, buffer_bytes(&saved), .is_script = true}, &known->objects, &why);
    if (result != STATUS_OK) source_draft_note(self->reading->draft, "%s; the script is passed over", why.text);
    return known;
}

definition torque_scripts_find_among(const mission *objects, const char *path, const char *class_name, const char *key,
                                     const char *wanted) {
    definition found = {NULL, path};
    for (const object *each = objects && wanted && *wanted ? mission_next(&objects->top) : NULL; each;
         each = mission_next(each)) {
        if (text_same(each->class_name, class_name) && text_same(key ? object_text(each, key) : each->name, wanted))
            found.defined = each;
    }
    return found;
}

definition torque_scripts_find_nearby(script_search *self, const char *class_name, const char *key,
                                      const char *wanted) {
    definition found = {0};
    for (size_t i = 0; i < self->nearby.count && !found.defined && wanted && *wanted; i++) {
        const script *holder = read_script(self->game, self->nearby.items[i]);
        found = torque_scripts_find_among(holder->objects, holder->path, class_name, key, wanted);
    }
    return found;
}

definition torque_scripts_find_in_asset(torque_game *self, const torque_asset *asset, const char *class_name) {
    LIST_FOR_EACH (node, &asset->declared->children) {
        if (text_same(((const object *)node->item)->class_name, class_name))
            return (definition){node->item, asset->path};
    }
    SCOPED_MEMORY char *path = NULL;
    if (torque_asset_find_file(asset, "scriptFile", (const char *const[]){".tscript", ".cs", NULL}, &path,
                               &(fault){{0}}) != STATUS_OK)
        return (definition){0};
    const script *holder = read_script(self, path);
    const char *name = object_text(asset->declared, "materialDefinitionName");
    definition found = torque_scripts_find_among(holder->objects, holder->path, class_name, NULL, name);
    if (found.defined || !schema_find_class(class_name)) return found;
    return torque_scripts_find_among(holder->objects, holder->path, class_name, "internalName", name);
}

status torque_scripts_find_asset(torque_game *self, const char *kind, const char *id, const torque_asset **out,
                                 fault *why) {
    TRY(torque_modules_find(self->modules, kind, id, out, why));
    file_record_watch(&self->reading->found, (*out)->path);
    return STATUS_OK;
}

definition torque_scripts_find_by_id(torque_game *self, const char *kind, const char *class_name, const char *id) {
    const torque_asset *asset = NULL;
    fault why;
    if (torque_scripts_find_asset(self, kind, id, &asset, &why) == STATUS_OK)
        return torque_scripts_find_in_asset(self, asset, class_name);
    source_draft_note(self->reading->draft, "%s", why.text);
    return (definition){0};
}
