#include "stream/client.h"

#include "base/memory.h"

uint32_t terrane_version(void) {
    return TERRANE_VERSION_NUMBER;
}

terrane_client *client_create(const uplink_desc *desc, size_t memory_bytes, uint64_t now_ms) {
    terrane_client *self = memory_alloc(1, sizeof *self);
    self->names =
        (client_names){"", desc->address, desc->is_on_loopback, .key = public_key_text(&desc->key.public_half)};
    self->info = (terrane_info){.user = self->names.user,
                                .role = "",
                                .address = self->names.address.text,
                                .key = self->names.key.text,
                                .server_key = self->names.server_key.text,
                                .outage = "",
                                .disk_cache_trouble = self->report.disk_trouble.text};
    size_t budget_bytes = memory_bytes ? memory_bytes : CLIENT_MEMORY_BYTES;
    self->requests.outgoing = self->pages.requests = &self->outgoing;
    self->mirror.feeds = self->pages.feeds = &self->feeds;
    self->ribbons = ribbon_set_create(&self->mirror);
    self->textures = (texture_cache){&self->requests, &self->feeds, .budget_bytes = budget_bytes / 2};
    self->models = (model_cache){&self->requests, &self->feeds, .budget_bytes = budget_bytes / 8 * 3};
    self->things = (thing_index){&self->feeds, .models = &self->models};
    self->prediction = (prediction){&self->pages, .requests = &self->requests};
    self->views = (view_set){&self->pages, &self->textures, &self->models, &self->mirror, .budget_bytes = budget_bytes};
    list_append(&self->views.all, &self->views.own.of_client, &self->views.own);
    bool is_open = mailbox_open(&self->post);
    self->link = uplink_create(desc, &self->post, now_ms);
    if (!is_open) terrane_disconnect(self);
    return is_open ? self : NULL;
}

void terrane_disconnect(terrane_client *client) {
    if (!client) return;
    uplink_destroy(client->link);
    mailbox_close(&client->post);
    request_table_free(&client->requests);
    inbox_free(&client->unread);
    view_set_free(&client->views);
    thing_index_free(&client->things);
    while (client->feeds.count) terrane_feed_destroy(list_first(&client->feeds));
    page_table_free(&client->pages);
    prediction_free(&client->prediction);
    texture_cache_free(&client->textures);
    model_cache_free(&client->models);
    ribbon_set_destroy(client->ribbons);
    spline_reach_free(&client->spline_cover);
    mission_destroy(client->mirror.objects);
    free(client->mirror.photos.items);
    free(client->mirror.pools.items);
    buffer_free(&client->outgoing);
    free(client);
}

void client_flush(terrane_client *self) {
    view_set_fit_budget(&self->views);
    page_table_trim(&self->pages);
    self->info.memory_bytes = self->pages.resident_bytes + self->textures.bytes + self->models.bytes;
    mailbox_send(&self->post, &self->outgoing);
    self->info.pages = self->pages.resident_count;
    self->info.pages_pending = self->pages.entries.count - self->pages.resident_count;
    self->info.object_revision = self->mirror.revision;
    self->info.revision =
        self->pages.revision + self->mirror.revision + self->textures.arrivals + self->models.arrivals;
}

terrane_request client_send(terrane_client *self, message sent, terrane_error *error) {
    if (self->state == TERRANE_CONNECTING)
        return error_set(error, TERRANE_ERROR_NOT_READY, "the client is still connecting");
    terrane_request request = request_table_send(&self->requests, sent, error);
    client_flush(self);
    return request;
}

const char *terrane_close_reason(const terrane_client *client) {
    return client->state == TERRANE_CLOSED ? client->report.reason.text : "";
}

terrane_code terrane_close_code(const terrane_client *client) {
    return client->state == TERRANE_CLOSED ? error_code_of(client->report.code) : TERRANE_OK;
}

const terrane_info *terrane_get_info(const terrane_client *client) {
    return &client->info;
}
