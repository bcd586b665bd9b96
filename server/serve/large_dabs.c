/* Dabs that would hold everyone up are worked out on a thread of their own, one at a time. */
#include "serve/server_state.h"

#include "base/memory.h"
#include "world/dab_work.h"

typedef struct large_dab {
    job base;
    dab_work *work;
    uint64_t asker_id;
    log_entry entry;
    rect read; /* the samples that it builds on */
} large_dab;

static void run(job *base, void *scratch) {
    (void)scratch;
    dab_work_run(((large_dab *)base)->work);
}

void large_dabs_start(server *host) {
    host->dabber = workers_create(
        &(workers_desc){.thread_count = host->desc.thread_count > 0, .finished = host->desc.wake, .run = run});
}

static void discard(large_dab *done) {
    if (done) dab_work_destroy(done->work);
    free(done);
}

void large_dabs_stop(server *host) {
    discard((large_dab *)workers_await(host->dabber));
    workers_destroy(host->dabber);
}

status large_dabs_begin(connection *asker, const message *asked, const log_entry *entry, fault *why) {
    server *host = asker->host;
    if (host->large_dab) return STATUS_MUST_WAIT;
    dab_work *work = NULL;
    status result = dab_work_begin(host->desc.served, asked->brush.layer_id, &asked->brush.dab, &work, why);
    if (result != STATUS_OK) {
        dab_work_destroy(work);
        return result;
    }
    large_dab *begun = memory_alloc(1, sizeof *begun);
    *begun = (large_dab){.work = work, asker->id, *entry};
    if (brush_reads_ground(asked->brush.dab.tool)) begun->read = brush_dab_samples(&asked->brush.dab);
    host->large_dab = begun;
    workers_submit(host->dabber, &begun->base);
    return STATUS_OK;
}

/* Any other edit leaves the same ground as if it had come just after the large dab. But two that each flatten the same
 * ground would both make the whole change. */
bool large_dabs_hold_up(const connection *asker, const message *edit) {
    const large_dab *running = asker->host->large_dab;
    if (!running || running->asker_id == asker->id) return running;
    return edit->type == MESSAGE_BRUSH &&
           (brush_reads_ground(edit->brush.dab.tool) || edit->brush.dab.tool == BRUSH_ERASE) &&
           !rect_is_empty(rect_intersection(running->read, brush_dab_samples(&edit->brush.dab)));
}

static void submit(connection *asker, large_dab *done) {
    server *host = asker->host;
    edit_draft draft = {0};
    fault why;
    status result = asker->rights >= ROLE_EDITOR ? dab_work_finish(host->desc.served, done->work, &draft, &why)
                                                 : FAIL(&why, STATUS_DENIED, "you are no longer an editor");
    dab_work_destroy(done->work); /* or the pages that it holds would be copied */
    done->work = NULL;
    if (result == STATUS_OK) result = editing_submit(asker, &done->entry, &draft, &why);
    if (result != STATUS_OK) connection_answer(asker, done->entry.origin.sequence, result, 0, why.text);
    edit_draft_free(&draft);

    list_append(&host->connections, &asker->node, asker); /* others who wait for the thread come first */
}

/* A dab may have to give its layer a new plane, and no object may change during a sweep. */
void large_dabs_tick(server *host) {
    large_dab *done = host->large_dab && !host->is_sweeping ? (large_dab *)workers_collect(host->dabber) : NULL;
    if (!done) return;
    connection *asker = map_get(&host->by_id, done->asker_id);
    if (asker && !asker->dismissal) submit(asker, done);
    discard(done);
    host->large_dab = NULL;
}
