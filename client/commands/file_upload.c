#include "commands/file_upload.h"

#include "base/memory.h"
#include "base/text.h"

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

static status begin_sending(file_upload *self, call *asked) {
    const asset_file *source = self->source;
    const raster_description *facts = &source->raster;
    terrane_raster raster = {sizeof raster,      facts->info.width,   facts->info.height,
                             facts->info.scale,  facts->info.offset,  (terrane_meaning)facts->info.meaning,
                             facts->info.bits,   facts->spacing_x_m,  facts->spacing_y_m,
                             facts->range_low_m, facts->range_high_m, facts->crs,
                             facts->easting,     facts->northing,     (terrane_layout)facts->info.layout,
                             facts->names};
    self->sending = source->texture.size ? terrane_upload_texture(asked->client, source->texture.data,
                                                                  source->texture.size, &asked->error)
                                         : terrane_upload_begin(asked->client, &raster, &asked->error);
    return self->sending ? STATUS_OK : FAIL(&asked->why, STATUS_INVALID, "%s: %s", source->name, asked->error.text);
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

static status open_source(file_upload *self, call *asked, const terrane_field *path) {
    const char *crs = terrane_get_field(asked->client, terrane_find_object(asked->client, "Ground"), "crs", NULL);
    asset_request request = asset_request_for(self->coming, path->name, crs);
    terrane_get_numbers(asked->client, terrane_find_object(asked->client, "Ground"), "geoOrigin",
                        request.heights.world_origin, 2);
    if (self->stamp.crs && *self->stamp.crs) request.stamp = &self->stamp;
    SCOPED(path_list) paths = {0};
    SCOPED(buffer) note = {0};
    status result = STATUS_OK;
    if (request.content == PATH_OF_STROKES)
        return FAIL(&asked->why, STATUS_INVALID, "%s belongs in a mission file, and cannot be set", path->name);
    if (asset_may_be_mosaic(request.content))
        result = elevation_file_find(".", path->value, &paths, &note, &asked->why);
    else
        ARRAY_PUSH(&paths, memory_copy_text(path->value));
    if (note.size) call_note(asked, "%s", buffer_text(&note));
    TRY(result);
    TRY(asset_file_open(&paths, &request, &self->source, &asked->why));
    return begin_sending(self, asked);
}

static status send_rows(file_upload *self, call *asked, const char *name, terrane_asset *out) {
    asset_file *source = self->source;
    for (terrane_upload_state state;
         (state = terrane_upload_advance(asked->client, self->sending, out, &asked->error)) != TERRANE_UPLOAD_DONE;) {
        if (state == TERRANE_UPLOAD_FAILED) return FAIL(&asked->why, STATUS_IO, "%s", asked->error.text);
        TRY(state == TERRANE_UPLOAD_BUSY ? CALL_PENDING : call_yield(asked));
        const float *samples = NULL;
        TRY(source->next_row(source, &samples, &asked->why));
        terrane_upload_add_row(self->sending, samples);
        call_show_progress(asked, "sending", name, (double)self->rows_sent++ / source->raster.info.height);
    }
    return STATUS_OK;
}

status file_upload_advance(file_upload *self, call *asked, const planned_object *planned, const terrane_field *path,
                           terrane_asset *out) {
    if (schema_find_field(schema_find_class(planned->class_name), path->name)->content == PATH_OF_MODEL)
        return model_upload_advance(&self->model, asked, planned->id, path->value, out);
    terrane_asset under;
    if (!self->scratch) {
        self->scratch = mission_create();
        self->coming = foresee(asked, planned, path, self->scratch);
        if (asset_is_placed_on_stamp(self->coming, path->name) && find_heights(asked, planned, &under))
            return call_ask(asked, terrane_fetch(asked->client, &under, 0, &asked->error), asked->step);
    } else if (!self->source) {
        buffer_append(&self->stamp_description, asked->result->data, asked->result->data_size);
        if (!raster_description_read(buffer_bytes(&self->stamp_description), &self->stamp))
            return FAIL(&asked->why, STATUS_MALFORMED, "the server sent a malformed file");
    }
    if (!self->source) TRY(open_source(self, asked, path));
    TRY(send_rows(self, asked, path_name(self->source->name), out));
    SCOPED(buffer) report = {0};
    self->source->report(self->source, &report);
    call_note(asked, "%s", buffer_text(&report));
    return STATUS_OK;
}

void file_upload_end(file_upload *self, call *asked) {
    terrane_upload_end(asked->client, self->sending);
    model_upload_end(&self->model, asked);
    asset_file_close(self->source);
    buffer_free(&self->stamp_description);
    mission_destroy(self->scratch);
    *self = (file_upload){0};
}
