#include "serve/server_state.h"

#include "base/memory.h"

#include <inttypes.h>

void connection_answer(connection *asker, uint64_t request, status result, uint64_t edit, const char *text) {
    session_send(asker->talk, LANE_CONTROL,
                 &(message){.type = MESSAGE_DONE, .request = request, .status = result, .edit = edit, .text = text});
}

void connection_answer_with_data(connection *asker, uint64_t request, bytes data) {
    if (session_backlog_bytes(asker->talk, LANE_BULK) > CONNECTION_MAX_BACKLOG_BYTES)
        connection_answer(asker, request, STATUS_LIMIT, 0, "too much was asked for at once");
    else
        session_send(asker->talk, LANE_BULK, &(message){.type = MESSAGE_DATA, .request = request, .payload = data});
}

status connection_serve(connection *self, fault *why) {
    if (self->is_replaced) return FAIL(why, STATUS_NETWORK, "it has connected again");
    deferred_serve(self);
    watcher_serve(self->pages);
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
    if (self->is_replaced) return STATUS_OK;
    if (!self->pages) {
        if (received->type == MESSAGE_HELLO) return joining_take_hello(self, received, why);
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
    case MESSAGE_OBJECTS:
        if (!self->may_ask_for_objects) return FAIL(why, STATUS_MALFORMED, "it asks for objects that it has been sent");
        self->may_ask_for_objects = false;
        connection_send_objects(self);
        return STATUS_OK;
    case MESSAGE_SYNC:
    case MESSAGE_FETCH:
        deferred_take(self, received);
        return STATUS_OK;
    case MESSAGE_BRUSH:
    case MESSAGE_SET:
    case MESSAGE_NEW:
    case MESSAGE_DELETE:
    case MESSAGE_MOVE:
    case MESSAGE_RELOAD:
    case MESSAGE_UNDO:
    case MESSAGE_REDO:
    case MESSAGE_ROLLBACK:
    case MESSAGE_EXPORT:
        editing_take_edit(self, received);
        return STATUS_OK;
    case MESSAGE_UPLOAD:
        return editing_take_upload(self, received, why);
    case MESSAGE_HISTORY:
        history_answer(self, received);
        return STATUS_OK;
    case MESSAGE_PRESENCE:
    case MESSAGE_WHO:
    case MESSAGE_SAY:
        return people_take(self, received, why);
    case MESSAGE_GOODBYE:
        return FAIL(why, STATUS_NETWORK, "it gave up: %s", received->text);
    default:
        return FAIL(why, STATUS_MALFORMED, "message %d is not one that a client sends", received->type);
    }
}
