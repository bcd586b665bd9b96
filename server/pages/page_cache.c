#include "pages/page_cache.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/shared.h"
#include "terrain/any_page.h"

enum { PACE_COUNT = 5, JOBS_PER_THREAD = 16, CROWD_WATCHERS = 16, THRONG_WATCHERS = 128, DELTAS_A_MS = 40 };

/* Each has its own share of the workers, so that none can starve another. Flushes that are due at once have threads of
 * their own too: they are what people wait for, and small beside the whole pages that they would queue behind. */
typedef enum job_cause { FOR_PROMPT_FLUSH, FOR_FLUSH, FOR_REQUEST, CAUSE_COUNT } job_cause;

typedef struct cache_job {
    page_job work;
    cached_page *page;
    job_cause cause;
    uint64_t edit;
} cache_job;

struct page_cache {
    page_cache_desc desc;
    workers *pool, *prompt_pool;
    int running[CAUSE_COUNT];
    map pages;
    list by_use;             /* pages with content */
    list by_work;            /* those with samples, by their last job */
    list by_due[PACE_COUNT]; /* stale pages */
    size_t bytes;
    int32_t finest_level; /* that has ever been asked for; edits pay for no finer one */
    uint64_t moment, last_version, jobs, hits, misses;
};

bool cached_page_is_crowded(const cached_page *page) {
    return page->key.level > 0 && page->watchers.count > CROWD_WATCHERS;
}

static int pace_of(const cached_page *page) {
    int32_t level = page->key.level;
    if (level >= 3 && page->watchers.count > THRONG_WATCHERS) return 4;
    if (cached_page_is_crowded(page)) return level == 1 ? 2 : 3;
    return level < 2 ? 0 : level < 4 ? 1 : 3;
}

page_cache *page_cache_create(const page_cache_desc *desc) {
    page_cache *self = memory_alloc(1, sizeof *self);
    self->desc = *desc;
    self->pages.salt = desc->salt;
    self->pool = page_job_create_workers(desc->thread_count, desc->wake);
    self->prompt_pool = page_job_create_workers((desc->thread_count + 1) / 2, desc->wake);
    return self;
}

static void free_page(void *item) {
    page_content_release(&((cached_page *)item)->content);
    free(((cached_page *)item)->damage);
    free(item);
}

static void destroy_pool(workers *pool) {
    for (job *done; (done = workers_await(pool));) page_job_destroy((page_job *)done);
    workers_destroy(pool);
}

void page_cache_destroy(page_cache *self) {
    destroy_pool(self->pool);
    destroy_pool(self->prompt_pool);
    map_free(&self->pages, free_page);
    free(self);
}

static void set_content(page_cache *self, cached_page *page, page_content content) {
    self->bytes -= page_content_bytes(&page->content) + (page->by_use.owner ? sizeof *page : 0);
    page_content_release(&page->content);
    list_remove(&page->by_use);
    list_remove(&page->by_work);
    page->content = content;
    if (content.samples) list_append(&self->by_work, &page->by_work, page);
    if (!page_content_bytes(&content)) return;
    self->bytes += page_content_bytes(&content) + sizeof *page;
    list_append(&self->by_use, &page->by_use, page);
}

static void drop_content(page_cache *self, cached_page *page) {
    set_content(self, page, (page_content){.hash = page->content.hash, .step_mm = page->content.step_mm});
}

cached_page *page_cache_get(page_cache *self, page_key key) {
    cached_page *page = map_get(&self->pages, page_key_id(key));
    if (!page) {
        page = memory_alloc(1, sizeof *page);
        *page = (cached_page){.key = key, .stale_since = NEVER, .job_since = NEVER};
        map_put(&self->pages, page_key_id(key), page);
        self->finest_level = MIN(self->finest_level, key.level);
    }
    if (page->by_use.owner) list_append(&self->by_use, &page->by_use, page);
    ++*(page->by_use.owner ? &self->hits : &self->misses);
    return page;
}

void page_cache_release(page_cache *self, cached_page *page) {
    bool worth_keeping = page->by_use.owner && page->stale_since == NEVER && !page->damage;
    if (page->watchers.count || page->busy || worth_keeping) return;
    drop_content(self, page);
    list_remove(&page->by_due);
    free_page(map_remove(&self->pages, page_key_id(page->key)));
}

static void mark_stale(page_cache *self, cached_page *page, rect part, uint64_t now_ms) {
    static const uint64_t delays_ms[PACE_COUNT] = {0, 100, 250, 1000, 4000};
    if (rect_is_empty(part) || (!page->version && !page->busy)) return;
    stale_parts_add(&page->stale, part);
    if (page->stale_since == NEVER) {
        page->stale_since = self->moment;
        list *waiting = &self->by_due[pace_of(page)];
        const cached_page *ahead = waiting->last && pace_of(page) ? waiting->last->item : NULL;
        page->due_ms = now_ms + delays_ms[pace_of(page)];
        /* Pages that fall due together are spread out, or telling a crowd of them would hold up everyone's edits. */
        if (ahead) page->due_ms = MAX(page->due_ms, ahead->due_ms + ahead->watchers.count / DELTAS_A_MS);
        list_append(waiting, &page->by_due, page);
    }
    page_cache_release(self, page);
}

static rect samples_reached(const page_cache *self, page_kind kind, int32_t level, area ground) {
    ground = area_widen(ground, layer_stack_reach_m(self->desc.source->stack, level));
    return rect_widen(page_samples_spanning(level, ground), page_kind_rows[kind].reach_samples);
}

static void invalidate_by_scan(page_cache *self, area ground, unsigned kinds, uint64_t now_ms) {
    size_t count = self->pages.count, cursor = 0;
    cached_page **pages = memory_alloc(count, sizeof *pages); /* marking may remove from the map */
    for (size_t i = 0; i < count; i++) pages[i] = map_next(&self->pages, &cursor);
    for (size_t i = 0; i < count; i++) {
        page_key key = pages[i]->key;
        if (!(kinds >> key.kind & 1)) continue;
        mark_stale(self, pages[i], page_key_part(key, samples_reached(self, key.kind, key.level, ground)), now_ms);
    }
    free(pages);
}

static void invalidate_level(page_cache *self, page_kind kind, int32_t level, area ground, uint64_t now_ms) {
    rect samples = samples_reached(self, kind, level, ground);
    FOR_EACH_PAGE (key, kind, level, page_range_holding(samples)) {
        cached_page *page = map_get(&self->pages, page_key_id(key));
        if (page) mark_stale(self, page, page_key_part(key, samples), now_ms);
    }
}

void page_cache_invalidate(page_cache *self, area ground, unsigned kinds, uint64_t now_ms) {
    self->moment++;
    if (rect_count(page_range_holding(samples_reached(self, PAGE_HEIGHT, self->finest_level, ground))) >
        self->pages.count) {
        invalidate_by_scan(self, ground, kinds, now_ms);
        return;
    }
    for (page_kind kind = 0; kind < PAGE_KIND_COUNT; kind++) {
        if (!(kinds >> kind & 1)) continue;
        for (int32_t level = self->finest_level; level < PAGE_LEVELS; level++)
            invalidate_level(self, kind, level, ground, now_ms);
    }
}

void page_cache_try_again(page_cache *self, cached_page *page) {
    if (!page->damage) return;
    self->moment++;
    mark_stale(self, page, WHOLE_PAGE, 0);
}

uint64_t page_cache_moment(const page_cache *self) {
    return self->moment;
}

uint64_t cached_page_lacks_since(const cached_page *page) {
    return MIN(page->stale_since, page->job_since);
}

static bool has_room_for(const page_cache *self, job_cause cause) {
    return self->running[cause] < JOBS_PER_THREAD * MAX(self->desc.thread_count, 1);
}

bool page_cache_has_room(const page_cache *self) {
    return has_room_for(self, FOR_REQUEST);
}

static void take_stale_parts(page_cache *self, cached_page *page, cache_job *started) {
    started->edit = self->desc.source->last_edit;
    started->work.stale = page->stale;
    page->job_since = page->stale_since;
    page->stale_since = NEVER;
    page->stale.count = 0;
    list_remove(&page->by_due);
}

static bool start_job(page_cache *self, cached_page *page, refresh_extra extra, job_cause cause) {
    if (page->busy || !has_room_for(self, cause)) return false;
    cache_job *started = memory_alloc(1, sizeof *started);
    *started = (cache_job){.page = page, .cause = cause, .edit = page->edit};
    started->work = (page_job){
        .key = page->key,
        .source = {.stack = shared_retain(self->desc.source->stack), shared_retain(self->desc.source->strokes)},
        .before = page_content_retain(page->content),
        .pack = extra == REFRESH_AND_PACK || extra == PACK_AS_IT_IS,
        .audit = extra == REFRESH_AND_AUDIT,
    };
    if (page->damage) stale_parts_add(&page->stale, WHOLE_PAGE); /* only then does the job tell whether it still is */
    if (extra != PACK_AS_IT_IS || page->damage || !page->content.samples ||
        page_job_step_mm(&started->work) != page->content.step_mm)
        take_stale_parts(self, page, started);
    page->busy = true;
    self->running[cause]++;
    self->jobs++;
    workers_submit(cause == FOR_PROMPT_FLUSH ? self->prompt_pool : self->pool, &started->work.base);
    return true;
}

bool page_cache_refresh(page_cache *self, cached_page *page, refresh_extra extra) {
    return start_job(self, page, extra, FOR_REQUEST);
}

static void finish_job(page_cache *self, cache_job *done) {
    if (done->work.lack.is_set && !done->work.damage) {
        snapshot_assign(&done->work.source, self->desc.source);
        workers_submit(self->pool, &done->work.base);
        return;
    }
    cached_page *page = done->page;
    page_update update = {page, page->version, MIN(page->job_since, self->moment), buffer_bytes(&done->work.delta),
                          .audit_hash = done->work.audit_hash};
    const page_content *after = &done->work.after;
    if (!page->version || after->hash != page->content.hash || after->step_mm != page->content.step_mm)
        page->version = ++self->last_version;
    update.has_news =
        page->version != update.previous_version || done->work.audit || page->damage || done->work.lack.is_set;
    page->edit = done->edit;
    free(page->damage);
    page->damage = done->work.damage;
    done->work.damage = NULL;
    set_content(self, page, page_content_retain(*after));
    page->busy = false;
    page->job_since = NEVER;
    self->running[done->cause]--;
    self->desc.updated(&update);
    page_job_destroy(&done->work);
    page_cache_release(self, page);
}

/* A page that is being edited is many times as large as a packed one. Those that edits have left go back to their
 * packed form, or they would push out pages that are dear to compose. */
static void pack_idle_pages(page_cache *self) {
    while (self->by_work.count * 2 * sizeof(height_page) > self->desc.budget_bytes / 2 &&
           has_room_for(self, FOR_FLUSH)) {
        cached_page *idle = list_first(&self->by_work);
        page_content kept = idle->content;
        kept.bedrock = NULL;
        if (kept.packed) kept.samples = NULL;
        set_content(self, idle, page_content_retain(kept));
        list_remove(&idle->by_work);
        if (!kept.packed) start_job(self, idle, PACK_AS_IT_IS, FOR_FLUSH);
    }
}

void page_cache_collect(page_cache *self) {
    pack_idle_pages(self);
    /* Trimming comes first, so that what is collected now lasts until its watchers have had their turn. */
    while (self->bytes > self->desc.budget_bytes) {
        cached_page *oldest = list_first(&self->by_use);
        drop_content(self, oldest);
        page_cache_release(self, oldest);
    }
    for (job *done; (done = workers_collect(self->prompt_pool));) finish_job(self, (cache_job *)done);
    for (job *done; (done = workers_collect(self->pool));) finish_job(self, (cache_job *)done);
}

static cached_page *first_due(const page_cache *self, int pace, uint64_t now_ms) {
    const list_node *node = self->by_due[pace].first;
    while (node && ((cached_page *)node->item)->busy) node = node->next;
    return node && ((cached_page *)node->item)->due_ms <= now_ms ? node->item : NULL;
}

void page_cache_flush(page_cache *self, uint64_t now_ms) {
    for (cached_page *next; (next = first_due(self, 0, now_ms));) {
        if (!start_job(self, next, REFRESH_ONLY, FOR_PROMPT_FLUSH)) break;
    }
    /* Always the page that has been due longest, so that a busy finer level cannot starve a coarse one. */
    for (;;) {
        cached_page *next = NULL;
        for (int pace = 1; pace < PACE_COUNT; pace++) {
            cached_page *other = first_due(self, pace, now_ms);
            if (!next || (other && other->due_ms < next->due_ms)) next = other;
        }
        if (!next || !start_job(self, next, REFRESH_ONLY, FOR_FLUSH)) return;
    }
}

page_cache_counters page_cache_get_counters(const page_cache *self) {
    int running = self->running[FOR_PROMPT_FLUSH] + self->running[FOR_FLUSH] + self->running[FOR_REQUEST];
    return (page_cache_counters){self->pages.count, self->bytes, (uint64_t)running,
                                 self->jobs,        self->hits,  self->misses};
}

uint64_t page_cache_salt(const page_cache *self) {
    return self->desc.salt;
}
