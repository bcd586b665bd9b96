#include "serve/dispatcher.h"

#include "base/memory.h"
#include "serve/lookups.h"

enum { DIRECTORY_TICK_MS = 250 };

typedef enum load_kind { LOAD_EDITS, LOAD_UPLOADS, LOAD_QUERIES, LOAD_KIND_COUNT } load_kind;

struct dispatcher {
    dispatcher_desc desc;
    protection areas;
    authority *edits;
    directory *people;
    workers *directory_thread, *reader_thread;
    size_t load[LOAD_KIND_COUNT];
    answered_query *lent;
    uint64_t now_ms, directory_due_ms;
    int64_t time_of_day_ms;
};

static void run_query(job *work, void *scratch) {
    (void)scratch;
    answered_query *asked = (answered_query *)work;
    const dispatcher *self = asked->owner;
    double since_s = self->desc.work_clock ? self->desc.work_clock() : 0;
    if (directory_answers(asked->work.from.asked.type))
        directory_answer(self->people, &asked->work);
    else
        lookups_answer(self->edits, &asked->work);
    if (self->desc.work_clock) asked->work_s = self->desc.work_clock() - since_s;
}

dispatcher *dispatcher_create(const dispatcher_desc *desc, fault *why) {
    dispatcher *self = memory_alloc(1, sizeof *self);
    self->desc = *desc;
    self->desc.edits.areas = self->desc.people.areas = &self->areas;
    workers_desc pool = {desc->edits.threaded, desc->edits.has_outcomes, .run = run_query};
    self->directory_thread = workers_create(&pool);
    self->reader_thread = workers_create(&pool);
    if (directory_load(&self->desc.people, &self->people, why) == STATUS_OK &&
        protection_load(&self->areas, desc->people.file, why) == STATUS_OK) {
        self->edits = authority_create(&self->desc.edits);
        return self;
    }
    fault_prefix(why, "cannot read who may do what: ");
    dispatcher_destroy(self);
    return NULL;
}

static void free_query(job *work) {
    query *done = (query *)work;
    if (!done) return;
    snapshot_release(&done->committed);
    buffer_free(&done->storage);
    buffer_free(&done->reply);
    free(done);
}

static void stop_thread(workers **pool) {
    if (!*pool) return;
    for (job *done; (done = workers_await(*pool));) free_query(done);
    workers_destroy(*pool);
    *pool = NULL;
}

outcome_list dispatcher_stop_edits(dispatcher *self) {
    stop_thread(&self->reader_thread); /* it reads the authority's exports */
    outcome_list last = authority_destroy(self->edits);
    self->edits = NULL;
    return last;
}

void dispatcher_destroy(dispatcher *self) {
    stop_thread(&self->reader_thread);
    stop_thread(&self->directory_thread);
    free_query((job *)self->lent);
    directory_destroy(self->people);
    protection_free(&self->areas);
    free(self);
}

static load_kind load_of(message_type type) {
    if (type == MESSAGE_UPLOAD) return LOAD_UPLOADS;
    return message_is_edit(type) || message_rows[type].sort == SORT_TASK ? LOAD_EDITS : LOAD_QUERIES;
}

bool dispatcher_has_room(const dispatcher *self, message_type type) {
    static const size_t most[LOAD_KIND_COUNT] = {SERVER_MAX_SUBMITTED_EDITS, SERVER_MAX_SUBMITTED_PARTS,
                                                 SERVER_MAX_QUERIES};
    return self->load[load_of(type)] < most[load_of(type)];
}

void dispatcher_submit(dispatcher *self, const intent *asked) {
    self->load[load_of(asked->asked.type)] += asked->asker != 0;
    authority_submit(self->edits, asked);
}

void dispatcher_query(dispatcher *self, const intent *asked, bool has_seat) {
    bool is_about_people = directory_answers(asked->asked.type);
    answered_query *made = memory_alloc(1, sizeof *made);
    *made = (answered_query){{.now_ms = self->now_ms, self->time_of_day_ms, has_seat}, .owner = self};
    intent_copy(asked, &made->work.from, &made->work.storage);
    if (!is_about_people) made->work.committed = snapshot_retain(self->desc.committed);
    self->load[LOAD_QUERIES]++;
    workers_submit(is_about_people ? self->directory_thread : self->reader_thread, &made->work.base);
}

void dispatcher_note_departure(dispatcher *self, const client_key *client, departure how) {
    if (self->edits) authority_note_departure(self->edits, client, how);
}

outcome_list dispatcher_tick(dispatcher *self, uint64_t now_ms, int64_t time_of_day_ms) {
    self->now_ms = now_ms;
    self->time_of_day_ms = time_of_day_ms;
    if (now_ms >= self->directory_due_ms && dispatcher_has_room(self, MESSAGE_SYNC)) {
        self->directory_due_ms = now_ms + DIRECTORY_TICK_MS;
        dispatcher_query(self, &(intent){.asked.type = MESSAGE_SYNC}, false);
    }
    outcome_list outcomes = authority_tick(self->edits, now_ms, time_of_day_ms);
    for (const outcome *each = outcomes.first; each; each = each->next)
        self->load[load_of(each->type)] -= each->asker != 0;
    return outcomes;
}

answered_query *dispatcher_next_answer(dispatcher *self) {
    free_query((job *)self->lent);
    job *done = workers_collect(self->directory_thread);
    if (!done) done = workers_collect(self->reader_thread);
    self->load[LOAD_QUERIES] -= done != NULL;
    return self->lent = (answered_query *)done;
}

authority_counters dispatcher_get_counters(const dispatcher *self) {
    return authority_get_counters(self->edits);
}
