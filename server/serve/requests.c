#include "serve/server_state.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "mission/mission_codec.h"

#include <inttypes.h>
#include <stdio.h>

void connection_answer(connection *asker, uint64_t request, status result, uint64_t edit, const char *text) {
    session_send(asker->talk, LANE_CONTROL,
                 &(message){.type = MESSAGE_DONE, .request = request, .status = result, .edit = edit, .text = text});
}

void connection_send_objects(connection *self) {
    server *host = self->host;
    if (!host->packed_objects.size) mission_pack(host->desc.served->objects, &host->packed_objects);
    session_send(self->talk, LANE_BULK,
                 &(message){.type = MESSAGE_MISSION, .payload = buffer_bytes(&host->packed_objects)});
    self->joined_at_edit = host->desc.served->last_edit;
    self->trees_sent++;
}

static status find_rights(connection *self, fault *why) {
    int64_t stored = ROLE_NONE;
    const public_key *key = session_remote_key(self->talk);
    status found = store_get_role(self->host->desc.served->file, (bytes){key->bytes, KEY_BYTES}, &stored, why);
    if (found != STATUS_OK && found != STATUS_NOT_FOUND) return found;
    self->rights =
        found == STATUS_OK && stored >= 0 && stored < ROLE_COUNT ? (role)stored : self->host->desc.guest_role;
    if (self->rights != ROLE_NONE) return STATUS_OK;
    return FAIL(why, STATUS_DENIED, "this server takes no guests; its operator can allow them with --guests");
}

static status join(connection *self, const message *hello, fault *why) {
    server *host = self->host;
    if (*hello->text)
        snprintf(self->name, sizeof self->name, "%s", hello->text);
    else
        snprintf(self->name, sizeof self->name, "user-%.8s", public_key_text(session_remote_key(self->talk)).text);
    text_make_printable(self->name);
    TRY(find_rights(self, why));
    self->client_id = hello->client_id;

    self->pages = watcher_create(host->cache, self->talk, &host->sent);

    if (!host->start_is_known) host->start = spawn_choose(host->desc.served);
    host->start_is_known = true;

    pose start = {host->start.x, host->start.y, host->start.z, host->start.heading, host->start.pitch};
    session_send(self->talk, LANE_CONTROL,
                 &(message){.type = MESSAGE_WELCOME, .role = self->rights, .spawn = start, .text = self->name});
    connection_send_objects(self);
    log_line(LOG_INFO, "%s joined as %s", self->name, role_name(self->rights));
    return STATUS_OK;
}

static void report_status(connection *asker, uint64_t request) {
    const server *host = asker->host;
    uint64_t clients = 0, sent = host->departed_bytes_sent, received = host->departed_bytes_received;
    LIST_FOR_EACH (node, &host->connections) {
        const connection *each = node->item;
        clients += each->pages != NULL;
        sent += session_get_counters(each->talk).bytes_sent;
        received += session_get_counters(each->talk).bytes_received;
    }
    page_cache_counters cache = page_cache_get_counters(host->cache);
    const struct {
        const char *name;
        uint64_t value;
    } counters[] = {
        {"uptime_s", (host->now_ms - host->started_ms) / 1000},
        {"clients", clients},
        {"objects", host->desc.served->objects->by_id.count},
        {"edits", host->desc.served->last_edit - journal_pending_count(host->edits)},
        {"cache_pages", cache.pages},
        {"cache_bytes", cache.bytes},
        {"pages_composed", cache.jobs},
        {"pages_sent", host->sent.pages_sent},
        {"pages_kept", host->sent.pages_kept},
        {"deltas_sent", host->sent.deltas_sent},
        {"bytes_sent", sent},
        {"bytes_received", received},
    };
    buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        buffer_print(&text, "%s %" PRIu64 "\n", counters[i].name, counters[i].value);
    }
    connection_answer(asker, request, STATUS_OK, 0, buffer_text(&text));
    buffer_free(&text);
}

status requests_handle(void *context, const message *received, fault *why) {
    connection *self = context;
    if (!self->pages) {
        if (received->type == MESSAGE_HELLO) return join(self, received, why);
        return FAIL(why, STATUS_MALFORMED, "the first message must be a hello");
    }
    switch (received->type) {
    case MESSAGE_WANT:
    case MESSAGE_HAVE:
        return watcher_want(self->pages, received, why);
    case MESSAGE_DROP:
        watcher_drop(self->pages, received->key);
        return STATUS_OK;
    case MESSAGE_CHECK:
        watcher_check(self->pages, received->key);
        return STATUS_OK;
    case MESSAGE_STATUS:
        report_status(self, received->request);
        return STATUS_OK;
    case MESSAGE_SYNC:
        if (watcher_sync(self->pages, received->request, why) == STATUS_OK) return STATUS_OK;
        connection_answer(self, received->request, STATUS_LIMIT, 0, why->text);
        return STATUS_OK;
    case MESSAGE_BRUSH:
    case MESSAGE_SET:
    case MESSAGE_NEW:
    case MESSAGE_DELETE:
    case MESSAGE_MOVE:
    case MESSAGE_RELOAD:
    case MESSAGE_EXPORT:
        editing_take_edit(self, received);
        return STATUS_OK;
    case MESSAGE_UPLOAD:
        return editing_take_upload(self, received, why);
    case MESSAGE_FETCH:
        fetching_take(self, received);
        return STATUS_OK;
    case MESSAGE_GOODBYE:
        return FAIL(why, STATUS_NETWORK, "it gave up: %s", received->text);
    default:
        return FAIL(why, STATUS_MALFORMED, "message %d is not one that a client sends", received->type);
    }
}
