/* The part of terrane.h that reads the ground from the pages that are here. */
#include "stream/client.h"

#include "terrain/page_cells.h"

static const height_page *find_heights(const terrane_client *client, int level, int32_t column, int32_t row) {
    page_key key = {PAGE_HEIGHT, level, (int32_t)floor_divide(column, PAGE_SIDE),
                    (int32_t)floor_divide(row, PAGE_SIDE)};
    const page_entry *entry = page_table_find(&client->pages, key);
    return entry ? entry->heights : NULL;
}

static int32_t index_in_page(int32_t column, int32_t row) {
    return (int32_t)((uint32_t)row % PAGE_SIDE * PAGE_SIDE + (uint32_t)column % PAGE_SIDE);
}

/* For a cell that reaches into other pages. A corner that has no weight is not needed. */
static bool read_seam(const terrane_client *client, int level, int32_t column, int32_t row, double u, double v,
                      double *mm) {
    int32_t corners[4] = {0};
    for (int corner = 0; corner < 4; corner++) {
        int east = corner & 1, north = corner >> 1;
        if ((east && u == 0) || (north && v == 0)) continue;
        const height_page *page = find_heights(client, level, column + east, row + north);
        if (!page) return false;
        corners[corner] = page->mm[index_in_page(column + east, row + north)];
    }
    *mm = cell_height_mm(corners, u, v);
    return true;
}

terrane_ground terrane_fine_height(const terrane_client *client, int level, double x, double y, double *height) {
    if (level < PAGE_FINEST_LEVEL || level >= PAGE_LEVELS || !page_place_is_in_world(x, y))
        return TERRANE_GROUND_INVALID;
    double per_metre = 1 / page_spacing_m(level), u, v, mm;
    int32_t column = cell_holding(x * per_metre, &u), row = cell_holding(y * per_metre, &v);
    const height_page *page = find_heights(client, level, column, row);
    if (!page) return TERRANE_NOT_HERE_YET;
    int32_t index = index_in_page(column, row);
    if (index % PAGE_SIDE < PAGE_SIDE - 1 && index / PAGE_SIDE < PAGE_SIDE - 1)
        mm = inner_cell_height_mm(&page->mm[index], u, v);
    else if (!read_seam(client, level, column, row, u, v, &mm))
        return TERRANE_NOT_HERE_YET;
    *height = mm / 1000;
    return height_page_is_hole(page, index) ? TERRANE_HOLE : TERRANE_GROUND;
}

terrane_ground terrane_height(const terrane_client *client, int level, double x, double y, double *height) {
    return level < 0 ? TERRANE_GROUND_INVALID : terrane_fine_height(client, level, x, y, height);
}
