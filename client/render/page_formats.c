#include "render/page_formats.h"

#include "base/numbers.h"
#include "terrain/height_page.h"

bool page_source_of_surface(const terrane_surface_page *found, page_source *out) {
    if (!found) return false;
    out->page = found->samples;
    out->revision = found->revision;
    return true;
}

source_cell page_source_cell(const page_source *source, page_key key, int32_t sample) {
    int up = source->levels_up;
    int32_t within = (1 << up) - 1;
    int32_t x = (key.x & within) * PAGE_SIDE + sample % PAGE_SIDE,
            y = (key.y & within) * PAGE_SIDE + sample / PAGE_SIDE;
    return (source_cell){(y >> up) * PAGE_SIDE + (x >> up), (x >> up) + 1 < PAGE_SIDE,
                         (y >> up) + 1 < PAGE_SIDE ? PAGE_SIDE : 0, (x & within) / (within + 1.0),
                         (y & within) / (within + 1.0)};
}

/* Without detail of its kind, a page below level 0 never comes, and level 0 is the truth. */
static page_key key_with_samples(const terrane_client *client, page_key key, unsigned detail, page_source *out) {
    if (key.level < 0 && !(terrane_page_detail(client, key.level, key.x, key.y) & detail)) out->levels_up = -key.level;
    return page_source_key(out, key);
}

static const terrane_page *heights_at(const terrane_client *client, page_key key, int32_t east, int32_t north) {
    return terrane_find_fine_page(client, key.level, key.x + east, key.y + north);
}

static bool find_heights(const terrane_client *client, page_key key, page_source *out) {
    page_key source = key_with_samples(client, key, TERRANE_FEED_HEIGHTS, out);
    const terrane_page *found = heights_at(client, source, 0, 0);
    if (!found) return false;
    out->page = found;
    out->revision = found->revision;

    /* Magnified for good, its last cells must follow the neighbours' first samples. */
    int32_t last = (1 << out->levels_up) - 1;
    for (int32_t north = 0; north <= (last && (key.y & last) == last); north++) {
        for (int32_t east = !north; east <= (last && (key.x & last) == last); east++) {
            const terrane_page *next = heights_at(client, source, east, north);
            out->revision = out->revision * UINT64_C(0x9e3779b97f4a7c15) + (next ? next->revision : 0);
        }
    }
    return true;
}

static bool find_splat(const terrane_client *client, page_key key, page_source *out) {
    page_key source = key_with_samples(client, key, TERRANE_FEED_SPLATS, out);
    return page_source_of_surface(terrane_find_fine_splat(client, source.level, source.x, source.y), out);
}

static bool find_tint(const terrane_client *client, page_key key, page_source *out) {
    page_key source = key_with_samples(client, key, TERRANE_FEED_COLORS, out);
    return page_source_of_surface(terrane_find_fine_colors(client, source.level, source.x, source.y), out);
}

/* A page of heights, and those east, north and north-east of it, which may be missing. */
typedef struct height_block {
    const terrane_page *pages[2][2];
} height_block;

/* One sample past the page, the slope goes on until the neighbour comes. */
static double block_height(const height_block *block, int32_t x, int32_t y) {
    const terrane_page *page = block->pages[y / PAGE_SIDE][x / PAGE_SIDE];
    if (page) return page->heights_mm[y % PAGE_SIDE * PAGE_SIDE + x % PAGE_SIDE];
    int32_t east = x / PAGE_SIDE, north = y / PAGE_SIDE;
    const int32_t *last = block->pages[0][0]->heights_mm + (y - north) * PAGE_SIDE + x - east;
    return 2.0 * *last - last[-north * PAGE_SIDE - east];
}

/* Both count in the samples of the level that is wanted, from the block's corner. */
static void copy_row(const height_block *block, int32_t x0, int32_t x1, int32_t y, float *out) {
    int32_t plain_end = y < PAGE_SIDE ? MIN(x1, PAGE_SIDE) : x0;
    const int32_t *heights_mm = block->pages[0][0]->heights_mm;
    for (int32_t x = x0; x < plain_end; x++) out[x - x0] = (float)(0.001 * heights_mm[y * PAGE_SIDE + x]);
    for (int32_t x = plain_end; x < x1; x++) out[x - x0] = (float)(0.001 * block_height(block, x, y));
}

static void magnify_row(const height_block *block, int up, int32_t x0, int32_t x1, int32_t y, float *out) {
    int32_t within = (1 << up) - 1, south = y >> up, north = MIN(south + 1, PAGE_SIDE);
    double step = 1.0 / (within + 1), corners[4] = {0};
    for (int32_t x = x0; x < x1; x++) {
        for (int i = 0; i < 4 && (x == x0 || !(x & within)); i++)
            corners[i] = block_height(block, MIN((x >> up) + i % 2, PAGE_SIDE), i / 2 ? north : south);
        double u = (x & within) * step, v = (y & within) * step;
        out[x - x0] = (float)(0.001 * height_in_cell(corners[0], corners[1], corners[2], corners[3], u, v));
    }
}

void page_source_read_heights(const page_source *source, page_key key, rect part, float *out) {
    if (!source->page) {
        for (size_t i = 0; i < rect_count(part); i++) out[i] = source->seen->base_height_m;
        return;
    }
    height_block block = {{{source->page}}};
    for (int i = 1; i < 4; i++)
        block.pages[i / 2][i % 2] = heights_at(source->seen->client, page_source_key(source, key), i % 2, i / 2);
    int32_t within = (1 << source->levels_up) - 1;
    int32_t west = (key.x & within) * PAGE_SIDE, south = (key.y & within) * PAGE_SIDE;
    for (int32_t y = part.y0; y < part.y1; y++, out += part.x1 - part.x0) {
        if (source->levels_up)
            magnify_row(&block, source->levels_up, west + part.x0, west + part.x1, south + y, out);
        else
            copy_row(&block, part.x0, part.x1, y, out);
    }
}

static page_facts fill_heights(const page_source *source, page_key key, void *texels) {
    page_source_read_heights(source, key, WHOLE_PAGE, texels);
    return (page_facts){.is_remarkable = true};
}

/* The samples that a sample of `key` is mixed from, and their shares. Returns how many. */
static int find_corners(const page_source *source, page_key key, int32_t sample, int32_t corners[4], float shares[4]) {
    source_cell cell = source->levels_up ? page_source_cell(source, key, sample) : (source_cell){.south_west = sample};
    int count = source->levels_up ? 4 : 1;
    for (int i = 0; i < count; i++) {
        corners[i] = cell.south_west + i % 2 * cell.east_step + i / 2 * cell.north_step;
        shares[i] = (float)((i % 2 ? cell.u : 1 - cell.u) * (i / 2 ? cell.v : 1 - cell.v));
    }
    return count;
}

/* A fifth material is left out. */
static void add_paint(const terrane_splat *splat, float share, uint8_t ids[4], float weights[4]) {
    for (int k = 0; k < 4 && splat->weights[k]; k++) {
        int slot = 0;
        while (slot < 4 && ids[slot] && ids[slot] != splat->ids[k]) slot++;
        if (slot == 4 || !splat->ids[k] || share == 0) continue;
        ids[slot] = splat->ids[k];
        weights[slot] += share * (float)splat->weights[k];
    }
}

/* Only what is painted is stored; the shader gives what is left to the automatic materials. */
static page_facts fill_splat(const page_source *source, page_key key, void *texels) {
    uint32_t(*out)[2] = texels;
    for (int32_t i = 0; i < PAGE_SAMPLES; i++) {
        int32_t corners[4];
        uint8_t ids[4] = {0};
        float shares[4], weights[4] = {0};
        for (int k = 0, count = find_corners(source, key, i, corners, shares); k < count; k++)
            add_paint((const terrane_splat *)source->page + corners[k], shares[k], ids, weights);
        out[i][0] = out[i][1] = 0;
        for (int k = 3; k >= 0; k--) {
            if (weights[k] < 0.5f) continue;
            out[i][0] = out[i][0] << 8 | ids[k];
            out[i][1] = out[i][1] << 8 | (uint8_t)round_to_int32(weights[k]);
        }
    }
    return (page_facts){.is_remarkable = true};
}

static page_facts fill_tint(const page_source *source, page_key key, void *texels) {
    uint8_t(*out)[4] = texels;
    for (int32_t i = 0; i < PAGE_SAMPLES; i++) {
        int32_t corners[4];
        float shares[4], sums[4] = {0};
        for (int k = 0, count = find_corners(source, key, i, corners, shares); k < count; k++) {
            terrane_color tint = ((const terrane_color *)source->page)[corners[k]];
            const int channels[] = {tint.red, tint.green, tint.blue, 255};
            for (int c = 0; c < 4; c++) sums[c] += shares[k] * (float)(channels[c] * tint.strength);
        }
        for (int c = 0; c < 4; c++) out[i][c] = (uint8_t)round_to_int32(sums[c] / 255);
    }
    return (page_facts){.is_remarkable = true};
}

const page_format splat_format = {
    {GL_TEXTURE_2D_ARRAY, GL_RG32UI, GL_RG_INTEGER, GL_UNSIGNED_INT, 8, GL_NEAREST, GL_REPEAT},
    PAGE_SPLAT,
    find_splat,
    fill_splat,
    .fades = false};
const page_format tint_format = {{GL_TEXTURE_2D_ARRAY, GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, 4, GL_LINEAR, GL_REPEAT},
                                 PAGE_COLOR,
                                 find_tint,
                                 fill_tint,
                                 .fades = true};
const page_format height_format = {{GL_TEXTURE_2D_ARRAY, GL_R32F, GL_RED, GL_FLOAT, 4, GL_LINEAR, GL_REPEAT},
                                   PAGE_HEIGHT,
                                   find_heights,
                                   fill_heights,
                                   .fills_default = true,
                                   .fades = true};
