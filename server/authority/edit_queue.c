#include "authority/edit_queue.h"

#include "authority/edit.h"
#include "base/log.h"
#include "base/memory.h"
#include "history/journal.h"
#include "mission/mission_change.h"

#include <inttypes.h>
#include <string.h>

enum {
    EDITOR_THREADS = 2,
    EDITS_PER_TICK = 64,          /* so that commits and answers go on beside a flood */
    QUICK_CATCH_UP_COST = 200000, /* samples; more goes back to a worker */
    MAX_CATCH_UPS = 4
};

typedef struct client_queue {
    list_node of_busy;
    list edits; /* that are not being committed yet */
    bool has_left;
    uint64_t stroke, step; /* its latest stroke, and the part of that which is one step to undo */
    size_t step_bytes;
} client_queue;

struct edit_queue {
    authority_desc desc;
    export_cache *exports;
    outcome_list *outcomes;
    journal *edits;
    world *cursor;
    workers *editors, *preparer;
    map queues;
    list busy_queues;
    list working, committing;
    list confirmed; /* as long as an edit that is being worked out has missed them */
    size_t confirmed_bytes;
    list lockers; /* the oldest lock first */
    const edit *source_user;
    size_t asset_user_count;
    int64_t time_ms;
    bool is_sweeping;
    edit_queue_status status;
};

static void run_job(job *work, void *cursor) {
    edit_run((edit *)work, cursor);
}

static void *create_cursor(void) {
    return world_fork(NULL);
}

static void destroy_cursor(void *cursor) {
    world_close(cursor);
}

static client_queue *queue_of(const edit_queue *self, const client_key *client) {
    return map_get(&self->queues, client_key_hash(client));
}

static void drop_queue_if_idle(edit_queue *self, const client_key *client) {
    client_queue *queue = queue_of(self, client);
    if (queue->edits.count) return;
    list_remove(&queue->of_busy);
    if (queue->has_left) free(map_remove(&self->queues, client_key_hash(client)));
}

static void leave_queue(edit_queue *self, edit *going) {
    if (!going->of_client.owner) return;
    list_remove(&going->of_client);
    drop_queue_if_idle(self, &going->asked.client);
    list_remove(&going->of_lockers);
}

static uint32_t first_inserted(bytes changes) {
    for (wire_reader in = wire_open(changes); wire_has_more(&in);) {
        mission_change change = mission_change_read(&in);
        if (change.kind == CHANGE_INSERT) return change.object_id;
    }
    return 0;
}

/* The end of its way, but for being kept among the confirmed. */
static outcome *answer(edit_queue *self, edit *done, status result) {
    message_type type = done->asked.asked.type;
    leave_queue(self, done);
    self->asset_user_count -= type != MESSAGE_BRUSH;
    if (self->source_user == done) self->source_user = NULL, self->status.has_released_assets = true;
    if (type == MESSAGE_RELOAD && result != STATUS_OK)
        log_line(LOG_WARNING, "%s; the world has its own copy, and stays as it is", done->why.text);
    else if (type == MESSAGE_RELOAD && done->state == EDIT_COMMITTING)
        log_line(LOG_INFO, "applied the source's changes as edit %" PRIu64, done->number);
    outcome *told = outcome_list_add(self->outcomes, &done->asked, result,
                                     result == STATUS_OK ? buffer_text(&done->tried.draft.notes) : done->why.text);
    told->edit = result == STATUS_OK ? done->number : 0;
    return told;
}

static void finish(edit_queue *self, edit *done, status result) {
    outcome *told = answer(self, done, result);
    if (done->spool && result == STATUS_OK) {
        export_cache_put(self->exports, client_key_hash(&done->asked.client), done->spool);
        told->data = done->exported;
        done->spool = NULL, done->exported = (buffer){0};
    }
    edit_destroy(done);
}

static size_t weight_of(const edit *kept) {
    return sizeof *kept + kept->tried.draft.effects.capacity + kept->asked_storage.capacity;
}

static void note_settled(void *context, const fault *refusal) {
    edit_queue *self = context;
    edit *settled = list_first(&self->committing);
    if (refusal) {
        settled->why = *refusal;
        finish(self, settled, STATUS_IO);
        return;
    }
    outcome *told = answer(self, settled, STATUS_OK);
    told->committed = snapshot_retain(journal_committed(self->edits));
    told->news = settled->tried.news;
    told->object_id = first_inserted(buffer_bytes(&told->news.object_changes));
    settled->tried.news = (world_news){0};
    settled->state = EDIT_CONFIRMED;
    list_append(&self->confirmed, &settled->of_state, settled);
    self->confirmed_bytes += weight_of(settled);
}

static void note_trimmed(void *context) {
    ((edit_queue *)context)->status.has_released_assets = true;
}

edit_queue *edit_queue_create(const authority_desc *desc, export_cache *exports, outcome_list *outcomes, waker *wake) {
    edit_queue *self = memory_alloc(1, sizeof *self);
    *self = (edit_queue){*desc, exports, outcomes, .cursor = world_fork(NULL), .queues.salt = desc->salt};
    if (!desc->step_max_bytes) self->desc.step_max_bytes = STEP_MAX_BYTES;
    self->edits = journal_create(&(journal_desc){desc->target, desc->threaded, wake, note_settled, note_trimmed, self});
    self->editors = workers_create(
        &(workers_desc){desc->threaded ? EDITOR_THREADS : 0, wake, run_job, create_cursor, destroy_cursor});
    self->preparer = workers_create(&(workers_desc){desc->threaded, wake, .run = run_job});
    return self;
}

static void free_queue(void *item) {
    client_queue *queue = item;
    while (queue->edits.count) edit_destroy(list_first(&queue->edits));
    free(queue);
}

void edit_queue_destroy(edit_queue *self) {
    while (workers_await(self->editors) || workers_await(self->preparer)) continue;
    workers_destroy(self->editors);
    workers_destroy(self->preparer);
    journal_destroy(self->edits);
    map_free(&self->queues, free_queue);
    while (self->confirmed.count) edit_destroy(list_first(&self->confirmed));
    world_close(self->cursor);
    free(self);
}

void edit_queue_push(edit_queue *self, const intent *asked) {
    client_queue *queue = map_get_or_add(&self->queues, client_key_hash(&asked->client), sizeof *queue);
    if (!asked->asker && (queue->edits.count || self->source_user)) return;
    edit *pushed = edit_create(asked, self->desc.source);
    queue->has_left = false;
    list_append(&queue->edits, &pushed->of_client, pushed);
    if (!queue->of_busy.owner) list_append(&self->busy_queues, &queue->of_busy, queue);
    self->asset_user_count += asked->asked.type != MESSAGE_BRUSH;
}

void edit_queue_withdraw(edit_queue *self, const client_key *client) {
    client_queue *queue = queue_of(self, client);
    for (list_node *node = queue ? queue->edits.first : NULL; node; node = node->next)
        ((edit *)node->item)->is_withdrawn = true;
}

void edit_queue_note_leaving(edit_queue *self, const client_key *client) {
    client_queue *queue = queue_of(self, client);
    if (!queue) return;
    queue->has_left = true;
    drop_queue_if_idle(self, client);
}

/* Only an older lock holds a locker back, so that none can wait for another in a circle. */
static bool is_held_back(const edit_queue *self, const edit *waiting) {
    for (const list_node *node = self->lockers.first; node && node->item != waiting; node = node->next) {
        if (footprint_meets(&((const edit *)node->item)->lock, &waiting->written)) return true;
    }
    return self->is_sweeping && waiting->written.aspects & ASPECT_OBJECTS;
}

static void take_lock(edit_queue *self, edit *locker) {
    if (!locker->of_lockers.owner) list_append(&self->lockers, &locker->of_lockers, locker);
}

/* Admins may change any ground, or nobody could roll back what a keeper has spoilt. */
static status check_rights(const edit_queue *self, edit *worked) {
    const world_news *news = &worked->tried.news;
    if (worked->asked.rights == ROLE_ADMIN) return STATUS_OK;
    if (news->changes_history_limit)
        return FAIL(&worked->why, STATUS_DENIED, "that would change Ground.historyMegabytes, which needs an admin");
    return protection_check_edit(self->desc.areas, &worked->asked.client.person, &self->desc.target->now,
                                 &worked->reached, news, &worked->why);
}

/* An undo is one row of the log, so a stroke that grows too large for that goes on as a new step. */
static uint64_t choose_step(const edit_queue *self, const edit *worked) {
    const message *asked = &worked->asked.asked;
    client_queue *queue = queue_of(self, &worked->asked.client);
    uint64_t stroke = MIN(asked->stroke, asked->request);
    if (!stroke) return 0;
    if (stroke != queue->stroke || queue->step_bytes >= self->desc.step_max_bytes) {
        queue->step = stroke != queue->stroke ? stroke : asked->request;
        queue->stroke = stroke;
        queue->step_bytes = 0;
    }
    queue->step_bytes += worked->tried.draft.effects.size;
    return queue->step;
}

static edit_origin origin_of(const edit_queue *self, const intent *asked) {
    edit_origin origin = {.client_id = asked->client.client_id,
                          .sequence = asked->asker ? asked->asked.request : self->desc.target->now.last_edit};
    memcpy(origin.author, asked->client.person.bytes, KEY_BYTES);
    return origin;
}

static void requeue(edit *again) {
    list_remove(&again->of_state);
    edit_forget_attempt(again);
    again->state = EDIT_QUEUED;
}

/* `reached` has all edits so far, and this one. */
static void commit(edit_queue *self, edit *worked) {
    const edit_draft *draft = &worked->tried.draft;
    log_entry entry = {.time_ms = self->time_ms,
                       origin_of(self, &worked->asked),
                       buffer_bytes(&draft->effects),
                       .story = draft->story};
    entry.story.step = choose_step(self, worked);
    memcpy(entry.story.name, worked->asked.name, sizeof entry.story.name);
    if (worked->asked.asked.type == MESSAGE_RELOAD) entry.baseline = &worked->baseline.stored;
    status result = check_rights(self, worked);
    if (result == STATUS_OK)
        result = journal_append(self->edits, &entry, &worked->reached, &worked->tried.news, &worked->why);
    if (result != STATUS_OK) {
        finish(self, worked, result);
        return;
    }
    if (draft->needs_admin || entry.story.kind == STORY_ROLLBACK)
        log_line(LOG_INFO, "%s: %s", entry.story.name, entry.story.what);
    worked->number = worked->reached.last_edit;
    worked->state = EDIT_COMMITTING;
    snapshot_release(&worked->reached);
    leave_queue(self, worked);
    list_append(&self->committing, &worked->of_state, worked);
}

static void start_job(edit_queue *self, edit *started) {
    started->state = EDIT_WORKING;
    list_append(&self->working, &started->of_state, started);
    workers_submit(started->task == TASK_PREPARE ? self->preparer : self->editors, &started->base);
}

/* Adds those of the list that it has missed. False if one of them wrote what it read. */
static bool gather_missed(edit *worked, const list *others, uint64_t *cost) {
    LIST_FOR_EACH (node, others) {
        const edit *other = node->item;
        if (other->number <= worked->tried.base_edit) continue;
        if (footprint_meets(&worked->tried.read, &other->written)) return false;
        ARRAY_PUSH(&worked->missed, buffer_bytes(&other->tried.draft.effects));
        *cost += other->tried.cost;
    }
    return true;
}

/* A worker gets only confirmed edits to catch up with, since the others may yet be refused. */
static void catch_up_and_commit(edit_queue *self, edit *worked) {
    uint64_t cost = 0;
    worked->missed.count = 0;
    worked->task = TASK_CATCH_UP;
    bool holds = gather_missed(worked, &self->confirmed, &cost);
    if (holds && cost > QUICK_CATCH_UP_COST && worked->tried.catch_up_count < MAX_CATCH_UPS) {
        start_job(self, worked);
    } else if (holds && gather_missed(worked, &self->committing, &cost)) {
        edit_run(worked, self->cursor);
        if (worked->result == STATUS_OK)
            commit(self, worked);
        else
            finish(self, worked, worked->result);
    } else {
        footprint_add_read(&worked->lock, &worked->tried.draft, &worked->written);
        take_lock(self, worked);
        requeue(worked);
    }
}

static status refuse_withdrawn(edit *withdrawn) {
    return FAIL(&withdrawn->why, STATUS_DENIED, "your role has changed, and the edit was not made");
}

static void take_result(edit_queue *self, edit *worked) {
    self->status.has_made_assets |= worked->task == TASK_PREPARE;
    if (worked->is_withdrawn) worked->result = refuse_withdrawn(worked);
    if (worked->result != STATUS_OK || edit_needs_no_commit(worked))
        finish(self, worked, worked->result);
    else if (worked->task == TASK_PREPARE || is_held_back(self, worked))
        requeue(worked);
    else if (worked->tried.draft.needs_baking)
        worked->task = TASK_PREPARE;
    else
        catch_up_and_commit(self, worked);
}

/* True if it has been sent before, and so needs no more than its answer. One that was refused or changed nothing has
 * left no trace, but must not act after the client's later edits. */
static bool answer_again(edit_queue *self, edit *sent) {
    bool is_overtaken = false;
    LIST_FOR_EACH (node, &self->committing) {
        intent *earlier = &((edit *)node->item)->asked;
        if (memcmp(&earlier->client, &sent->asked.client, sizeof earlier->client) != 0) continue;
        is_overtaken |= earlier->asked.request > sent->asked.asked.request;
        if (earlier->asked.request != sent->asked.asked.request) continue;
        uint64_t old_asker = earlier->asker;
        earlier->asker = sent->asked.asker;
        sent->asked.asker = old_asker;
        finish(self, sent, FAIL(&sent->why, STATUS_NETWORK, "the edit has been sent again"));
        return true;
    }
    edit_origin origin = origin_of(self, &sent->asked);
    status found = edit_log_find(self->desc.target->now.file, &origin, &sent->number, &sent->why);
    if (found == STATUS_OK && !sent->number) is_overtaken = true, found = STATUS_NOT_FOUND;
    if (found == STATUS_NOT_FOUND && is_overtaken && message_is_edit(sent->asked.asked.type))
        found = FAIL(&sent->why, STATUS_NETWORK, "the edit was not made, and a break has lost the reason");
    if (found != STATUS_NOT_FOUND) finish(self, sent, found);
    return found != STATUS_NOT_FOUND;
}

/* A worker starts from the committed snapshot, which must have the client's own edits and all that its lock guards. A
 * person gets one worker at a time. */
static bool may_go_to_worker(const edit_queue *self, const edit *next) {
    LIST_FOR_EACH (node, &self->committing) {
        const edit *other = node->item;
        if (client_key_hash(&other->asked.client) == client_key_hash(&next->asked.client) ||
            footprint_meets(&next->lock, &other->written))
            return false;
    }
    size_t busy_editors = 0;
    LIST_FOR_EACH (node, &self->working) {
        const edit *other = node->item;
        if ((other->task == TASK_PREPARE) != (next->task == TASK_PREPARE)) continue;
        if (public_key_equals(&other->asked.client.person, &next->asked.client.person)) return false;
        busy_editors++;
    }
    return next->task == TASK_PREPARE ? !self->is_sweeping : busy_editors < EDITOR_THREADS;
}

/* A merge is made once, and names the number of its own edit. So it waits to have the oldest lock, and locks all. */
static bool may_use_source(edit_queue *self, edit *next) {
    if (!self->source_user) self->source_user = next;
    if (self->source_user != next || next->task == TASK_PREPARE) return self->source_user == next;
    if (!next->of_lockers.owner && self->lockers.count) return false;
    next->lock.aspects = ASPECT_ORDER;
    take_lock(self, next);
    return true;
}

/* False if it has to wait. */
static bool advance(edit_queue *self, edit *next) {
    if (next->state != EDIT_QUEUED) return false;
    if (next->is_withdrawn) return finish(self, next, refuse_withdrawn(next)), true;
    if (!next->is_begun && next->asked.asker && answer_again(self, next)) return true;
    next->is_begun = true;
    if (!journal_has_room(self->edits) || self->confirmed_bytes > SERVER_MAX_MISSED_BYTES || is_held_back(self, next))
        return false;
    if (edit_uses_source(next) && !may_use_source(self, next)) return false;
    if (next->task == TASK_PREPARE || edit_is_slow(next, &self->desc.target->now)) {
        if (!may_go_to_worker(self, next)) return false;
        snapshot_assign(&next->reached, journal_committed(self->edits));
        next->started_after = next->reached.last_edit;
        start_job(self, next);
        return true;
    }
    snapshot_assign(&next->reached, &self->desc.target->now);
    edit_run(next, self->cursor);
    take_result(self, next);
    return true;
}

static bool take_turns(edit_queue *self) {
    size_t advanced = 0;
    for (size_t waiting = 0; waiting < self->busy_queues.count && advanced < EDITS_PER_TICK;) {
        client_queue *queue = list_first(&self->busy_queues);
        list_append(&self->busy_queues, &queue->of_busy, queue);
        bool has_advanced = advance(self, list_first(&queue->edits));
        advanced += has_advanced;
        waiting = has_advanced ? 0 : waiting + 1;
    }
    return advanced == EDITS_PER_TICK;
}

static void forget_confirmed(edit_queue *self) {
    uint64_t oldest_base = UINT64_MAX;
    LIST_FOR_EACH (node, &self->working) {
        const edit *each = node->item;
        if (each->task != TASK_PREPARE) oldest_base = MIN(oldest_base, each->started_after);
    }
    for (edit *oldest; (oldest = list_first(&self->confirmed)) && oldest->number <= oldest_base;) {
        self->confirmed_bytes -= weight_of(oldest);
        edit_destroy(oldest);
    }
}

bool edit_queue_tick(edit_queue *self, int64_t time_ms, bool is_sweeping) {
    self->time_ms = time_ms;
    self->is_sweeping = is_sweeping;
    journal_tick(self->edits);
    for (job *done; (done = workers_collect(self->editors)) || (done = workers_collect(self->preparer));)
        take_result(self, (edit *)done);
    bool has_more = take_turns(self);
    journal_tick(self->edits);
    has_more |= self->confirmed_bytes > SERVER_MAX_MISSED_BYTES && !self->working.count; /* those that waited */
    forget_confirmed(self);
    return has_more;
}

edit_queue_status edit_queue_take_status(edit_queue *self) {
    edit_queue_status now = self->status;
    self->status = (edit_queue_status){0};
    now.counters = (authority_counters){self->committing.count, journal_is_failing(self->edits)};
    now.may_name_assets = self->asset_user_count;
    return now;
}
