#include "startup/world_source.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "formats/elevation_file.h"
#include "mission/mis_reader.h"
#include "mission/mission_defaults.h"
#include "mission/object_check.h"
#include "startup/stamp_import.h"
#include "world/derivation.h"
#include "world/world.h"

#include <math.h>
#include <stdlib.h>

/* An inset fades into the ground below over this share of its width, where the two surveys disagree. */
#define INSET_FALLOFF_SHARE 0.02

extern const char embedded_demo_mis[];

static bool is_mission(world_source self) {
    return !self.count || text_has_suffix(self.paths[0], ".mis");
}

static status find_files(world_source self, path_list *out, fault *why) {
    for (size_t i = 0; i < self.count; i++) {
        if (self.count > 1 && (text_has_suffix(self.paths[i], ".mis") || text_has_suffix(self.paths[i], ".world"))) {
            return FAIL(why, STATUS_INVALID, "%s must be the only SOURCE; only elevation files go together",
                        self.paths[i]);
        }
        TRY(elevation_file_find(".", self.paths[i], out, why));
    }
    return STATUS_OK;
}

status world_source_check(world_source self, fault *why) {
    path_list files = {0};
    status result = find_files(self, &files, why);
    path_list_free(&files);
    return result;
}

static status read_mission_text(world_source self, buffer *out, fault *why) {
    if (self.count) return file_read(self.paths[0], MISSION_MAX_BYTES, out, why);
    buffer_print(out, "%s", embedded_demo_mis);
    return STATUS_OK;
}

status world_source_fingerprint(world_source self, buffer *out, fault *why) {
    if (is_mission(self)) return read_mission_text(self, out, why);
    path_list files = {0};
    status result = find_files(self, &files, why);
    for (size_t i = 0; i < files.count; i++) file_append_size_and_time(files.items[i], out);
    path_list_free(&files);
    return result;
}

static void log_warning(void *context, const char *text) {
    (void)context;
    log_line(LOG_WARNING, "%s", text);
}

static status build_from_mission(world_source self, stamp_importer *files, mission **out, fault *why) {
    buffer text = {0};
    const char *name = self.count ? self.paths[0] : "the demo";
    status result = read_mission_text(self, &text, why);
    if (result == STATUS_OK) result = mis_read(&(mis_source){name, buffer_bytes(&text), log_warning, NULL}, out, why);
    buffer_free(&text);
    TRY(result);
    mission_add_defaults(*out);

    char *folder = path_folder(name);
    files->ground = mission_first(*out, CLASS_TERRAIN);
    for (object *each = mission_next(&(*out)->top); each && result == STATUS_OK; each = mission_next(each)) {
        if (each->kind == CLASS_TERRAIN_STAMP && object_is_active(each))
            result = stamp_import(files, each, name, folder, why);
    }
    free(folder);
    return result;
}

static status find_lowest(const object *land, store *file, double *lowest_m, fault *why) {
    buffer storage = {0};
    raster_description source = {0};
    status result = raster_describe(file, &object_find_field(land, "file")->asset, &storage, &source, why);
    buffer_free(&storage);
    field_value range = object_value(land, "heightRange");
    for (int end = 0; end < 2; end++) {
        double value = (end ? source.info.high : source.info.low) * source.info.scale + source.info.offset;
        if (raster_holds_fractions(&source.info))
            value = range.numbers[0] + value * (range.numbers[1] - range.numbers[0]);
        *lowest_m = fmin(*lowest_m, round(value * 1000) / 1000);
    }
    return result;
}

static bool is_inset(const object *land) {
    field_value place = object_value(land, "position"), size = object_value(land, "size");
    for (const list_node *node = land->sibling.previous; node; node = node->previous) {
        const object *below = node->item;
        bool is_inside = below->kind == CLASS_TERRAIN_STAMP;
        for (int axis = 0; axis < 2 && is_inside; axis++) {
            double apart = fabs(place.numbers[axis] - object_value(below, "position").numbers[axis]);
            is_inside = 2 * apart + size.numbers[axis] <= object_value(below, "size").numbers[axis];
        }
        if (is_inside) return true;
    }
    return false;
}

static status add_land(stamp_importer *files, const path_list *paths, double *lowest_m, fault *why) {
    mission *objects = files->ground->owner;
    object *land =
        mission_add(objects, files->ground->parent, 0, "TerrainStamp", mission_free_name(objects, "Land").text);
    buffer name = {0};
    buffer_print(&name, "%s", path_name(paths->items[0]));
    if (paths->count > 1) buffer_print(&name, " and %zu more", paths->count - 1);
    text_make_printable(object_set_field(land, "file", buffer_text(&name))->text);
    buffer_free(&name);
    object_set_field(land, "blend", "replace");
    TRY(stamp_import_files(files, land, "file", paths, why));
    TRY(derive_fields(&(deriver){files->file, .ground = files->ground}, land, true, why));
    field_value size = object_value(land, "size");
    if (is_inset(land))
        object_set_numbers(land, "falloff",
                           &(double){round(INSET_FALLOFF_SHARE * fmin(size.numbers[0], size.numbers[1]))}, 1);
    return find_lowest(land, files->file, lowest_m, why);
}

static status build_from_elevation(world_source self, stamp_importer *files, mission **out, fault *why) {
    mission *objects = *out = mission_create();
    files->ground = mission_add(objects, mission_add(objects, &objects->top, 0, "SimGroup", "MissionGroup"), 0,
                                "Terrain", "Ground");
    path_list paths = {0}, *sets = NULL;
    size_t set_count = 0;
    double lowest_m = INFINITY;
    status result = find_files(self, &paths, why);
    if (result == STATUS_OK) result = elevation_file_sort(&paths, &sets, &set_count, why);
    for (size_t i = 0; i < set_count; i++) {
        if (result == STATUS_OK) result = add_land(files, &sets[i], &lowest_m, why);
        path_list_free(&sets[i]);
    }
    free(sets);
    path_list_free(&paths);
    TRY(result);

    mission_add_defaults(objects);
    const char *base = object_set_numbers(files->ground, "baseHeight", &lowest_m, 1)->text;
    if (object_check_field(files->ground, "baseHeight", base, why) == STATUS_OK) return STATUS_OK;
    return FAIL(why, STATUS_INVALID, "%s goes down to %g m; if that marks missing data, declare it in the file",
                self.paths[0], lowest_m);
}

status world_source_build(world_source self, store *file, fault *why) {
    mission *objects = NULL;
    stamp_importer files = {.file = file};
    status result = (is_mission(self) ? build_from_mission : build_from_elevation)(self, &files, &objects, why);
    deriver defaults = {file, .ground = files.ground};
    for (object *each = objects ? mission_next(&objects->top) : NULL; each && result == STATUS_OK;
         each = mission_next(each)) {
        if (!object_is_stamp(each)) result = derive_fields(&defaults, each, true, why);
    }
    if (result == STATUS_OK) result = world_initialize(file, objects, why);
    stamp_importer_free(&files);
    mission_destroy(objects);
    return result;
}
