#include "history/water_drape.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>

enum { SHORE_SAMPLES = 256 };

static int compare_heights(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static double edge_length(const lake_shape *self, const lake_corner *from) {
    double east = self->corners[from->next].x - from->x, north = self->corners[from->next].y - from->y;
    return sqrt(east * east + north * north);
}

/* A lake that leaves the ground alone is held by the lowest point of its shore. A dug one gets dykes, so it need not
 * sink to the worst error of a survey. */
static double find_level(drape_ground *ground, const lake_shape *self) {
    double heights[SHORE_SAMPLES], length_m = 0, passed_m = 0;
    for (size_t i = 0; i < self->count; i++) length_m += edge_length(self, &self->corners[i]);
    const lake_corner *from = self->corners;
    for (int i = 0; i < SHORE_SAMPLES; i++) {
        double along_m = length_m * i / SHORE_SAMPLES;
        while (passed_m + edge_length(self, from) < along_m) passed_m += edge_length(self, from++);
        const lake_corner *to = &self->corners[from->next];
        double t = (along_m - passed_m) / edge_length(self, from);
        heights[i] = drape_ground_m(ground, from->x + t * (to->x - from->x), from->y + t * (to->y - from->y));
    }
    qsort(heights, SHORE_SAMPLES, sizeof *heights, compare_heights);
    return floor(heights[self->depth_m > 0 ? SHORE_SAMPLES / 4 : 0] * 100 + 1e-6) / 100 + 0.0;
}

status lake_drape_all(drape_ground *ground, const drape_targets *targets, buffer *notes, fault *why) {
    (void)why;
    for (size_t i = 0; i < targets->count; i++) {
        object *draped = targets->items[i].draped;
        if (object_value(draped, "level").count) continue;
        SCOPED_MEMORY lake_corner *corners = memory_alloc(lake_count_corners(draped), sizeof *corners);
        lake_shape read = lake_read(draped, corners);
        if (!read.count) continue;
        double level_m = find_level(ground, &read);
        object_set_numbers(draped, "level", &level_m, 1);
        if (targets->count == 1)
            buffer_print(notes, "%s takes its level, %.2f, from the ground along its outline\n",
                         object_get_label(draped).text, level_m);
    }
    return STATUS_OK;
}
