#include "commands/file_upload.h"

#include "base/progress.h"
#include "base/signals.h"
#include "base/text.h"
#include "formats/elevation_file.h"

#include <string.h>

typedef struct stamp_fields {
    const terrane_client *client;
    const terrane_field *fields;
    size_t count;
    terrane_id target;
} stamp_fields;

/* As someone gave it, now or earlier. NULL if nobody has. */
static const char *given_text(const stamp_fields *self, const char *name) {
    for (size_t i = self->count; i-- > 0;) {
        if (text_same(self->fields[i].name, name)) return *self->fields[i].value ? self->fields[i].value : NULL;
    }
    return terrane_field_is_given(self->client, self->target, name)
               ? terrane_get_field(self->client, self->target, name, NULL)
               : NULL;
}

static terrane_value given_value(const stamp_fields *self, const char *name) {
    const char *text = given_text(self, name);
    terrane_value value = {.choice = -1};
    if (text) terrane_check_field("TerrainStamp", name, text, &value, NULL);
    return value;
}

static elevation_request request_for(const stamp_fields *self) {
    /* How the old file was read says nothing of another. */
    const char *old_file = terrane_get_field(self->client, self->target, "file", NULL),
               *file = given_text(self, "file");
    stamp_fields reading = *self;
    if (!old_file || !file || strcmp(old_file, file) != 0) reading.target = 0;
    terrane_value raw_size = given_value(&reading, "rawSize");
    return (elevation_request){
        (height_encoding)(given_value(&reading, "encoding").choice + 1), (int32_t)raw_size.numbers[0],
        (int32_t)raw_size.numbers[1],
        .world_crs = terrane_get_field(self->client, terrane_find_object(self->client, "Ground"), "crs", NULL),
        .is_placed = given_text(self, "position") != NULL};
}

static status send_rows(call *self, elevation_file *source, terrane_upload *upload, progress *shown,
                        terrane_asset *out) {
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
        TRY(elevation_file_next_row(source, &samples, &self->why));
        terrane_upload_add_row(upload, samples);
        progress_update(shown, (double)row++ / elevation_file_describe(source)->info.height);
    }
}

static status send_file(call *self, elevation_file *source, terrane_asset *out) {
    const raster_description *facts = elevation_file_describe(source);
    terrane_raster raster = {sizeof raster,      facts->info.width,   facts->info.height,
                             facts->info.scale,  facts->info.offset,  (terrane_meaning)facts->info.meaning,
                             facts->info.bits,   facts->spacing_x_m,  facts->spacing_y_m,
                             facts->range_low_m, facts->range_high_m, facts->crs,
                             facts->easting,     facts->northing};
    terrane_error error;
    terrane_upload *upload = terrane_upload_begin(self->client, &raster, &error);
    if (!upload) return FAIL(&self->why, STATUS_INVALID, "%s: %s", elevation_file_name(source), error.text);
    progress shown = progress_begin("sending", path_name(elevation_file_name(source)));
    status result = send_rows(self, source, upload, &shown, out);
    progress_end(&shown);
    terrane_upload_end(self->client, upload);
    return result;
}

status file_upload(call *self, const terrane_field *path, const terrane_field *fields, size_t count, terrane_id target,
                   terrane_asset *out) {
    stamp_fields known = {self->client, fields, count, target};
    elevation_request request =
        text_same(path->name, "mask") ? (elevation_request){.is_mask = true} : request_for(&known);
    bool has_range = given_text(&known, "heightRange") != NULL;
    path_list paths = {0};
    elevation_file *source = NULL;
    status result = elevation_file_find(".", path->value, &paths, &self->why);
    if (result == STATUS_OK) result = elevation_file_open(&paths, &request, &source, &self->why);
    if (result == STATUS_OK) result = send_file(self, source, out);
    if (result == STATUS_OK) {
        buffer report = {0};
        elevation_file_report(source, has_range, &report);
        call_note(self, buffer_text(&report));
        buffer_free(&report);
    }
    elevation_file_close(source);
    path_list_free(&paths);
    return result;
}
