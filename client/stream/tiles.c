/* The part of terrane.h that puts pages together into tiles. */
#include "stream/client.h"

static bool is_tile(int level, int32_t x, int32_t y) {
    const int32_t reach = WORLD_EXTENT_M / TERRANE_TILE_SIDE;
    return level >= 0 && level < TERRANE_TILE_LEVELS && rect_contains((rect){-reach, -reach, reach, reach}, x, y);
}

/* With those of its eastern and northern edge, which lie in its neighbours' pages. */
static rect samples_of(int level, int32_t x, int32_t y) {
    int32_t cells = TERRANE_TILE_SIDE >> level;
    return (rect){x * cells, y * cells, (x + 1) * cells + 1, (y + 1) * cells + 1};
}

static bool is_here(const terrane_client *client, int level, int32_t x, int32_t y) {
    if (!is_tile(level, x, y)) return false;
    rect pages = page_range_holding(samples_of(level, x, y));
    for (int32_t row = pages.y0; row < pages.y1; row++) {
        for (int32_t column = pages.x0; column < pages.x1; column++) {
            if (!terrane_find_page(client, level, column, row)) return false;
        }
    }
    return true;
}

int terrane_tile_level(const terrane_client *client, int32_t x, int32_t y) {
    for (int level = 0; level < TERRANE_TILE_LEVELS; level++) {
        if (is_here(client, level, x, y)) return level;
    }
    return -1;
}

static void copy_page(const terrane_client *client, page_key key, rect samples, float *heights, uint8_t *holes) {
    const terrane_page *page = terrane_find_page(client, key.level, key.x, key.y);
    const rect whole = page_key_samples(key), part = page_key_part(key, samples);
    const rect cells = {samples.x0, samples.y0, samples.x1 - 1, samples.y1 - 1};
    FOR_EACH_SAMPLE (i, part) {
        int32_t x = whole.x0 + i % PAGE_SIDE, y = whole.y0 + i / PAGE_SIDE;
        if (heights) heights[rect_index(samples, x, y)] = (float)(page->heights_mm[i] / 1000.0);
        if (holes && rect_contains(cells, x, y)) holes[rect_index(cells, x, y)] = page->holes[i / 8] >> i % 8 & 1;
    }
}

bool terrane_read_tile(const terrane_client *client, int level, int32_t x, int32_t y, float *heights, uint8_t *holes) {
    if (!is_here(client, level, x, y)) return false;
    const rect samples = samples_of(level, x, y);
    FOR_EACH_PAGE (key, PAGE_HEIGHT, level, page_range_holding(samples))
        copy_page(client, key, samples, heights, holes);
    return true;
}
