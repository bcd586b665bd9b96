#include "stream/disk_cache.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/workers.h"
#include "stream/cache_file.h"

enum { GATHER_MS = 200 }; /* writes go together, since each transaction rewrites the same few blocks */

typedef struct disk_job {
    job base;
    cache_file *file;
    buffer asked, name; /* empty for a write */
    buffer content;     /* what was found, or the records to write */
    fault trouble;
} disk_job;

struct disk_cache {
    cache_file *file; /* the worker's */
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
        cache_file_read(self->file, buffer_bytes(&self->name), &self->content);
    else
        cache_file_write(self->file, buffer_bytes(&self->content));
    fault_write(&self->trouble, "%s", cache_file_trouble(self->file));
}

static void free_job(disk_job *self) {
    if (!self) return;
    buffer_free(&self->asked);
    buffer_free(&self->name);
    buffer_free(&self->content);
    free(self);
}

disk_cache *disk_cache_create(const disk_cache_desc *desc, waker *wake) {
    disk_cache *self = memory_alloc(1, sizeof *self);
    self->trouble = desc->trouble;
    if (desc->path)
        self->file = cache_file_create(desc->path, desc->limit_bytes ? desc->limit_bytes : DISK_CACHE_BYTES);
    bool threaded = desc->path && desc->threaded;
    self->worker =
        workers_create(&(workers_desc){.thread_count = threaded, .finished = threaded ? wake : NULL, .run = run_job});
    return self;
}

static void start_writing(disk_cache *self) {
    disk_job *started = memory_alloc(1, sizeof *started);
    started->file = self->file;
    started->content = self->unwritten;
    self->unwritten = (buffer){0};
    self->is_writing = true;
    workers_submit(self->worker, &started->base);
}

void disk_cache_destroy(disk_cache *self) {
    if (self->unwritten.size) start_writing(self);
    for (job *done; (done = workers_await(self->worker));) free_job((disk_job *)done);
    workers_destroy(self->worker);
    cache_file_destroy(self->file);
    free_job(self->lent);
    free(self);
}

void disk_cache_set_source(disk_cache *self, const public_key *server_key, uint64_t world_id) {
    self->server_key = *server_key;
    self->world_id = world_id;
}

bool disk_cache_keeps_anything(const disk_cache *self) {
    return self->file != NULL;
}

/* An asset is named by its content, so one copy serves all the worlds of a server. */
static void write_name(const disk_cache *self, const message *asked, buffer *out) {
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

static void add_record(disk_cache *self, bytes name, bytes content) {
    if (self->unwritten.size + content.size > DISK_CACHE_MAX_UNWRITTEN_BYTES) return;
    wire_write_blob(&self->unwritten, name);
    wire_write_blob(&self->unwritten, content);
}

void disk_cache_put(disk_cache *self, const message *asked, bytes content) {
    if (!self->file || !content.size) return;
    SCOPED(buffer) name = {0};
    write_name(self, asked, &name);
    add_record(self, buffer_bytes(&name), content);
}

void disk_cache_look_up(disk_cache *self, const message *asked) {
    disk_job *started = memory_alloc(1, sizeof *started);
    started->file = self->file;
    message_encode(asked, &started->asked);
    write_name(self, asked, &started->name);
    workers_submit(self->worker, &started->base);
}

bool disk_cache_next(disk_cache *self, message *asked, bytes *content) {
    for (;;) {
        free_job(self->lent);
        disk_job *done = self->lent = (disk_job *)workers_collect(self->worker);
        if (!done) return false;
        if (self->file) self->trouble = done->trouble;
        if (!done->name.size) self->is_writing = false;
        if (!message_decode(buffer_bytes(&done->asked), asked)) continue;
        *content = buffer_bytes(&done->content);
        if (content->size) add_record(self, buffer_bytes(&done->name), (bytes){0});
        return true;
    }
}

void disk_cache_tick(disk_cache *self, uint64_t now_ms) {
    if (!self->unwritten.size || self->is_writing || now_ms < self->written_ms + GATHER_MS) return;
    self->written_ms = now_ms;
    start_writing(self);
}

const fault *disk_cache_trouble(const disk_cache *self) {
    return &self->trouble;
}
