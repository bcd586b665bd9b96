#include "render/page_formats.h"

#include "base/numbers.h"
#include "terrain/height_page.h"

#include <string.h>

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

static bool find_heights(const terrane_client *client, page_key key, page_source *out) {
    const terrane_page *found = terrane_find_page(client, key.level, key.x, key.y);
    if (!found) return false;
    out->page = found;
    out->revision = found->revision;
    return true;
}

static bool find_splat(const terrane_client *client, page_key key, page_source *out) {
    return page_source_of_surface(terrane_find_splat(client, key.level, key.x, key.y), out);
}

static bool find_tint(const terrane_client *client, page_key key, page_source *out) {
    return page_source_of_surface(terrane_find_colors(client, key.level, key.x, key.y), out);
}

static uint32_t height_texel(float metres, bool is_hole) {
    float value = metres == 0 && is_hole ? 1e-6f : metres; /* a GPU may flush the smallest float to zero */
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (bits & ~1u) | is_hole;
}

/* A stand-in follows the coarser page's triangles, so it looks like the ring beyond it. */
static double height_of(const page_source *source, page_key key, int32_t sample, bool *is_hole) {
    const terrane_page *page = source->page;
    if (!page) return source->base_height_m;
    source_cell cell = source->levels_up ? page_source_cell(source, key, sample) : (source_cell){.south_west = sample};
    const int32_t *south = page->heights_mm + cell.south_west, *north = south + cell.north_step;
    *is_hole = page->holes[cell.south_west / 8] >> cell.south_west % 8 & 1;
    if (!source->levels_up) return 0.001 * *south;
    return 0.001 * height_in_cell(*south, south[cell.east_step], *north, north[cell.east_step], cell.u, cell.v);
}

static page_facts fill_heights(const page_source *source, page_key key, void *texels) {
    page_facts facts = {0};
    for (int32_t i = 0; i < PAGE_SAMPLES; i++) {
        int32_t x = i % PAGE_SIDE, y = i / PAGE_SIDE;
        bool is_hole = false, is_first = x % BOUND_SIDE == 0 && y % BOUND_SIDE == 0;
        float metres = (float)height_of(source, key, i, &is_hole),
              *bounds = facts.bounds_m[y / BOUND_SIDE][x / BOUND_SIDE];
        ((uint32_t *)texels)[i] = height_texel(metres, is_hole);
        facts.is_remarkable |= is_hole;
        bounds[0] = is_first ? metres : MIN(bounds[0], metres);
        bounds[1] = is_first ? metres : MAX(bounds[1], metres);
    }
    return facts;
}

int32_t page_source_nearest(const page_source *source, page_key key, int32_t sample) {
    if (!source->levels_up) return sample;
    source_cell cell = page_source_cell(source, key, sample);
    return cell.south_west + (cell.u > 0.5 ? cell.east_step : 0) + (cell.v > 0.5 ? cell.north_step : 0);
}

/* Only what is painted is stored; the shader gives what is left to the automatic materials. */
static page_facts fill_splat(const page_source *source, page_key key, void *texels) {
    uint32_t(*out)[2] = texels;
    for (int32_t i = 0; i < PAGE_SAMPLES; i++) {
        const terrane_splat *splat = (const terrane_splat *)source->page + page_source_nearest(source, key, i);
        out[i][0] = out[i][1] = 0;
        for (int k = 3; k >= 0; k--) {
            if (!splat->ids[k] || !splat->weights[k]) continue;
            out[i][0] = out[i][0] << 8 | splat->ids[k];
            out[i][1] = out[i][1] << 8 | splat->weights[k];
        }
    }
    return (page_facts){.is_remarkable = true};
}

static page_facts fill_tint(const page_source *source, page_key key, void *texels) {
    uint8_t(*out)[4] = texels;
    for (int32_t i = 0; i < PAGE_SAMPLES; i++) {
        terrane_color tint = ((const terrane_color *)source->page)[page_source_nearest(source, key, i)];
        const int channels[] = {tint.red, tint.green, tint.blue, 255};
        for (int c = 0; c < 4; c++) out[i][c] = (uint8_t)((channels[c] * tint.strength + 127) / 255);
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
                                   .fades = true};
