#include "compose/still_water.h"

#include <math.h>

static void add_pool(still_water *self, const water_pool *pool, page_key key, rect part) {
    area page = page_key_area(key);
    double spacing = page_spacing_m(key.level);
    part = rect_intersection(part, page_key_part_within(key, water_pool_box(pool)));
    for (int32_t row = part.y0; row < part.y1; row++) {
        for (int32_t column = part.x0, i = row * PAGE_SIDE + column; column < part.x1; column++, i++) {
            if (water_pool_holds(pool, page.x0 + column * spacing, page.y0 + row * spacing))
                self->level_m[i] = MAX(self->level_m[i], (float)pool->surface_m);
        }
    }
}

void still_water_find(still_water *self, const page_plan *plan, rect part) {
    FOR_EACH_SAMPLE (i, part) self->level_m[i] = -INFINITY;
    for (size_t n = 0; n < plan->pools.count; n++) add_pool(self, &plan->pools.items[n], plan->key, part);
    for (size_t n = 0; n < plan->lakes.count; n++) {
        const lake_shape *each = &plan->lakes.items[n]->lake;
        rect near = lake_measure(each, plan->key, part, 0, self->scratch);
        FOR_EACH_SAMPLE (i, near) {
            if (!signbit(self->scratch[i])) self->level_m[i] = MAX(self->level_m[i], (float)each->level_m);
        }
    }
}
