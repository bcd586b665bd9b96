/* Hands edits and uploads to the authority, and passes on what comes of them. */
#include "serve/server_state.h"

#include <string.h>

static client_key client_of(const connection *self) {
    return (client_key){self->who->key, self->client_id};
}

static void submit(connection *self, const message *asked) {
    intent made = {self->id, client_of(self), .rights = self->rights, .asked = *asked};
    memcpy(made.name, self->name.text, sizeof made.name);
    person *known = NULL;
    made.has_subject = asked->type == MESSAGE_ROLLBACK &&
                       roster_find(self->host->people, asked->rollback.user, &known, &(fault){{0}}) == STATUS_OK;
    if (made.has_subject) made.subject = known->key;
    authority_submit(self->host->edits, &made);
}

bool editing_try(connection *self, const message *asked) {
    if (self->edits_submitted == CONNECTION_MAX_SUBMITTED_EDITS) return false;
    self->edits_submitted++;
    submit(self, asked);
    return true;
}

status editing_take_upload(connection *self, const message *part, fault *why) {
    if (!part->request) return FAIL(why, STATUS_MALFORMED, "requests count from 1");
    /* A client that gives one upload up may start the next before the first has drained. */
    if (++self->parts_submitted > 4 * UPLOAD_MAX_PARTS_IN_FLIGHT)
        return FAIL(why, STATUS_LIMIT, "it uploads without waiting for answers");
    submit(self, part);
    return STATUS_OK;
}

void editing_note_departure(const connection *self, departure how) {
    client_key client = client_of(self);
    if (self->host->edits) authority_note_departure(self->host->edits, &client, how);
}

void server_reload(server *self) {
    authority_submit(self->edits, &(intent){.name = "server", ROLE_ADMIN, .asked.type = MESSAGE_RELOAD});
}

/* A tree that was sent has all edits of its commit. */
static void tell_of_objects(connection *self, const outcome *done) {
    bytes changes = buffer_bytes(&done->news.object_changes);
    if (done->edit <= self->joined_at_edit) return;
    self->has_missed_changes |= session_backlog_bytes(self->talk, LANE_CONTROL) > NEWS_MAX_BACKLOG_BYTES;
    if (self->has_missed_changes) return;
    if (changes.size <= CHANGE_MAX_BYTES)
        session_send(self->talk, &(message){.type = MESSAGE_CHANGE, .change = {self->trees_sent, changes}});
    else
        joining_send_objects(self);
}

static void announce(server *host, const outcome *done) {
    if (done->committed.tree != host->committed.tree) joining_note_objects_changed(host);
    snapshot_assign(&host->committed, &done->committed);
    host->start_is_known = false;
    for (size_t i = 0; i < done->news.ground.count; i++)
        page_cache_invalidate(host->cache, done->news.ground.items[i], !done->news.changes_surface, host->now_ms);
    for (list_node *node = done->news.object_changes.size ? host->connections.first : NULL; node; node = node->next) {
        if (((connection *)node->item)->pages) tell_of_objects(node->item, done);
    }
}

static void answer(connection *asker, outcome *done) {
    --*(done->type == MESSAGE_UPLOAD ? &asker->parts_submitted : &asker->edits_submitted);
    if (done->committed.file) watcher_note_edit(asker->pages, done->edit, done->request);
    if (done->result != STATUS_OK)
        connection_answer(asker, done->request, done->result, 0, buffer_text(&done->text));
    else if (done->type == MESSAGE_EXPORT)
        connection_answer_with_data(asker, done->request, buffer_bytes(&done->data));
    else
        session_send(asker->talk,
                     &(message){MESSAGE_DONE, done->request,
                                .done = {STATUS_OK, done->edit, done->object_id, buffer_text(&done->text)}});
}

void editing_pass_on(server *host, outcome_list outcomes) {
    for (outcome *each = outcomes.first; each; each = each->next) {
        if (each->committed.file) announce(host, each);
        connection *asker = map_get(&host->by_id, each->asker);
        if (asker) answer(asker, each); /* or it has left meanwhile */
    }
    outcome_list_free(&outcomes);
}
