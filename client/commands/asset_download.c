#include "commands/asset_download.h"

#include "mission/mis_writer.h"
#include "mission/mission_codec.h"
#include <string.h>

static status malformed(call *asked) {
    return FAIL(&asked->why, STATUS_MALFORMED, "the server sent a malformed file");
}

status asset_download_snapshot(call *asked, mission **out) {
    terrane_error error;
    const terrane_result *result = NULL;
    TRY(call_await(asked, terrane_snapshot(asked->client, &error), &error, &result));
    *out = mission_unpack((bytes){result->data, result->data_size});
    if (*out && mis_can_write(*out)) return STATUS_OK;
    mission_destroy(*out);
    *out = NULL;
    return malformed(asked);
}

status asset_download_open(asset_download *self, call *asked, const asset_hash *hash, path_content content) {
    *self = (asset_download){.asked = asked};
    memcpy(&self->asset, hash, sizeof self->asset);
    terrane_error error;
    const terrane_result *result = NULL;
    TRY(call_await(asked, terrane_fetch(asked->client, &self->asset, 0, &error), &error, &result));
    buffer_append(&self->description, result->data, result->data_size);
    asset_kind kind = content == PATH_OF_STROKES                                       ? ASSET_STROKES
                      : content == PATH_OF_TEXTURE || content == PATH_OF_LARGE_TEXTURE ? ASSET_TEXTURE
                                                                                       : ASSET_RASTER;
    if (!asset_description_read(buffer_bytes(&self->description), &self->described) || self->described.kind != kind)
        return malformed(asked);
    if (!raster_description_read(buffer_bytes(&self->description), &self->raster)) return STATUS_OK;

    /* With its many channels, a band of a wider one would take gigabytes. */
    const raster_info *info = &self->raster.info;
    if (info->layout >= LAYOUT_TORQUE && info->width - 1 > TORQUE_TERRAIN_MAX_SIDE) return malformed(asked);
    raster_band_open(&self->band, info);
    return STATUS_OK;
}

void asset_download_close(asset_download *self) {
    for (; self->parts_taken < self->parts_asked; self->parts_taken++)
        terrane_forget(self->asked->client, self->requests[self->parts_taken % FETCH_MAX_PARTS_IN_FLIGHT]);
    raster_band_close(&self->band);
    buffer_free(&self->description);
}

status asset_download_next_part(asset_download *self, bytes *out) {
    terrane_error error = {"the file has no more parts", .code = TERRANE_ERROR_NOT_FOUND};
    while (self->parts_asked < self->described.part_count &&
           self->parts_asked - self->parts_taken < FETCH_MAX_PARTS_IN_FLIGHT) {
        terrane_request request = terrane_fetch(self->asked->client, &self->asset, self->parts_asked + 1, &error);
        if (!request) break;
        self->requests[self->parts_asked++ % FETCH_MAX_PARTS_IN_FLIGHT] = request;
    }
    const terrane_result *result = NULL;
    TRY(call_await(
        self->asked,
        self->parts_taken < self->parts_asked ? self->requests[self->parts_taken++ % FETCH_MAX_PARTS_IN_FLIGHT] : 0,
        &error, &result));
    *out = (bytes){result->data, result->data_size};
    return STATUS_OK;
}

status asset_download_whole(asset_download *self, buffer *out) {
    while (self->parts_taken < self->described.part_count) {
        bytes part = {0};
        TRY(asset_download_next_part(self, &part));
        if (part.size > ASSET_PART_BYTES) return malformed(self->asked);
        buffer_append(out, part.data, part.size);
    }
    return STATUS_OK;
}

static status next_row(void *context, const float **out, fault *why) {
    (void)why;
    asset_download *self = context;
    while (self->rows_given == self->rows_here) {
        bytes part = {0};
        int32_t rows;
        TRY(asset_download_next_part(self, &part));
        if (!raster_band_put(&self->band, self->parts_taken - 1, part, &rows)) return malformed(self->asked);
        self->rows_here += rows;
    }
    *out = raster_band_row(&self->band, self->rows_given++);
    return STATUS_OK;
}

asset_rows asset_download_rows(asset_download *self, const char *name, path_content content) {
    return (asset_rows){name, content, &self->raster, next_row, self};
}
