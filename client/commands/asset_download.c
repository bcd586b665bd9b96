#include "commands/asset_download.h"

#include "base/numbers.h"
#include "mission/mis_writer.h"
#include "mission/mission_codec.h"

#include <string.h>

/* So many bytes are asked for ahead, if the parts stay as large as they were. A server refuses to queue much more. */
#define BYTES_IN_FLIGHT (CONNECTION_MAX_BACKLOG_BYTES / 2.0)
#define PART_BYTES_DECAY 0.9
enum { DESCRIPTIONS_AHEAD = 64 };

static status malformed(call *asked) {
    return FAIL(&asked->why, STATUS_MALFORMED, "the server sent a malformed file");
}

status download_read_snapshot(call *asked, mission **out) {
    *out = mission_unpack((bytes){asked->result->data, asked->result->data_size});
    return *out && mis_can_write(*out) ? STATUS_OK : malformed(asked);
}

void download_add(download_queue *self, const asset_hash *hash, path_content content, char *path) {
    asset_download added = {.content = content};
    added.path = path;
    memcpy(&added.asset, hash, sizeof added.asset);
    ARRAY_PUSH(&self->assets, added);
}

void download_pop(download_queue *self) {
    free(self->assets.items[self->current].path);
    buffer_free(&self->assets.items[self->current++].description);
    raster_band_close(&self->band);
    self->band = (raster_band){0};
    self->parts_taken = self->whole.size = 0;
    self->rows_given = self->rows_here = 0;
}

void download_free(download_queue *self, call *asked) {
    for (size_t i = 0; i < COUNT_OF(self->ring); i++) terrane_forget(asked->client, self->ring[i].request);
    for (; self->current < self->assets.count; download_pop(self))
        terrane_forget(asked->client, self->assets.items[self->current].describing);
    buffer_free(&self->whole);
    free(self->assets.items);
}

static status ask(call *asked, const asset_download *source, uint64_t part, terrane_request *out) {
    *out = terrane_fetch(asked->client, &source->asset, part, &asked->error);
    return *out ? STATUS_OK : FAIL(&asked->why, STATUS_INVALID, "%s", asked->error.text);
}

/* What the server had no room for is asked for again. */
static status take(call *asked, const asset_download *source, uint64_t part, terrane_request *request, bytes *out) {
    const terrane_result *result = terrane_take_result(asked->client, *request);
    if (result && result->code == TERRANE_ERROR_LIMIT) TRY(ask(asked, source, part, request));
    if (!result || result->code == TERRANE_ERROR_LIMIT) return CALL_PENDING;
    *request = 0;
    *out = (bytes){result->data, result->data_size};
    return result->ok ? STATUS_OK : FAIL(&asked->why, STATUS_DENIED, "%s", result->error.text);
}

static status take_description(call *asked, asset_download *source) {
    bytes sent = {0};
    TRY(take(asked, source, 0, &source->describing, &sent));
    buffer_append(&source->description, sent.data, sent.size);
    asset_kind kind = asset_file_kind(source->content);
    if (!asset_description_read(sent, &source->described) || source->described.kind != kind) return malformed(asked);
    if (!raster_description_read(buffer_bytes(&source->description), &source->raster)) return STATUS_OK;

    /* With its many channels, a band of a wider one would take gigabytes. */
    const raster_info *info = &source->raster.info;
    if ((info->layout == LAYOUT_PHOTO) != (source->content == PATH_OF_PHOTO)) return malformed(asked);
    return raster_is_torque(info) && info->width - 1 > TORQUE_TERRAIN_MAX_SIDE ? malformed(asked) : STATUS_OK;
}

static status ask_ahead(download_queue *self, call *asked) {
    asset_download *assets = self->assets.items;
    size_t end = MIN(self->assets.count, self->current + DESCRIPTIONS_AHEAD);
    for (size_t i = self->described_count; i < end; i++) {
        if (!assets[i].describing) TRY(ask(asked, &assets[i], 0, &assets[i].describing));
    }
    for (status taken; self->described_count < end; self->described_count++) {
        if ((taken = take_description(asked, &assets[self->described_count])) == CALL_PENDING) break;
        TRY(taken);
    }
    double most = MIN(BYTES_IN_FLIGHT / (self->part_bytes + 1), DOWNLOAD_MAX_PARTS_IN_FLIGHT);
    if (!self->taken_count) most = 2 * FETCH_MAX_PARTS_IN_FLIGHT;
    while (self->next.asset < self->described_count && (double)(self->asked_count - self->taken_count) < most) {
        if (self->next.part++ == assets[self->next.asset].described.part_count) {
            self->next = (part_request){.asset = self->next.asset + 1};
            continue;
        }
        part_request *slot = &self->ring[self->asked_count++ % COUNT_OF(self->ring)];
        *slot = self->next;
        TRY(ask(asked, &assets[slot->asset], slot->part, &slot->request));
    }
    return STATUS_OK;
}

status download_describe(download_queue *self, call *asked, const asset_download **out) {
    TRY(ask_ahead(self, asked));
    *out = &self->assets.items[self->current];
    return self->current < self->described_count ? STATUS_OK : CALL_PENDING;
}

status download_next_part(download_queue *self, call *asked, bytes *out) {
    const asset_download *source = &self->assets.items[self->current];
    if (self->parts_taken == source->described.part_count) return malformed(asked);
    TRY(ask_ahead(self, asked));
    TRY(call_yield(asked));
    double done = (double)self->current + (double)self->parts_taken / (double)source->described.part_count;
    call_show_progress(asked, "exporting", asked->arguments[0], done / (double)self->assets.count);
    part_request *slot = &self->ring[self->taken_count % COUNT_OF(self->ring)];
    TRY(take(asked, source, slot->part, &slot->request, out));
    self->part_bytes = MAX(self->part_bytes * PART_BYTES_DECAY, (double)out->size);
    self->taken_count++;
    self->parts_taken++;
    return STATUS_OK;
}

status download_whole(download_queue *self, call *asked, bytes *out) {
    while (self->parts_taken < self->assets.items[self->current].described.part_count) {
        TRY(download_next_part(self, asked, out));
        if (out->size > ASSET_PART_BYTES) return malformed(asked);
        buffer_append(&self->whole, out->data, out->size);
    }
    *out = buffer_bytes(&self->whole);
    return STATUS_OK;
}

status download_next_row(download_queue *self, call *asked, const float **out) {
    if (!self->band.samples) raster_band_open(&self->band, &self->assets.items[self->current].raster.info);
    TRY(call_yield(asked));
    while (self->rows_given == self->rows_here) {
        bytes part = {0};
        int32_t rows;
        TRY(download_next_part(self, asked, &part));
        if (!raster_band_put(&self->band, self->parts_taken - 1, part, &rows)) return malformed(asked);
        self->rows_here += rows;
    }
    *out = raster_band_row(&self->band, self->rows_given++);
    return STATUS_OK;
}
