#include "history/tile_margins.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "compose/raster.h"
#include "mission/stamp_fields.h"

#include <math.h>

/* Of the way between two samples: how far cells may lie apart, by rounding, and still touch. */
#define TOUCH_TOLERANCE 0.01

enum { SIDES = 4 };

typedef struct tile {
    object *stamp;
    const object *group; /* the StampGroup in whose axes it lies, or NULL */
    double sides[SIDES]; /* west, south, east and north */
    double cell[2];
} tile;

typedef struct tile_list {
    tile *items;
    size_t count, capacity;
} tile_list;

static bool find_tile(store *file, object *stamp, const object *parent, tile *out) {
    const asset_hash *hash = stamp->kind == CLASS_TERRAIN_STAMP ? object_asset(stamp, "file") : NULL;
    if (!hash || stamp_angle(stamp) != 0) return false;
    SCOPED(buffer) storage = {0};
    raster_description source = {.crs = ""};
    if (raster_describe(file, hash, &storage, &source, &(fault){{0}}) != STATUS_OK || !*source.crs) return false;
    while (parent && parent->kind != CLASS_STAMP_GROUP) parent = parent->parent;
    field_value at = object_value(stamp, "position"), size = object_value(stamp, "size");
    int32_t column = source.info.width / 2, row = source.info.height / 2;
    double across = size.numbers[0] / (source.info.width - 1), along = size.numbers[1] / (source.info.height - 1);
    double west = at.numbers[0] - column * across, north = at.numbers[1] + row * along;
    *out = (tile){stamp, parent, {west, north - size.numbers[1], west + size.numbers[0], north}, {across, along}};
    return true;
}

static tile_list find_tiles(store *file, const mission *objects) {
    tile_list tiles = {0};
    tile found;
    for (object *each = mission_next(&objects->top); each; each = mission_next(each)) {
        if (find_tile(file, each, each->parent, &found)) ARRAY_PUSH(&tiles, found);
    }
    return tiles;
}

/* 0 unless their cells touch on that side of the first, and the other does not close the gap itself. */
static double find_gap(const tile *own, const tile *other, int side) {
    int axis = side % 2, along = !axis;
    double gap = (side < 2 ? 1 : -1) * (own->sides[side] - other->sides[side ^ 2]);
    double between_samples = (own->cell[axis] + other->cell[axis]) / 2;
    bool lie_abreast = own->sides[along] < other->sides[along + 2] && other->sides[along] < own->sides[along + 2];
    bool touch = own->group == other->group && lie_abreast && gap <= between_samples * (1 + TOUCH_TOLERANCE);
    gap = touch ? round(gap * 1e6) / 1e6 : 0;
    return gap > 0 && gap > object_value(other->stamp, "margin").numbers[side ^ 2] ? gap : 0;
}

/* False if it needs none. `keeps` may be NULL. */
static bool find_margin(const tile *own, const tile *others, size_t count, trench_keeper *keeps, void *context,
                        double out[SIDES]) {
    if (object_find_field(own->stamp, "margin")) return false;
    bool is_needed = false;
    for (int side = 0; side < SIDES; side++) {
        out[side] = 0;
        for (size_t i = 0; i < count; i++) {
            double gap = find_gap(own, &others[i], side);
            if (gap > out[side] && !(keeps && keeps(context, own->stamp, others[i].stamp, side)))
                out[side] = gap, is_needed = true;
        }
    }
    return is_needed;
}

void tile_margins_give(store *file, const mission *neighbours, const object *parent, object *stamp) {
    tile own;
    if (!find_tile(file, stamp, parent, &own)) return;
    tile_list tiles = find_tiles(file, neighbours);
    for (size_t i = 0; i < tiles.count; i++) {
        if (tiles.items[i].stamp->id == stamp->id) tiles.items[i] = own; /* as it was before this file */
    }
    double margin[SIDES];
    if (find_margin(&own, tiles.items, tiles.count, NULL, NULL, margin))
        object_set_numbers(stamp, "margin", margin, SIDES);
    free(tiles.items);
}

void tile_margins_give_all(store *file, mission *objects, trench_keeper *keeps, void *context) {
    tile_list tiles = find_tiles(file, objects);
    double margin[SIDES];
    for (size_t i = 0; i < tiles.count; i++) {
        if (find_margin(&tiles.items[i], tiles.items, i, keeps, context, margin))
            object_set_numbers(tiles.items[i].stamp, "margin", margin, SIDES);
    }
    free(tiles.items);
}

void tile_margins_spell_out(store *file, mission *objects) {
    tile_list tiles = find_tiles(file, objects);
    double margin[SIDES];
    for (size_t i = 0; i < tiles.count; i++) {
        if (find_margin(&tiles.items[i], tiles.items, i, NULL, NULL, margin))
            object_set_field(tiles.items[i].stamp, "margin", "0 0 0 0");
    }
    free(tiles.items);
}
