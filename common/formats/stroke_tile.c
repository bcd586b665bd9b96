#include "formats/stroke_tile.h"

#include "base/text.h"
#include "formats/gdal_access.h"
#include "formats/tiff_writer.h"

#include <gdal.h>
#include <stdio.h>
#include <string.h>

stroke_tile_name stroke_tile_get_name(int32_t x, int32_t y) {
    stroke_tile_name name;
    snprintf(name.text, sizeof name.text, "x%d_y%d.tif", x, y);
    return name;
}

bool stroke_tile_parse_name(const char *name, int32_t *x, int32_t *y) {
    const long reach = WORLD_EXTENT_M / TILE_SAMPLES_A_SIDE;
    const char *second = strchr(name, '_');
    if (!second || second == name || !second[1]) return false;
    long east = strtol(name + 1, NULL, 10), north = strtol(second + 2, NULL, 10);
    if (east < -reach || east > reach || north < -reach || north > reach) return false;
    *x = (int32_t)east, *y = (int32_t)north;
    return strcmp(name, stroke_tile_get_name(*x, *y).text) == 0;
}

/* The part of a file's row that lies in one page. */
static int32_t *piece_of(stroke_tile *self, int32_t row, int32_t column) {
    int32_t y = TILE_SAMPLES_A_SIDE - 1 - row;
    return self->pages[y / PAGE_SIDE][column] + y % PAGE_SIDE * PAGE_SIDE;
}

static status read_rows(GDALDatasetH dataset, const char *path, stroke_tile *out, fault *why) {
    if (!dataset) return FAIL(why, STATUS_DAMAGED, "%s is not a TIFF, or is damaged (%s)", path, gdal_reason());
    if (GDALGetRasterXSize(dataset) != TILE_SAMPLES_A_SIDE || GDALGetRasterYSize(dataset) != TILE_SAMPLES_A_SIDE || GDALGetRasterCount(dataset) < 1) {
        return FAIL(why, STATUS_INVALID, "%s is not a tile of brushwork; expected %d samples a side", path, TILE_SAMPLES_A_SIDE);
    }
    for (int32_t row = 0; row < TILE_SAMPLES_A_SIDE; row++) {
        for (int32_t column = 0; column < TILE_PAGES; column++) {
            if (GDALRasterIO(GDALGetRasterBand(dataset, 1), GF_Read, column * PAGE_SIDE, row, PAGE_SIDE, 1, piece_of(out, row, column), PAGE_SIDE, 1, GDT_Int32, 0, 0) != CE_None) {
                return FAIL(why, STATUS_DAMAGED, "%s is damaged or cut short (%s)", path, gdal_reason());
            }
        }
    }
    return STATUS_OK;
}

status stroke_tile_read(const char *path, stroke_tile *out, fault *why) {
    TRY(gdal_check_path(path, why));
    gdal_start();
    GDALDatasetH dataset = GDALOpenEx(path, GDAL_OF_RASTER | GDAL_OF_READONLY, (const char *const[]){"GTiff", NULL}, NULL, NULL);
    status result = read_rows(dataset, path, out, why);
    if (dataset) GDALClose(dataset);
    return result;
}

static status fill_row(void *context, int32_t row, void *out, fault *why) {
    (void)why;
    for (int32_t column = 0; column < TILE_PAGES; column++) memcpy((int32_t *)out + column * PAGE_SIDE, piece_of(context, row, column), PAGE_SIDE * sizeof(int32_t));
    return STATUS_OK;
}

status stroke_tile_write_draft(const char *draft, stroke_tile *self, fault *why) {
    tiff_desc desc = {draft, TILE_SAMPLES_A_SIDE, TILE_SAMPLES_A_SIDE, .has_integers = true, .is_placed = true, self->x * TILE_SAMPLES_A_SIDE, (self->y + 1) * TILE_SAMPLES_A_SIDE - 1, 1, 1, .unit = "mm", .fill_row = fill_row, .context = self};
    return tiff_write_draft(draft, &desc, why);
}
