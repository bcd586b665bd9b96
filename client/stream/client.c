#include "stream/client.h"

#include "base/memory.h"
#include "base/text.h"
#include "stream/viewpoints.h"

#include <stdarg.h>
#include <stdio.h>

bool client_refuse(terrane_error *error, terrane_code code, const char *format, ...) {
    if (!error) return false;
    *error = (terrane_error){.code = code};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    text_make_printable(error->text);
    return false;
}

terrane_code client_code_of(uint64_t wire_status) {
    static const terrane_code codes[] = {
        [STATUS_MALFORMED] = TERRANE_ERROR_PROTOCOL,  [STATUS_INVALID] = TERRANE_ERROR_INVALID,
        [STATUS_NOT_FOUND] = TERRANE_ERROR_NOT_FOUND, [STATUS_LIMIT] = TERRANE_ERROR_LIMIT,
        [STATUS_DENIED] = TERRANE_ERROR_DENIED,       [STATUS_IO] = TERRANE_ERROR_STORAGE,
        [STATUS_DAMAGED] = TERRANE_ERROR_STORAGE,     [STATUS_NETWORK] = TERRANE_ERROR_NETWORK,
        [STATUS_UNSUPPORTED] = TERRANE_ERROR_PROTOCOL};
    if (wire_status == STATUS_OK) return TERRANE_OK;
    return wire_status < COUNT_OF(codes) ? codes[wire_status] : TERRANE_ERROR_OTHER;
}

uint32_t terrane_version(void) {
    return TERRANE_VERSION_NUMBER;
}

terrane_client *client_create(const uplink_desc *desc, size_t memory_bytes, uint64_t now_ms) {
    terrane_client *self = memory_alloc(1, sizeof *self);
    self->network = desc->network;
    self->info = (terrane_info){.user = self->user,
                                .role = "",
                                .address = self->address.text,
                                .key = self->key.text,
                                .server_key = self->server_key.text,
                                .outage = "",
                                .disk_cache_trouble = self->disk_trouble.text};
    self->address = desc->address;
    self->is_on_loopback = desc->is_on_loopback;
    self->key = public_key_text(&desc->key.public_half);
    self->pages.requests = &self->outgoing.messages;
    self->pages.feeds = &self->feeds;
    list_append(&self->views, &self->sight.of_client, &self->sight);
    self->budget_bytes = memory_bytes ? memory_bytes : CLIENT_MEMORY_BYTES;
    uplink_desc own = *desc;
    if (!mailbox_open(&self->post)) {
        known_server_free(&own.expected);
        terrane_disconnect(self);
        return NULL;
    }
    own.post = &self->post;
    self->link = uplink_create(&own, now_ms);
    return self;
}

void terrane_disconnect(terrane_client *client) {
    if (!client) return;
    client->post.is_closing = true;
    waker_ring(client->post.network_wake);
    if (client->network_thread) thread_join(client->network_thread);
    uplink_destroy(client->link);
    client->network->destroy(client->network);
    mailbox_close(&client->post);
    requests_free(client);
    inbox_free(&client->unread);
    viewpoints_free(client);
    while (client->holds.count) free(list_take(&client->holds));
    while (client->feeds.count) terrane_feed_destroy(list_first(&client->feeds));
    page_table_free(&client->pages);
    prediction_free(&client->ahead);
    texture_shelf_free(&client->textures);
    mission_destroy(client->objects);
    buffer_free(&client->outgoing.messages);
    free(client);
}

void client_flush(terrane_client *self) {
    viewpoints_fit_budget(self);
    page_table_trim(&self->pages);
    self->info.memory_bytes = self->pages.resident_bytes + self->textures.bytes;
    mailbox_send(&self->post, &self->outgoing);
    self->info.pages = self->pages.resident_count;
    self->info.pages_pending = self->pages.entries.count - self->pages.resident_count;
    self->info.object_revision = self->object_revision;
    self->info.revision = self->pages.revision + self->object_revision + self->textures.arrivals;
}

bool client_world_has(const terrane_client *self, page_kind kind) {
    return kind == PAGE_HEIGHT || (kind == PAGE_SPLAT ? self->materials.has_splats : self->materials.has_colors);
}

const char *terrane_close_reason(const terrane_client *client) {
    return client->state == TERRANE_CLOSED ? client->break_reason.text : "";
}

terrane_code terrane_close_code(const terrane_client *client) {
    return client->state == TERRANE_CLOSED ? client_code_of(client->break_code) : TERRANE_OK;
}

const terrane_info *terrane_get_info(const terrane_client *client) {
    return &client->info;
}
