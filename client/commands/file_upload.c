#include "commands/file_upload.h"

#include "base/memory.h"
#include "base/progress.h"
#include "base/signals.h"
#include "base/text.h"
#include "commands/asset_download.h"

#include <string.h>

/* The object as the command will leave it, as far as reading a file depends on that. */
static const object *foresee(const call *self, const planned_object *planned, const terrane_field *path,
                             mission *scratch) {
    static const char *const kept[] = {"position", "heightRange", "emptySquares", NULL};
    object *coming = mission_add(scratch, &scratch->top, 0, planned->class_name, "");
    const class_spec *kind = schema_class(coming->kind);
    const char *old_path = terrane_get_field(self->client, planned->id, path->name, NULL);
    bool is_same_file = old_path && strcmp(old_path, path->value) == 0; /* how another was read says nothing of it */
    for (const field_spec *field = kind->fields; field < kind->fields + kind->field_count; field++) {
        bool stays = field->is_reading_option ? is_same_file : text_find_choice(kept, field->name) >= 0;
        if (stays && terrane_field_is_given(self->client, planned->id, field->name))
            object_set_field(coming, field->name, terrane_get_field(self->client, planned->id, field->name, NULL));
    }
    for (const terrane_field *each = planned->fields; each < planned->fields + planned->count; each++) {
        if (*each->value)
            object_set_field(coming, each->name, each->value);
        else
            object_remove_field(coming, each->name);
    }
    return coming;
}

static status send_rows(call *self, asset_file *source, terrane_upload *upload, progress *shown, terrane_asset *out) {
    terrane_error error;
    for (int32_t row = 0;;) {
        terrane_upload_state state = terrane_upload_advance(self->client, upload, out, &error);
        if (state == TERRANE_UPLOAD_DONE) return STATUS_OK;
        if (state == TERRANE_UPLOAD_FAILED) return FAIL(&self->why, STATUS_IO, "%s", error.text);
        if (state == TERRANE_UPLOAD_BUSY || signals_stop_requested()) {
            TRY(call_pump(self));
            continue;
        }
        const float *samples = NULL;
        TRY(source->next_row(source, &samples, &self->why));
        terrane_upload_add_row(upload, samples);
        self->host->progress = (double)row++ / source->raster.info.height;
        progress_update(shown, self->host->progress);
    }
}

static status send_file(call *self, asset_file *source, terrane_asset *out) {
    const raster_description *facts = &source->raster;
    terrane_raster raster = {sizeof raster,      facts->info.width,   facts->info.height,
                             facts->info.scale,  facts->info.offset,  (terrane_meaning)facts->info.meaning,
                             facts->info.bits,   facts->spacing_x_m,  facts->spacing_y_m,
                             facts->range_low_m, facts->range_high_m, facts->crs,
                             facts->easting,     facts->northing,     (terrane_layout)facts->info.layout,
                             facts->names};
    terrane_error error;
    terrane_upload *upload =
        source->texture.size ? terrane_upload_texture(self->client, source->texture.data, source->texture.size, &error)
                             : terrane_upload_begin(self->client, &raster, &error);
    if (!upload) return FAIL(&self->why, STATUS_INVALID, "%s: %s", source->name, error.text);
    progress shown = progress_begin("sending", path_name(source->name));
    status result = send_rows(self, source, upload, &shown, out);
    progress_end(&shown);
    terrane_upload_end(self->client, upload);
    return result;
}

/* The stamp's file of heights, as the command will leave it. */
static bool find_heights(const call *self, const planned_object *planned, terrane_asset *out) {
    bool has_file = terrane_get_field_asset(self->client, planned->id, "file", out);
    for (const terrane_field *each = planned->fields; each < planned->fields + planned->count; each++) {
        if (text_same(each->name, "generator") && *each->value) has_file = false;
        if (text_same(each->name, "file") && (has_file = each->asset != NULL)) *out = *each->asset;
    }
    return has_file;
}

static status read_and_send(call *self, const asset_request *request, const terrane_field *path, terrane_asset *out) {
    path_list paths = {0};
    asset_file *source = NULL;
    buffer note = {0};
    status result = STATUS_OK;
    if (request->content == PATH_OF_STROKES)
        result = FAIL(&self->why, STATUS_INVALID, "%s belongs in a mission file, and cannot be set", path->name);
    else if (request->content == PATH_OF_HEIGHTS || request->content == PATH_OF_MASK)
        result = elevation_file_find(".", path->value, &paths, &note, &self->why);
    else
        ARRAY_PUSH(&paths, memory_copy_text(path->value));
    if (note.size) call_note(self, buffer_text(&note));
    buffer_free(&note);
    if (result == STATUS_OK) result = asset_file_open(&paths, request, &source, &self->why);
    if (result == STATUS_OK) result = send_file(self, source, out);
    if (result == STATUS_OK) {
        buffer report = {0};
        source->report(source, &report);
        call_note(self, buffer_text(&report));
        buffer_free(&report);
    }
    asset_file_close(source);
    path_list_free(&paths);
    return result;
}

status file_upload(call *self, const planned_object *planned, const terrane_field *path, terrane_asset *out) {
    mission *scratch = mission_create();
    const object *coming = foresee(self, planned, path, scratch);
    asset_download heights = {.raster.crs = ""};
    terrane_asset under;
    status result = STATUS_OK;
    if (asset_is_placed_on_stamp(coming, path->name) && find_heights(self, planned, &under))
        result = asset_download_open(&heights, self, (const asset_hash *)&under, PATH_OF_HEIGHTS);
    const char *crs = terrane_get_field(self->client, terrane_find_object(self->client, "Ground"), "crs", NULL);
    asset_request request = asset_request_for(coming, path->name, crs);
    if (result == STATUS_OK && *heights.raster.crs) request.stamp = &heights.raster;
    if (result == STATUS_OK) result = read_and_send(self, &request, path, out);
    asset_download_close(&heights);
    mission_destroy(scratch);
    return result;
}
