/* Commands that read the ground. */
#include "commands/ground_fetch.h"

#include "base/bounds.h"
#include "base/numbers.h"

#include <math.h>

enum { TILE_PAGES = TERRANE_TILE_SIDE / TERRANE_PAGE_SIDE, TILE_TOP_LEVEL = 2 };

status command_height(call *self) {
    double x, y, height = 0;
    TRY(call_place(self, 0, &x, &y));
    TRY(ground_fetch_height(self, x, y, &height));
    ground_piece piece = ground_fetch_finest(self->client, area_at(x, y));
    int level = ground_fetch_level_at(self->client, &piece, x, y);
    bool is_hole = terrane_fine_height(self->client, level, x, y, &height) == TERRANE_HOLE;
    call_reply_metres(self, "height", is_hole ? NAN : height);
    if (is_hole)
        buffer_print(&self->text, "hole\n");
    else
        buffer_print(&self->text, "%.3f\n", height);
    return STATUS_OK;
}

status command_material(call *self) {
    double x, y;
    TRY(call_place(self, 0, &x, &y));
    ground_piece piece = ground_fetch_finest(self->client, area_at(x, y));
    piece.has_surface = piece.survives_damage = true;
    TRY(ground_fetch(self, piece));
    terrane_share shares[TERRANE_MAX_SHARES];
    size_t count =
        terrane_fine_materials_on_level(self->client, ground_fetch_level_at(self->client, &piece, x, y), x, y, shares);
    json_t *listed = call_reply(self, "materials", json_array());
    for (size_t i = 0; i < count; i++) {
        terrane_material each = terrane_get_material(self->client, shares[i].id);
        double weight = round(shares[i].weight * 1e4) / 1e4;
        json_array_append_new(listed, json_pack("{sssf}", "name", each.name, "weight", weight));
        buffer_print(&self->text, "%s %.3f\n", each.name, weight);
    }
    return STATUS_OK;
}

static status describe_tile(call *self, int32_t tile_x, int32_t tile_y) {
    uint64_t packed_bytes = 0;
    int32_t low = INT32_MAX, high = INT32_MIN;
    for (int level = 0; level <= TILE_TOP_LEVEL; level++) {
        int32_t side = TILE_PAGES >> level;
        for (int32_t i = 0; i < side * side; i++) {
            const terrane_page *page =
                terrane_find_page(self->client, level, tile_x * side + i % side, tile_y * side + i / side);
            if (!page) return FAIL(&self->why, STATUS_NETWORK, "the connection broke while the tile came; try again");
            packed_bytes += page->packed_bytes;
            if (level == 0) low = MIN(low, page->min_mm), high = MAX(high, page->max_mm);
        }
    }
    call_reply_count(self, "bytes", packed_bytes);
    call_reply_metres(self, "min", low / 1000.0);
    call_reply_metres(self, "max", high / 1000.0);
    return STATUS_OK;
}

status command_tile(call *self) {
    const double reach = (double)WORLD_EXTENT_M / TERRANE_TILE_SIDE;
    double tile_x, tile_y;
    TRY(call_whole_number(self, self->arguments[0], "TX", -reach, reach - 1, &tile_x));
    TRY(call_whole_number(self, self->arguments[1], "TY", -reach, reach - 1, &tile_y));
    double x = tile_x * TERRANE_TILE_SIDE, y = tile_y * TERRANE_TILE_SIDE;
    for (int level = TILE_TOP_LEVEL; level >= 0; level--) {
        double span = TERRANE_TILE_SIDE - (1 << level);
        TRY(ground_fetch(self, (ground_piece){{x, y, x + span, y + span}, .level = level}));
    }
    return describe_tile(self, (int32_t)tile_x, (int32_t)tile_y);
}
