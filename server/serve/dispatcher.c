#include "serve/dispatcher.h"

#include "base/memory.h"
#include "serve/lookups.h"

enum { DIRECTORY_TICK_MS = 250 };

/* A sample keeps its snapshot alive, which may be a whole copy of the objects. So further ones wait without one. */
enum { MAX_RUNNING_SAMPLES = 4 };

typedef enum load_kind { LOAD_EDITS, LOAD_UPLOADS, LOAD_QUERIES, LOAD_KIND_COUNT } load_kind;

struct dispatcher {
    dispatcher_desc desc;
    protection areas;
    authority *edits;
    directory *people;
    workers *directory_thread, *reader_thread;
    size_t load[LOAD_KIND_COUNT];
    list waiting_samples;
    size_t running_samples;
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
    while (self->waiting_samples.count) free_query(list_take(&self->waiting_samples));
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

static void start_samples(dispatcher *self) {
    for (; self->running_samples < MAX_RUNNING_SAMPLES && self->waiting_samples.count; self->running_samples++) {
        query *next = list_take(&self->waiting_samples);
        next->committed = snapshot_retain(self->desc.committed);
        workers_submit(self->reader_thread, &next->base);
    }
}

void dispatcher_query(dispatcher *self, const intent *asked, bool has_seat) {
    message_type type = asked->asked.type;
    answered_query *made = memory_alloc(1, sizeof *made);
    *made = (answered_query){{.now_ms = self->now_ms, self->time_of_day_ms, has_seat}, .owner = self};
    intent_copy(asked, &made->work.from, &made->work.storage);
    made->work.committed.file = self->desc.committed->file;
    self->load[LOAD_QUERIES]++;
    if (type == MESSAGE_SAMPLE)
        list_append(&self->waiting_samples, &made->work.base.node, made);
    else
        workers_submit(directory_answers(type) ? self->directory_thread : self->reader_thread, &made->work.base);
    start_samples(self);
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
    self->running_samples -= done && ((query *)done)->from.asked.type == MESSAGE_SAMPLE;
    start_samples(self);
    return self->lent = (answered_query *)done;
}

authority_counters dispatcher_get_counters(const dispatcher *self) {
    return authority_get_counters(self->edits);
}
