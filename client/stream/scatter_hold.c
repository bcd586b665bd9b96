#include "stream/scatter_hold.h"

#include "base/numbers.h"

#include <math.h>

rect scatter_hold_cells(int level, area ground) {
    double side_m = TERRANE_CELL_SIDE << level;
    return (rect){(int32_t)floor(WITHIN_WORLD(ground.x0) / side_m), (int32_t)floor(WITHIN_WORLD(ground.y0) / side_m),
                  (int32_t)floor(WITHIN_WORLD(ground.x1) / side_m) + 1,
                  (int32_t)floor(WITHIN_WORLD(ground.y1) / side_m) + 1};
}

void scatter_hold_release(scatter_hold *self, terrane_client *client) {
    for (size_t i = 0; i < self->count; i++) page_table_release(&client->pages, self->items[i]);
    free(self->items);
    *self = (scatter_hold){0};
}

static void hold_pages(scatter_hold *self, terrane_client *client, page_kind kind, int level, rect samples) {
    if (!object_mirror_world_has(&client->mirror, kind)) return;
    FOR_EACH_PAGE (key, kind, level, page_range_holding(samples)) {
        if (page_key_is_valid(key) && (level >= 0 || page_table_detail(&client->pages, key) & 1 << PAGE_HEIGHT))
            ARRAY_PUSH(self, page_table_hold(&client->pages, key));
    }
}

static void hold_level(scatter_hold *self, terrane_client *client, int level, area ground) {
    static const page_kind kinds[] = {PAGE_HEIGHT, PAGE_SPLAT, PAGE_WATER, PAGE_SCATTER};
    rect cells = scatter_hold_cells(level, ground);
    rect samples =
        rect_union(scatter_ground_samples(cells.x0, cells.y0), scatter_ground_samples(cells.x1 - 1, cells.y1 - 1));
    for (size_t i = 0; i < COUNT_OF(kinds); i++) hold_pages(self, client, kinds[i], level, samples);
    double side_m = TERRANE_CELL_SIDE << level;
    area feet = {cells.x0 * side_m, cells.y0 * side_m, cells.x1 * side_m, cells.y1 * side_m};
    int finest = terrane_finest_level(client);
    if (level) hold_pages(self, client, PAGE_HEIGHT, 0, page_samples_spanning(0, feet));
    if (finest) hold_pages(self, client, PAGE_HEIGHT, finest, page_samples_spanning(finest, feet));
}

void scatter_hold_take(scatter_hold *self, terrane_client *client, const scatter_set *scatters, area ground) {
    scatter_hold before = *self;
    *self = (scatter_hold){0};
    for (int level = SCATTER_LEVELS - 1; level >= 0; level--) {
        if (scatters->counts[level]) hold_level(self, client, level, ground);
    }
    scatter_hold_release(&before, client);
}
