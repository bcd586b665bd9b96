#include "startup/torque_modules.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/taml_file.h"
#include "mission/mission_match.h"
#include "startup/path_search.h"

#include <string.h>

enum { MODULE_MAX_DEPTH = 3, ASSET_MAX_DEPTH = 12, GAME_MAX_FOLDERS = 20000 };

typedef struct torque_module {
    torque_asset definition;
    bool is_listed;
    struct {
        torque_asset *items;
        size_t count, capacity;
    } assets;
    fault unread; /* why one of its files was passed over, which may be the one that is missed */
} torque_module;

struct torque_modules {
    char *folder;
    bool is_listed;
    size_t folders_seen;
    struct {
        torque_module *items; /* the nearest first */
        size_t count, capacity;
    } modules;
    fault unread;
};

torque_modules *torque_modules_create(const char *folder) {
    torque_modules *self = memory_alloc(1, sizeof *self);
    self->folder = path_absolute(folder);
    return self;
}

static void free_asset(torque_asset *self) {
    mission_destroy(self->declared->owner);
    free(self->path);
}

void torque_modules_destroy(torque_modules *self) {
    for (size_t i = 0; i < self->modules.count; i++) {
        torque_module *each = &self->modules.items[i];
        while (each->assets.count) free_asset(&each->assets.items[--each->assets.count]);
        free(each->assets.items);
        free_asset(&each->definition);
    }
    free(self->modules.items);
    free(self->folder);
    free(self);
}

static const char *text_or(const object *holder, const char *key, const char *standard) {
    const object_field *given = object_find_field(holder, key);
    return given && *given->text ? given->text : standard;
}

static const char *without_prefix(const char *text) {
    return *text == '@' && strchr(text, '=') ? strchr(text, '=') + 1 : text; /* "@asset=" or "@assetFile=" */
}

bool torque_modules_is_id(const char *text) {
    const char *colon = strchr(text, ':');
    return colon && colon > text && colon[1] && !strpbrk(text, "/\\");
}

static void list_files(torque_modules *self, const char *folder, const char *suffix, int depth, path_list *out) {
    SCOPED(path_list) entries = {0};
    if (self->folders_seen++ < GAME_MAX_FOLDERS) path_match(folder, "*", &entries);
    for (size_t i = 0; i < entries.count; i++) {
        if (text_has_suffix(entries.items[i], suffix)) ARRAY_PUSH(out, memory_copy_text(entries.items[i]));
    }
    for (size_t i = 0; i < entries.count && depth > 0; i++) {
        if (file_is_folder(entries.items[i])) list_files(self, entries.items[i], suffix, depth - 1, out);
    }
}

static bool read_declaration(const char *path, torque_asset *out, fault *why) {
    mission *objects = NULL;
    if (taml_file_read(path, &objects, why) != STATUS_OK) return false;
    const object *declared = mission_next(&objects->top);
    if (declared)
        *out = (torque_asset){memory_copy_text(path), declared};
    else
        mission_destroy(objects);
    return declared != NULL;
}

static torque_module *find_module(torque_modules *self, const char *id) {
    for (size_t i = 0; i < self->modules.count; i++) {
        if (text_same(text_or(self->modules.items[i].definition.declared, "ModuleId", ""), id))
            return &self->modules.items[i];
    }
    return NULL;
}

/* Returns how many files of modules there are. */
static size_t add_modules(torque_modules *self, const char *folder, int depth) {
    SCOPED(path_list) paths = {0};
    list_files(self, folder, ".module", depth, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        torque_module added = {0};
        if (!read_declaration(paths.items[i], &added.definition, &self->unread)) continue;
        if (find_module(self, text_or(added.definition.declared, "ModuleId", "")))
            free_asset(&added.definition);
        else
            ARRAY_PUSH(&self->modules, added);
    }
    return paths.count;
}

/* The level's own module, those beside that one, and those that Torque loads from the game's root. */
static void list_modules(torque_modules *self) {
    if (self->is_listed) return;
    self->is_listed = true;
    SCOPED(path_list) roots = path_search_list_roots(self->folder);
    for (size_t i = 0, in_game = 0; i < roots.count && !in_game; i++) {
        const char *root = roots.items[i];
        SCOPED_MEMORY char *above = path_folder(root);
        if (add_modules(self, root, 0) && strcmp(root, "/") != 0) add_modules(self, above, 1);
        for (const char *const *place = (const char *const[]){"data", "core", NULL}; *place; place++) {
            SCOPED_MEMORY char *folder = path_search_below(root, *place, NULL);
            if (folder) in_game += add_modules(self, folder, MODULE_MAX_DEPTH);
        }
    }
}

static void add_assets(torque_modules *self, torque_module *holder, const object *declaration) {
    SCOPED_MEMORY char *own = path_folder(holder->definition.path),
                       *folder = path_search_below(own, text_or(declaration, "Path", "."), NULL);
    const char *recurses = text_or(declaration, "Recurse", "false");
    SCOPED(path_list) paths = {0};
    if (folder)
        list_files(self, folder, text_or(declaration, "Extension", "asset.taml"),
                   text_same(recurses, "true") || text_same(recurses, "1") ? ASSET_MAX_DEPTH : 0, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        torque_asset added;
        if (read_declaration(paths.items[i], &added, &holder->unread)) ARRAY_PUSH(&holder->assets, added);
    }
}

static void list_assets(torque_modules *self, torque_module *holder) {
    if (holder->is_listed) return;
    holder->is_listed = true;
    LIST_FOR_EACH (node, &holder->definition.declared->children) {
        if (text_same(((const object *)node->item)->class_name, "DeclaredAssets")) add_assets(self, holder, node->item);
    }
}

static status find_asset(const torque_module *holder, const char *kind, const char *name, const torque_asset **out,
                         fault *why) {
    *out = NULL;
    for (size_t i = 0; i < holder->assets.count; i++) {
        const torque_asset *each = &holder->assets.items[i];
        if (!text_same(each->declared->class_name, kind) || !text_same(text_or(each->declared, "AssetName", ""), name))
            continue;
        if (*out && object_content_hash((*out)->declared) != object_content_hash(each->declared))
            return FAIL(why, STATUS_INVALID, "both %s and %s declare it; rename one", (*out)->path, each->path);
        if (!*out) *out = each;
    }
    if (*out) return STATUS_OK;
    return FAIL(why, STATUS_NOT_FOUND, "%s declares no %s of that name%s%s", holder->definition.path, kind,
                *holder->unread.text ? ", though " : "", holder->unread.text);
}

status torque_modules_find(torque_modules *self, const char *kind, const char *id, const torque_asset **out,
                           fault *why) {
    id = without_prefix(id);
    if (!torque_modules_is_id(id)) return FAIL(why, STATUS_INVALID, "\"%.80s\" is not of the form Module:Asset", id);
    char *module_id = memory_copy_text(id), *name = strchr(module_id, ':');
    *name++ = 0;
    list_modules(self);
    torque_module *holder = find_module(self, module_id);
    if (holder) list_assets(self, holder);
    status result = holder ? find_asset(holder, kind, name, out, why)
                           : FAIL(why, STATUS_NOT_FOUND, "no .module near the level has that ModuleId; %s",
                                  *self->unread.text ? self->unread.text : "leave the level in its game's folders");
    if (result != STATUS_OK) fault_prefix(why, "cannot find the asset %.160s: ", id);
    free(module_id);
    return result;
}

void torque_modules_walk(torque_modules *self, const char *kind, bool (*visit)(void *context, const torque_asset *each),
                         void *context) {
    list_modules(self);
    for (size_t i = 0; i < self->modules.count; i++) {
        torque_module *holder = &self->modules.items[i];
        list_assets(self, holder);
        for (size_t n = 0; n < holder->assets.count; n++) {
            const torque_asset *each = &holder->assets.items[n];
            if (text_same(each->declared->class_name, kind) && visit(context, each)) return;
        }
    }
}

status torque_asset_find_file(const torque_asset *self, const char *key, const char *const *extensions, char **out,
                              fault *why) {
    const char *written = without_prefix(text_or(self->declared, key, ""));
    SCOPED_MEMORY char *folder = path_folder(self->path);
    *out = *written ? path_search_around(folder, written, extensions) : NULL;
    if (*out) return STATUS_OK;
    return FAIL(why, STATUS_NOT_FOUND, "cannot find \"%.160s\", the %s of %s", written, key, self->path);
}
