#include "soak_visit.h"

#include "base/bounds.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "net/session.h"

#include <stdio.h>
#include <terrane.h>

/* Views roam far enough to turn the page cache over. Brushwork and uploaded blocks have caches of their own, which
 * would take an hour to fill at this pace, so edits keep to a small square and finished uploads to a few rasters. */
enum { ROAMED_M = 40000, BRUSHED_M = 200, RASTER_COUNT = 4, RASTER_SIDE = 129, KEY_COUNT = 5, PATIENCE_S = 60 };
enum { WARM_UP_DABS = 4 * CHECKPOINT_EDITS };

const char SOAK_MISSION[] = "new LevelInfo(Level) { visibleDistance = 250; };\n"
                            "new TerrainStamp(Land) { generator = hills; size = \"100000 100000\"; };\n"
                            "new TerrainStamp(Upload) { generator = flat; size = \"128 128\"; };\n";

typedef struct visit {
    terrane_client *client;
    uint32_t number, draws;
    double deadline_s;
    terrane_error error;
    fault *why;
} visit;

visit_ending soak_visit_ending(uint32_t number) {
    return number % 5 == 3 ? ENDS_UNANNOUNCED : number % 5 == 4 ? ENDS_IN_HANDSHAKE : ENDS_CLEANLY;
}

static uint32_t draw(visit *self, uint32_t limit) {
    return scramble(scramble(self->number) + self->draws++) % limit;
}

static status pump(visit *self) {
    terrane_idle(self->client, 20);
    if (terrane_poll(self->client) == TERRANE_CLOSED)
        return FAIL(self->why, STATUS_NETWORK, "%s", terrane_close_reason(self->client));
    return clock_seconds() < self->deadline_s ? STATUS_OK
                                              : FAIL(self->why, STATUS_NETWORK, "no answer in %d s", PATIENCE_S);
}

static status await(visit *self, terrane_request request) {
    if (!request) return FAIL(self->why, STATUS_IO, "%s", self->error.text);
    const terrane_result *result;
    while (!(result = terrane_take_result(self->client, request))) TRY(pump(self));
    self->deadline_s = clock_seconds() + PATIENCE_S;
    return result->ok ? STATUS_OK : FAIL(self->why, STATUS_DENIED, "%s", result->error.text);
}

static void look(visit *self, uint32_t within_m) {
    terrane_pose eye = {.x = draw(self, within_m), .y = draw(self, within_m), .z = 100};
    terrane_set_viewpoint(self->client, &eye);
    terrane_set_presence(self->client, &(terrane_presence){.eye = eye});
}

static status await_view(visit *self) {
    while (terrane_get_view(self->client)->pages_pending) TRY(pump(self));
    return STATUS_OK;
}

static terrane_request dab(visit *self) {
    static const terrane_tool tools[] = {TERRANE_RAISE, TERRANE_SMOOTH, TERRANE_PAINT, TERRANE_FLATTEN};
    terrane_dab touch = {sizeof touch, .radius = 12, .metres = 1, .material = 1};
    touch.x = draw(self, BRUSHED_M);
    touch.y = draw(self, BRUSHED_M);
    touch.tool = tools[draw(self, COUNT_OF(tools))];
    return terrane_brush(self->client, &touch, &self->error);
}

/* Without `asset`, the raster is left a row short, and its upload open. */
static status upload(visit *self, uint32_t variant, terrane_asset *asset) {
    terrane_raster raster = {sizeof raster, RASTER_SIDE, RASTER_SIDE, .scale = 1, .spacing_x = 1, .spacing_y = 1};
    terrane_upload *sending = terrane_upload_begin(self->client, &raster, &self->error);
    terrane_asset unused;
    for (uint32_t y = 0; sending;) {
        terrane_upload_state state =
            terrane_upload_advance(self->client, sending, asset ? asset : &unused, &self->error);
        if (state == TERRANE_UPLOAD_FAILED) break;
        if (state == TERRANE_UPLOAD_DONE) terrane_upload_end(self->client, sending);
        if (state == TERRANE_UPLOAD_DONE || (!asset && y == RASTER_SIDE - 1)) return pump(self);
        if (state == TERRANE_UPLOAD_BUSY) TRY(pump(self));
        float row[RASTER_SIDE];
        for (uint32_t x = 0; x < RASTER_SIDE; x++) row[x] = (float)((x * y + variant) % 1000) / 100;
        y += terrane_upload_add_row(sending, row);
    }
    return FAIL(self->why, STATUS_IO, "%s", self->error.text);
}

static status place_upload(visit *self, uint32_t variant) {
    terrane_asset asset;
    TRY(upload(self, variant, &asset));
    const terrane_field fields[] = {{"generator", "", NULL}, {"file", "upload.tif", &asset}};
    return await(self, terrane_set_fields(self->client, terrane_find_object(self->client, "Upload"), fields,
                                          COUNT_OF(fields), &self->error));
}

/* The first visitor fills what has a limit, but is slow to reach it: SQLite's caches, and all that a checkpoint needs.
 */
static status warm_up(visit *self) {
    for (uint32_t variant = 0; variant < RASTER_COUNT; variant++) TRY(place_upload(self, variant));
    for (int i = 1; i <= WARM_UP_DABS; i++) {
        terrane_request request = dab(self);
        if (i % 50 == 0)
            TRY(await(self, request));
        else
            terrane_forget(self->client, request);
    }
    return STATUS_OK;
}

static status work(visit *self) {
    while (terrane_poll(self->client) != TERRANE_READY) TRY(pump(self));
    if (self->number == 0) TRY(warm_up(self));
    terrane_set_streams(self->client, TERRANE_STREAM_SURFACE);
    look(self, BRUSHED_M);
    for (int i = 0; i < 4; i++) TRY(await(self, dab(self)));
    if (draw(self, 3) == 0) TRY(place_upload(self, draw(self, RASTER_COUNT)));
    TRY(await(self, terrane_say(self->client, "passing through", &self->error)));
    TRY(await_view(self));
    look(self, ROAMED_M);
    if (soak_visit_ending(self->number) == ENDS_CLEANLY) return await_view(self);
    dab(self);
    return upload(self, self->number, NULL);
}

static status ignore(void *context, const message *received, fault *why) {
    (void)context, (void)received, (void)why;
    return STATUS_OK;
}

/* It connects, and falls silent before or after its first message. */
static status knock(const udp_address *server, bool speaks, fault *why) {
    transport *network;
    TRY(udp_transport_connect(server, &network, why));
    transport_event event;
    for (double deadline_s = clock_seconds() + PATIENCE_S; !network->poll(network, &event); clock_sleep_ms(5)) {
        if (clock_seconds() > deadline_s) return FAIL(why, STATUS_NETWORK, "no answer in %d s", PATIENCE_S);
        network->flush(network);
    }
    if (event.kind != TRANSPORT_CONNECTED) return FAIL(why, STATUS_NETWORK, "the connection was refused");
    identity key = identity_generate();
    if (speaks) session_create(&(session_desc){.network = network, .is_client = true, .own = &key, .handle = ignore});
    network->flush(network);
    return STATUS_OK;
}

status soak_visit(const udp_address *server, uint32_t number, fault *why) {
    visit self = {.number = number, .deadline_s = clock_seconds() + PATIENCE_S, .why = why};
    if (soak_visit_ending(number) == ENDS_IN_HANDSHAKE) return knock(server, draw(&self, 2), why);
    char name[32];
    snprintf(name, sizeof name, "visitor-%u", draw(&self, KEY_COUNT));
    self.client = terrane_connect(&(terrane_connect_desc){sizeof(terrane_connect_desc), server->text, name, name,
                                                          .no_disk_cache = true, .reconnect_seconds = -1},
                                  &self.error);
    if (!self.client) return FAIL(why, STATUS_NETWORK, "%s", self.error.text);
    TRY(work(&self));
    if (soak_visit_ending(number) == ENDS_CLEANLY) terrane_disconnect(self.client);
    return STATUS_OK;
}
