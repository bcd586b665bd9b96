#include "startup/stamp_import.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/progress.h"
#include "base/signals.h"
#include "base/text.h"
#include "formats/elevation_file.h"
#include "mission/mis_reader.h"
#include "world/bake.h"
#include "world/derivation.h"
#include "world/raster_builder.h"
#include "world/stamp.h"

#include <string.h>

typedef struct known_file {
    buffer request;
    asset_hash hash;
} known_file;

static void free_known(void *item) {
    if (item) buffer_free(&((known_file *)item)->request);
    free(item);
}

void stamp_importer_free(stamp_importer *self) {
    map_free(&self->read_already, free_known);
}

static status copy_rows(elevation_file *source, raster_builder *builder, progress *shown, fault *why) {
    int32_t height = elevation_file_describe(source)->info.height;
    for (int32_t row = 0; row < height; row++) {
        if (signals_stop_requested())
            return FAIL(why, STATUS_INTERRUPTED, "stopped while reading %s", elevation_file_name(source));
        const float *samples = NULL;
        TRY(elevation_file_next_row(source, &samples, why));
        TRY(raster_builder_add_row(builder, samples, why));
        progress_update(shown, (double)row / height);
    }
    return STATUS_OK;
}

static status store_raster(store *file, const path_list *paths, const elevation_request *request, bool has_range,
                           asset_hash *hash, fault *why) {
    elevation_file *source = NULL;
    raster_builder *builder = NULL;
    TRY(elevation_file_open(paths, request, &source, why));
    progress shown = progress_begin("reading", path_name(paths->items[0]));
    status result = raster_builder_create(file, elevation_file_describe(source), &builder, why);
    if (result == STATUS_OK) result = copy_rows(source, builder, &shown, why);
    if (result == STATUS_OK) result = raster_builder_finish(builder, hash, why);
    progress_end(&shown);
    if (result == STATUS_OK) {
        buffer report = {0};
        elevation_file_report(source, has_range, &report);
        log_line(LOG_INFO, "%s", buffer_text(&report));
        buffer_free(&report);
    }
    raster_builder_destroy(builder);
    elevation_file_close(source);
    return result;
}

static elevation_request request_for(const stamp_importer *self, const object *target, const char *key) {
    if (strcmp(key, "mask") == 0) return (elevation_request){.is_mask = true};
    field_value raw_size = object_value(target, "rawSize");
    return (elevation_request){(height_encoding)(object_value(target, "encoding").choice + 1),
                               (int32_t)raw_size.numbers[0], (int32_t)raw_size.numbers[1],
                               .world_crs = object_text(self->ground, "crs"),
                               .is_placed = object_find_field(target, "position") != NULL};
}

status stamp_import_files(stamp_importer *self, object *target, const char *key, const path_list *paths, fault *why) {
    elevation_request request = request_for(self, target, key);
    known_file *wanted = memory_alloc(1, sizeof *wanted);
    buffer_print(&wanted->request, "%d %d %d %d %d %s", request.encoding, request.raw_width, request.raw_height,
                 request.is_mask, request.is_placed, request.is_mask ? "" : request.world_crs);
    for (size_t i = 0; i < paths->count; i++) buffer_print(&wanted->request, "\n%s", paths->items[i]);
    uint64_t id = text_hash(buffer_text(&wanted->request));
    const known_file *known = map_get(&self->read_already, id);

    status result = STATUS_OK;
    if (known && bytes_equal(buffer_bytes(&known->request), buffer_bytes(&wanted->request)))
        wanted->hash = known->hash;
    else
        result =
            store_raster(self->file, paths, &request, object_find_field(target, "heightRange"), &wanted->hash, why);
    object_find_field(target, key)->asset = wanted->hash;
    free_known(result == STATUS_OK ? map_put(&self->read_already, id, wanted) : wanted);
    return result;
}

static status import_field(stamp_importer *self, object *target, const char *key, const char *folder, fault *why) {
    path_list paths = {0};
    status result = elevation_file_find(folder, object_text(target, key), &paths, why);
    if (result == STATUS_OK) result = stamp_import_files(self, target, key, &paths, why);
    path_list_free(&paths);
    return result;
}

static status finish_stamp(stamp_importer *self, object *target, fault *why) {
    uint32_t seed;
    if (bake_find_seed(target, &seed) && !bake_is_done(self->file, seed)) {
        if (signals_stop_requested()) return FAIL(why, STATUS_INTERRUPTED, "stopped");
        log_line(LOG_INFO, "eroding %s", object_get_label(target).text);
        TRY(bake_run(self->file, seed, why));
    }
    TRY(derive_fields(&(deriver){self->file, .ground = self->ground}, target, true, why));
    return stamp_check_place(target, target, target->parent, why);
}

status stamp_import(stamp_importer *self, object *target, const char *mission_name, const char *folder, fault *why) {
    static const char *const keys[] = {"file", "mask"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        status result = *object_text(target, keys[i]) ? import_field(self, target, keys[i], folder, why) : STATUS_OK;
        if (result != STATUS_OK) mis_locate_fault(why, mission_name, object_find_field(target, keys[i])->place);
        TRY(result);
    }
    status result = finish_stamp(self, target, why);
    if (result != STATUS_OK) mis_locate_fault(why, mission_name, target->place);
    return result;
}
