/* The way of a client's edits and uploads: rights, the journal, and the news for everyone. */
#include "serve/source_tasks.h"

#include "base/log.h"
#include "base/numbers.h"
#include "base/text.h"
#include "net/message_queue.h"
#include "world/intent.h"

#include <string.h>

static status check_rights(const connection *self, message_type type, fault *why) {
    if ((type == MESSAGE_RELOAD || type == MESSAGE_ROLLBACK) && self->rights < ROLE_ADMIN)
        return FAIL(why, STATUS_DENIED, "%s needs an admin; use the key that created the world",
                    type == MESSAGE_RELOAD ? "reloading" : "a rollback");
    if (self->rights >= ROLE_EDITOR) return STATUS_OK;
    return FAIL(why, STATUS_DENIED,
                "%s needs an editor, and you are a viewer; use the key that created the world, or start the "
                "server with --guests edit",
                type == MESSAGE_EXPORT ? "exporting the mission" : "editing");
}

/* STATUS_INTERRUPTED means that the history is not yet as the edit will need it. */
static status draft_edit(server *host, const uint8_t *author, const message *asked, edit_draft *out, fault *why) {
    world *target = host->desc.served;
    bool takes_back = asked->type >= MESSAGE_UNDO && asked->type <= MESSAGE_ROLLBACK;
    if (takes_back && journal_pending_concerns(host->edits, author)) {
        host->has_parked_task = true;
        return STATUS_INTERRUPTED;
    }
    uint32_t id = (uint32_t)asked->object_id;
    switch (asked->type) {
    case MESSAGE_BRUSH:
        return intent_brush(target, id, &asked->dab, out, why);
    case MESSAGE_SET:
        return intent_set(target, id, asked->payload, out, why);
    case MESSAGE_NEW:
        return intent_new(target, asked->text, asked->payload, out, why);
    case MESSAGE_UNDO:
        return intent_undo(target, author, out, why);
    case MESSAGE_REDO:
        return intent_redo(target, author, out, why);
    case MESSAGE_ROLLBACK:
        return intent_rollback(target, asked->text, asked->edit, out, why);
    case MESSAGE_DELETE:
        return intent_delete(target, id, out, why);
    default:
        return intent_move(target, id, (relation)asked->variant, (uint32_t)asked->other_id, out, why);
    }
}

static void expect_assets(connection *self) {
    self->host->bringers += !self->brings_assets;
    self->host->may_have_unclaimed = self->brings_assets = true;
}

/* STATUS_INTERRUPTED means that the edit must wait for the importer. */
static status submit_draft(connection *self, log_entry *entry, const edit_draft *draft, fault *why) {
    server *host = self->host;
    if (draft->needs_admin && self->rights < ROLE_ADMIN) {
        return FAIL(why, STATUS_DENIED, "%s",
                    strncmp(draft->story.what, "delete", 6) == 0
                        ? "deleting a brush layer needs an admin; you can hide it with enabled=0"
                        : "setting historyMegabytes needs an admin");
    }
    if (draft->needs_baking) {
        expect_assets(self);
        self->is_baking = true;
        importer_bake(host->imports, self->id, draft->bake_seed);
    }
    if (draft->needs_baking || (draft->claims.size && host->is_sweeping)) return STATUS_INTERRUPTED;
    entry->effects = buffer_bytes(&draft->effects);
    entry->claims = buffer_bytes(&draft->claims);
    entry->notes = buffer_bytes(&draft->notes);
    edit_story known = entry->story;
    entry->story = draft->story;
    entry->story.step = known.step;
    memcpy(entry->story.name, known.name, sizeof known.name);
    if (!draft->only_brushwork) host->packed_objects.size = 0;
    TRY(journal_submit(host->edits, self->id, entry, why));
    watcher_note_edit(self->pages, host->desc.served->last_edit, entry->origin.sequence);
    return STATUS_OK;
}

/* STATUS_INTERRUPTED means that another one is under way. */
static status begin_source_task(connection *self, const message *asked, const log_entry *entry, fault *why) {
    server *host = self->host;
    if (asked->type == MESSAGE_RELOAD && !host->desc.source.read)
        return FAIL(why, STATUS_NOT_FOUND,
                    "this server was started on the world file alone; start it on the mission to reload that");
    if (asked->type == MESSAGE_RELOAD ? host->reloading != NULL : host->is_exporting) return STATUS_INTERRUPTED;
    if (asked->type == MESSAGE_RELOAD)
        reloading_begin(host, self, entry, asked->variant);
    else
        exporting_begin(self, asked->request);
    return STATUS_OK;
}

/* False if the edit must wait. Otherwise it has been answered, or will be when it settles. */
static bool try_edit(connection *self, const message *asked) {
    server *host = self->host;
    log_entry entry = {.time_ms = host->desc.epoch_ms + (int64_t)host->now_ms,
                       .origin = {.client_id = self->client_id, .sequence = asked->request},
                       .story.step = MIN(asked->stroke, asked->request)};
    memcpy(entry.story.name, self->name, sizeof entry.story.name);
    memcpy(entry.origin.author, session_remote_key(self->talk)->bytes, KEY_BYTES);
    fault why;
    uint64_t earlier = 0;
    status result = check_rights(self, asked->type, &why);
    if (result == STATUS_OK) result = journal_recall(host->edits, self->id, &entry.origin, &earlier, &why);
    if (result == STATUS_NOT_FOUND && (asked->type == MESSAGE_RELOAD || asked->type == MESSAGE_EXPORT)) {
        result = begin_source_task(self, asked, &entry, &why);
        self->host->has_parked_task |= result == STATUS_INTERRUPTED;
    } else if (result == STATUS_NOT_FOUND) {
        edit_draft draft = {0};
        result = draft_edit(host, entry.origin.author, asked, &draft, &why);
        if (result == STATUS_OK) result = submit_draft(self, &entry, &draft, &why);
        edit_draft_free(&draft);
    }
    if (result == STATUS_INTERRUPTED) return false;
    if (result != STATUS_OK)
        connection_answer(self, asked->request, result, 0, why.text);
    else if (earlier)
        connection_answer(self, asked->request, STATUS_OK, earlier, "");
    return true;
}

void editing_take_edit(connection *self, const message *asked) {
    if (self->parked.size > CONNECTION_MAX_PARKED_BYTES) {
        connection_answer(self, asked->request, STATUS_LIMIT, 0, "too many edits are waiting their turn; try again");
    } else if (self->parked.size || !try_edit(self, asked)) {
        message_queue_push(&self->parked, asked);
    }
}

/* With a `refusal`, the first of them fails. */
static void resume_parked(connection *self, const fault *refusal) {
    wire_reader in = wire_open(buffer_bytes(&self->parked));
    size_t left = in.rest.size;
    for (message next; !self->is_baking && message_queue_next(&in, &next); left = in.rest.size, refusal = NULL) {
        if (refusal)
            connection_answer(self, next.request, STATUS_IO, 0, refusal->text);
        else if (!try_edit(self, &next))
            break;
    }
    buffer_remove_front(&self->parked, self->parked.size - left);
}

static void resume_all(server *host) {
    host->has_parked_task = false;
    LIST_FOR_EACH (node, &host->connections) {
        resume_parked(node->item, NULL);
    }
}

status editing_take_upload(connection *self, const message *part, fault *why) {
    fault refusal;
    if (check_rights(self, part->type, &refusal) != STATUS_OK) {
        connection_answer(self, part->request, STATUS_DENIED, 0, refusal.text);
        return STATUS_OK;
    }
    /* A client that gives one upload up may start the next before the first has drained. */
    if (++self->parts_queued > 4 * UPLOAD_MAX_PARTS_IN_FLIGHT)
        return FAIL(why, STATUS_LIMIT, "it uploads without waiting for answers");
    expect_assets(self);
    importer_upload(self->host->imports, self->id, part);
    return STATUS_OK;
}

static void answer_part(connection *asker, const import_outcome *outcome) {
    buffer hash = {0};
    if (asset_hash_is_set(&outcome->finished))
        text_append_hex(&hash, (bytes){outcome->finished.bytes, ASSET_HASH_BYTES});
    asker->parts_queued--;
    connection_answer(asker, outcome->request, outcome->result, 0,
                      outcome->result == STATUS_OK ? buffer_text(&hash) : outcome->why.text);
    buffer_free(&hash);
}

void editing_import_done(void *context, const import_outcome *outcome) {
    server *host = context;
    if (outcome->task == IMPORT_SWEEP) {
        if (outcome->result != STATUS_OK) log_line(LOG_WARNING, "cannot remove unused uploads: %s", outcome->why.text);
        host->is_sweeping = false;
        resume_all(host);
        return;
    }
    connection *asker = map_get(&host->by_id, outcome->asker);
    if (asker && outcome->task == IMPORT_UPLOAD) answer_part(asker, outcome);
    if (!asker || outcome->task != IMPORT_BAKE) return;
    asker->is_baking = false;
    resume_parked(asker, outcome->result == STATUS_OK ? NULL : &outcome->why);
}

void editing_forget(connection *self) {
    buffer_free(&self->parked);
    if (!self->brings_assets) return;
    self->host->bringers--;
    importer_upload(self->host->imports, self->id, &(message){.variant = UPLOAD_CANCEL});
}

void editing_tick(server *host) {
    if (host->has_parked_task) resume_all(host);
    if (!host->may_have_unclaimed || host->bringers || host->is_sweeping || journal_pending_count(host->edits)) return;
    host->may_have_unclaimed = false;
    host->is_sweeping = true;
    importer_sweep(host->imports);
}

/* A client that joined while an edit was pending got it with the tree. It alone must hear if the edit is taken back,
 * and it alone must not hear of it again if it stands. */
static void tell_of_objects(connection *self, uint64_t edit, const world_news *news, bool refused) {
    bool has_it = edit <= self->joined_at_edit;
    if (refused && has_it) self->joined_at_edit = edit - 1;
    if (has_it != refused || !news->object_changes.size) return;
    message change = {
        .type = MESSAGE_CHANGE, .tree_count = self->trees_sent, .payload = buffer_bytes(&news->object_changes)};
    if (change.payload.size <= CHANGE_MAX_BYTES)
        session_send(self->talk, LANE_CONTROL, &change);
    else
        connection_send_objects(self);
}

void editing_settled(void *context, uint64_t asker_id, const log_entry *entry, const world_news *news,
                     const fault *refusal) {
    server *host = context;
    host->start_is_known = false;
    if (refusal) host->packed_objects.size = 0;
    for (size_t i = 0; i < news->ground.count; i++)
        page_cache_invalidate(host->cache, news->ground.items[i], !news->changes_surface, host->now_ms);
    if (refusal || news->object_changes.size) {
        LIST_FOR_EACH (node, &host->connections) {
            connection *each = node->item;
            if (each->pages && refusal) watcher_forget_edit(each->pages, entry->number);
            if (each->pages) tell_of_objects(each, entry->number, news, refusal != NULL);
        }
    }
    if (entry->baseline) {
        reloading_settled(host, asker_id, entry->number, refusal);
        return;
    }
    connection *asker = map_get(&host->by_id, asker_id);
    if (!asker) return; /* left while the edit was being saved */
    if (refusal)
        connection_answer(asker, entry->origin.sequence, STATUS_IO, 0, refusal->text);
    else
        connection_answer(asker, entry->origin.sequence, STATUS_OK, entry->number, (const char *)entry->notes.data);
}
