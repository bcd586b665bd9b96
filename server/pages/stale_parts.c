#include "pages/stale_parts.h"

/* Starting on another part costs about as much as this many samples. */
enum { PART_COST_SAMPLES = 32 };

void stale_parts_add(stale_parts *self, rect part) {
    rect *cheapest = NULL;
    size_t least_growth = SIZE_MAX, total = 0;
    for (rect *each = self->items; each < self->items + self->count; each++) {
        size_t growth = rect_count(rect_union(*each, part)) - rect_count(*each);
        if (growth < least_growth) cheapest = each, least_growth = growth;
        total += rect_count(*each);
    }
    bool joins = cheapest && (least_growth <= rect_count(part) + PART_COST_SAMPLES || self->count == STALE_MAX_PARTS);
    if (total + (joins ? least_growth : rect_count(part)) > PAGE_SAMPLES)
        *self = (stale_parts){{WHOLE_PAGE}, 1};
    else if (joins)
        *cheapest = rect_union(*cheapest, part);
    else
        self->items[self->count++] = part;
}
