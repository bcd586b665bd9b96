#include "commands/file_upload.h"

#include "base/bounds.h"
#include "base/numbers.h"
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

/* The values have been checked against the table. */
static elevation_request request_for(const stamp_fields *self) {
    static const char *const encodings[] = {"",      "terrain-rgb", "terrarium", "u8",   "u16le", "u16be",
                                            "f32le", "red",         "green",     "blue", "alpha", NULL};
    /* How the old file was read says nothing of another. */
    const char *old_file = terrane_get_field(self->client, self->target, "file", NULL),
               *file = given_text(self, "file");
    stamp_fields reading = *self;
    if (!old_file || !file || strcmp(old_file, file) != 0) reading.target = 0;
    const char *encoding = given_text(&reading, "encoding"), *raw_size = given_text(&reading, "rawSize");
    int choice = encoding ? text_find_choice(encodings, encoding) : 0;
    double sides[2] = {0};
    if (raw_size && text_scan_number(&raw_size, &sides[0])) {
        raw_size += strspn(raw_size, " \t,");
        text_scan_number(&raw_size, &sides[1]);
    }
    return (elevation_request){
        choice > 0 ? (height_encoding)choice : ENCODING_AUTO, (int32_t)clamp(sides[0], 0, RASTER_MAX_SIDE),
        (int32_t)clamp(sides[1], 0, RASTER_MAX_SIDE),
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
    TRY(call_sync(self)); /* for the world's map as it is now */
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
