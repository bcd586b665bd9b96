/* One version of a page of brushwork, and sets of them. All are shared blocks that never change once others see them.
 */
#pragma once

#include "base/trie.h"
#include "compose/brush_samples.h"
#include "store/store.h"
#include "terrain/grid_codec.h"

/* In one form at most; in neither where nobody has brushed. */
typedef struct brush_page {
    uint64_t sheet;
    page_key key;
    brush_samples *mm; /* shared */
    uint8_t *packed;   /* shared; as the store has it */
    uint64_t maker;    /* the branch of brushwork that may still write to it, or 0 */
} brush_page;

/* Takes over the references. */
brush_page *brush_page_create(brush_page content);

/* A shared reference to its samples, or NULL where nobody has brushed. False if the packed form is malformed. */
bool brush_page_unpack(const brush_page *self, grid_codec *codec, brush_samples **out);

/* Appends the packed form. */
void brush_page_pack(const brush_page *self, grid_codec *codec, buffer *out);

/* Reads the packed form, which is missing where the store has no such page. The store notes one that is damaged. */
status brush_page_load(store *file, uint64_t sheet, page_key key, brush_page **out, fault *why);

/* A set is a trie by sheet, of tries by page_key_id. Putting takes over the reference to the page. */
brush_page *brush_pages_get(const trie *set, uint64_t sheet, page_key key);
void brush_pages_put(trie **set, brush_page *page);
void brush_pages_remove(trie **set, uint64_t sheet, page_key key);

typedef struct brush_page_list {
    brush_page **items; /* borrowed from the set */
    size_t count, capacity;
} brush_page_list;

/* Free its items. */
brush_page_list brush_pages_list(const trie *set);
