#include "startup/world_source.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/text.h"
#include "mission/mis_reader.h"
#include "mission/mission_defaults.h"
#include "mission/object_check.h"
#include "startup/stamp_import.h"
#include "world/world.h"

#include <math.h>
#include <string.h>

#define DEMO_NAME "the demo"

extern const char embedded_demo_mis[];

static bool is_mission(const char *path) {
    return !path || text_has_suffix(path, ".mis");
}

static status read_mission_text(const char *path, buffer *out, fault *why) {
    if (path) return file_read(path, MISSION_MAX_BYTES, out, why);
    buffer_print(out, "%s", embedded_demo_mis);
    return STATUS_OK;
}

static void log_warning(void *context, const char *text) {
    (void)context;
    log_line(LOG_WARNING, "%s", text);
}

static status import_files(const char *mission_path, mission *objects, store *file, fault *why) {
    char *folder = path_folder(mission_path);
    status result = STATUS_OK;
    for (object *each = mission_next(&objects->top); each && result == STATUS_OK; each = mission_next(each)) {
        if (each->kind != CLASS_TERRAIN_STAMP || !*object_text(each, "file") || !object_is_active(each)) continue;
        text_place place = object_find_field(each, "file")->place;
        char *path = path_join(folder, object_text(each, "file"));
        double lowest_m;
        result = stamp_import(file, each, path, &lowest_m, why);
        if (result != STATUS_OK) mis_locate_fault(why, mission_path, place);
        free(path);
    }
    free(folder);
    return result;
}

static status build_from_mission(const char *path, store *file, mission **out, fault *why) {
    buffer text = {0};
    const char *name = path ? path : DEMO_NAME;
    status result = read_mission_text(path, &text, why);
    if (result == STATUS_OK) result = mis_read(&(mis_source){name, buffer_bytes(&text), log_warning, NULL}, out, why);
    if (result == STATUS_OK) result = store_put_setting(file, "mission_text", buffer_bytes(&text), why);
    buffer_free(&text);
    TRY(result);
    mission_add_defaults(*out);
    return import_files(name, *out, file, why);
}

static status build_from_elevation(const char *path, store *file, mission **out, fault *why) {
    mission *objects = *out = mission_create();
    object *group = mission_add(objects, &objects->top, 0, "SimGroup", "MissionGroup");
    object *land = mission_add(objects, group, 0, "TerrainStamp", "Land");
    text_make_printable(object_set_field(land, "file", path_name(path))->text);
    object_set_field(land, "position", "0 0 0");
    object_set_field(land, "blend", "replace");
    mission_add_defaults(objects);

    double lowest_m;
    TRY(stamp_import(file, land, path, &lowest_m, why));
    lowest_m = round(lowest_m * 1000) / 1000;
    object *ground = mission_first(objects, CLASS_TERRAIN);
    object_set_numbers(ground, "baseHeight", &lowest_m, 1);
    if (object_check_field(ground, "baseHeight", object_text(ground, "baseHeight"), why) == STATUS_OK) return STATUS_OK;
    return FAIL(why, STATUS_INVALID, "%s goes down to %g m; if that marks missing data, declare it in the file", path,
                lowest_m);
}

status world_source_build(const char *path, store *file, fault *why) {
    mission *objects = NULL;
    status result = is_mission(path) ? build_from_mission(path, file, &objects, why)
                                     : build_from_elevation(path, file, &objects, why);
    if (result == STATUS_OK) result = world_initialize(file, objects, why);
    mission_destroy(objects);
    return result;
}

/* A source is known by its full path and by its path from the world, so that either of the two can be moved alone, or
 * both together. */
typedef struct source_names {
    char *absolute, *relative;
} source_names;

static source_names name_source(const char *path, const char *world_path) {
    if (!path) return (source_names){memory_copy_text(DEMO_NAME), memory_copy_text(DEMO_NAME)};
    char *absolute = path_absolute(path), *folder = path_folder(world_path);
    source_names names = {absolute, path_relative(folder, absolute)};
    free(folder);
    return names;
}

status world_source_remember(const char *path, const char *world_path, store *file, fault *why) {
    source_names names = name_source(path, world_path);
    status result = store_put_setting(file, "source", bytes_of_text(names.absolute), why);
    if (result == STATUS_OK) result = store_put_setting(file, "source_relative", bytes_of_text(names.relative), why);
    free(names.absolute);
    free(names.relative);
    return result;
}

static void warn_if_mission_changed(const char *path, store *file) {
    buffer then = {0}, now = {0};
    fault why;
    if (store_get_setting(file, "mission_text", &then, &why) == STATUS_OK &&
        read_mission_text(path, &now, &why) == STATUS_OK && !bytes_equal(buffer_bytes(&then), buffer_bytes(&now))) {
        log_line(LOG_WARNING,
                 "%s has changed since this world was made from it, and the changes are not applied; "
                 "make them with `set`, or start a new world with --world",
                 path ? path : DEMO_NAME);
    }
    buffer_free(&then);
    buffer_free(&now);
}

status world_source_check(const char *path, const char *world_path, store *file, fault *why) {
    source_names names = name_source(path, world_path);
    buffer absolute = {0}, relative = {0};
    status result = store_get_setting(file, "source", &absolute, why);
    if (result == STATUS_OK) result = store_get_setting(file, "source_relative", &relative, why);
    if (result == STATUS_OK && strcmp(buffer_text(&absolute), names.absolute) != 0 &&
        strcmp(buffer_text(&relative), names.relative) != 0) {
        result = FAIL(why, STATUS_DENIED,
                      "%s was made from %s, not from %s; name another world with --world, or give --adopt if the "
                      "source has only moved",
                      world_path, buffer_text(&absolute), names.absolute);
    }
    if (result == STATUS_OK && is_mission(path)) warn_if_mission_changed(path, file);
    if (result == STATUS_OK && path && !file_exists(path)) {
        log_line(LOG_WARNING, "%s is gone; the world has its own copy", path);
    }
    buffer_free(&absolute);
    buffer_free(&relative);
    free(names.absolute);
    free(names.relative);
    return result;
}
