#include "compose/stamp_painter.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>

enum { NARROW_PART = RUN_MAX / 4 };

/* Of a page's spacing: how far outside a hard edge a sample still counts as on it. */
#define EDGE_TOLERANCE 1e-4

struct stamp_painter {
    const kernels *loops;
    stamp_viewer *viewer;
    float columns[RUN_ROOM]; /* each one's distance from the middle */
    float i[RUN_ROOM], j[RUN_ROOM], values[RUN_ROOM], weights[RUN_ROOM], masked[RUN_ROOM];
};

/* One stamp as one page sees it. */
typedef struct pass {
    const stamp *painted;
    double spacing_m; /* in the stamp's own metres */
    precise_plane x, y;
    float presence;
    raster_view source, mask;

    enum { NO_FADE, FADE_RECTANGLE, FADE_ELLIPSE } fade;
    plane edges[4];
    precise_plane axes[2];
    double inner[2];
} pass;

stamp_painter *stamp_painter_create(const kernels *loops, stamp_viewer *viewer) {
    stamp_painter *self = memory_alloc(1, sizeof *self);
    self->loops = loops;
    self->viewer = viewer;
    for (int i = 0; i < RUN_ROOM; i++) self->columns[i] = (float)(i - MIDDLE);
    return self;
}

static double swing_of(precise_plane along) {
    return (MIDDLE + 1) * (fabs(along.per_i) + fabs(along.per_j));
}

static void prepare_rectangle(pass *self) {
    const area reach = stamp_reach(self->painted), *box = &reach;
    double slack = self->painted->falloff_m > 0 ? 0 : EDGE_TOLERANCE * self->spacing_m;
    double rise = 1 / (self->painted->falloff_m > 0 ? MAX(self->painted->falloff_m, 1e-6) : slack / 2);
    const precise_plane edges[4] = {
        measured_from(self->x, box->x0 - slack, rise), measured_from(self->x, box->x1 + slack, -rise),
        measured_from(self->y, box->y0 - slack, rise), measured_from(self->y, box->y1 + slack, -rise)};
    for (int i = 0; i < 4; i++) {
        self->edges[i] = narrowed(edges[i]);
        if (edges[i].at - swing_of(edges[i]) < 1) self->fade = FADE_RECTANGLE;
    }
}

static void prepare_ellipse(pass *self) {
    const area *box = &self->painted->outline;
    const double radii[2] = {(box->x1 - box->x0) / 2, (box->y1 - box->y0) / 2};
    self->axes[0] = measured_from(self->x, box->x0 + radii[0], 1 / radii[0]);
    self->axes[1] = measured_from(self->y, box->y0 + radii[1], 1 / radii[1]);
    double furthest = 0;
    for (int i = 0; i < 2; i++) {
        self->inner[i] = radii[i] / MAX(radii[i] - self->painted->falloff_m, 1e-4 * radii[i]);
        double reach = (fabs(self->axes[i].at) + swing_of(self->axes[i])) * self->inner[i];
        furthest += reach * reach;
    }
    if (furthest > 1) self->fade = FADE_ELLIPSE;
}

static void prepare_outline(const stamp *painted, page_key key, stamp_axes axes, pass *out) {
    out->painted = painted;
    out->spacing_m = page_spacing_m(MAX(key.level, 0)) * painted->stretch; /* generators add no detail below */
    out->x = axes.x;
    out->y = axes.y;
    out->presence = (float)stamp_presence(painted->narrow_m, key.level);
    out->fade = NO_FADE;
    if (painted->shape == SHAPE_ELLIPSE)
        prepare_ellipse(out);
    else if (!painted->repeats)
        prepare_rectangle(out);
}

bool stamp_painter_replaces_all(const stamp *painted, page_key key) {
    if (painted->rule.mode != BLEND_REPLACE || painted->rule.opacity < 1 || painted->has_band || painted->mask.blocks ||
        painted->source.blocks /* which may have gaps */)
        return false;
    pass seen;
    prepare_outline(painted, key, stamp_view_axes(painted, key), &seen);
    return seen.fade == NO_FADE && seen.presence == 1;
}

static void prepare(stamp_painter *self, const stamp *painted, page_key key, rect part, pass *out) {
    stamp_viewer_begin(self->viewer, painted, key, part);
    prepare_outline(painted, key, self->viewer->axes, out);
    if (painted->source.blocks) out->source = stamp_viewer_read(self->viewer, &painted->source, REPEAT_EDGE);
    if (painted->mask.blocks) out->mask = stamp_viewer_read(self->viewer, &painted->mask, 0);
}

static void generate(stamp_painter *self, const pass *seen, sample_run samples) {
    const area box = seen->painted->outline;
    const precise_plane across = seen->x, along = seen->y;
    double x[RUN_MAX], y[RUN_MAX];
    for (size_t n = 0; n < samples.count; n++) {
        x[n] = MIN(MAX(across.at + samples.j[n] * across.per_j + samples.i[n] * across.per_i, box.x0), box.x1);
        y[n] = MIN(MAX(along.at + samples.j[n] * along.per_j + samples.i[n] * along.per_i, box.y0), box.y1);
    }
    generator_sample(&seen->painted->noise, &(generator_query){self->loops, seen->spacing_m, x, y, samples.count},
                     self->values);
}

/* Fills `weights`, and for a raster `values` too, since missing data has no weight. */
static void weigh_run(stamp_painter *self, const pass *seen, sample_run samples, const int32_t *mm) {
    const stamp *painted = seen->painted;
    const kernels *loops = self->loops;
    float *restrict weights = self->weights, presence = seen->presence;
    for (size_t n = 0; n < samples.count; n++) weights[n] = presence;
    if (seen->fade == FADE_RECTANGLE) loops->fade_rectangle(seen->edges, samples, weights);
    if (seen->fade == FADE_ELLIPSE) loops->fade_ellipse(seen->axes, seen->inner, samples, weights);
    if (painted->has_band) loops->fade_band(painted->band_mm, painted->band_rise, mm, samples.count, weights);
    if (painted->mask.blocks) {
        float scale = (float)painted->mask.info.scale;
        loops->sample(&seen->mask, samples, self->masked, weights);
        for (size_t n = 0; n < samples.count; n++) weights[n] *= MIN(MAX(self->masked[n] * scale, 0.0f), 1.0f);
    }
    if (painted->source.blocks) loops->sample(&seen->source, samples, self->values, weights);
}

/* `cover` may be NULL. */
static void paint_run(stamp_painter *self, const pass *seen, sample_run samples, int32_t *mm, float *cover) {
    const stamp *painted = seen->painted;
    const float *weights = self->weights;
    weigh_run(self, seen, samples, mm);
    if (!painted->source.blocks) {
        int has_weight = 0;
        for (size_t n = 0; n < samples.count; n++) has_weight |= weights[n] != 0;
        if (!has_weight) return;
        generate(self, seen, samples);
    }
    self->loops->blend(&painted->rule, self->values, weights, samples.count, mm);
    for (size_t n = 0; cover && n < samples.count; n++) cover[n] += painted->rule.opacity * weights[n] * (1 - cover[n]);
}

static void paint_rows(stamp_painter *self, const pass *seen, rect part, canvas target) {
    sample_run samples = {(size_t)(part.x1 - part.x0), self->columns + part.x0, self->j};
    for (int32_t y = part.y0, first = y * PAGE_SIDE + part.x0; y < part.y1; y++, first += PAGE_SIDE) {
        for (size_t n = 0; n < samples.count; n++) self->j[n] = (float)(y - MIDDLE);
        paint_run(self, seen, samples, target.mm + first, target.cover ? target.cover + first : NULL);
    }
}

/* Several short rows make one run, so that a small stamp on a coarse page costs one call of each kernel. */
static void paint_narrow(stamp_painter *self, const pass *seen, rect part, canvas target) {
    int32_t places[RUN_MAX], mm[RUN_MAX];
    float cover[RUN_MAX];
    for (int32_t y = part.y0; y < part.y1;) {
        size_t count = 0;
        for (; y < part.y1 && count + (size_t)(part.x1 - part.x0) <= RUN_MAX; y++) {
            for (int32_t x = part.x0; x < part.x1; x++, count++) {
                places[count] = y * PAGE_SIDE + x;
                self->i[count] = self->columns[x];
                self->j[count] = self->columns[y];
                mm[count] = target.mm[places[count]];
            }
        }
        for (size_t n = 0; target.cover && n < count; n++) cover[n] = target.cover[places[n]];
        paint_run(self, seen, (sample_run){count, self->i, self->j}, mm, target.cover ? cover : NULL);
        for (size_t n = 0; n < count; n++) target.mm[places[n]] = mm[n];
        for (size_t n = 0; target.cover && n < count; n++) target.cover[places[n]] = cover[n];
    }
}

void stamp_painter_apply(stamp_painter *self, const stamp *painted, page_key key, rect part, canvas target) {
    part = rect_intersection(part, page_key_part_within(key, painted->bounds));
    if (rect_is_empty(part)) return;
    pass seen;
    prepare(self, painted, key, part, &seen);
    (part.x1 - part.x0 <= NARROW_PART ? paint_narrow : paint_rows)(self, &seen, part, target);
}

void stamp_painter_weigh(stamp_painter *self, const stamp *painted, page_key key, rect part, const float offset[2],
                         const int32_t *mm, float *out) {
    pass seen;
    prepare(self, painted, key, (rect){part.x0, part.y0, part.x1 + 1, part.y1 + 1}, &seen);
    sample_run samples = {(size_t)(part.x1 - part.x0), self->i, self->j};
    for (size_t n = 0; n < samples.count; n++) self->i[n] = self->columns[(size_t)part.x0 + n] + offset[0];
    for (int32_t y = part.y0, first = y * PAGE_SIDE + part.x0; y < part.y1; y++, first += PAGE_SIDE) {
        for (size_t n = 0; n < samples.count; n++) self->j[n] = self->columns[y] + offset[1];
        weigh_run(self, &seen, samples, mm + first);
        for (size_t n = 0; n < samples.count; n++) out[(size_t)first + n] = self->weights[n] * painted->rule.opacity;
    }
}
