#include "serve/server_state.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "mission/mission_codec.h"
#include "world/intent.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void answer(connection *asker, uint64_t request, status result, uint64_t edit, const char *text) {
    session_send(asker->talk, LANE_CONTROL,
                 &(message){.type = MESSAGE_DONE, .request = request, .status = result, .edit = edit, .text = text});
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
    if (!host->packed_objects.size) mission_pack(host->desc.served->objects, &host->packed_objects);
    pose start = {host->start.x, host->start.y, host->start.z, host->start.heading, host->start.pitch};
    session_send(self->talk, LANE_CONTROL,
                 &(message){.type = MESSAGE_WELCOME, .role = self->rights, .spawn = start, .text = self->name});
    session_send(self->talk, LANE_BULK,
                 &(message){.type = MESSAGE_MISSION, .payload = buffer_bytes(&host->packed_objects)});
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
        {"deltas_sent", host->sent.deltas_sent},
        {"bytes_sent", sent},
        {"bytes_received", received},
    };
    buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        buffer_print(&text, "%s %" PRIu64 "\n", counters[i].name, counters[i].value);
    }
    answer(asker, request, STATUS_OK, 0, buffer_text(&text));
    buffer_free(&text);
}

/* On success the answer is left to requests_settle_edit, unless `*earlier` names the edit that this one repeats. */
static status submit_edit(connection *self, const message *asked, uint64_t *earlier, fault *why) {
    server *host = self->host;
    if (self->rights < ROLE_EDITOR) {
        return FAIL(why, STATUS_DENIED,
                    "editing needs an editor, and you are a viewer; use the key that created the world, or start the "
                    "server with --guests edit");
    }
    log_entry entry = {.time_ms = host->desc.epoch_ms + (int64_t)host->now_ms,
                       .origin = {.client_id = self->client_id, .sequence = asked->request}};
    memcpy(entry.origin.author, session_remote_key(self->talk)->bytes, KEY_BYTES);
    status result = journal_recall(host->edits, self->id, &entry.origin, earlier, why);
    if (result != STATUS_NOT_FOUND) return result;

    buffer effects = {0};
    uint32_t id = (uint32_t)asked->object_id;
    result = asked->type == MESSAGE_BRUSH ? intent_brush(host->desc.served, id, &asked->dab, &effects, why)
                                          : intent_set(host->desc.served, id, asked->payload, &effects, why);
    entry.effects = buffer_bytes(&effects);
    if (result == STATUS_OK) result = journal_submit(host->edits, self->id, &entry, why);
    buffer_free(&effects);
    return result;
}

void requests_settle_edit(void *context, uint64_t asker_id, const log_entry *entry, const world_news *news,
                          const fault *refusal) {
    server *host = context;
    host->start_is_known = false;
    for (size_t i = 0; i < news->ground.count; i++) {
        page_cache_invalidate(host->cache, news->ground.items[i], host->now_ms);
    }
    if (news->object_changes.size) {
        host->packed_objects.size = 0;
        message change = {.type = MESSAGE_CHANGE, .payload = buffer_bytes(&news->object_changes)};
        LIST_FOR_EACH (node, &host->connections) {
            const connection *each = node->item;
            if (each->pages) session_send(each->talk, LANE_CONTROL, &change);
        }
    }
    connection *asker = map_get(&host->by_id, asker_id);
    if (!asker) return; /* left while the edit was being saved */
    if (refusal)
        answer(asker, entry->origin.sequence, STATUS_IO, 0, refusal->text);
    else
        answer(asker, entry->origin.sequence, STATUS_OK, entry->number, "");
}

/* Failing these is an answer, not the end of the connection. */
static void handle_request(connection *self, const message *asked) {
    fault why;
    uint64_t earlier = 0;
    status result = asked->type == MESSAGE_SYNC ? watcher_sync(self->pages, asked->request, &why)
                                                : submit_edit(self, asked, &earlier, &why);
    if (result != STATUS_OK)
        answer(self, asked->request, result, 0, why.text);
    else if (earlier)
        answer(self, asked->request, STATUS_OK, earlier, "");
}

status requests_handle(void *context, const message *received, fault *why) {
    connection *self = context;
    if (!self->pages) {
        if (received->type == MESSAGE_HELLO) return join(self, received, why);
        return FAIL(why, STATUS_MALFORMED, "the first message must be a hello");
    }
    switch (received->type) {
    case MESSAGE_WANT:
        return watcher_want(self->pages, received->key, received->ticket, (uint16_t)received->priority, why);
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
    case MESSAGE_BRUSH:
    case MESSAGE_SET:
        handle_request(self, received);
        return STATUS_OK;
    case MESSAGE_GOODBYE:
        return FAIL(why, STATUS_NETWORK, "it gave up: %s", received->text);
    default:
        return FAIL(why, STATUS_MALFORMED, "message %d is not one that a client sends", received->type);
    }
}
