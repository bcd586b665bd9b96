#include "render/patch_shapes.h"

#include "render/page_formats.h"

#include <string.h>

enum { HALF_PAGE = PAGE_SIDE / 2, UNDER_SIDE = HALF_PAGE + 1 };

/* The coarser level's triangles along a row of samples. */
static void trace_coarser(const float *under, int y, float out[PAGE_SIDE]) {
    const float *south = under + y / 2 * UNDER_SIDE, *north = south + (y & 1) * UNDER_SIDE;
    for (size_t x = 0; x < HALF_PAGE; x++) {
        out[2 * x] = 0.5f * (south[x] + north[x]);
        out[2 * x + 1] = 0.5f * (south[x] + north[x + 1]);
    }
}

/* `under` is the coarser level's samples over the same ground, or NULL where there is no error. Columns come first,
 * since those loops vectorise. */
static void measure_row(const float *own, const float *under, int row, patch_shape out[PAGE_PATCHES]) {
    float lows[PAGE_SIDE], highs[PAGE_SIDE], errors[PAGE_SIDE] = {0}, coarser[PAGE_SIDE];
    memcpy(lows, own + row * PATCH_CELLS * PAGE_SIDE, sizeof lows);
    memcpy(highs, lows, sizeof highs);
    for (int y = row * PATCH_CELLS; y < (row + 1) * PATCH_CELLS; y++) {
        const float *heights = own + y * PAGE_SIDE, *expected = under ? coarser : heights;
        if (under) trace_coarser(under, y, coarser);
        for (int x = 0; x < PAGE_SIDE; x++) {
            float height = heights[x], error = fabsf(height - expected[x]);
            lows[x] = MIN(lows[x], height);
            highs[x] = MAX(highs[x], height);
            errors[x] = MAX(errors[x], error);
        }
    }
    for (int column = 0; column < PAGE_PATCHES; column++) {
        patch_shape shape = NO_SHAPE;
        for (int x = column * PATCH_CELLS; x < (column + 1) * PATCH_CELLS; x++)
            shape = patch_shape_union(shape, (patch_shape){lows[x], highs[x], errors[x]});
        out[column] = shape;
    }
}

/* Any patch of a stand-in may have one, if its source has. */
static void measure_holes(const page_source *source, page_shape *out) {
    out->holes_digest = 0;
    memset(out->hole_rows, 0, sizeof out->hole_rows);
    if (!source->page) return;
    const uint8_t *bits = ((const terrane_page *)source->page)->holes;
    for (uint32_t byte = 0; byte < PAGE_SAMPLES / 8; byte++) {
        if (!bits[byte]) continue;
        out->hole_rows[8 * byte / PAGE_SIDE / PATCH_CELLS] |= 1u << (8 * byte % PAGE_SIDE / PATCH_CELLS);
        out->holes_digest = (out->holes_digest * UINT64_C(0x9e3779b97f4a7c15) + scramble(byte << 8 | bits[byte])) | 1;
    }
    if (source->levels_up && out->holes_digest) memset(out->hole_rows, 0xff, sizeof out->hole_rows);
}

static void measure(const patch_shapes *self, const scene *seen, page_key key, page_shape *out) {
    float own[PAGE_SAMPLES], under[UNDER_SIDE * UNDER_SIDE];
    page_source source = page_texture_find(self->heights, seen, key);
    page_source_read_heights(&source, key, WHOLE_PAGE, own);
    bool can_differ = !source.levels_up && key.level + 1 < seen->view.level_count;
    if (can_differ) {
        page_source coarser = page_texture_find(self->heights, seen, page_key_above(key, 1));
        int32_t x = (key.x & 1) * HALF_PAGE, y = (key.y & 1) * HALF_PAGE;
        page_source_read_heights(&coarser, page_key_above(key, 1), (rect){x, y, x + UNDER_SIDE, y + UNDER_SIDE}, under);
    }
    for (int row = 0; row < PAGE_PATCHES; row++) measure_row(own, can_differ ? under : NULL, row, out->coming[row]);
    measure_holes(&source, out);
}

static void approach_coming(page_shape *page, float share) {
    page->whole = NO_SHAPE;
    for (int i = 0; i < PAGE_PATCHES * PAGE_PATCHES; i++) {
        patch_shape *shown = &page->shown[i / PAGE_PATCHES][i % PAGE_PATCHES];
        const patch_shape *coming = &page->coming[i / PAGE_PATCHES][i % PAGE_PATCHES];
        *shown = (patch_shape){(1 - share) * shown->low_m + share * coming->low_m,
                               (1 - share) * shown->high_m + share * coming->high_m,
                               (1 - share) * shown->error_m + share * coming->error_m};
        page->whole = patch_shape_union(page->whole, *shown);
    }
}

static size_t wrap(const patch_shapes *self, int32_t page) {
    return (size_t)floor_remainder(page, self->heights->pages_across);
}

/* Of the pages that hold the coarser samples under a page, up to its north-east corner. */
static uint64_t sum_coarser_serials(const patch_shapes *self, page_key key) {
    page_key first = page_key_above(key, 1);
    rect pages = {first.x, first.y, first.x + 1 + (key.x & 1), first.y + 1 + (key.y & 1)};
    uint64_t sum = 0;
    FOR_EACH_PAGE (each, key.kind, first.level, pages) {
        const page_slot *slot = page_texture_slot(self->heights, each);
        sum += slot ? slot->serial : 0;
    }
    return sum;
}

static void update_page(patch_shapes *self, const scene *seen, page_key key, const page_slot *slot) {
    page_shape *page = &self->pages[key.level - PAGE_TEXTURE_FINEST_LEVEL][wrap(self, key.y)][wrap(self, key.x)];
    uint64_t coarser_serial = key.level + 1 < seen->view.level_count ? sum_coarser_serials(self, key) : 0;
    bool has_changed = page->serial != slot->serial || page->coarser_serial != coarser_serial;
    if (has_changed) measure(self, seen, key, page);

    /* Only from shapes of the same place. */
    bool is_fading = slot->fade_left_s > 0 && page->serial && page->x == key.x && page->y == key.y;
    if (has_changed || page->is_fading) approach_coming(page, is_fading ? slot->fade_step : 1);
    page->is_fading = is_fading;
    page->x = key.x;
    page->y = key.y;
    page->serial = slot->serial;
    page->coarser_serial = coarser_serial;
}

void patch_shapes_update(patch_shapes *self, const scene *seen) {
    for (int level = self->heights->finest_level; level < seen->view.level_count; level++) {
        FOR_EACH_PAGE (key, PAGE_HEIGHT, level,
                       page_range_holding(page_texture_window(self->heights, seen, level, 0))) {
            const page_slot *slot = page_texture_slot(self->heights, key);
            if (slot) update_page(self, seen, key, slot);
        }
    }
}

const page_shape *patch_shapes_find(const patch_shapes *self, page_key key) {
    const page_shape *page = &self->pages[key.level - PAGE_TEXTURE_FINEST_LEVEL][wrap(self, key.y)][wrap(self, key.x)];
    const page_slot *slot = key.level >= self->heights->finest_level ? page_texture_slot(self->heights, key) : NULL;
    return slot && slot->serial == page->serial ? page : NULL;
}
