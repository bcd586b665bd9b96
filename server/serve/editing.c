/* The way of a client's edits: intent, the journal, and the news for everyone. */
#include "serve/source_tasks.h"

#include "base/memory.h"
#include "base/numbers.h"

#include "base/log.h"
#include "mission/mission_change.h"
#include "world/dab_work.h"

#include <string.h>

/* STATUS_MUST_WAIT means that the history is not yet as the edit will need it. */
static status draft_edit(server *host, const uint8_t *author, const message *asked, edit_draft *out, fault *why) {
    world *target = host->desc.served;
    bool takes_back = message_rows[asked->type].sort == SORT_EDIT;
    if (takes_back && journal_pending_concerns(host->edits, author)) return STATUS_MUST_WAIT;
    switch (asked->type) {
    case MESSAGE_BRUSH:
        return intent_brush(target, asked->brush.layer_id, &asked->brush.dab, out, why);
    case MESSAGE_SET:
        return intent_set(target, asked->set.id, asked->set.fields, out, why);
    case MESSAGE_NEW:
        return intent_new(target, asked->new_object.class_name, asked->new_object.name, asked->new_object.fields, out,
                          why);
    case MESSAGE_UNDO:
        return intent_undo(target, author, out, why);
    case MESSAGE_REDO:
        return intent_redo(target, author, out, why);
    case MESSAGE_ROLLBACK: {
        person *known = NULL;
        bool is_known = roster_find(host->people, asked->rollback.user, &known, why) == STATUS_OK;
        return intent_rollback(target, asked->rollback.user, is_known ? known->key.bytes : NULL,
                               asked->rollback.after_edit, out, why);
    }
    case MESSAGE_DELETE:
        return intent_delete(target, asked->delete_object.id, out, why);
    case MESSAGE_GROUP:
        return intent_group(target, asked->group.name, asked->group.member_ids, out, why);
    case MESSAGE_DUPLICATE:
        return intent_duplicate(target, asked->duplicate.id, asked->duplicate.name, out, why);
    default:
        return intent_move(target, asked->move.id, (relation)asked->move.relation, asked->move.other_id, out, why);
    }
}

status editing_submit(connection *self, log_entry *entry, const edit_draft *draft, fault *why) {
    server *host = self->host;
    entry->must_keep_history_limit = self->rights < ROLE_ADMIN;
    if (draft->needs_admin && self->rights < ROLE_ADMIN) return FAIL(why, STATUS_DENIED, "%s", draft->needs_admin);
    if (draft->needs_baking) uploads_bake(self, draft->bake_seed);
    if (draft->needs_baking || (!draft->only_brushwork && host->is_sweeping)) return STATUS_MUST_WAIT;
    entry->effects = buffer_bytes(&draft->effects);
    if (self->rights < ROLE_ADMIN && !draft->only_brushwork)
        TRY(protection_check_appearance(&host->areas, &self->who->key, host->desc.served, entry->effects, why));
    entry->notes = buffer_bytes(&draft->notes);
    edit_story known = entry->story;
    entry->story = draft->story;
    entry->story.step = known.step;
    memcpy(entry->story.name, known.name, sizeof known.name);
    if (!draft->only_brushwork) joining_note_objects_changed(host);
    TRY(journal_submit(host->edits, self->id, entry, why));
    if (draft->needs_admin || entry->story.kind == STORY_ROLLBACK)
        log_line(LOG_INFO, "%s: %s", self->name.text, entry->story.what);
    watcher_note_edit(self->pages, host->desc.served->last_edit, entry->origin.sequence);
    return STATUS_OK;
}

/* STATUS_MUST_WAIT means that another one is under way. */
static status begin_source_task(connection *self, const message *asked, const log_entry *entry, fault *why) {
    server *host = self->host;
    if (asked->type == MESSAGE_RELOAD && !host->desc.source.read)
        return FAIL(why, STATUS_NOT_FOUND,
                    "this server was started on the world file alone; start it on the mission to reload that");
    if (host->reloading || (asked->type == MESSAGE_EXPORT && host->is_exporting)) return STATUS_MUST_WAIT;
    if (asked->type == MESSAGE_RELOAD)
        reloading_begin(host, self, entry, asked->reload);
    else
        exporting_begin(self, asked->request);
    return STATUS_OK;
}

bool editing_try(connection *self, const message *asked) {
    server *host = self->host;
    if (self->is_baking || large_dabs_hold_up(self, asked)) return false;
    if (self->bake_failure) {
        connection_answer(self, asked->request, STATUS_IO, 0, self->bake_failure);
        free(self->bake_failure);
        self->bake_failure = NULL;
        return true;
    }
    log_entry entry = {.time_ms = server_time_ms(host),
                       .origin = {.client_id = self->client_id, .sequence = asked->request},
                       .story.step = MIN(asked->stroke, asked->request)};
    memcpy(entry.story.name, self->name.text, sizeof entry.story.name);
    memcpy(entry.origin.author, session_remote_key(self->talk)->bytes, KEY_BYTES);
    fault why;
    uint64_t earlier = 0;
    status result = journal_recall(host->edits, self->id, &entry.origin, &earlier, &why);
    if (result == STATUS_NOT_FOUND && (asked->type == MESSAGE_RELOAD || asked->type == MESSAGE_EXPORT)) {
        result = begin_source_task(self, asked, &entry, &why);

    } else if (result == STATUS_NOT_FOUND && asked->type == MESSAGE_BRUSH && dab_work_is_slow(&asked->brush.dab)) {
        result = large_dabs_begin(self, asked, &entry, &why);
    } else if (result == STATUS_NOT_FOUND) {
        edit_draft draft = {0};
        result = draft_edit(host, entry.origin.author, asked, &draft, &why);
        if (result == STATUS_OK) result = editing_submit(self, &entry, &draft, &why);
        edit_draft_free(&draft);
    }
    if (result == STATUS_MUST_WAIT) return false;
    if (result != STATUS_OK)
        connection_answer(self, asked->request, result, 0, why.text);
    else if (earlier)
        connection_answer(self, asked->request, STATUS_OK, earlier, "");
    return true;
}

/* Admins may change any ground, or nobody could roll back what a keeper has spoilt. So may the server's own reloads. */
status editing_permits(void *context, uint64_t asker_id, const log_entry *entry, const world_news *news, fault *why) {
    const server *host = context;
    const connection *asker = map_get(&host->by_id, asker_id);
    if (entry->baseline || !asker || asker->rights == ROLE_ADMIN) return STATUS_OK;
    return protection_check(&host->areas, &asker->who->key, news->ground.items, news->ground.count, why);
}

/* A client that joined while an edit was pending got it with the tree. It alone must hear if the edit is taken back,
 * and it alone must not hear of it again if it stands. */
static void tell_of_objects(connection *self, uint64_t edit, const world_news *news, bool refused) {
    bool has_it = edit <= self->joined_at_edit;
    if (refused && has_it) self->joined_at_edit = edit - 1;
    if (has_it != refused || !news->object_changes.size) return;
    self->has_missed_changes |= session_backlog_bytes(self->talk, LANE_CONTROL) > NEWS_MAX_BACKLOG_BYTES;
    if (self->has_missed_changes) return;
    message change = {.type = MESSAGE_CHANGE, .change = {self->trees_sent, buffer_bytes(&news->object_changes)}};
    if (news->object_changes.size <= CHANGE_MAX_BYTES)
        session_send(self->talk, &change);
    else
        joining_send_objects(self);
}

static uint32_t first_inserted(bytes changes) {
    for (wire_reader in = wire_open(changes); wire_has_more(&in);) {
        mission_change change = mission_change_read(&in);
        if (change.kind == CHANGE_INSERT) return change.object_id;
    }
    return 0;
}

void editing_settled(void *context, uint64_t asker_id, const log_entry *entry, const world_news *news,
                     const fault *refusal) {
    server *host = context;
    host->start_is_known = false;
    if (refusal) joining_note_objects_changed(host);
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
        session_send(asker->talk,
                     &(message){MESSAGE_DONE, entry->origin.sequence,
                                .done = {STATUS_OK, entry->number, first_inserted(buffer_bytes(&news->object_changes)),
                                         (const char *)entry->notes.data}});
}
