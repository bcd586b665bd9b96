#include "formats/web_tiles.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/map_crs.h"

#include <string.h>

#define EQUATOR_M (2 * PI * 6378137)

/* A name like land_2_1_0.png more likely numbers a game's tiles, and such a zoom would hold a continent. */
enum { LEAST_ZOOM_IN_A_NAME = 5, MOST_ZOOM = 24, LEAST_SIDE = 64, MOST_BORDER = 4 };

/* Reads the number that ends before `*end`, and moves there to the character in front of it. */
static bool read_backwards(const char *path, const char **end, int64_t *out) {
    const char *start = *end;
    while (start > path && start[-1] >= '0' && start[-1] <= '9') start--;
    if (start == *end || *end - start > 8) return false;
    *out = strtol(start, NULL, 10);
    *end = start > path ? start - 1 : start;
    return true;
}

static bool read_path(const char *path, web_tile *out, bool *has_folders) {
    const char *name = path_name(path), *end = strchr(name, '@') ? strchr(name, '@') : strrchr(name, '.');
    int64_t zoom;
    if (!end) end = name + strlen(name);
    if (!read_backwards(path, &end, &out->y) || !strchr("/_-", *end)) return false;
    char parting = *end;
    if (!read_backwards(path, &end, &out->x) || *end != parting || !read_backwards(path, &end, &zoom)) return false;
    out->zoom = (int32_t)zoom;
    *has_folders = parting == '/';
    return zoom <= MOST_ZOOM && (*has_folders || zoom >= LEAST_ZOOM_IN_A_NAME) && !(MAX(out->x, out->y) >> zoom);
}

/* A tile may repeat its neighbours' edge, or have a border of their samples. */
static int32_t own_side(int32_t side) {
    int32_t power = LEAST_SIDE;
    while (2 * power <= side) power *= 2;
    return side >= power && side - power <= MOST_BORDER ? power : 0;
}

static bool identify(const grid_source *file, web_tile *out, bool *has_folders) {
    const raster_info *info = &file->info;
    if (info->meaning != SAMPLES_ARE_METRES || info->width != info->height || !own_side(info->width)) return false;
    if (file->has_layout && !(file->crs && text_same(OSRGetName(file->crs), "WGS 84 / Pseudo-Mercator"))) return false;
    SCOPED_MEMORY char *folder = path_folder(file->name), *whole = path_absolute(folder),
                       *path = path_join(whole, path_name(file->name));
    return read_path(path, out, has_folders);
}

bool web_tile_identify(const grid_source *file, web_tile *out) {
    return identify(file, out, &(bool){false});
}

static bool is_described_as_tms(const char *path) {
    SCOPED_MEMORY char *folder = path_folder(path), *description = path_join(folder, "../../tilemapresource.xml");
    return file_exists(description);
}

void web_tile_place(grid_source *file) {
    web_tile tile;
    bool has_folders;
    if (file->has_layout || !identify(file, &tile, &has_folders)) return;
    bool is_tms = has_folders && is_described_as_tms(file->name);
    if (is_tms) tile.y = ((int64_t)1 << tile.zoom) - 1 - tile.y;
    int32_t side = own_side(file->info.width);
    double step = ldexp(EQUATOR_M, -tile.zoom) / side, first = 0.5 - (file->info.width - side) / 2.0;
    file->has_layout = true;
    file->crs = map_crs_open("EPSG:3857");
    file->step_x = file->step_y = step;
    file->west = ((double)(tile.x * side) + first) * step - EQUATOR_M / 2;
    file->north = EQUATOR_M / 2 - ((double)(tile.y * side) + first) * step;
    grid_source_note(file, "placed as %s tiles of zoom %d", is_tms ? "TMS" : "web", tile.zoom);
}
