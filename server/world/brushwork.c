#include "world/brushwork.h"

#include "base/list.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/shared.h"
#include "store/checkpoint_store.h"

#include <string.h>

#define BRUSH_PAGE_BYTES (sizeof(int32_t) * PAGE_SAMPLES)
#define LOST INT32_MIN /* in a patch: a sample of a damaged page */

typedef struct brush_page {
    brush_snapshot now;     /* in neither form where it is known that nobody has brushed */
    list_node node;         /* in `saved`, by use, or in `unsaved` */
    list_node of_unpacked;  /* by use, while it is unsaved and has samples */
    uint64_t unsaved_since; /* a moment */
} brush_page;

struct brushwork {
    store *file;
    size_t max_saved_pages;
    map sheets; /* each a map of its pages */
    list saved, unsaved, unpacked;
    grid_codec *codec;
    int32_t *spare_mm; /* to load into, since most pages that are looked for do not exist */
    uint64_t moment;   /* counts the additions */
    uint64_t samples_since_save;
    bool passes_over_damage;
};

/* A copy of some samples of one level, in which `changed` is being rewritten. */
typedef struct patch {
    rect bounds, changed;
    int32_t *mm;
    bool has_lost;
} patch;

brushwork *brushwork_create(store *file, size_t max_saved_pages) {
    brushwork *self = memory_alloc(1, sizeof *self);
    *self = (brushwork){.file = file, .max_saved_pages = max_saved_pages, .codec = grid_codec_create()};
    return self;
}

static void free_page(void *item) {
    shared_release(((brush_page *)item)->now.mm);
    shared_release(((brush_page *)item)->now.packed);
    free(item);
}

static void free_sheet(void *pages) {
    map_free(pages, free_page);
    free(pages);
}

void brushwork_destroy(brushwork *self) {
    map_free(&self->sheets, free_sheet);
    shared_release(self->spare_mm);
    grid_codec_destroy(self->codec);
    free(self);
}

static map *pages_of(brushwork *self, uint64_t sheet) {
    if (!map_get(&self->sheets, sheet)) map_put(&self->sheets, sheet, memory_alloc(1, sizeof(map)));
    return map_get(&self->sheets, sheet);
}

static brush_page *add_page(brushwork *self, uint64_t sheet, page_key key, int32_t *mm) {
    brush_page *page = memory_alloc(1, sizeof *page);
    page->now.sheet = sheet;
    page->now.key = key;
    page->now.mm = mm;
    map_put(pages_of(self, sheet), page_key_id(key), page);
    list_append(&self->saved, &page->node, page);
    return page;
}

static void mark_unsaved(brushwork *self, brush_page *page) {
    list_append(&self->unsaved, &page->node, page);
    list_append(&self->unpacked, &page->of_unpacked, page);
}

static void mark_saved(brushwork *self, brush_page *page) {
    list_append(&self->saved, &page->node, page);
    list_remove(&page->of_unpacked);
}

/* One undo may change any number of pages, and none can be saved before it is done. */
static void pack_least_used(brushwork *self) {
    buffer packed = {0};
    for (; self->unpacked.count > BRUSH_MAX_UNPACKED_PAGES; packed.size = 0) {
        brush_snapshot *page = &((brush_page *)list_take(&self->unpacked))->now;
        if (!page->packed) {
            brush_page_encode(self->codec, page->mm, &packed);
            page->packed = shared_create(packed.data, packed.size);
        }
        shared_release(page->mm);
        page->mm = NULL;
    }
    buffer_free(&packed);
}

static void unpack(brushwork *self, brush_snapshot *page) {
    if (page->mm || !page->packed) return;
    page->mm = shared_create(NULL, BRUSH_PAGE_BYTES);
    brush_page_decode(self->codec, (bytes){page->packed, shared_size(page->packed)}, page->mm);
}

void brushwork_trim(brushwork *self) {
    pack_least_used(self);
    while (self->saved.count > self->max_saved_pages) {
        const brush_page *oldest = list_take(&self->saved);
        free_page(map_remove(pages_of(self, oldest->now.sheet), page_key_id(oldest->now.key)));
    }
}

static status rebuild_page(brushwork *self, uint64_t sheet, page_key key, int32_t *mm, fault *why);

static status load_page(brushwork *self, uint64_t sheet, page_key key, brush_page **out, fault *why) {
    if (!self->spare_mm) self->spare_mm = shared_create(NULL, BRUSH_PAGE_BYTES);
    int32_t *mm = self->spare_mm;
    status result = brush_page_load(self->file, sheet, key, self->codec, mm, why);
    if (result == STATUS_NOT_FOUND) return STATUS_OK;
    self->spare_mm = NULL;
    bool is_rebuilt = result == STATUS_DAMAGED && key.level > 0;
    if (is_rebuilt) result = rebuild_page(self, sheet, key, mm, why);
    if (result != STATUS_OK) {
        shared_release(mm);
        return result;
    }
    *out = add_page(self, sheet, key, mm);
    if (is_rebuilt) mark_unsaved(self, *out);
    return STATUS_OK;
}

/* NULL where nobody has brushed. */
static status find_page(brushwork *self, uint64_t sheet, page_key key, brush_page **out, fault *why) {
    brush_page *page = *out = map_get(pages_of(self, sheet), page_key_id(key));
    if (!page) return load_page(self, sheet, key, out, why);
    unpack(self, &page->now);
    if (page->node.owner == &self->saved)
        list_append(&self->saved, &page->node, page);
    else
        list_append(&self->unpacked, &page->of_unpacked, page);
    return STATUS_OK;
}

status brushwork_get(brushwork *self, uint64_t sheet, page_key key, int32_t **out, fault *why) {
    brush_page *page;
    TRY(find_page(self, sheet, key, &page, why));
    *out = page ? shared_retain(page->now.mm) : NULL;
    brushwork_trim(self);
    return STATUS_OK;
}

status brushwork_list_sheets(brushwork *self, buffer *sheets, fault *why) {
    map seen = {0};
    LIST_FOR_EACH (node, &self->unsaved) {
        uint64_t sheet = ((const brush_page *)node->item)->now.sheet;
        if (!map_put(&seen, sheet, self)) wire_write_word(sheets, sheet);
    }
    map_free(&seen, NULL);
    return checkpoint_store_list_sheets(self->file, sheets, why);
}

status brushwork_list_pages(brushwork *self, uint64_t sheet, buffer *places, fault *why) {
    LIST_FOR_EACH (node, &self->unsaved) {
        const brush_snapshot *page = &((const brush_page *)node->item)->now;
        if (page->sheet == sheet && page->key.level == 0) wire_write_word(places, page_key_id(page->key));
    }
    return checkpoint_store_list_brush_pages(self->file, sheet, places, why);
}

status brushwork_widen_to_sheet(brushwork *self, uint64_t sheet, area *ground, fault *why) {
    buffer places = {0};
    status result = brushwork_list_pages(self, sheet, &places, why);
    for (wire_reader in = wire_open(buffer_bytes(&places)); wire_has_more(&in);)
        *ground = area_union(*ground, page_key_area(brush_page_key(wire_read_word(&in))));
    buffer_free(&places);
    return result;
}

static int32_t *patch_at(const patch *self, int32_t x, int32_t y) {
    return self->mm + (y - self->bounds.y0) * (self->bounds.x1 - self->bounds.x0) + (x - self->bounds.x0);
}

static status read_patch(brushwork *self, uint64_t sheet, int32_t level, patch *into, fault *why) {
    into->mm = memory_alloc(rect_count(into->bounds), sizeof *into->mm);
    rect pages = page_range_holding(into->bounds);
    for (page_key key = {PAGE_HEIGHT, level, 0, pages.y0}; key.y < pages.y1; key.y++) {
        for (key.x = pages.x0; key.x < pages.x1; key.x++) {
            brush_page *page;
            status found = find_page(self, sheet, key, &page, why);
            if (found == STATUS_DAMAGED && self->passes_over_damage) {
                rect part = page_key_part(key, into->bounds);
                into->has_lost = true;
                FOR_EACH_SAMPLE (i, part)
                    *patch_at(into, key.x * PAGE_SIDE + i % PAGE_SIDE, key.y * PAGE_SIDE + i / PAGE_SIDE) = LOST;
                continue;
            }
            TRY(found);
            if (!page) page = add_page(self, sheet, key, NULL);
            if (page->now.mm) page_key_copy_part(key, page->now.mm, into->bounds, into->mm);
        }
    }
    return STATUS_OK;
}

/* read_patch has brought into memory every page here that is not damaged. */
static void write_patch(brushwork *self, uint64_t sheet, int32_t level, const patch *from) {
    rect pages = page_range_holding(from->changed);
    for (page_key key = {PAGE_HEIGHT, level, 0, pages.y0}; key.y < pages.y1; key.y++) {
        for (key.x = pages.x0; key.x < pages.x1; key.x++) {
            brush_page *page = map_get(pages_of(self, sheet), page_key_id(key));
            if (!page) continue;
            if (!page->now.mm || !shared_has_one_owner(page->now.mm)) {
                int32_t *before = page->now.mm;
                page->now.mm = shared_create(before, BRUSH_PAGE_BYTES);
                shared_release(before);
            }
            rect part = page_key_part(key, from->changed);
            for (int32_t y = part.y0; y < part.y1; y++) {
                memcpy(page->now.mm + y * PAGE_SIDE + part.x0,
                       patch_at(from, key.x * PAGE_SIDE + part.x0, key.y * PAGE_SIDE + y),
                       (size_t)(part.x1 - part.x0) * sizeof *from->mm);
            }
            if (page->node.owner != &self->unsaved) page->unsaved_since = self->moment;
            shared_release(page->now.packed);
            page->now.packed = NULL;
            page->now.moment = self->moment;
            mark_unsaved(self, page);
        }
    }
}

/* The samples of the next level whose tent covers any of these. */
static rect coarser(rect fine) {
    return (rect){(int32_t)floor_divide(fine.x0, 2), (int32_t)floor_divide(fine.y0, 2),
                  (int32_t)floor_divide(fine.x1, 2) + 1, (int32_t)floor_divide(fine.y1, 2) + 1};
}

static patch patch_around(rect changed) {
    rect next = coarser(changed);
    return (patch){.bounds = {2 * next.x0 - 1, 2 * next.y0 - 1, 2 * next.x1, 2 * next.y1}, .changed = changed};
}

static status add_differences(patch *finest, const int32_t *differences, int sign, fault *why) {
    for (int32_t y = finest->changed.y0; y < finest->changed.y1; y++) {
        for (int32_t x = finest->changed.x0; x < finest->changed.x1; x++) {
            int32_t *sample = patch_at(finest, x, y);
            int64_t sum = *sample + (int64_t)sign * *differences++;
            if (*sample == LOST) continue;
            if (sum < -INT32_MAX || sum > INT32_MAX) {
                return FAIL(why, STATUS_LIMIT, "the brushwork at %d, %d cannot go any further", x, y);
            }
            *sample = (int32_t)sum;
        }
    }
    return STATUS_OK;
}

static bool lies_above_lost(const patch *fine, int32_t x, int32_t y) {
    for (int32_t i = 0; i < 9; i++) {
        if (*patch_at(fine, 2 * x + i % 3 - 1, 2 * y + i / 3 - 1) == LOST) return true;
    }
    return false;
}

/* A 1-2-1 tent each way. False if that changes nothing, and then no coarser level changes either. */
static bool reduce(const patch *fine, patch *coarse) {
    bool changed = false;
    for (int32_t y = coarse->changed.y0; y < coarse->changed.y1; y++) {
        for (int32_t x = coarse->changed.x0; x < coarse->changed.x1; x++) {
            if (fine->has_lost && lies_above_lost(fine, x, y)) continue;
            int64_t sum = 0;
            for (int32_t dy = -1; dy <= 1; dy++) {
                const int32_t *row = patch_at(fine, 2 * x, 2 * y + dy);
                sum += ((int64_t)row[-1] + 2 * (int64_t)row[0] + row[1]) * (dy ? 1 : 2);
            }
            int32_t mean = (int32_t)floor_divide(sum + 8, 16);
            changed |= *patch_at(coarse, x, y) != mean;
            *patch_at(coarse, x, y) = mean;
        }
    }
    return changed;
}

static status rebuild_page(brushwork *self, uint64_t sheet, page_key key, int32_t *mm, fault *why) {
    rect own = page_key_samples(key);
    patch fine = {.bounds = {2 * own.x0 - 1, 2 * own.y0 - 1, 2 * own.x1, 2 * own.y1}};
    status result = read_patch(self, sheet, key.level - 1, &fine, why);
    if (result == STATUS_OK && fine.has_lost) result = STATUS_DAMAGED;
    if (result == STATUS_OK) reduce(&fine, &(patch){own, own, .mm = mm});
    free(fine.mm);
    return result;
}

status brushwork_add(brushwork *self, uint64_t sheet, rect samples, const int32_t *differences, int sign, fault *why) {
    pack_least_used(self);
    self->moment++;
    self->samples_since_save += rect_count(samples);
    /* Everything that can fail happens on copies. */
    patch patches[PAGE_LEVELS] = {patch_around(samples)};
    status result = read_patch(self, sheet, 0, &patches[0], why);
    if (result == STATUS_OK) result = add_differences(&patches[0], differences, sign, why);
    int32_t count = 1;
    for (; count < PAGE_LEVELS && result == STATUS_OK; count++) {
        patches[count] = patch_around(coarser(patches[count - 1].changed));
        result = read_patch(self, sheet, count, &patches[count], why);
        if (result == STATUS_OK && !reduce(&patches[count - 1], &patches[count])) break;
    }
    for (int32_t level = 0; level < count && result == STATUS_OK; level++) {
        write_patch(self, sheet, level, &patches[level]);
    }
    for (int32_t level = 0; level < PAGE_LEVELS; level++) free(patches[level].mm);
    return result;
}

void brushwork_pass_over_damage(brushwork *self, bool is_on) {
    self->passes_over_damage = is_on;
}

uint64_t brushwork_moment(const brushwork *self) {
    return self->moment;
}

void brushwork_restored_to(brushwork *self, uint64_t moment) {
    for (list_node *node = self->unsaved.first, *next; node; node = next) {
        brush_page *page = node->item;
        next = node->next;
        if (page->unsaved_since > moment) mark_saved(self, page);
    }
    brushwork_trim(self);
}

size_t brushwork_unsaved_count(const brushwork *self) {
    return self->unsaved.count;
}

bool brushwork_is_worth_saving(const brushwork *self) {
    return self->unsaved.count >= CHECKPOINT_PAGES || self->samples_since_save >= CHECKPOINT_SAMPLES;
}

brush_snapshot *brushwork_begin_packed_save(brushwork *self) {
    self->samples_since_save = 0;
    brush_snapshot *snapshots = memory_alloc(self->unsaved.count, sizeof *snapshots), *next = snapshots;
    LIST_FOR_EACH (node, &self->unsaved) {
        *next = ((brush_page *)node->item)->now;
        shared_retain(next->mm);
        shared_retain(next++->packed);
    }
    return snapshots;
}

brush_snapshot *brushwork_begin_save(brushwork *self) {
    brush_snapshot *snapshots = brushwork_begin_packed_save(self);
    for (size_t i = 0; i < self->unsaved.count; i++) unpack(self, &snapshots[i]);
    return snapshots;
}

void brushwork_end_save(brushwork *self, brush_snapshot *snapshots, size_t count, bool saved) {
    for (size_t i = 0; i < count; i++) {
        brush_page *page = map_get(pages_of(self, snapshots[i].sheet), page_key_id(snapshots[i].key));
        if (saved && page && page->now.moment == snapshots[i].moment) mark_saved(self, page);
        shared_release(snapshots[i].packed);
        shared_release(snapshots[i].mm);
    }
    free(snapshots);
    brushwork_trim(self);
}
