#include "formats/stroke_tile.h"

#include "base/memory.h"
#include "base/text.h"
#include "formats/gdal_access.h"
#include "formats/tiff_writer.h"

#include <gdal.h>
#include <stdio.h>
#include <string.h>

#define PLANES_NOTE_KEY "TERRANE_PLANES"

stroke_tile_name stroke_tile_get_name(tile_place place) {
    static const char *const spacings[1 - PAGE_FINEST_LEVEL] = {"", "_50cm", "_25cm"};
    stroke_tile_name name;
    snprintf(name.text, sizeof name.text, "x%d_y%d%s.tif", place.x, place.y, spacings[-place.level]);
    return name;
}

bool stroke_tile_parse_name(const char *name, tile_place *out) {
    const char *second = strchr(name, '_');
    if (!second || second == name || !second[1]) return false;
    long east = strtol(name + 1, NULL, 10), north = strtol(second + 2, NULL, 10);
    for (int32_t level = 0; level >= PAGE_FINEST_LEVEL; level--) {
        long reach = (long)(WORLD_EXTENT_M / TILE_SAMPLES_A_SIDE) << -level;
        if (east < -reach || east > reach || north < -reach || north > reach) continue;
        *out = (tile_place){level, (int32_t)east, (int32_t)north};
        if (strcmp(name, stroke_tile_get_name(*out).text) == 0) return true;
    }
    return false;
}

int32_t *stroke_tile_page(stroke_tile *self, int32_t plane_index, int32_t row, int32_t column) {
    plane_index = plane_on_level(plane_index, 0);
    if (!self->planes[plane_index])
        self->planes[plane_index] = memory_alloc(TILE_PAGES * TILE_PAGES * PAGE_SAMPLES, sizeof(int32_t));
    return self->planes[plane_index] + (row * TILE_PAGES + column) * PAGE_SAMPLES;
}

void stroke_tile_clear(stroke_tile *self) {
    for (size_t i = 0; i < PLANES_PER_LEVEL; i++) free(self->planes[i]), self->planes[i] = NULL;
}

static status read_band(GDALRasterBandH band, int32_t plane_index, const char *path, stroke_tile *out, fault *why) {
    for (int32_t i = 0; i < TILE_PAGES * TILE_PAGES; i++) {
        int32_t *northern_row =
            stroke_tile_page(out, plane_index, i / TILE_PAGES, i % TILE_PAGES) + PAGE_SAMPLES - PAGE_SIDE;
        if (GDALRasterIO(band, GF_Read, i % TILE_PAGES * PAGE_SIDE,
                         TILE_SAMPLES_A_SIDE - (i / TILE_PAGES + 1) * PAGE_SIDE, PAGE_SIDE, PAGE_SIDE, northern_row,
                         PAGE_SIDE, PAGE_SIDE, GDT_Int32, 0, -PAGE_SIDE * (int)sizeof(int32_t)) != CE_None) {
            return gdal_fail_as_damaged(path, why);
        }
    }
    return STATUS_OK;
}

static status read_bands(GDALDatasetH dataset, const char *path, stroke_tile *out, fault *why) {
    if (!dataset) return FAIL(why, STATUS_DAMAGED, "%s is not a TIFF, or is damaged (%s)", path, gdal_reason());
    const char *note = GDALGetMetadataItem(dataset, PLANES_NOTE_KEY, NULL);
    plane_set planes = plane_set_parse(note ? note : "");
    int bands = 0;
    for (int32_t index = 0; index < PLANES_PER_LEVEL; index++) bands += plane_set_has(&planes, index);
    if (GDALGetRasterXSize(dataset) != TILE_SAMPLES_A_SIDE || GDALGetRasterYSize(dataset) != TILE_SAMPLES_A_SIDE ||
        GDALGetRasterCount(dataset) != bands) {
        return FAIL(
            why, STATUS_INVALID,
            "%s is not a tile of brushwork; expected %d samples a side, and as many bands as its note " PLANES_NOTE_KEY
            " lists after the heights",
            path, TILE_SAMPLES_A_SIDE);
    }
    for (int32_t index = 0, band = 1; index < PLANES_PER_LEVEL; index++) {
        if (plane_set_has(&planes, index)) TRY(read_band(GDALGetRasterBand(dataset, band++), index, path, out, why));
    }
    return STATUS_OK;
}

status stroke_tile_read(const char *path, stroke_tile *out, fault *why) {
    TRY(gdal_check_path(path, why));
    gdal_start();
    GDALDatasetH dataset =
        GDALOpenEx(path, GDAL_OF_RASTER | GDAL_OF_READONLY, (const char *const[]){"GTiff", NULL}, NULL, NULL);
    status result = read_bands(dataset, path, out, why);
    if (dataset) GDALClose(dataset);
    return result;
}

static void fill_row(stroke_tile *self, int32_t row, int32_t *next) {
    int32_t y = TILE_SAMPLES_A_SIDE - 1 - row;
    for (int32_t index = 0; index < PLANES_PER_LEVEL; index++) {
        for (int32_t column = 0; (!index || self->planes[index]) && column < TILE_PAGES; column++, next += PAGE_SIDE)
            memcpy(next, stroke_tile_page(self, index, y / PAGE_SIDE, column) + y % PAGE_SIDE * PAGE_SIDE,
                   PAGE_SIDE * sizeof *next);
    }
}

status stroke_tile_write_draft(const char *draft, stroke_tile *self, fault *why) {
    double spacing = page_spacing_m(self->place.level);
    tiff_desc desc = {draft,
                      TILE_SAMPLES_A_SIDE,
                      TILE_SAMPLES_A_SIDE,
                      .has_integers = true,
                      .is_placed = true,
                      self->place.x * TILE_SAMPLES_A_SIDE * spacing,
                      ((self->place.y + 1) * TILE_SAMPLES_A_SIDE - 1) * spacing,
                      spacing,
                      spacing,
                      .unit = "mm",
                      .note_key = PLANES_NOTE_KEY};
    plane_set planes = {{0}};
    for (int32_t index = 1; index < PLANES_PER_LEVEL; index++) {
        if (self->planes[index]) plane_set_add(&planes, index), desc.more_bands++;
    }
    SCOPED(buffer) note = {0};
    plane_set_print(&planes, &note);
    if (note.size) desc.note = buffer_text(&note);
    row_writer *file = NULL;
    SCOPED_MEMORY int32_t *samples = memory_alloc(PLANES_PER_LEVEL * TILE_SAMPLES_A_SIDE, sizeof *samples);
    status result = tiff_writer_open(draft, &desc, &file, why);
    for (int32_t row = 0; row < desc.height && result == STATUS_OK; row++) {
        fill_row(self, row, samples);
        result = file->put_row(file, samples, why);
    }
    row_writer_close(&file);
    return result;
}
