#include "compose/survey_cover.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>

static double spacing_of(const stamp *laid) {
    const raster_info *info = &laid->source.info;
    const area *box = &laid->outline;
    if (!laid->source.blocks) return 1;
    return MAX((box->x1 - box->x0) / (info->width - 1), (box->y1 - box->y0) / (info->height - 1)) / laid->stretch;
}

survey_cover survey_cover_begin(const snapshot *source) {
    survey_cover self = {.bounds = EVERYWHERE, .finest_m = INFINITY, .reader.codec = grid_codec_create()};
    for (int needs_file = 1; needs_file >= 0 && !self.stamps.count; needs_file--) {
        for (const object *each = mission_next(&source->objects->top); each; each = mission_next(each)) {
            const stamp *found = object_is_stamp(each) ? layer_stack_find_stamp(source->stack, each->id) : NULL;
            if (!found || found->narrow_m == 0 || found->is_hole) continue;
            if (needs_file && each->kind == CLASS_TERRAIN_STAMP && !object_asset(each, "file")) continue;
            self.bounds = self.stamps.count ? area_union(self.bounds, found->bounds) : found->bounds;
            if (found->source.blocks) self.finest_m = MIN(self.finest_m, spacing_of(found));
            ARRAY_PUSH(&self.stamps, found);
        }
    }
    return self;
}

void survey_cover_free(survey_cover *self) {
    raster_reader_rest(&self->reader);
    grid_codec_destroy(self->reader.codec);
    free(self->stamps.items);
}

static bool has_data(survey_cover *self, const stamp *laid, double x, double y) {
    if (!area_contains(laid->bounds, x, y)) return false;
    if (laid->repeats) return true;
    const double *m = laid->to_local, east = x - laid->x_m, north = y - laid->y_m;
    const double u = m[0] * east + m[1] * north, v = m[2] * east + m[3] * north;
    if (!area_contains(stamp_reach(laid), u, v)) return false;
    const area *box = &laid->outline;
    const double across = (u - box->x0) / (box->x1 - box->x0), down = (box->y1 - v) / (box->y1 - box->y0);
    if (laid->shape == SHAPE_ELLIPSE && hypot(across - 0.5, down - 0.5) > 0.5) return false;
    if (!laid->source.blocks) return true;
    int32_t column = (int32_t)floor(across * (laid->source.info.width - 1)),
            row = (int32_t)floor(down * (laid->source.info.height - 1));
    float corners[4];
    raster_read(&laid->source, 0, (rect){column, row, column + 2, row + 2}, &self->reader, corners);
    return !isnan(corners[0] + corners[1] + corners[2] + corners[3]);
}

double survey_cover_spacing_m(survey_cover *self, double x, double y) {
    for (size_t i = self->stamps.count; i-- > 0;) {
        if (has_data(self, self->stamps.items[i], x, y)) return spacing_of(self->stamps.items[i]);
    }
    return !self->stamps.count;
}
