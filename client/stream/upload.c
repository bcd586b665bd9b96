/* The part of terrane.h that sends an asset to the server, part by part and no faster than it is stored. */
#include "stream/client.h"

#include "base/memory.h"
#include "base/text.h"
#include "models/model_codec.h"

#include <string.h>

_Static_assert(sizeof(terrane_asset) == sizeof(asset_hash) && (int)TERRANE_SAMPLES_ARE_EITHER == SAMPLES_ARE_EITHER &&
                   (int)TERRANE_LAYOUT_TORQUE_3 == LAYOUT_TORQUE_3,
               "terrane.h repeats these");

enum { MAX_RESTARTS = 3 };

struct terrane_upload {
    asset_description described;
    uint64_t parts_sent;
    buffer description, file;
    int restarts;
    uint64_t reconnections; /* when its description was sent */
    raster_band band;
    int32_t rows_added;
    terrane_request parts[UPLOAD_MAX_PARTS_IN_FLIGHT]; /* the unanswered ones, the oldest first */
    size_t part_count;

    terrane_upload_state outcome; /* TERRANE_UPLOAD_BUSY until it has ended */
    terrane_asset asset;
    terrane_error error;
};

static void send_part(terrane_client *client, terrane_upload *self, upload_part part, bytes payload) {
    message sent = {.type = MESSAGE_UPLOAD, .upload = {part, payload}};
    terrane_request request = client_send(client, sent, &self->error);
    if (request)
        self->parts[self->part_count++] = request;
    else
        self->outcome = TERRANE_UPLOAD_FAILED;
}

static void forget_parts(terrane_client *client, terrane_upload *self, size_t count) {
    for (size_t i = 0; i < count; i++) terrane_forget(client, self->parts[i]);
    self->part_count -= count;
    memmove(self->parts, self->parts + count, self->part_count * sizeof *self->parts);
}

static void start(terrane_client *client, terrane_upload *self) {
    forget_parts(client, self, self->part_count);
    self->parts_sent = 0;
    self->reconnections = client->info.reconnections;
    send_part(client, self, UPLOAD_DESCRIPTION, buffer_bytes(&self->description));
}

/* Takes `encoded` over. */
static terrane_upload *begin(terrane_client *client, buffer encoded, terrane_error *error) {
    asset_description described;
    if (client->requests.is_uploading) {
        error_set(error, TERRANE_ERROR_NOT_READY, "an upload is under way already");
    } else if (!asset_description_read(buffer_bytes(&encoded), &described)) {
        error_set(error, TERRANE_ERROR_INVALID,
                  "a raster needs 2 to %d samples a side, a known layout, and a finite scale and place",
                  RASTER_MAX_SIDE);
    } else {
        terrane_upload *self = memory_alloc(1, sizeof *self);
        *self = (terrane_upload){described, .description = encoded, .outcome = TERRANE_UPLOAD_BUSY};
        if (asset_form_of(&described) == ASSET_FORM_PYRAMID) raster_band_open(&self->band, &described.raster);
        client->requests.is_uploading = true;
        start(client, self);
        return self;
    }
    buffer_free(&encoded);
    return NULL;
}

terrane_upload *terrane_upload_begin(terrane_client *client, const terrane_raster *raster, terrane_error *error) {
    terrane_raster known;
    if (!arguments_read_sized(raster, &known, sizeof known, error)) return NULL;
    raster_description described = {{known.width, known.height, known.scale != 0 ? known.scale : 1, known.offset,
                                     (sample_meaning)known.meaning, .bits = known.bits,
                                     .layout = (raster_layout)known.layout},
                                    known.spacing_x != 0 ? known.spacing_x : 1,
                                    known.spacing_y != 0 ? known.spacing_y : 1,
                                    known.range_low,
                                    known.range_high,
                                    known.crs,
                                    known.easting,
                                    known.northing,
                                    known.names};
    buffer encoded = {0};
    raster_description_write(&encoded, &described);
    return begin(client, encoded, error);
}

typedef status file_describer(bytes whole, asset_description *out, fault *why);

static terrane_upload *begin_file(terrane_client *client, bytes whole, file_describer *describe, terrane_error *error) {
    asset_description described;
    fault why;
    if (describe(whole, &described, &why) != STATUS_OK) {
        error_set(error, TERRANE_ERROR_INVALID, "%s", why.text);
        return NULL;
    }
    buffer encoded = {0};
    asset_description_write(&encoded, &described);
    terrane_upload *self = begin(client, encoded, error);
    if (self) buffer_append(&self->file, whole.data, whole.size);
    return self;
}

terrane_upload *terrane_upload_texture(terrane_client *client, const uint8_t *webp, size_t size, terrane_error *error) {
    return begin_file(client, (bytes){webp, size}, asset_describe_texture, error);
}

terrane_upload *terrane_upload_model(terrane_client *client, const uint8_t *packed, size_t size, terrane_error *error) {
    return begin_file(client, (bytes){packed, size}, model_describe, error);
}

/* True if all that the next part holds has been added. */
static bool has_next_part(const terrane_upload *self) {
    int32_t channel;
    if (self->parts_sent == self->described.part_count) return false;
    return self->file.size || asset_raster_part(&self->band.info, self->parts_sent, &channel).y1 <= self->rows_added;
}

static bool wants_rows(const terrane_upload *self) {
    return self->outcome == TERRANE_UPLOAD_BUSY && !has_next_part(self) && self->rows_added < self->band.info.height;
}

bool terrane_upload_add_row(terrane_upload *upload, const float *samples) {
    if (!wants_rows(upload)) return false;
    const raster_info *info = &upload->band.info;
    memcpy(raster_band_row(&upload->band, upload->rows_added++), samples,
           (size_t)info->width * (size_t)raster_channel_count(info->layout) * sizeof *samples);
    return true;
}

static void take_answer(terrane_upload *self, const terrane_result *result) {
    if (!result->ok) {
        self->error = result->error;
        self->outcome = TERRANE_UPLOAD_FAILED;
    } else if (self->part_count == 1 && self->parts_sent == self->described.part_count) {
        bool is_named = text_read_hex(result->text, self->asset.bytes, sizeof self->asset.bytes);
        if (!is_named) error_set(&self->error, TERRANE_ERROR_PROTOCOL, "the server did not name the upload");
        self->outcome = is_named ? TERRANE_UPLOAD_DONE : TERRANE_UPLOAD_FAILED;
    }
}

static void take_answers(terrane_client *client, terrane_upload *self) {
    const terrane_result *result;
    while (self->outcome == TERRANE_UPLOAD_BUSY && self->part_count &&
           (result = request_table_peek(&client->requests, self->parts[0]))) {
        /* A server that has restarted, or has waited too long, has lost the upload. A file is still here, and a
         * raster's rows are not. */
        bool is_lost = result->code == TERRANE_ERROR_INVALID && client->info.reconnections != self->reconnections;
        if (is_lost && self->file.size && self->restarts++ < MAX_RESTARTS) {
            start(client, self);
            return;
        }
        take_answer(self, result);
        if (is_lost)
            error_set(&self->error, TERRANE_ERROR_NETWORK,
                      "the connection broke during the upload, and the server has lost it; nothing was changed, so "
                      "try again");
        forget_parts(client, self, 1);
    }
}

static void send_blocks(terrane_client *client, terrane_upload *self) {
    SCOPED(buffer) block = {0};
    while (self->outcome == TERRANE_UPLOAD_BUSY && has_next_part(self) &&
           self->part_count < UPLOAD_MAX_PARTS_IN_FLIGHT) {
        block.size = 0;
        if (!self->file.size) raster_band_get(&self->band, self->parts_sent, &block);
        send_part(client, self, UPLOAD_BLOCK,
                  self->file.size ? asset_file_part(buffer_bytes(&self->file), self->parts_sent)
                                  : buffer_bytes(&block));
        self->parts_sent++;
    }
}

terrane_upload_state terrane_upload_advance(terrane_client *client, terrane_upload *upload, terrane_asset *asset,
                                            terrane_error *error) {
    take_answers(client, upload);
    send_blocks(client, upload);
    if (upload->outcome == TERRANE_UPLOAD_DONE) *asset = upload->asset;
    if (upload->outcome == TERRANE_UPLOAD_FAILED && error) *error = upload->error;
    return wants_rows(upload) ? TERRANE_UPLOAD_WANTS_ROWS : upload->outcome;
}

void terrane_upload_end(terrane_client *client, terrane_upload *upload) {
    if (!upload) return;
    forget_parts(client, upload, upload->part_count);
    if (upload->outcome != TERRANE_UPLOAD_DONE) {
        terrane_forget(client,
                       client_send(client, (message){.type = MESSAGE_UPLOAD, .upload.part = UPLOAD_CANCEL}, NULL));
    }
    client->requests.is_uploading = false;
    raster_band_close(&upload->band);
    buffer_free(&upload->description);
    buffer_free(&upload->file);
    free(upload);
}
