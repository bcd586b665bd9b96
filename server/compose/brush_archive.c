#include "compose/brush_archive.h"

#include "base/list.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/shared.h"
#include "base/thread.h"
#include "store/damage.h"

typedef struct cached_page {
    list_node by_use;
    brush_page *page; /* unpacked */
} cached_page;

/* A shared block. The lock also guards the epochs. */
typedef struct archive {
    store *file;
    mutex *lock;
    map cache; /* of the latest epoch, by cache_key; also knows where nobody has brushed */
    list by_use;
    size_t bytes, most_bytes;
    trie *repairs;
    struct {
        grid_codec **items;
        size_t count, capacity;
    } idle_codecs;
} archive;

struct brush_epoch {
    archive *owner;
    trie *overwritten; /* this epoch's version of the pages that the checkpoint which ends it writes */
    trie *saved;       /* what that checkpoint wrote */
    brush_epoch *next; /* NULL until then */
};

static void free_cached(void *item) {
    shared_release(((cached_page *)item)->page);
    free(item);
}

static void release_archive(void *block) {
    archive *self = block;
    map_free(&self->cache, free_cached);
    shared_release(self->repairs);
    for (size_t i = 0; i < self->idle_codecs.count; i++) grid_codec_destroy(self->idle_codecs.items[i]);
    free(self->idle_codecs.items);
    mutex_destroy(self->lock);
}

static void release_epoch(void *block) {
    brush_epoch *self = block;
    shared_release(self->overwritten);
    shared_release(self->saved);
    shared_release(self->next);
    shared_release(self->owner);
}

static brush_epoch *create_epoch(archive *owner) {
    return shared_create_holder(&(brush_epoch){.owner = owner}, sizeof(brush_epoch), release_epoch);
}

brush_epoch *brush_archive_open(store *file, size_t cache_bytes) {
    archive fresh = {file, mutex_create(), .most_bytes = cache_bytes};
    return create_epoch(shared_create_holder(&fresh, sizeof fresh, release_archive));
}

store *brush_archive_file(const brush_epoch *epoch) {
    return epoch->owner->file;
}

/* Two pages may share one, and then take turns in the cache. */
static uint64_t cache_key(uint64_t sheet, page_key key) {
    return sheet * 0x9e3779b97f4a7c15u ^ page_key_id(key);
}

static size_t weight_of(const brush_page *page) {
    return 512 + brush_samples_bytes(page->mm);
}

static void evict(archive *self, uint64_t key) {
    cached_page *entry = map_remove(&self->cache, key);
    if (!entry) return;
    self->bytes -= weight_of(entry->page);
    list_remove(&entry->by_use);
    free_cached(entry);
}

static void keep(archive *self, brush_page *page) {
    evict(self, cache_key(page->sheet, page->key));
    if (page->packed) return;
    cached_page *entry = memory_alloc(1, sizeof *entry);
    entry->page = shared_retain(page);
    map_put(&self->cache, cache_key(page->sheet, page->key), entry);
    list_append(&self->by_use, &entry->by_use, entry);
    for (self->bytes += weight_of(page); self->bytes > self->most_bytes;) {
        const brush_page *oldest = ((cached_page *)list_first(&self->by_use))->page;
        evict(self, cache_key(oldest->sheet, oldest->key));
    }
}

/* With the lock. NULL if the store has the epoch's version, and the cache does not. */
static brush_page *find_in_memory(const brush_epoch *epoch, uint64_t sheet, page_key key) {
    archive *self = epoch->owner;
    for (; epoch; epoch = epoch->next) {
        brush_page *old = brush_pages_get(epoch->overwritten, sheet, key);
        if (old) return old;
    }
    cached_page *entry = map_get(&self->cache, cache_key(sheet, key));
    if (!entry || entry->page->sheet != sheet || page_key_id(entry->page->key) != page_key_id(key))
        return brush_pages_get(self->repairs, sheet, key);
    list_append(&self->by_use, &entry->by_use, entry);
    return entry->page;
}

static bool unpack(archive *self, const brush_page *page, brush_samples **out) {
    if (!page->packed) return brush_page_unpack(page, NULL, out);
    mutex_lock(self->lock);
    grid_codec *codec =
        self->idle_codecs.count ? self->idle_codecs.items[--self->idle_codecs.count] : grid_codec_create();
    mutex_unlock(self->lock);
    bool is_sound = brush_page_unpack(page, codec, out);
    mutex_lock(self->lock);
    ARRAY_PUSH(&self->idle_codecs, codec);
    mutex_unlock(self->lock);
    return is_sound;
}

brush_samples *brush_archive_unpack(brush_epoch *epoch, const brush_page *page) {
    brush_samples *mm;
    unpack(epoch->owner, page, &mm);
    return mm;
}

static status load_unpacked(archive *self, uint64_t sheet, page_key key, brush_page **out, fault *why) {
    brush_page *stored = NULL;
    TRY(brush_page_load(self->file, sheet, key, &stored, why));
    brush_samples *mm;
    bool is_sound = unpack(self, stored, &mm);
    shared_release(stored);
    if (is_sound) return *out = brush_page_create((brush_page){sheet, key, .mm = mm}), STATUS_OK;
    fault_write(why, "it is malformed");
    store_note_damage(self->file, &(damage){DAMAGE_BRUSH_PAGE, sheet, page_key_id(key), *why});
    return STATUS_DAMAGED;
}

/* The disk is read without the lock. If a checkpoint has overwritten the page meanwhile, the second look finds the old
 * version, which was set aside first. */
status brush_archive_read(brush_epoch *epoch, uint64_t sheet, page_key key, brush_samples **out, fault *why) {
    archive *self = epoch->owner;
    mutex_lock(self->lock);
    brush_page *page = shared_retain(find_in_memory(epoch, sheet, key)), *loaded = NULL;
    mutex_unlock(self->lock);
    if (!page) {
        TRY(load_unpacked(self, sheet, key, &loaded, why));
        mutex_lock(self->lock);
        page = shared_retain(find_in_memory(epoch, sheet, key));
        if (!page) keep(self, page = shared_retain(loaded));
        mutex_unlock(self->lock);
    }
    bool is_sound = unpack(self, page, out);
    shared_release(loaded);
    shared_release(page);
    return is_sound ? STATUS_OK : FAIL(why, STATUS_DAMAGED, "it is malformed");
}

void brush_archive_repair(brush_epoch *epoch, uint64_t sheet, page_key key, brush_samples *mm) {
    archive *self = epoch->owner;
    mutex_lock(self->lock);
    if (!epoch->next && !find_in_memory(epoch, sheet, key))
        brush_pages_put(&self->repairs, brush_page_create((brush_page){sheet, key, .mm = shared_retain(mm)}));
    mutex_unlock(self->lock);
}

bool brush_archive_has_repairs(brush_epoch *epoch) {
    mutex_lock(epoch->owner->lock);
    bool has_any = epoch->owner->repairs;
    mutex_unlock(epoch->owner->lock);
    return has_any;
}

static brush_epoch *next_epoch(const brush_epoch *epoch) {
    mutex_lock(epoch->owner->lock);
    brush_epoch *next = shared_retain(epoch->next);
    mutex_unlock(epoch->owner->lock);
    return next;
}

void brush_archive_catch_up(brush_epoch **epoch, trie **changes) {
    for (brush_epoch *next; (next = next_epoch(*epoch)); *epoch = next) {
        brush_page_list saved = brush_pages_list((*epoch)->saved);
        for (size_t i = 0; i < saved.count; i++) {
            const brush_page *page = saved.items[i], *own = brush_pages_get(*changes, page->sheet, page->key);
            brush_page *old = brush_pages_get((*epoch)->overwritten, page->sheet, page->key);
            if (own == page) brush_pages_remove(changes, page->sheet, page->key);
            if (!own && old && old != page) brush_pages_put(changes, shared_retain(old));
        }
        free(saved.items);
        shared_release(*epoch);
    }
}

/* Nothing can be set aside of a page that is damaged. Only coarse ones are ever written over. */
static status set_aside(brush_epoch *latest, const brush_page *page, fault *why) {
    archive *self = latest->owner;
    mutex_lock(self->lock);
    brush_page *old = shared_retain(find_in_memory(latest, page->sheet, page->key));
    mutex_unlock(self->lock);
    status result = old ? STATUS_OK : brush_page_load(self->file, page->sheet, page->key, &old, why);
    if (result != STATUS_OK) return result == STATUS_DAMAGED ? STATUS_OK : result;
    mutex_lock(self->lock);
    brush_pages_put(&latest->overwritten, old);
    mutex_unlock(self->lock);
    return STATUS_OK;
}

status brush_archive_begin_save(brush_epoch *latest, trie **pages, fault *why) {
    archive *self = latest->owner;
    mutex_lock(self->lock);
    brush_page_list listed = brush_pages_list(self->repairs);
    for (size_t i = 0; i < listed.count; i++) {
        if (!brush_pages_get(*pages, listed.items[i]->sheet, listed.items[i]->key))
            brush_pages_put(pages, shared_retain(listed.items[i]));
    }
    mutex_unlock(self->lock);
    free(listed.items);
    listed = brush_pages_list(*pages);
    status result = STATUS_OK;
    for (size_t i = 0; i < listed.count && result == STATUS_OK; i++) result = set_aside(latest, listed.items[i], why);
    free(listed.items);
    return result;
}

void brush_archive_end_save(brush_epoch *latest, trie *pages) {
    archive *self = latest->owner;
    brush_page_list listed = brush_pages_list(pages);
    mutex_lock(self->lock);
    for (size_t i = 0; i < listed.count; i++) {
        brush_pages_remove(&self->repairs, listed.items[i]->sheet, listed.items[i]->key);
        keep(self, listed.items[i]);
    }
    latest->saved = shared_retain(pages);
    latest->next = create_epoch(shared_retain(self));
    mutex_unlock(self->lock);
    free(listed.items);
}
