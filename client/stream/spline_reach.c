#include "stream/spline_reach.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "mission/spline.h"

#include <math.h>

enum { BOX_M = 48, MAX_BOXES = 1 << 20 /* more count as being everywhere */ };

void spline_reach_free(spline_reach *self) {
    free(self->boxes.items);
    *self = (spline_reach){0};
}

/* No river's banks reach further than a road's slopes do by default. */
static double reach_of(const object *described) {
    bool is_given = described->kind == CLASS_TERRAIN_ROAD && object_value(described, "shoulder").count;
    return is_given ? object_number(described, "shoulder") : SHOULDER_DEFAULT_M;
}

static void add_boxes(spline_reach *self, const object *described, station_list *stations) {
    SCOPED(spline) curve = {0};
    if (!object_value(described, "enabled").choice || !spline_read_points(described, &curve)) return;
    double reach_m = reach_of(described);
    for (size_t stretch = 0; stretch < spline_stretch_count(&curve) && self->boxes.count < MAX_BOXES; stretch++) {
        const control_point *ends = &curve.points.items[stretch];
        if (ends->stretch != STRETCH_ON_GROUND) continue;
        spline_trace_flat(&curve, stretch, stations);
        double length_m = stations->items[stations->count - 1].along;
        int count = (int)ceil(length_m / BOX_M);
        double margin = reach_m + length_m / count / 2 + fmax(curve.width, fmax(ends[0].width, ends[1].width)) / 2;
        for (int i = 0; i < count; i++) {
            station middle = station_list_at(stations, (i + 0.5) * length_m / count);
            ARRAY_PUSH(&self->boxes,
                       (area){middle.x - margin, middle.y - margin, middle.x + margin, middle.y + margin});
        }
    }
}

bool spline_reach_may_cover(spline_reach *self, const object_mirror *mirror, const brush_dab *dab) {
    if (!mirror->objects || dab->tool > BRUSH_ERASE) return false;
    if (self->revision != mirror->land_revision) {
        SCOPED(station_list) stations = {0};
        self->revision = mirror->land_revision, self->boxes.count = 0;
        LIST_FOR_EACH (node, &mirror->objects->by_class[CLASS_TERRAIN_ROAD]) add_boxes(self, node->item, &stations);
        LIST_FOR_EACH (node, &mirror->objects->by_class[CLASS_TERRAIN_RIVER]) add_boxes(self, node->item, &stations);
    }
    area ground = area_of_rect(rect_widen(brush_dab_samples(dab), 1));
    for (size_t i = 0; i < self->boxes.count; i++) {
        if (area_overlaps(self->boxes.items[i], ground)) return true;
    }
    return self->boxes.count >= MAX_BOXES;
}
