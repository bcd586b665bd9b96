/* The part of source_reading.h that brings in the file of one field. */
#include "startup/source_reading.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "compose/raster.h"
#include "formats/elevation_inputs.h"
#include "formats/model_file.h"
#include "formats/model_inputs.h"
#include "mission/stamp_fields.h"
#include "startup/asset_import.h"
#include "startup/legacy_ground.h"
#include "startup/path_search.h"
#include "store/asset_store.h"
#include "terrain/raster_extent.h"

#include <string.h>

const char *const picture_extensions[] = {".dds", ".png", ".jpg", ".jpeg", ".tga", ".bmp", ".tif", ".webp", NULL};

typedef struct field_import {
    object_field *field;
    asset_request request;
    buffer key, state;
    bool is_kept; /* the world has what version 1.0 read, and need not hold what this one does */
    path_list paths;
} field_import;

/* Terrane's own classes count from the mission, and Torque's from anywhere above it too. */
static char *search(const source_reading *self, const object *holder, const field_import *job) {
    path_content content = job->request.content;
    const char *const *extensions =
        content == PATH_OF_TORQUE_TERRAIN ? (const char *const[]){".ter", NULL} : picture_extensions;
    if (content == PATH_OF_MODEL) extensions = model_file_extensions;
    if (asset_may_be_mosaic(content) || content == PATH_OF_STROKES) extensions = NULL;
    return (schema_class(holder->kind)->is_terrane_only ? path_search_below : path_search_around)(
        self->folder, job->field->text, extensions);
}

static status find_paths(source_reading *self, const object *holder, field_import *job) {
    SCOPED_MEMORY char *found = search(self, holder, job), *tidy = path_search_tidy(job->field->text),
                       *path = found ? memory_copy_text(found) : path_join(self->folder, tidy);
    file_record_watch(&self->found, path);
    status result = STATUS_OK;
    SCOPED(buffer) note = {0};
    if (asset_may_be_mosaic(job->request.content))
        result = elevation_file_find(found ? "." : self->folder, found ? found : tidy, &job->paths, &note, self->why);
    else if (found)
        ARRAY_PUSH(&job->paths, memory_copy_text(found));
    else
        result = FAIL(self->why, STATUS_NOT_FOUND, "cannot find %s%s", tidy,
                      schema_class(holder->kind)->is_terrane_only ? "" : ", from the mission's folder or any above it");
    SCOPED(path_list) unseen = {0};
    elevation_inputs_list_unseen(path, &job->paths, &unseen);
    for (size_t i = 0; i < unseen.count; i++) file_record_watch(&self->found, unseen.items[i]);
    if (note.size) source_draft_note(self->draft, "%s", buffer_text(&note));
    return result;
}

static bool is_stored(store *file, const asset_hash *hash) {
    int64_t asset;
    SCOPED(buffer) description = {0};
    return asset_store_find(file, (bytes){hash->bytes, sizeof hash->bytes}, &asset, &description, &(fault){{0}}) ==
           STATUS_OK;
}

static bool suits_map(const recorded_file *known, const field_import *job) {
    return !known->crs.size || job->request.stamp || job->request.heights.is_placed ||
           strcmp((const char *)known->crs.data, job->request.heights.world_crs) == 0;
}

static status take_known(source_reading *self, const recorded_file *known, field_import *job) {
    job->field->asset = known->asset;
    file_record_add(&self->found, buffer_bytes(&job->key), buffer_bytes(&known->state), (const char *)known->crs.data,
                    &known->asset);
    return STATUS_OK;
}

static void append_state(const path_list *paths, buffer *out) {
    SCOPED(path_list) inputs = {0};
    elevation_inputs_list(paths, &inputs);
    for (size_t i = 0; i < paths->count; i++) file_record_append_state(paths->items[i], out);
    for (size_t i = 0; i < inputs.count; i++) file_record_append_state(inputs.items[i], out);
}

/* Which other files a model needs is known only from reading it, so its state names them. */
static status import_model(source_reading *self, const recorded_file *known, const char *path, field_import *job) {
    status result = STATUS_OK;
    if (known && model_inputs_are_current(buffer_bytes(&known->state), path)) {
        job->field->asset = known->asset;
        buffer_append(&job->state, known->state.data, known->state.size);
    } else {
        result = asset_import_model(self->file, path, &job->field->asset, &job->state, self->why);
    }
    SCOPED(path_list) inputs = {0};
    model_inputs_list(buffer_bytes(&job->state), &inputs);
    for (size_t i = 1; i < inputs.count; i++) file_record_watch(&self->found, inputs.items[i]);
    if (result == STATUS_NOT_FOUND && known) {
        source_draft_note(self->draft, "%s; the world keeps its copy", self->why->text);
        return take_known(self, known, job);
    }
    TRY(result);
    file_record_add(&self->found, buffer_bytes(&job->key), buffer_bytes(&job->state), "", &job->field->asset);
    return STATUS_OK;
}

static status import(source_reading *self, const object *holder, const path_list *given, field_import *job) {
    const recorded_file *known = file_record_find(&self->found, buffer_bytes(&job->key));
    if (known && (job->is_kept || is_stored(self->file, &known->asset)))
        return job->field->asset = known->asset, STATUS_OK;
    known = self->follows_1_0 && (job->is_kept || self->draft->upgrades)
                ? NULL
                : file_record_find(&self->known, buffer_bytes(&job->key));
    if (known && !job->is_kept && !is_stored(self->file, &known->asset)) known = NULL;
    status result = given ? STATUS_OK : find_paths(self, holder, job);
    if (result == STATUS_NOT_FOUND && known) {
        source_draft_note(self->draft, "%s has gone; %s.%s keeps the world's copy", job->field->text,
                          object_get_label(holder).text, job->field->key);
        return take_known(self, known, job);
    }
    TRY(result);
    const path_list *paths = given ? given : &job->paths;
    if (job->request.content == PATH_OF_MODEL) return import_model(self, known, paths->items[0], job);
    append_state(paths, &job->state);
    if (known && suits_map(known, job) && bytes_equal(buffer_bytes(&known->state), buffer_bytes(&job->state)))
        return take_known(self, known, job);

    SCOPED(buffer) crs = {0};
    asset_hash hash = {{0}};
    if (job->request.content == PATH_OF_STROKES)
        TRY(asset_import_strokes(self->file, paths->items[0], &hash, self->why));
    else
        TRY(asset_import(self->file, paths, &job->request, &hash, &crs, self->why));
    job->field->asset = hash;
    file_record_add(&self->found, buffer_bytes(&job->key), buffer_bytes(&job->state), buffer_text(&crs), &hash);
    return STATUS_OK;
}

/* What the asset depends on, beyond what version 1.0 put in the key. */
static void finish_key(const object *holder, const path_list *paths, field_import *job) {
    if (job->request.content == PATH_OF_HEIGHTS || job->request.heights.is_photo)
        stamp_append_reading_options(holder, &job->key);
    if (paths) {
        buffer_print(&job->key, "\n"); /* files in two folders may have one name */
        elevation_inputs_append_name(paths->items[0], &job->key);
        if (job->request.heights.lies_on_ground) buffer_print(&job->key, "\ntrimmed");
    }
    if (job->request.mask_crs) buffer_print(&job->key, "\n%s", job->request.mask_crs);
    if (!job->request.stamp) return;
    area under = raster_extent(job->request.stamp);
    buffer_print(&job->key, "\n%s\n", job->request.stamp->crs);
    text_append_numbers(&job->key, (double[]){under.x0, under.y0, under.x1, under.y1}, 4);
}

static status import_or_keep(source_reading *self, object *holder, const char *key, const path_list *paths,
                             field_import *job) {
    const elevation_request *heights = &job->request.heights;
    SCOPED(buffer) asked = {0};
    buffer_print(&asked, "%d %d %d %d %d %s\n%s", job->request.content, heights->encoding, heights->raw_width,
                 heights->raw_height, heights->is_placed, job->request.empty_squares, job->field->text);
    buffer_append(&job->key, asked.data, asked.size);
    finish_key(holder, paths, job);
    bool was_corrected = job->request.content == PATH_OF_HEIGHTS || asset_is_placed_on_stamp(holder, key);
    const recorded_file *kept =
        was_corrected && !paths ? legacy_ground_find(self, holder, key, buffer_bytes(&asked)) : NULL;
    job->is_kept = kept && is_stored(self->file, &kept->asset);
    status result = import(self, holder, paths, job);
    if (job->is_kept) result = legacy_ground_settle(self, holder, key, buffer_bytes(&asked), job->paths.count, result);
    return result;
}

status source_import_field(source_reading *self, object *holder, const char *key, const path_list *paths) {
    field_import job = {object_find_field(holder, key),
                        .request = asset_request_for(
                            holder, key, self->defaults.ground ? object_text(self->defaults.ground, "crs") : "")};
    if (self->defaults.ground)
        memcpy(job.request.heights.world_origin, object_value(self->defaults.ground, "geoOrigin").numbers,
               sizeof job.request.heights.world_origin);
    const asset_hash *heights = asset_is_placed_on_stamp(holder, key) ? object_asset(holder, "file") : NULL;
    SCOPED(buffer) storage = {0};
    raster_description under = {.crs = ""};
    if (heights) TRY(raster_describe(self->file, heights, &storage, &under, self->why));
    job.request.heights.is_sorted = paths && !job.request.heights.is_photo;
    job.request.heights.lies_on_ground = paths && holder != mission_first(holder->owner, CLASS_TERRAIN_STAMP);
    if (*under.crs) job.request.stamp = &under;
    status result = import_or_keep(self, holder, key, paths, &job);
    buffer_free(&job.key);
    buffer_free(&job.state);
    path_list_free(&job.paths);
    return result;
}
