#include "authority/uploads.h"

#include "base/bounds.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/workers.h"
#include "history/asset_upload.h"
#include "store/asset_store.h"

/* A client that counts on assets that are still unclaimed. */
typedef struct uploader {
    list_node node;
    uint64_t client, until_ms;
    size_t queued_count;

    /* The worker's. */
    asset_upload *upload;
    size_t memory_bytes;
    uint64_t last_request;
    status last_result;
    fault last_answer; /* the reason, or the hash of a finished asset */
} uploader;

typedef enum upload_task { UPLOAD_TAKE_PART, UPLOAD_FORGET, UPLOAD_SWEEP_RELEASED, UPLOAD_SWEEP_ALL } upload_task;

typedef struct upload_job {
    job base;
    uploads *owner;
    upload_task task;
    uploader *from;
    intent part;
    buffer storage;
    status result;
    fault answer;
} upload_job;

struct uploads {
    store *file;
    outcome_list *outcomes;
    workers *worker;
    list uploaders;
    size_t queued_count;
    bool may_have_unclaimed, may_have_released, is_sweeping, sweeping_fails;
    size_t memory_bytes; /* of the uploads under way; the worker's */
};

static void end_upload(uploads *self, uploader *from) {
    if (from->upload) self->memory_bytes -= from->memory_bytes;
    asset_upload_destroy(from->upload);
    from->upload = NULL;
}

static status begin_upload(uploads *self, uploader *from, bytes description, fault *why) {
    size_t needed = asset_upload_foresee_bytes(description);
    if (needed > UPLOAD_MAX_MEMORY_BYTES) return FAIL(why, STATUS_LIMIT, "the file is too wide to upload; split it");
    if (needed + self->memory_bytes > UPLOAD_MAX_MEMORY_BYTES)
        return FAIL(why, STATUS_LIMIT, "too many large uploads are under way; try again when one has ended");
    TRY(asset_upload_begin(self->file, description, &from->upload, why));
    self->memory_bytes += from->memory_bytes = needed;
    return STATUS_OK;
}

static status add_block(uploads *self, uploader *from, bytes block, fault *answer) {
    if (!from->upload) return FAIL(answer, STATUS_INVALID, "no upload is under way");
    asset_hash hash = {{0}};
    status result = asset_upload_add_block(from->upload, block, &hash, answer);
    if (result != STATUS_OK || asset_hash_is_set(&hash)) end_upload(self, from);
    TRY(result);
    SCOPED(buffer) text = {0};
    if (asset_hash_is_set(&hash)) text_append_hex(&text, (bytes){hash.bytes, ASSET_HASH_BYTES});
    fault_write(answer, "%s", buffer_text(&text));
    return STATUS_OK;
}

static void take_part(uploads *self, upload_job *work) {
    uploader *from = work->from;
    const message *asked = &work->part.asked;
    if (asked->request < from->last_request) return;
    if (asked->request > from->last_request) {
        upload_part part = asked->upload.part;
        from->last_request = asked->request;
        from->last_answer.text[0] = 0;
        if (part != UPLOAD_BLOCK) end_upload(self, from);
        from->last_result = part == UPLOAD_CANCEL ? STATUS_OK
                                                  : (part == UPLOAD_BLOCK ? add_block : begin_upload)(
                                                        self, from, asked->upload.content, &from->last_answer);
    }
    work->result = from->last_result;
    work->answer = from->last_answer;
}

static void run(job *base, void *scratch) {
    (void)scratch;
    upload_job *work = (upload_job *)base;
    if (work->task == UPLOAD_TAKE_PART)
        take_part(work->owner, work);
    else if (work->task == UPLOAD_FORGET)
        end_upload(work->owner, work->from);
    else
        work->result = (work->task == UPLOAD_SWEEP_ALL ? asset_store_sweep : asset_store_release)(work->owner->file,
                                                                                                  &work->answer);
}

uploads *uploads_create(store *file, outcome_list *outcomes, bool threaded, waker *wake) {
    uploads *self = memory_alloc(1, sizeof *self);
    *self = (uploads){file, outcomes, .worker = workers_create(&(workers_desc){threaded, wake, .run = run})};
    return self;
}

static void submit(uploads *self, upload_task task, uploader *from, const intent *part) {
    upload_job *work = memory_alloc(1, sizeof *work);
    *work = (upload_job){.owner = self, task, .from = from};
    if (part) intent_copy(part, &work->part, &work->storage);
    if (task == UPLOAD_FORGET) list_remove(&from->node);
    self->queued_count++;
    workers_submit(self->worker, &work->base);
}

static void free_job(uploads *self, upload_job *done) {
    self->queued_count--;
    if (done->task == UPLOAD_FORGET) free(done->from);
    buffer_free(&done->storage);
    free(done);
}

void uploads_destroy(uploads *self) {
    LIST_FOR_EACH (node, &self->uploaders) submit(self, UPLOAD_FORGET, node->item, NULL);
    submit(self, UPLOAD_SWEEP_ALL, NULL, NULL); /* what this misses goes at the next start */
    for (job *done; (done = workers_await(self->worker));) free_job(self, (upload_job *)done);
    workers_destroy(self->worker);
    free(self);
}

static uploader *find_uploader(const uploads *self, const client_key *client) {
    LIST_FOR_EACH (node, &self->uploaders) {
        if (((uploader *)node->item)->client == client_key_hash(client)) return node->item;
    }
    return NULL;
}

void uploads_take(uploads *self, const intent *part, uint64_t now_ms) {
    uploader *from = find_uploader(self, &part->client);
    if (!from) {
        from = memory_alloc(1, sizeof *from);
        from->client = client_key_hash(&part->client);
        list_append(&self->uploaders, &from->node, from);
    }
    from->until_ms = now_ms + UPLOAD_MAX_UNUSED_MS;
    from->queued_count++;
    self->may_have_unclaimed = true;
    submit(self, UPLOAD_TAKE_PART, from, part);
}

void uploads_expire(uploads *self, const client_key *client, uint64_t at_ms) {
    uploader *from = find_uploader(self, client);
    if (from) from->until_ms = MIN(from->until_ms, at_ms);
}

void uploads_ask_for_sweep(uploads *self, bool unclaimed) {
    *(unclaimed ? &self->may_have_unclaimed : &self->may_have_released) = true;
}

static void finish(uploads *self, const upload_job *done) {
    if (done->task == UPLOAD_TAKE_PART) {
        done->from->queued_count--;
        outcome_list_add(self->outcomes, &done->part, done->result, done->answer.text);
    } else if (done->task != UPLOAD_FORGET) {
        if (done->result != STATUS_OK && !self->sweeping_fails)
            log_line(LOG_WARNING, "cannot remove unused uploads: %s", done->answer.text);
        self->sweeping_fails = done->result != STATUS_OK;
        self->is_sweeping = false;
    }
}

/* Edits of objects wait for a sweep, so none begins behind other work. */
bool uploads_tick(uploads *self, uint64_t now_ms, bool may_sweep) {
    for (job *done; (done = workers_collect(self->worker)); free_job(self, (upload_job *)done))
        finish(self, (upload_job *)done);
    LIST_FOR_EACH (node, &self->uploaders) {
        uploader *each = node->item;
        if (each->until_ms <= now_ms && !each->queued_count) submit(self, UPLOAD_FORGET, each, NULL);
    }
    bool sweeps_all = self->may_have_unclaimed && !self->uploaders.count;
    if (may_sweep && !self->queued_count && (sweeps_all || self->may_have_released)) {
        self->may_have_unclaimed &= !sweeps_all;
        self->may_have_released = false;
        self->is_sweeping = true;
        submit(self, sweeps_all ? UPLOAD_SWEEP_ALL : UPLOAD_SWEEP_RELEASED, NULL, NULL);
    }
    return self->is_sweeping;
}
