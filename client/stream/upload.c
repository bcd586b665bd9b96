/* The part of terrane.h that sends a raster to the server, block by block and no faster than it is stored. */
#include "stream/client.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "terrain/raster_format.h"

#include <string.h>

_Static_assert(sizeof(terrane_asset) == sizeof(asset_hash) && (int)TERRANE_SAMPLES_ARE_EITHER == SAMPLES_ARE_EITHER,
               "terrane.h repeats these");

struct terrane_upload {
    int32_t width, height, rows_added, columns_sent;
    bool band_is_full;
    float *band;
    grid_codec *codec;
    terrane_request parts[UPLOAD_MAX_PARTS_IN_FLIGHT]; /* a ring */
    size_t first_part, part_count;

    terrane_upload_state outcome; /* TERRANE_UPLOAD_BUSY until it has ended */
    terrane_asset asset;
    terrane_error error;
};

static void send_part(terrane_client *client, terrane_upload *self, upload_part part, const buffer *payload) {
    message sent = {.type = MESSAGE_UPLOAD, .variant = part, .payload = buffer_bytes(payload)};
    terrane_request request = requests_send(client, sent, &self->error);
    if (request)
        self->parts[(self->first_part + self->part_count++) % UPLOAD_MAX_PARTS_IN_FLIGHT] = request;
    else
        self->outcome = TERRANE_UPLOAD_FAILED;
}

terrane_upload *terrane_upload_begin(terrane_client *client, const terrane_raster *raster, terrane_error *error) {
    terrane_raster known = {0};
    memcpy(&known, raster, MIN(raster->size, sizeof known));
    raster_description described = {{known.width, known.height, known.scale != 0 ? known.scale : 1, known.offset,
                                     (sample_meaning)known.meaning, .bits = known.bits},
                                    known.spacing_x != 0 ? known.spacing_x : 1,
                                    known.spacing_y != 0 ? known.spacing_y : 1,
                                    known.range_low,
                                    known.range_high,
                                    known.crs,
                                    known.easting,
                                    known.northing,
                                    ""};
    buffer encoded = {0};
    raster_description_write(&encoded, &described);
    terrane_upload *self = NULL;
    if (client->is_uploading) {
        client_refuse(error, "an upload is under way already");
    } else if (!raster_description_read(buffer_bytes(&encoded), &described)) {
        client_refuse(error, "a raster needs 2 to %d samples a side, and a finite scale and place", RASTER_MAX_SIDE);
    } else {
        self = memory_alloc(1, sizeof *self);
        *self =
            (terrane_upload){known.width, known.height, .codec = grid_codec_create(), .outcome = TERRANE_UPLOAD_BUSY};
        self->band = memory_alloc((size_t)self->width * BLOCK_SIDE, sizeof *self->band);
        client->is_uploading = true;
        send_part(client, self, UPLOAD_DESCRIPTION, &encoded);
    }
    buffer_free(&encoded);
    return self;
}

bool terrane_upload_add_row(terrane_upload *upload, const float *samples) {
    if (upload->band_is_full || upload->rows_added == upload->height) return false;
    size_t width = (size_t)upload->width;
    memcpy(upload->band + (size_t)(upload->rows_added++ % BLOCK_SIDE) * width, samples, width * sizeof *samples);
    upload->band_is_full = upload->rows_added % BLOCK_SIDE == 0 || upload->rows_added == upload->height;
    return true;
}

static void take_answers(terrane_client *client, terrane_upload *self) {
    const terrane_result *result;
    while (self->outcome == TERRANE_UPLOAD_BUSY && self->part_count &&
           (result = terrane_take_result(client, self->parts[self->first_part]))) {
        self->first_part = (self->first_part + 1) % UPLOAD_MAX_PARTS_IN_FLIGHT;
        self->part_count--;
        bool is_last = !self->part_count && !self->band_is_full && self->rows_added == self->height;
        if (!result->ok) {
            self->error = result->error;
            self->outcome = TERRANE_UPLOAD_FAILED;
        } else if (is_last) {
            bool is_named = text_read_hex(result->text, self->asset.bytes, sizeof self->asset.bytes);
            if (!is_named) client_refuse(&self->error, "the server did not name the upload");
            self->outcome = is_named ? TERRANE_UPLOAD_DONE : TERRANE_UPLOAD_FAILED;
        }
    }
}

static void send_blocks(terrane_client *client, terrane_upload *self) {
    buffer block = {0};
    while (self->outcome == TERRANE_UPLOAD_BUSY && self->band_is_full &&
           self->part_count < UPLOAD_MAX_PARTS_IN_FLIGHT) {
        block.size = 0;
        raster_block_encode(self->codec, self->band + self->columns_sent,
                            (size_t)MIN(BLOCK_SIDE, self->width - self->columns_sent),
                            (size_t)(self->rows_added - 1) % BLOCK_SIDE + 1, (size_t)self->width, &block);
        send_part(client, self, UPLOAD_BLOCK, &block);
        self->columns_sent += BLOCK_SIDE;
        if (self->columns_sent >= self->width) self->columns_sent = 0, self->band_is_full = false;
    }
    buffer_free(&block);
}

terrane_upload_state terrane_upload_advance(terrane_client *client, terrane_upload *upload, terrane_asset *asset,
                                            terrane_error *error) {
    take_answers(client, upload);
    send_blocks(client, upload);
    if (upload->outcome == TERRANE_UPLOAD_DONE) *asset = upload->asset;
    if (upload->outcome == TERRANE_UPLOAD_FAILED && error) *error = upload->error;
    bool wants_rows =
        upload->outcome == TERRANE_UPLOAD_BUSY && !upload->band_is_full && upload->rows_added < upload->height;
    return wants_rows ? TERRANE_UPLOAD_WANTS_ROWS : upload->outcome;
}

void terrane_upload_end(terrane_client *client, terrane_upload *upload) {
    if (!upload) return;
    for (size_t i = 0; i < upload->part_count; i++) {
        terrane_forget(client, upload->parts[(upload->first_part + i) % UPLOAD_MAX_PARTS_IN_FLIGHT]);
    }
    if (upload->outcome != TERRANE_UPLOAD_DONE) {
        terrane_forget(client,
                       requests_send(client, (message){.type = MESSAGE_UPLOAD, .variant = UPLOAD_CANCEL}, NULL));
    }
    client->is_uploading = false;
    grid_codec_destroy(upload->codec);
    free(upload->band);
    free(upload);
}
