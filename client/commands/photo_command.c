/* `export photo`: the world's copy of a photograph, in a form that other programs read. */
#include "commands/asset_download.h"

#include "base/text.h"

#include <string.h>

typedef struct photo_export {
    download_queue downloads;
    row_writer *file;
} photo_export;

static status write_rows(call *self) {
    photo_export *job = self->state;
    const asset_download *source = NULL;
    TRY(download_describe(&job->downloads, self, &source));
    if (!job->file) {
        const char *path = self->arguments[0], *draft = NULL;
        TRY(export_bundle_add(&self->files, path, &draft, &self->why));
        TRY(asset_file_open_photo_tiff(draft, path, &source->raster, &job->file, &self->why));
    }
    for (const float *row = NULL; job->downloads.rows_given < source->raster.info.height;) {
        TRY(download_next_row(&job->downloads, self, &row));
        TRY(job->file->put_row(job->file, row, &self->why));
    }
    call_reply_count(self, "width", (uint64_t)source->raster.info.width);
    call_reply_count(self, "height", (uint64_t)source->raster.info.height);
    return STATUS_OK;
}

static void release(call *self) {
    photo_export *job = self->state;
    row_writer_close(&job->file);
    download_free(&job->downloads, self);
}

status command_export_photo(call *self) {
    const char *path = self->arguments[0], *name = self->arguments[1];
    if (!text_has_suffix(path, ".tif") && !text_has_suffix(path, ".tiff"))
        return FAIL(&self->why, STATUS_INVALID, "end the name %s with .tif, since it will be a GeoTIFF", path);
    terrane_id id = 0;
    TRY(call_object(self, name, &id));
    terrane_asset asset;
    if (!text_same(terrane_get_object(self->client, id).class_name, "TerrainPhoto") ||
        !terrane_get_field_asset(self->client, id, "file", &asset))
        return FAIL(&self->why, STATUS_INVALID, "%.130s holds no photograph; expected a TerrainPhoto", name);
    asset_hash hash;
    memcpy(&hash, &asset, sizeof hash);
    photo_export *job = call_keep(self, sizeof *job, release);
    download_add(&job->downloads, &hash, PATH_OF_PHOTO, NULL);
    return call_then(self, write_rows);
}
