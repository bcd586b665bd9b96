#include "serve/importer.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/workers.h"
#include "store/asset_store.h"
#include "world/asset_upload.h"
#include "world/bake.h"

#include <stdatomic.h>

struct importer {
    importer_desc desc;
    workers *worker;
    list jobs;   /* not yet collected */
    map uploads; /* by asker; only the worker touches it */
};

typedef struct import_job {
    job base;
    importer *owner;
    list_node of_jobs;
    atomic_bool is_abandoned;
    upload_part part;
    buffer payload;
    uint32_t seed;
    bool sweeps_all;
    import_call call;
    import_outcome outcome;
} import_job;

static status check_memory(const importer *self, bytes description, fault *why) {
    size_t needed = asset_upload_foresee_bytes(description), cursor = 0;
    if (needed > UPLOAD_MAX_MEMORY_BYTES) return FAIL(why, STATUS_LIMIT, "the file is too wide to upload; split it");
    for (const asset_upload *each; (each = map_next(&self->uploads, &cursor));)
        needed += asset_upload_memory_bytes(each);
    if (needed <= UPLOAD_MAX_MEMORY_BYTES) return STATUS_OK;
    return FAIL(why, STATUS_LIMIT, "too many large uploads are under way; try again when one has ended");
}

static status take_part(importer *self, import_job *work) {
    import_outcome *outcome = &work->outcome;
    asset_upload *upload = map_remove(&self->uploads, outcome->asker);
    status result = STATUS_OK;
    if (work->part != UPLOAD_BLOCK) {
        asset_upload_destroy(upload);
        upload = NULL;
    }
    if (work->part == UPLOAD_DESCRIPTION) {
        result = check_memory(self, buffer_bytes(&work->payload), &outcome->why);
        if (result == STATUS_OK)
            result = asset_upload_begin(self->desc.file, buffer_bytes(&work->payload), &upload, &outcome->why);
    } else if (work->part == UPLOAD_BLOCK) {
        result = upload
                     ? asset_upload_add_block(upload, buffer_bytes(&work->payload), &outcome->finished, &outcome->why)
                     : FAIL(&outcome->why, STATUS_INVALID, "no upload is under way");
    }
    if (upload && result == STATUS_OK && !asset_hash_is_set(&outcome->finished))
        map_put(&self->uploads, outcome->asker, upload);
    else
        asset_upload_destroy(upload);
    return result;
}

static void run(job *base, void *scratch) {
    (void)scratch;
    import_job *work = (import_job *)base;
    import_outcome *outcome = &work->outcome;
    store *file = work->owner->desc.file;
    if (work->is_abandoned)
        outcome->result = FAIL(&outcome->why, STATUS_CANCELLED, "it was given up");
    else if (outcome->task == IMPORT_UPLOAD)
        outcome->result = take_part(work->owner, work);
    else if (outcome->task == IMPORT_BAKE)
        outcome->result = bake_run(file, work->seed, &outcome->why);
    else if (outcome->task == IMPORT_SWEEP)
        outcome->result = (work->sweeps_all ? asset_store_sweep : asset_store_release)(file, &outcome->why);
    else
        work->call.run(work->call.context);
}

importer *importer_create(const importer_desc *desc) {
    importer *self = memory_alloc(1, sizeof *self);
    self->desc = *desc;
    self->worker = workers_create(&(workers_desc){.thread_count = desc->threaded, .finished = desc->wake, .run = run});
    return self;
}

static void free_job(job *done) {
    list_remove(&((import_job *)done)->of_jobs);
    buffer_free(&((import_job *)done)->payload);
    free(done);
}

static void destroy_upload(void *upload) {
    asset_upload_destroy(upload);
}

void importer_destroy(importer *self) {
    for (job *done; (done = workers_await(self->worker)); free_job(done)) {
        const import_call *call = &((import_job *)done)->call;
        if (call->finish) call->finish(call->context, true);
    }
    workers_destroy(self->worker);
    map_free(&self->uploads, destroy_upload);
    asset_store_sweep(self->desc.file, &(fault){{0}}); /* what this misses goes at the next start */
    free(self);
}

static import_job *create_job(importer *self, import_task task, uint64_t asker) {
    import_job *work = memory_alloc(1, sizeof *work);
    work->owner = self;
    list_append(&self->jobs, &work->of_jobs, work);
    work->outcome.task = task;
    work->outcome.asker = asker;
    return work;
}

void importer_upload(importer *self, uint64_t asker, const message *part) {
    import_job *work = create_job(self, IMPORT_UPLOAD, asker);
    work->outcome.request = part->request;
    work->part = part->upload.part;
    buffer_append(&work->payload, part->upload.content.data, part->upload.content.size);
    workers_submit(self->worker, &work->base);
}

void importer_bake(importer *self, uint64_t asker, uint32_t seed) {
    import_job *work = create_job(self, IMPORT_BAKE, asker);
    work->seed = seed;
    workers_submit(self->worker, &work->base);
}

void importer_abandon(importer *self, uint64_t asker) {
    LIST_FOR_EACH (node, &self->jobs) {
        import_job *work = node->item;
        if (work->outcome.asker == asker) work->is_abandoned = true;
    }
    importer_upload(self, asker, &(message){.upload.part = UPLOAD_CANCEL});
}

bool importer_is_idle(const importer *self) {
    return !self->jobs.count;
}

void importer_call(importer *self, import_call call) {
    import_job *work = create_job(self, IMPORT_CALL, 0);
    work->call = call;
    workers_submit(self->worker, &work->base);
}

void importer_sweep(importer *self, bool also_unclaimed) {
    import_job *work = create_job(self, IMPORT_SWEEP, 0);
    work->sweeps_all = also_unclaimed;
    workers_submit(self->worker, &work->base);
}

void importer_tick(importer *self) {
    for (job *done; (done = workers_collect(self->worker)); free_job(done)) {
        const import_job *work = (import_job *)done;
        if (work->call.finish)
            work->call.finish(work->call.context, false);
        else
            self->desc.done(self->desc.context, &work->outcome);
    }
}
