#include "compose/brushwork.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/shared.h"
#include "store/checkpoint_store.h"

#include <stdatomic.h>
#include <string.h>

#define LOST INT32_MIN /* in a patch: a sample of a damaged page */

/* A copy of some samples of one level, in which `changed` is being rewritten. */
typedef struct patch {
    rect bounds, changed;
    int32_t *mm;
    bool has_lost;
} patch;

void brushwork_seal(brushwork *branch) {
    for (size_t i = 0; i < branch->fresh.count; i++) shared_release(branch->fresh.items[i]);
    free(branch->fresh.items);
    memset(&branch->fresh, 0, sizeof branch->fresh);
}

static void release_brushwork(void *block) {
    brushwork *self = block;
    brushwork_seal(self);
    shared_release(self->changes);
    shared_release(self->epoch);
}

brushwork *brushwork_open(store *file) {
    return shared_create_holder(&(brushwork){.epoch = brush_archive_open(file, BRUSH_CACHE_PAGES * BRUSH_PAGE_BYTES)},
                                sizeof(brushwork), release_brushwork);
}

brushwork *brushwork_branch(const brushwork *self) {
    static _Atomic uint64_t last_branch;
    brushwork branch = {shared_retain(self->epoch), shared_retain(self->changes), self->change_count,
                        self->unpacked_count,       self->samples_added,          .branch = ++last_branch};
    brush_archive_catch_up(&branch.epoch, &branch.changes);
    if (branch.epoch != self->epoch) {
        brush_page_list left = brush_pages_list(branch.changes);
        branch.change_count = left.count;
        branch.unpacked_count = 0;
        for (size_t i = 0; i < left.count; i++) branch.unpacked_count += left.items[i]->mm != NULL;
        free(left.items);
    }
    return shared_create_holder(&branch, sizeof branch, release_brushwork);
}

/* Where strokes are added. */
static int32_t own_level(uint64_t sheet) {
    return plane_level(plane_of_sheet(sheet));
}

static bool is_fine_heights(uint64_t sheet) {
    return own_level(sheet) < 0 && plane_is_heights(plane_of_sheet(sheet));
}

static status rebuild_page(brush_epoch *epoch, uint64_t sheet, page_key key, brush_samples **out, fault *why);

status brushwork_get(const brushwork *self, uint64_t sheet, page_key key, brush_samples **out, fault *why) {
    const brush_page *changed = brush_pages_get(self->changes, sheet, key);
    *out = changed ? brush_archive_unpack(self->epoch, changed) : NULL;
    status result = changed ? STATUS_OK : brush_archive_read(self->epoch, sheet, key, out, why);
    if (result == STATUS_DAMAGED && key.level > own_level(sheet))
        return rebuild_page(self->epoch, sheet, key, out, why);
    area ground = page_key_area(key);
    if (result != STATUS_OK)
        fault_prefix(why, "cannot read the brushwork at %.0f, %.0f (level %d): ", ground.x0, ground.y0, key.level);
    return result;
}

static void list_sheet(void *sheets, uint64_t sheet, void *pages) {
    (void)pages;
    wire_write_word(sheets, sheet);
}

status brushwork_list_sheets(const brushwork *self, buffer *sheets, fault *why) {
    trie_walk(self->changes, list_sheet, sheets);
    return checkpoint_store_list_sheets(brush_archive_file(self->epoch), sheets, why);
}

static void list_place(void *places, uint64_t place, void *page) {
    const brush_page *listed = page;
    if (listed->key.level == own_level(listed->sheet)) wire_write_word(places, place);
}

status brushwork_list_pages(const brushwork *self, uint64_t sheet, buffer *places, fault *why) {
    trie_walk(trie_get(self->changes, sheet), list_place, places);
    return checkpoint_store_list_brush_pages(brush_archive_file(self->epoch), sheet, own_level(sheet), places, why);
}

static int32_t *patch_at(const patch *self, int32_t x, int32_t y) {
    return self->mm + rect_index(self->bounds, x, y);
}

static status read_patch(const brushwork *self, const brush_stroke *stroke, int32_t level, patch *into, fault *why) {
    into->mm = memory_alloc(rect_count(into->bounds), sizeof *into->mm);
    FOR_EACH_PAGE (key, PAGE_HEIGHT, level, page_range_holding(into->bounds)) {
        brush_samples *mm = NULL;
        status found = brushwork_get(self, stroke->sheet, key, &mm, why);
        brush_samples_read(mm, key, into->bounds, into->mm);
        shared_release(mm);
        if (found == STATUS_OK) continue;
        if (found != STATUS_DAMAGED || !stroke->passes_over_damage) return found;
        rect part = page_key_part(key, into->bounds);
        into->has_lost = true;
        FOR_EACH_SAMPLE (i, part)
            *patch_at(into, key.x * PAGE_SIDE + i % PAGE_SIDE, key.y * PAGE_SIDE + i / PAGE_SIDE) = LOST;
    }
    return STATUS_OK;
}

/* The samples of a page that only this branch can see, copied first if need be. */
static status open_page(brushwork *self, uint64_t sheet, page_key key, brush_samples **out, fault *why) {
    const brush_page *changed = brush_pages_get(self->changes, sheet, key);
    if (changed && changed->maker == self->branch && shared_has_one_owner(changed->mm))
        return *out = changed->mm, STATUS_OK;
    brush_samples *before = NULL;
    TRY(brushwork_get(self, sheet, key, &before, why));
    self->unpacked_count += !changed || !changed->mm;
    brush_page *page = brush_page_create((brush_page){sheet, key, brush_samples_copy(before), .maker = self->branch});
    shared_release(before);
    self->change_count += !changed;
    ARRAY_PUSH(&self->fresh, shared_retain(page));
    brush_pages_put(&self->changes, page);
    *out = page->mm;
    return STATUS_OK;
}

static status write_patch(brushwork *self, uint64_t sheet, int32_t level, const patch *from, fault *why) {
    FOR_EACH_PAGE (key, PAGE_HEIGHT, level, page_range_holding(from->changed)) {
        rect part = rect_intersection(page_key_samples(key), from->changed);
        if (*patch_at(from, part.x0, part.y0) == LOST) continue;
        brush_samples *mm = NULL;
        TRY(open_page(self, sheet, key, &mm, why));
        brush_samples_write(mm, key, from->changed, from->bounds, from->mm);
    }
    return STATUS_OK;
}

/* One undo may change any number of pages, and none can be saved before it is done. */
static void pack_older_half(brushwork *self, grid_codec *codec) {
    size_t half = self->fresh.count / 2;
    buffer packed = {0};
    for (size_t i = 0; i < half; i++, packed.size = 0) {
        brush_page *page = self->fresh.items[i];
        if (page == brush_pages_get(self->changes, page->sheet, page->key)) {
            self->unpacked_count--;
            brush_page_pack(page, codec, &packed);
            brush_pages_put(&self->changes,
                            brush_page_create((brush_page){page->sheet, page->key,
                                                           .packed = shared_create(packed.data, packed.size)}));
        }
        shared_release(page);
    }
    buffer_free(&packed);
    self->fresh.count -= half;
    memmove(self->fresh.items, self->fresh.items + half, self->fresh.count * sizeof *self->fresh.items);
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

static status add_differences(patch *finest, const brush_stroke *stroke, fault *why) {
    const int32_t *differences = stroke->differences;
    for (int32_t y = finest->changed.y0; y < finest->changed.y1; y++) {
        for (int32_t x = finest->changed.x0; x < finest->changed.x1; x++) {
            int32_t *sample = patch_at(finest, x, y);
            int64_t sum = *sample + (int64_t)stroke->sign * *differences++;
            if (*sample == LOST) continue;
            if (sum < -INT32_MAX || sum > INT32_MAX) {
                double spacing = page_spacing_m(own_level(stroke->sheet));
                return FAIL(why, STATUS_LIMIT, "the brushwork at %.10g, %.10g cannot go any further", x * spacing,
                            y * spacing);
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

/* Each takes the sample in the middle of nine, and the length of their rows. */
typedef int32_t sample_filter(const int32_t *middle, ptrdiff_t stride);

/* A 1-2-1 tent each way. */
static int32_t take_tent(const int32_t *middle, ptrdiff_t stride) {
    int64_t sum = 0;
    for (const int32_t *row = middle - stride; row <= middle + stride; row += stride)
        sum += ((int64_t)row[-1] + 2 * (int64_t)row[0] + row[1]) * (row == middle ? 2 : 1);
    return (int32_t)floor_divide(sum + 8, 16);
}

static int32_t take_four_cells(const int32_t *middle, ptrdiff_t stride) {
    return (int32_t)floor_divide((int64_t)middle[0] + middle[1] + middle[stride] + middle[stride + 1] + 2, 4);
}

static int32_t take_mark(const int32_t *middle, ptrdiff_t stride) {
    int32_t any = 0;
    for (const int32_t *row = middle - stride; row <= middle + stride; row += stride) any |= row[-1] | row[0] | row[1];
    return any != 0;
}

static inline bool reduce_by(sample_filter *filter, const patch *fine, patch *coarse) {
    bool changed = false;
    for (int32_t y = coarse->changed.y0; y < coarse->changed.y1; y++) {
        for (int32_t x = coarse->changed.x0; x < coarse->changed.x1; x++) {
            if ((fine->has_lost && lies_above_lost(fine, x, y)) || *patch_at(coarse, x, y) == LOST) continue;
            int32_t value = filter(patch_at(fine, 2 * x, 2 * y), fine->bounds.x1 - fine->bounds.x0);
            changed |= *patch_at(coarse, x, y) != value;
            *patch_at(coarse, x, y) = value;
        }
    }
    return changed;
}

/* False if it changes nothing, and then no coarser level changes either. */
static bool reduce(uint64_t sheet, const patch *fine, patch *coarse) {
    if (is_fine_heights(sheet)) return reduce_by(take_mark, fine, coarse);
    if (own_level(sheet) < 0 && plane_get_group(plane_of_sheet(sheet)) == GROUP_CELLS)
        return reduce_by(take_four_cells, fine, coarse);
    return reduce_by(take_tent, fine, coarse);
}

/* What a checkpoint has saved is a whole pyramid by itself. */
static status rebuild_page(brush_epoch *epoch, uint64_t sheet, page_key key, brush_samples **out, fault *why) {
    rect own = page_key_samples(key);
    patch fine = {.bounds = {2 * own.x0 - 1, 2 * own.y0 - 1, 2 * own.x1, 2 * own.y1}};
    status result =
        read_patch(&(brushwork){.epoch = epoch}, &(brush_stroke){.sheet = sheet}, key.level - 1, &fine, why);
    if (result == STATUS_OK) {
        int32_t values[PAGE_SAMPLES] = {0};
        reduce(sheet, &fine, &(patch){own, own, .mm = values});
        *out = brush_samples_create(values);
        brush_archive_repair(epoch, sheet, key, *out);
    }
    free(fine.mm);
    return result;
}

status brushwork_add(brushwork *branch, const brush_stroke *stroke, grid_codec *codec, fault *why) {
    if (branch->fresh.count > BRUSH_MAX_UNPACKED_PAGES) pack_older_half(branch, codec);
    branch->samples_added += rect_count(stroke->samples);
    patch fine = patch_around(stroke->samples);
    int32_t first_level = own_level(stroke->sheet), last_level = is_fine_heights(stroke->sheet) ? 0 : PAGE_LEVELS - 1;
    status result = read_patch(branch, stroke, first_level, &fine, why);
    if (result == STATUS_OK) result = add_differences(&fine, stroke, why);
    for (int32_t level = first_level; result == STATUS_OK; level++) {
        result = write_patch(branch, stroke->sheet, level, &fine, why);
        if (result != STATUS_OK || level == last_level) break;
        patch coarse = patch_around(coarser(fine.changed));
        result = read_patch(branch, stroke, level + 1, &coarse, why);
        bool has_changed = result == STATUS_OK && reduce(stroke->sheet, &fine, &coarse);
        free(fine.mm);
        fine = coarse;
        if (!has_changed) break;
    }
    free(fine.mm);
    return result;
}
