#include "pages/page_job.h"

#include "base/memory.h"
#include "base/shared.h"
#include "compose/damage_report.h"
#include "terrain/any_page.h"

#include <string.h>

enum { TILE_SIDE = 8, TILES_ACROSS = PAGE_SIDE / TILE_SIDE };

/* Found tile by tile, as strokes reach it, so that a stroke pays for the stamps under a sample once. Only the one job
 * that a page has at a time uses it. */
typedef struct page_bedrock {
    height_page heights;
    bool is_found[TILES_ACROSS][TILES_ACROSS];
} page_bedrock;

typedef struct job_scratch {
    composer *composer;
    grid_codec *codec;
    any_page page;
    buffer packed;
} job_scratch;

page_content page_content_retain(page_content self) {
    shared_retain(self.samples);
    shared_retain(self.packed);
    shared_retain(self.bedrock);
    return self;
}

void page_content_release(page_content *self) {
    shared_release(self->samples);
    shared_release(self->packed);
    shared_release(self->bedrock);
    *self = (page_content){.hash = self->hash, .step_mm = self->step_mm};
}

size_t page_content_bytes(const page_content *self) {
    return shared_size(self->bedrock) + shared_size(self->samples) + shared_size(self->packed) +
           (self->packed != NULL); /* which may be empty */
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

/* Gives the page as it was, in scratch memory, or NULL if it was never composed. Samples that the cache has kept are
 * changed in place, since only the one job that a page has at a time reads them. */
static const void *begin_samples(page_job *self, job_scratch *scratch) {
    page_kind kind = self->key.kind;
    const page_content *before = &self->before;
    if (before->samples) {
        self->after.samples = shared_retain(before->samples);
        return memcpy(&scratch->page, before->samples, any_page_size(kind));
    }
    bytes packed = {before->packed, shared_size(before->packed)};
    bool is_known = before->packed && any_page_decode(kind, scratch->codec, packed, &scratch->page) == STATUS_OK;
    self->after.samples = shared_create(is_known ? &scratch->page : NULL, any_page_size(kind));
    return is_known ? &scratch->page : NULL;
}

/* NULL unless only brushwork has changed since the page was composed. */
static page_bedrock *take_bedrock(const page_job *self, const page_plan *plan, bool whole) {
    if (whole || self->before.stack_number != plan->stack_number || !page_plan_has_bedrock(plan)) return NULL;
    return self->before.bedrock || !self->stale.count ? shared_retain(self->before.bedrock)
                                                      : shared_create(NULL, sizeof(page_bedrock));
}

static void find_bedrock(page_bedrock *self, composer *tool, const page_plan *plan, rect part) {
    for (int32_t y = part.y0 / TILE_SIDE; y * TILE_SIDE < part.y1; y++) {
        for (int32_t x = part.x0 / TILE_SIDE, end; x * TILE_SIDE < part.x1; x = end + 1) {
            for (end = x; end * TILE_SIDE < part.x1 && !self->is_found[y][end]; end++) self->is_found[y][end] = true;
            if (end > x)
                composer_find_bedrock(tool, plan,
                                      (rect){x * TILE_SIDE, y * TILE_SIDE, end * TILE_SIDE, (y + 1) * TILE_SIDE},
                                      &self->heights);
        }
    }
}

int32_t page_job_step_mm(const page_job *self) {
    return page_kind_rows[self->key.kind].step_offset ? layer_stack_step_mm(self->source.stack, self->key.level) : 0;
}

static void compose(page_job *self, const page_plan *plan, job_scratch *scratch) {
    page_kind kind = self->key.kind;
    const void *before = begin_samples(self, scratch);
    bool whole = !before || self->before.step_mm != page_job_step_mm(self);
    void *after = self->after.samples;
    if (whole) self->stale = (stale_parts){{WHOLE_PAGE}, 1};
    self->after.step_mm = page_job_step_mm(self);
    self->after.stack_number = plan->stack_number;
    composer_take_lack(scratch->composer);
    page_bedrock *bedrock = self->after.bedrock = take_bedrock(self, plan, whole);
    for (size_t i = 0; i < self->stale.count; i++) {
        if (bedrock) find_bedrock(bedrock, scratch->composer, plan, self->stale.items[i]);
        if (bedrock)
            composer_run_on_bedrock(scratch->composer, plan, &bedrock->heights, self->stale.items[i], after);
        else
            composer_run(scratch->composer, plan, self->stale.items[i], after);
    }
    self->lack = composer_take_lack(scratch->composer);
    if (self->lack.is_set) {
        shared_release(self->after.bedrock);
        self->after.bedrock = NULL;
    }
    self->after.hash = self->stale.count ? any_page_hash(kind, after) : self->before.hash;
    if (before && self->after.hash == self->before.hash && !whole)
        self->after.packed = shared_retain(self->before.packed);
    else if (before)
        any_delta_encode(kind, scratch->codec, before, after, &self->delta);
}

static void run(job *work, void *context) {
    page_job *self = (page_job *)work;
    job_scratch *scratch = context;
    if (self->lack.is_set) {
        damage_report_refuse(&self->source, self->lack, self->damage = memory_alloc(1, sizeof *self->damage));
        return;
    }
    page_plan plan = snapshot_plan(&self->source, self->key);
    compose(self, &plan, scratch);
    if (self->pack && !self->after.packed) {
        scratch->packed.size = 0;
        any_page_encode(self->key.kind, scratch->codec, self->after.samples, &scratch->packed);
        self->after.packed = shared_create(scratch->packed.data, scratch->packed.size);
    }
    /* A page that is being edited will need its samples again in a moment; any other is kept small. */
    if (self->after.packed && !self->delta.size && !self->after.bedrock) {
        shared_release(self->after.samples);
        self->after.samples = NULL;
    }
    self->audit_hash = self->after.hash;
    if (self->audit) {
        scratch->page = (any_page){0};
        composer_run(scratch->composer, &plan, WHOLE_PAGE, &scratch->page);
        self->audit_hash = any_page_hash(self->key.kind, &scratch->page);
    }
    page_plan_free(&plan);
}

workers *page_job_create_workers(int thread_count, waker *finished) {
    return workers_create(&(workers_desc){thread_count, finished, run, create_scratch, destroy_scratch});
}

void page_job_destroy(page_job *self) {
    snapshot_release(&self->source);
    free(self->damage);
    page_content_release(&self->before);
    page_content_release(&self->after);
    buffer_free(&self->delta);
    free(self);
}
