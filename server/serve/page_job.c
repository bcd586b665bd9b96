#include "serve/page_job.h"

#include "base/memory.h"
#include "base/shared.h"
#include "terrain/height_codec.h"

typedef struct job_scratch {
    composer *composer;
    grid_codec *codec;
    height_page page;
    buffer packed;
} job_scratch;

page_content page_content_retain(page_content self) {
    return (page_content){shared_retain(self.heights), shared_retain(self.packed), self.hash};
}

void page_content_release(page_content *self) {
    shared_release(self->heights);
    shared_release(self->packed);
    *self = (page_content){.hash = self->hash};
}

size_t page_content_bytes(const page_content *self) {
    return shared_size(self->heights) + shared_size(self->packed);
}

static void *create_scratch(void) {
    job_scratch *scratch = memory_alloc(1, sizeof *scratch);
    scratch->composer = composer_create(kernels_fastest());
    scratch->codec = grid_codec_create();
    return scratch;
}

static void destroy_scratch(void *context) {
    job_scratch *scratch = context;
    composer_destroy(scratch->composer);
    grid_codec_destroy(scratch->codec);
    buffer_free(&scratch->packed);
    free(scratch);
}

static const height_page *unpack(const page_content *content, job_scratch *scratch) {
    if (content->heights || !content->packed) return content->heights;
    bytes packed = {content->packed, shared_size(content->packed)};
    return height_page_decode(scratch->codec, packed, &scratch->page) == STATUS_OK ? &scratch->page : NULL;
}

static void compose(page_job *self, job_scratch *scratch) {
    const height_page *before = unpack(&self->before, scratch);
    bool whole = !before || before->step_mm != self->plan.step_mm;
    height_page *after = self->after.heights = shared_create(before, sizeof *after);
    composer_run(scratch->composer, &self->plan, whole ? WHOLE_PAGE : self->stale, after);
    self->after.hash = height_page_hash(after);
    if (before && self->after.hash == self->before.hash && !whole)
        self->after.packed = shared_retain(self->before.packed);
    else if (before)
        height_delta_encode(scratch->codec, before, after, &self->delta);
}

static void run(job *work, void *context) {
    page_job *self = (page_job *)work;
    job_scratch *scratch = context;
    compose(self, scratch);
    if (self->pack && !self->after.packed) {
        scratch->packed.size = 0;
        height_page_encode(scratch->codec, self->after.heights, &scratch->packed);
        self->after.packed = shared_create(scratch->packed.data, scratch->packed.size);
    }
    /* A page that is being edited will need its heights again in a moment; any other is kept small. */
    if (self->after.packed && !self->delta.size) {
        shared_release(self->after.heights);
        self->after.heights = NULL;
    }
    self->audit_hash = self->after.hash;
    if (self->audit) {
        scratch->page = (height_page){0};
        composer_run(scratch->composer, &self->plan, WHOLE_PAGE, &scratch->page);
        self->audit_hash = height_page_hash(&scratch->page);
    }
}

workers *page_job_create_workers(int thread_count, waker *finished) {
    return workers_create(&(workers_desc){thread_count, finished, run, create_scratch, destroy_scratch});
}

void page_job_destroy(page_job *self) {
    page_plan_free(&self->plan);
    page_content_release(&self->before);
    page_content_release(&self->after);
    buffer_free(&self->delta);
    free(self);
}
