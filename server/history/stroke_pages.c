#include "history/stroke_pages.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/shared.h"

#include <string.h>

/* One pass over the layer's strokes in the history. */
typedef struct stroke_pass {
    stroke_pages *owner;
    const map *spared;
    bool adds_pages;
    void (*take)(stroke_page *page, uint64_t edit, const int32_t *differences);
} stroke_pass;

/* The weights are SplitMix64's output for the sample's index. */
static uint64_t print_of(const int32_t *mm) {
    uint64_t sum = 0;
    for (uint64_t i = 0; mm && i < PAGE_SAMPLES; i++) {
        if (!mm[i]) continue;
        uint64_t weight = (i + 1) * 0x9e3779b97f4a7c15u;
        weight = (weight ^ weight >> 30) * 0xbf58476d1ce4e5b9u;
        weight = (weight ^ weight >> 27) * 0x94d049bb133111ebu;
        sum += (uint64_t)mm[i] * ((weight ^ weight >> 31) | 1);
    }
    return sum;
}

static void free_page(void *item) {
    stroke_page *page = item;
    free(page->since);
    free(page->steps.items);
    free(page);
}

void stroke_pages_free(stroke_pages *self) {
    map_free(&self->pages, free_page);
    for (int side = 0; side < SIDE_COUNT; side++) {
        if (self->assets[side].mm) stroke_cursor_close(&self->assets[side]);
    }
}

static stroke_page *add_page(stroke_pages *self, stroke_place place) {
    stroke_page *page = map_get_or_add(&self->pages, asset_stroke_order(place), sizeof *page);
    page->place = place;
    return page;
}

static int compare_pages(const void *a, const void *b) {
    const stroke_place *first = &(*(stroke_page *const *)a)->place, *second = &(*(stroke_page *const *)b)->place;
    if (first->key.y != second->key.y) return first->key.y - second->key.y;
    return first->key.x != second->key.x ? first->key.x - second->key.x : first->plane_index - second->plane_index;
}

stroke_page **stroke_pages_list(const stroke_pages *self) {
    return map_sort_values(&self->pages, compare_pages);
}

static void forget_equal(stroke_pages *self) {
    SCOPED_MEMORY stroke_page **all = stroke_pages_list(self);
    for (stroke_page **each = all; *each; each++) {
        if ((*each)->prints[SIDE_FILE] == (*each)->prints[SIDE_BASE])
            free_page(map_remove(&self->pages, asset_stroke_order((*each)->place)));
    }
}

status stroke_pages_add_asset(stroke_pages *self, stroke_side side, const asset_hash *hash,
                              const int32_t planes[PLANE_COUNT], fault *why) {
    stroke_cursor *cursor = &self->assets[side];
    TRY(stroke_cursor_open(cursor, self->past->file, hash, why));
    while (cursor->has_page) {
        stroke_place place = {planes[cursor->place.plane_index], cursor->place.key};
        stroke_page *page = place.plane_index < 0 ? NULL : add_page(self, place);
        if (page) page->prints[side] = print_of(cursor->mm), page->parts[side] = cursor->next_part;
        TRY(stroke_cursor_advance(cursor, why));
    }
    return STATUS_OK;
}

static status pass_effect(void *context, uint64_t edit, const effect *each, fault *why) {
    const stroke_pass *self = context;
    if (each->kind != EFFECT_STROKE || each->layer_id != self->owner->layer->id || map_get(self->spared, edit))
        return STATUS_OK;
    SCOPED_MEMORY int32_t *differences = NULL;
    int32_t mm[PAGE_SAMPLES];
    rect range = page_range_holding(each->samples);
    for (size_t n = 0, width = (size_t)(range.x1 - range.x0); n < rect_count(range); n++) {
        page_key key = {PAGE_HEIGHT, plane_level(each->plane_index), range.x0 + (int32_t)(n % width),
                        range.y0 + (int32_t)(n / width)};
        stroke_place place = {each->plane_index, key};
        stroke_page *page =
            self->adds_pages ? add_page(self->owner, place) : map_get(&self->owner->pages, asset_stroke_order(place));
        if (!page) continue;
        if (!differences) differences = effect_unpack(each, each->packed_differences, self->owner->codec);
        if (!differences) return FAIL(why, STATUS_DAMAGED, "a stroke in the history is malformed");
        memset(mm, 0, sizeof mm);
        rect part = page_key_part(key, each->samples);
        FOR_EACH_SAMPLE (i, part)
            mm[i] = differences[rect_index(each->samples, key.x * PAGE_SIDE + i % PAGE_SIDE,
                                           key.y * PAGE_SIDE + i / PAGE_SIDE)];
        self->take(page, edit, mm);
    }
    return STATUS_OK;
}

static status add_live_page(void *context, stroke_place place, int32_t *mm, fault *why) {
    (void)why;
    add_page(context, place)->prints[SIDE_BASE] = print_of(mm);
    return STATUS_OK;
}

static void subtract_print(stroke_page *page, uint64_t edit, const int32_t *differences) {
    (void)edit;
    page->prints[SIDE_BASE] -= print_of(differences);
}

static void add_to_since(stroke_page *page, uint64_t edit, const int32_t *differences) {
    (void)edit;
    if (!page->since) page->since = memory_alloc(PAGE_SAMPLES, sizeof *page->since);
    for (size_t i = 0; i < PAGE_SAMPLES; i++)
        page->since[i] = (int32_t)((uint32_t)page->since[i] + (uint32_t)differences[i]);
}

status stroke_pages_rewind(stroke_pages *self, uint64_t after, const map *spared, size_t max_pages, fault *why) {
    self->base_is_in_history = true;
    TRY(stroke_layer_walk(self->past->strokes, self->layer, add_live_page, self, why));
    TRY(past_edits_walk(self->past, after, pass_effect, &(stroke_pass){self, spared, true, subtract_print}, why));
    forget_equal(self);
    if (self->pages.count > max_pages) return STATUS_LIMIT;
    if (!self->pages.count) return STATUS_OK;
    return past_edits_walk(self->past, after, pass_effect, &(stroke_pass){self, spared, false, add_to_since}, why);
}

static void add_step(stroke_page *page, uint64_t edit, const int32_t *differences) {
    if (!page->steps.count || page->steps.items[page->steps.count - 1].edit != edit)
        ARRAY_PUSH(&page->steps, (stroke_step){edit, 0});
    page->steps.items[page->steps.count - 1].print += print_of(differences);
}

static status get_live(const stroke_pages *self, const stroke_page *page, int32_t **out, fault *why) {
    brush_samples *live = NULL;
    TRY(brushwork_get(self->past->strokes, plane_sheet(self->layer->id, page->place.plane_index), page->place.key,
                      &live, why));
    *out = brush_samples_flatten(live);
    return STATUS_OK;
}

/* `then` is the print of the page as it is now. */
static void look_back(stroke_page *page, uint64_t then, bool looks_past_base) {
    size_t left = page->steps.count;
    for (;; then -= page->steps.items[--left].print) {
        if (!page->is_known && then == page->prints[SIDE_FILE]) page->is_known = true, page->file_steps = left;
        if (!left || (!looks_past_base && then == page->prints[SIDE_BASE])) break;
    }
    page->base_steps = left;
}

/* Two people may make the same stroke. To take it for one on some pages and for two on others would leave a cliff. */
static void doubt_partly_known(stroke_pages *self) {
    map lacking = {0}; /* edits of the world that some page of the file is not known to have */
    for (size_t before = SIZE_MAX; before != lacking.count;) {
        before = lacking.count;
        size_t cursor = 0;
        for (stroke_page *page; (page = map_next(&self->pages, &cursor));) {
            for (size_t i = page->base_steps; page->is_known && i < page->file_steps; i++)
                page->is_known = !map_get(&lacking, page->steps.items[i].edit);
            for (size_t i = page->is_known ? page->file_steps : page->base_steps; i < page->steps.count; i++)
                map_put(&lacking, page->steps.items[i].edit, page);
        }
    }
    map_free(&lacking, NULL);
}

status stroke_pages_forget_known(stroke_pages *self, uint64_t after, bool looks_past_base, fault *why) {
    forget_equal(self);
    if (self->pages.count)
        TRY(past_edits_walk(self->past, after, pass_effect, &(stroke_pass){self, &(map){0}, false, add_step}, why));
    size_t cursor = 0;
    for (stroke_page *page; (page = map_next(&self->pages, &cursor));) {
        int32_t *live = NULL;
        TRY(get_live(self, page, &live, why));
        look_back(page, print_of(live), looks_past_base);
        shared_release(live);
    }
    if (self->file_is_whole && !looks_past_base) doubt_partly_known(self);
    cursor = 0;
    for (stroke_page *page; (page = map_next(&self->pages, &cursor));) {
        if (page->is_known) page->prints[SIDE_BASE] = page->prints[SIDE_FILE];
    }
    forget_equal(self);
    return STATUS_OK;
}

status stroke_pages_load(stroke_pages *self, const stroke_page *page, int32_t *sides[SIDE_COUNT], int32_t *live,
                         fault *why) {
    const size_t size = PAGE_SAMPLES * sizeof *live;
    int32_t *held = NULL;
    TRY(get_live(self, page, &held, why));
    held ? memcpy(live, held, size) : memset(live, 0, size);
    shared_release(held);
    for (int side = 0; side < SIDE_COUNT; side++) {
        memset(sides[side], 0, size);
        if (!page->parts[side]) continue;
        self->assets[side].next_part = page->parts[side] - 1;
        TRY(stroke_cursor_advance(&self->assets[side], why));
        memcpy(sides[side], self->assets[side].mm, size);
    }
    for (size_t i = 0; self->base_is_in_history && i < PAGE_SAMPLES; i++)
        sides[SIDE_BASE][i] = (int32_t)((uint32_t)live[i] - (uint32_t)(page->since ? page->since[i] : 0));
    return STATUS_OK;
}
