#include "stream/stash.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/workers.h"
#include "stream/disk_cache.h"

enum { GATHER_MS = 200 }; /* writes go together, since each transaction rewrites the same few blocks */

typedef struct disk_job {
    job base;
    disk_cache *file;
    buffer asked, name; /* empty for a write */
    buffer content;     /* what was found, or the records to write */
    fault trouble;
} disk_job;

struct stash {
    disk_cache *file; /* the worker's */
    workers *worker;
    public_key server_key;
    uint64_t world_id, written_ms;
    buffer unwritten;
    bool is_writing;
    disk_job *lent;
    fault trouble;
};

static void run_job(job *work, void *scratch) {
    (void)scratch;
    disk_job *self = (disk_job *)work;
    if (!self->file) return;
    if (self->name.size)
        disk_cache_read(self->file, buffer_bytes(&self->name), &self->content);
    else
        disk_cache_write(self->file, buffer_bytes(&self->content));
    fault_write(&self->trouble, "%s", disk_cache_trouble(self->file));
}

static void free_job(disk_job *self) {
    if (!self) return;
    buffer_free(&self->asked);
    buffer_free(&self->name);
    buffer_free(&self->content);
    free(self);
}

stash *stash_create(const stash_desc *desc, waker *wake) {
    stash *self = memory_alloc(1, sizeof *self);
    if (desc->path)
        self->file = disk_cache_create(desc->path, desc->limit_bytes ? desc->limit_bytes : DISK_CACHE_BYTES);
    bool threaded = desc->path && desc->threaded;
    self->worker =
        workers_create(&(workers_desc){.thread_count = threaded, .finished = threaded ? wake : NULL, .run = run_job});
    return self;
}

static void start_writing(stash *self) {
    disk_job *started = memory_alloc(1, sizeof *started);
    started->file = self->file;
    started->content = self->unwritten;
    self->unwritten = (buffer){0};
    self->is_writing = true;
    workers_submit(self->worker, &started->base);
}

void stash_destroy(stash *self) {
    if (self->unwritten.size) start_writing(self);
    for (job *done; (done = workers_await(self->worker));) free_job((disk_job *)done);
    workers_destroy(self->worker);
    disk_cache_destroy(self->file);
    free_job(self->lent);
    free(self);
}

void stash_set_source(stash *self, const public_key *server_key, uint64_t world_id) {
    self->server_key = *server_key;
    self->world_id = world_id;
}

bool stash_keeps_anything(const stash *self) {
    return self->file != NULL;
}

/* An asset is named by its content, so one copy serves all the worlds of a server. */
static void write_name(const stash *self, const message *asked, buffer *out) {
    buffer_append(out, self->server_key.bytes, KEY_BYTES);
    if (asked->type == MESSAGE_FETCH) {
        wire_write_text(out, "part");
        wire_write_blob(out, asked->fetch.asset);
        wire_write_unsigned(out, asked->fetch.part);
        return;
    }
    wire_write_text(out, asked->type == MESSAGE_OBJECTS ? "tree" : "page");
    wire_write_word(out, self->world_id);
    if (asked->type != MESSAGE_OBJECTS) page_key_write(out, asked->key);
}

static void add_record(stash *self, bytes name, bytes content) {
    if (self->unwritten.size + content.size > DISK_CACHE_MAX_UNWRITTEN_BYTES) return;
    wire_write_blob(&self->unwritten, name);
    wire_write_blob(&self->unwritten, content);
}

void stash_put(stash *self, const message *asked, bytes content) {
    if (!self->file || !content.size) return;
    buffer name = {0};
    write_name(self, asked, &name);
    add_record(self, buffer_bytes(&name), content);
    buffer_free(&name);
}

void stash_look_up(stash *self, const message *asked) {
    disk_job *started = memory_alloc(1, sizeof *started);
    started->file = self->file;
    message_encode(asked, &started->asked);
    write_name(self, asked, &started->name);
    workers_submit(self->worker, &started->base);
}

bool stash_next(stash *self, message *asked, bytes *content) {
    for (;;) {
        free_job(self->lent);
        disk_job *done = self->lent = (disk_job *)workers_collect(self->worker);
        if (!done) return false;
        self->trouble = done->trouble;
        if (!done->name.size) self->is_writing = false;
        if (!message_decode(buffer_bytes(&done->asked), asked)) continue;
        *content = buffer_bytes(&done->content);
        if (content->size) add_record(self, buffer_bytes(&done->name), (bytes){0});
        return true;
    }
}

void stash_tick(stash *self, uint64_t now_ms) {
    if (!self->unwritten.size || self->is_writing || now_ms < self->written_ms + GATHER_MS) return;
    self->written_ms = now_ms;
    start_writing(self);
}

const fault *stash_trouble(const stash *self) {
    return &self->trouble;
}
