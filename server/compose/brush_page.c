#include "compose/brush_page.h"

#include "base/memory.h"
#include "base/shared.h"
#include "store/checkpoint_store.h"

static void release_content(void *block) {
    shared_release(((brush_page *)block)->mm);
    shared_release(((brush_page *)block)->packed);
}

brush_page *brush_page_create(brush_page content) {
    return shared_create_holder(&content, sizeof content, release_content);
}

static grid page_grid(int32_t *mm) {
    return (grid){mm, PAGE_SIDE, PAGE_SIDE, PAGE_SIDE};
}

bool brush_page_unpack(const brush_page *self, grid_codec *codec, brush_samples **out) {
    *out = shared_retain(self->mm);
    if (!self->packed) return true;
    int32_t values[PAGE_SAMPLES];
    wire_reader in = wire_open((bytes){self->packed, shared_size(self->packed)});
    grid_decode(codec, &in, page_grid(values));
    if (wire_finish(&in)) *out = brush_samples_create(values);
    return *out;
}

void brush_page_pack(const brush_page *self, grid_codec *codec, buffer *out) {
    if (self->packed) {
        buffer_append(out, self->packed, shared_size(self->packed));
        return;
    }
    int32_t values[PAGE_SAMPLES] = {0};
    brush_samples_read(self->mm, (page_key){0}, WHOLE_PAGE, values);
    grid_encode(codec, page_grid(values), out);
}

status brush_page_load(store *file, uint64_t sheet, page_key key, brush_page **out, fault *why) {
    SCOPED(buffer) stored = {0};
    status result = checkpoint_store_load_brush_page(file, sheet, page_key_id(key), &stored, why);
    if (result != STATUS_NOT_FOUND) TRY(result);
    *out = brush_page_create(
        (brush_page){sheet, key, .packed = result == STATUS_OK ? shared_create(stored.data, stored.size) : NULL});
    return STATUS_OK;
}

brush_page *brush_pages_get(const trie *set, uint64_t sheet, page_key key) {
    return trie_get(trie_get(set, sheet), page_key_id(key));
}

static void put(trie **set, uint64_t sheet, page_key key, brush_page *page) {
    trie *pages = shared_retain(trie_get(*set, sheet));
    trie_put(set, sheet, NULL); /* so that nodes which no other set shares need no copy */
    trie_put(&pages, page_key_id(key), page);
    trie_put(set, sheet, pages);
}

void brush_pages_put(trie **set, brush_page *page) {
    put(set, page->sheet, page->key, page);
}

void brush_pages_remove(trie **set, uint64_t sheet, page_key key) {
    put(set, sheet, key, NULL);
}

static void list_page(void *found, uint64_t place, void *page) {
    (void)place;
    ARRAY_PUSH((brush_page_list *)found, page);
}

static void list_sheet(void *found, uint64_t sheet, void *pages) {
    (void)sheet;
    trie_walk(pages, list_page, found);
}

brush_page_list brush_pages_list(const trie *set) {
    brush_page_list found = {0};
    trie_walk(set, list_sheet, &found);
    return found;
}
