/* One piece of work on one page, for a worker thread: compose what is stale, tell the difference, pack. */
#pragma once

#include "base/workers.h"
#include "compose/snapshot.h"
#include "pages/stale_parts.h"

/* One version of a page. Either form may be missing; both are shared blocks. */
typedef struct page_content {
    void *samples; /* the struct of the page's kind */
    uint8_t *packed;
    uint64_t hash;
    int32_t step_mm; /* a delta counts in steps, so a new step is a new version even of equal samples */

    uint64_t stack_number;        /* of the plan that it came from */
    struct page_bedrock *bedrock; /* shared too; kept beside the samples of a page that is being brushed */
} page_content;

typedef struct page_job {
    job base;
    page_key key;
    snapshot source; /* its stack and strokes alone, since each version of the objects that is kept is a whole copy */
    page_content before; /* with neither form, the whole page is composed */
    stale_parts stale;
    bool pack;
    bool audit; /* also compose the whole page afresh, apart from anything cached */

    page_content after;
    buffer delta; /* empty if there is none that leads from `before` to `after` */
    uint64_t audit_hash;
    damage_place lack; /* in the parts that were composed; there is no bedrock then */
    fault *damage;     /* names the lack, once the job has run a second time, with a whole snapshot */
} page_job;

page_content page_content_retain(page_content self);
void page_content_release(page_content *self); /* keeps the hash and the step */
size_t page_content_bytes(const page_content *self);

/* The step that the page will have; 0 for a kind without one. */
int32_t page_job_step_mm(const page_job *self);

/* A pool that runs page jobs. */
workers *page_job_create_workers(int thread_count, waker *finished);

void page_job_destroy(page_job *self);
