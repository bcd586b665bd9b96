/* The part of terrane.h that tells of the water at a place. */
#include "stream/client.h"

#include "terrain/page_cells.h"
#include "terrain/water_page.h"

_Static_assert(sizeof(terrane_water_sample) == sizeof(water_sample), "terrane.h repeats this");

/* A corner that has no weight is not needed. */
static bool read_cell(const terrane_client *client, int level, double x, double y, water_blend *out) {
    double per_metre = 1 / page_spacing_m(level), u, v;
    int32_t column = cell_holding(x * per_metre, &u), row = cell_holding(y * per_metre, &v);
    water_sample corners[4] = {0};
    for (int corner = 0; corner < 4; corner++) {
        int32_t east = column + (corner & 1 && u > 0), north = row + (corner >> 1 && v > 0);
        const terrane_surface_page *page = terrane_find_water(client, level, (int32_t)floor_divide(east, PAGE_SIDE),
                                                              (int32_t)floor_divide(north, PAGE_SIDE));
        if (!page) return false;
        const water_sample *samples = page->samples;
        if (samples)
            corners[corner] = samples[floor_remainder(north, PAGE_SIDE) * PAGE_SIDE + floor_remainder(east, PAGE_SIDE)];
    }
    *out = water_blend_cell(corners, u, v);
    return true;
}

terrane_wetness terrane_water_at(const terrane_client *client, int level, double x, double y, terrane_water *out) {
    double ground_m;
    water_blend paged;
    terrane_ground ground = terrane_fine_height(client, level, x, y, &ground_m);
    if (ground == TERRANE_GROUND_INVALID) return TERRANE_WATER_INVALID;
    if (ground == TERRANE_NOT_HERE_YET || !read_cell(client, MAX(level, 0), x, y, &paged))
        return TERRANE_WATER_NOT_HERE_YET;

    *out = (terrane_water){0};
    if (paged.body && paged.inside >= 0) {
        *out = (terrane_water){paged.body, paged.surface_m, .bottom = paged.surface_m - paged.depth_m,
                               .flow = {paged.flow_m_per_s[0], paged.flow_m_per_s[1]}};
    }
    const water_pool *pool = water_pools_find(&client->mirror.pools, x, y);
    if (pool && (!out->object || pool->surface_m > out->surface - WATER_FLUSH_M))
        *out = (terrane_water){pool->id, pool->surface_m, .bottom = pool->bottom_m};
    if (!out->object || out->surface <= ground_m) return TERRANE_DRY;
    out->depth = out->surface - ground_m;
    return TERRANE_WET;
}
