/* The part of takeback.h for brushwork. */
#include "world/takeback.h"

#include "base/memory.h"
#include "base/shared.h"

#include <string.h>

/* One page of one layer. */
typedef struct taken_page {
    uint32_t layer_id;
    page_key key;
    rect changed;
    int32_t *differences[PLANE_COUNT]; /* what is being added to each plane; NULL for nothing */
    int32_t *present[PLANE_COUNT];     /* shared: what the world has there, for the planes that are compared */
} taken_page;

/* One effect, unpacked. */
typedef struct stroke {
    int32_t plane_index;
    int32_t *differences, *results;
} stroke;

static void free_page(void *item) {
    taken_page *page = item;
    for (size_t i = 0; i < PLANE_COUNT; i++) free(page->differences[i]), shared_release(page->present[i]);
    free(page);
}

void takeback_free_strokes(takeback *self) {
    map_free(&self->pages, free_page);
}

static taken_page *find_page(takeback *self, uint32_t layer_id, page_key key) {
    uint64_t id = (uint64_t)layer_id << 32 | page_key_id(key);
    if (!map_get(&self->pages, id)) {
        taken_page *page = memory_alloc(1, sizeof *page);
        page->layer_id = layer_id;
        page->key = key;
        map_put(&self->pages, id, page);
    }
    return map_get(&self->pages, id);
}

static status open_plane(takeback *self, taken_page *page, int32_t index) {
    if (page->differences[index]) return STATUS_OK;
    if (++self->plane_pages > TAKEBACK_MAX_PAGES)
        return FAIL(self->why, STATUS_LIMIT,
                    "that would change more than %d pages of brushwork at once; roll back in parts, the latest first",
                    TAKEBACK_MAX_PAGES);
    page->differences[index] = memory_alloc(PAGE_SAMPLES, sizeof(int32_t));
    return index ? brushwork_get(self->real->strokes, plane_sheet(page->layer_id, index), page->key,
                                 &page->present[index], self->why)
                 : STATUS_OK;
}

static int64_t value_at(const taken_page *page, int32_t index, int32_t sample) {
    return (int64_t)(page->present[index] ? page->present[index][sample] : 0) + page->differences[index][sample];
}

static void take_sample(takeback *self, taken_page *page, int32_t sample, const stroke *strokes, size_t count,
                        size_t at) {
    bool was_changed = false, is_as_left = true;
    for (const stroke *each = strokes; each < strokes + count; each++) {
        was_changed |= each->differences[at] != 0;
        is_as_left &= !each->results || value_at(page, each->plane_index, sample) == each->results[at];
    }
    self->kept_samples += was_changed && !is_as_left;
    for (const stroke *each = strokes; each < strokes + count && is_as_left; each++) {
        int32_t *difference = &page->differences[each->plane_index][sample];
        *difference = (int32_t)clamp_integer((int64_t)*difference - each->differences[at], -INT32_MAX, INT32_MAX);
    }
}

static status take_pages(takeback *self, const effect *first, const stroke *strokes, size_t count) {
    rect pages = page_range_holding(first->samples);
    for (page_key key = {PAGE_HEIGHT, 0, 0, pages.y0}; key.y < pages.y1; key.y++) {
        for (key.x = pages.x0; key.x < pages.x1; key.x++) {
            taken_page *page = find_page(self, first->layer_id, key);
            for (size_t i = 0; i < count; i++) TRY(open_plane(self, page, strokes[i].plane_index));
            rect part = page_key_part(key, first->samples);
            page->changed = rect_union(page->changed, part);
            FOR_EACH_SAMPLE (i, part)
                take_sample(
                    self, page, i, strokes, count,
                    rect_index(first->samples, key.x * PAGE_SIDE + i % PAGE_SIDE, key.y * PAGE_SIDE + i / PAGE_SIDE));
        }
    }
    return STATUS_OK;
}

status takeback_strokes(takeback *self, const effect *group, size_t count) {
    stroke *strokes = memory_alloc(count, sizeof *strokes);
    status result = STATUS_OK;
    for (size_t i = 0; i < count && result == STATUS_OK; i++) {
        strokes[i] = (stroke){group[i].plane_index,
                              .differences = effect_unpack(&group[i], group[i].packed_differences, self->real->codec)};
        if (group[i].packed_results.size)
            strokes[i].results = effect_unpack(&group[i], group[i].packed_results, self->real->codec);
        if (!strokes[i].differences) result = FAIL(self->why, STATUS_DAMAGED, "a stroke in the history is malformed");
    }
    if (result == STATUS_OK) result = take_pages(self, group, strokes, count);
    for (size_t i = 0; i < count; i++) free(strokes[i].differences), free(strokes[i].results);
    free(strokes);
    return result;
}

void takeback_write_strokes(takeback *self) {
    int32_t differences[PAGE_SAMPLES], results[PAGE_SAMPLES];
    size_t cursor = 0;
    for (const taken_page *page; (page = map_next(&self->pages, &cursor));) {
        rect whole = page_key_samples(page->key), part = page->changed;
        for (int32_t index = 0; index < PLANE_COUNT; index++) {
            if (!page->differences[index]) continue;
            size_t next = 0;
            FOR_EACH_SAMPLE (i, part) {
                differences[next] = page->differences[index][i];
                results[next++] = (int32_t)clamp_integer(value_at(page, index, i), -INT32_MAX, INT32_MAX);
            }
            effect_write_stroke(&self->out->effects, self->real->codec, plane_sheet(page->layer_id, index),
                                (rect){whole.x0 + part.x0, whole.y0 + part.y0, whole.x0 + part.x1, whole.y0 + part.y1},
                                differences, index ? results : NULL);
        }
    }
    if (self->kept_samples)
        takeback_note(self, "paint, tint or holes are left alone where someone else has changed them since");
}
