#include "history/brush_sums.h"

#include "base/memory.h"
#include "base/shared.h"
#include "compose/brush_archive.h"
#include "history/first_state.h"
#include "store/checkpoint_store.h"

typedef struct page_sum {
    uint64_t sheet, place, sum;
} page_sum;

struct brush_sums {
    store *file;
    grid_codec *codec;
    map sheets; /* each a map of its pages' sums */
    uint64_t weights[PAGE_SAMPLES];
    brush_epoch *saved;
};

static page_sum *sum_of(brush_sums *self, uint64_t sheet, uint64_t place) {
    page_sum *found = map_get_or_add(map_get_or_add(&self->sheets, sheet, sizeof(map)), place, sizeof *found);
    found->sheet = sheet, found->place = place;
    return found;
}

static void add_samples(brush_sums *self, uint64_t sheet, rect samples, const int32_t *values, int sign) {
    FOR_EACH_PAGE (key, PAGE_HEIGHT, plane_level(plane_of_sheet(sheet)), page_range_holding(samples)) {
        rect part = page_key_part(key, samples);
        uint64_t sum = 0;
        FOR_EACH_SAMPLE (i, part) {
            size_t at = rect_index(samples, key.x * PAGE_SIDE + i % PAGE_SIDE, key.y * PAGE_SIDE + i / PAGE_SIDE);
            sum += self->weights[i] * (uint64_t)values[at];
        }
        sum_of(self, sheet, page_key_id(key))->sum += sum * (uint64_t)sign;
    }
}

static status add_first_page(void *self, uint64_t sheet, page_key key, const int32_t *mm, fault *why) {
    (void)why;
    add_samples(self, sheet, page_key_samples(key), mm, 1);
    return STATUS_OK;
}

status brush_sums_create(store *file, brush_sums **out, fault *why) {
    brush_sums *self = *out = memory_alloc(1, sizeof *self);
    self->file = file;
    self->codec = grid_codec_create();
    self->saved = brush_archive_open(file, 0);
    uint64_t state = 1;
    /* Odd, so that no change of a single sample can vanish. */
    for (size_t i = 0; i < PAGE_SAMPLES; i++) {
        state = (state ^ state >> 29) * 0xbf58476d1ce4e5b9u + 1;
        self->weights[i] = state | 1;
    }
    return first_state_walk_strokes(file, add_first_page, self, why);
}

static void free_sheet(void *pages) {
    map_free(pages, free);
    free(pages);
}

void brush_sums_destroy(brush_sums *self) {
    if (!self) return;
    map_free(&self->sheets, free_sheet);
    grid_codec_destroy(self->codec);
    shared_release(self->saved);
    free(self);
}

status brush_sums_add(brush_sums *self, const effect *stroke, fault *why) {
    SCOPED_MEMORY int32_t *differences = effect_unpack(stroke, stroke->packed_differences, self->codec);
    if (!differences) return FAIL(why, STATUS_DAMAGED, "a brush stroke is malformed");
    add_samples(self, plane_sheet(stroke->layer_id, stroke->plane_index), stroke->samples, differences, 1);
    return STATUS_OK;
}

static status subtract_sheet(brush_sums *self, uint64_t sheet, fault *why) {
    SCOPED(buffer) places = {0};
    TRY(checkpoint_store_list_brush_pages(self->file, sheet, plane_level(plane_of_sheet(sheet)), &places, why));
    for (wire_reader in = wire_open(buffer_bytes(&places)); wire_has_more(&in);) {
        page_key key = page_key_from_id(wire_read_word(&in));
        brush_samples *saved = NULL;
        if (brush_archive_read(self->saved, sheet, key, &saved, &(fault){{0}}) != STATUS_OK)
            sum_of(self, sheet, page_key_id(key))->sum = 0;
        int32_t *mm = brush_samples_flatten(saved);
        if (mm) add_samples(self, sheet, page_key_samples(key), mm, -1);
        shared_release(mm);
    }
    return STATUS_OK;
}

status brush_sums_compare(brush_sums *self, void (*differs)(void *context, const damage *found), void *context,
                          fault *why) {
    SCOPED(buffer) sheets = {0};
    TRY(checkpoint_store_list_sheets(self->file, &sheets, why));
    for (wire_reader in = wire_open(buffer_bytes(&sheets)); wire_has_more(&in);)
        TRY(subtract_sheet(self, wire_read_word(&in), why));
    size_t sheet_cursor = 0;
    for (const map *pages; (pages = map_next(&self->sheets, &sheet_cursor));) {
        size_t cursor = 0;
        for (const page_sum *each; (each = map_next(pages, &cursor));) {
            if (each->sum)
                differs(context, &(damage){DAMAGE_BRUSH_PAGE,
                                           each->sheet,
                                           each->place,
                                           {"it is not the sum of the strokes in the history"}});
        }
    }
    return STATUS_OK;
}
