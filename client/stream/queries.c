/* The part of terrane.h that reads the ground from the pages that are here. */
#include "stream/client.h"

#include "base/numbers.h"

#include <math.h>

static terrane_ground read_sample(const terrane_client *client, int level, int64_t x, int64_t y, double *mm) {
    page_key key = {PAGE_HEIGHT, level, (int32_t)floor_divide(x, PAGE_SIDE), (int32_t)floor_divide(y, PAGE_SIDE)};
    const page_entry *entry = page_table_find(&client->pages, key);
    if (!entry || !entry->heights) return TERRANE_NOT_HERE_YET;
    int32_t index = (int32_t)(floor_remainder(y, PAGE_SIDE) * PAGE_SIDE + floor_remainder(x, PAGE_SIDE));
    *mm = entry->heights->mm[index];
    return height_page_is_hole(entry->heights, index) ? TERRANE_HOLE : TERRANE_GROUND;
}

terrane_ground terrane_height(const terrane_client *client, int level, double x, double y, double *height) {
    if (level < 0 || level >= PAGE_LEVELS || !page_place_is_in_world(x, y)) return TERRANE_NOT_HERE_YET;
    double spacing = page_spacing_m(level), column = floor(x / spacing), row = floor(y / spacing);
    double u = x / spacing - column, v = y / spacing - row, corners[4] = {0};
    terrane_ground ground = read_sample(client, level, (int64_t)column, (int64_t)row, &corners[0]);
    for (int corner = 1; corner < 4 && ground != TERRANE_NOT_HERE_YET; corner++) {
        int east = corner & 1, north = corner >> 1;
        if ((east && u == 0) || (north && v == 0)) continue; /* it has no weight, and may be on another page */
        if (!read_sample(client, level, (int64_t)column + east, (int64_t)row + north, &corners[corner])) {
            ground = TERRANE_NOT_HERE_YET;
        }
    }
    if (ground != TERRANE_NOT_HERE_YET)
        *height = height_in_cell(corners[0], corners[1], corners[2], corners[3], u, v) / 1000;
    return ground;
}
