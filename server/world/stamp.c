#include "world/stamp.h"

#include "base/bounds.h"
#include "base/numbers.h"

#include <math.h>

/* Keeps a sample that lies on the outline inside it, whatever the rounding. */
#define EDGE_TOLERANCE_M 1e-6

/* One row of samples on its way through the stamp. */
typedef struct stamp_row {
    size_t count;
    double x[PAGE_SIDE], y[PAGE_SIDE]; /* in the stamp's axes */
    float value[PAGE_SIDE], weight[PAGE_SIDE];
} stamp_row;

/* From the stamp's axes to the columns and rows of one level of its raster. */
typedef struct raster_mapping {
    int32_t level;
    double metres_per_column, metres_per_row;
} raster_mapping;

static area area_around(const double *x, const double *y, size_t count) {
    area box = {x[0], y[0], x[0], y[0]};
    for (size_t i = 1; i < count; i++) {
        box = (area){MIN(box.x0, x[i]), MIN(box.y0, y[i]), MAX(box.x1, x[i]), MAX(box.y1, y[i])};
    }
    return box;
}

static void place_outline(stamp *self, double width_m, double height_m) {
    double west = width_m / 2, north = height_m / 2;
    if (self->from_file) {
        int32_t centre_column = self->source.info.width / 2, centre_row = self->source.info.height / 2;
        west = width_m / (self->source.info.width - 1) * centre_column;
        north = height_m / (self->source.info.height - 1) * centre_row;
    }
    self->outline = (area){-west, north - height_m, width_m - west, north};

    double x[4], y[4];
    for (int corner = 0; corner < 4; corner++) {
        double along = corner & 1 ? self->outline.x1 + EDGE_TOLERANCE_M : self->outline.x0 - EDGE_TOLERANCE_M;
        double across = corner & 2 ? self->outline.y1 + EDGE_TOLERANCE_M : self->outline.y0 - EDGE_TOLERANCE_M;
        x[corner] = self->x_m + along * self->cosine - across * self->sine;
        y[corner] = self->y_m + along * self->sine + across * self->cosine;
    }
    self->bounds = area_around(x, y, 4);
}

static void scale_heights(stamp *self, const object *described, double lift_m) {
    self->scale = self->from_file ? self->source.info.scale : 1;
    self->offset = self->from_file ? self->source.info.offset : 0;
    bool is_fraction = self->from_file ? self->source.info.is_fraction : self->noise.kind != GENERATOR_FLAT;
    if (is_fraction && (self->blend != BLEND_MULTIPLY || object_find_field(described, "heightRange"))) {
        field_value range = object_value(described, "heightRange");
        self->scale *= range.numbers[1] - range.numbers[0];
        self->offset = range.numbers[0] + self->offset * (range.numbers[1] - range.numbers[0]);
    }
    double factor = object_number(described, "heightScale");
    self->scale *= factor;
    self->offset = self->offset * factor + lift_m;
}

status stamp_from_object(const object *described, block_cache *blocks, stamp *out, fault *why) {
    field_value position = object_value(described, "position"), size = object_value(described, "size");
    *out = (stamp){
        .x_m = position.numbers[0],
        .y_m = position.numbers[1],
        .shape = (stamp_shape)object_value(described, "shape").choice,
        .falloff_m = object_number(described, "falloff"),
        .opacity = object_value(described, "enabled").choice ? object_number(described, "opacity") : 0,
        .blend = (blend_mode)object_value(described, "blend").choice,
        .from_file = *object_text(described, "file") != 0,
    };
    if (out->from_file) {
        TRY(raster_open(blocks, &object_find_field(described, "file")->asset, &out->source, why));
    } else {
        out->noise = (generator){(generator_kind)object_value(described, "generator").choice,
                                 (uint32_t)object_number(described, "seed"), object_number(described, "featureSize")};
    }
    sin_cos_degrees(object_number(described, "angle"), &out->sine, &out->cosine);
    place_outline(out, size.numbers[0], size.numbers[1]);
    scale_heights(out, described, position.numbers[2]);
    return STATUS_OK;
}

/* A stamp fades out as it shrinks from two samples wide to one. At level 0 there is nothing finer to agree with. */
static double opacity_at_level(const stamp *self, int32_t level) {
    double width_m = MIN(self->outline.x1 - self->outline.x0, self->outline.y1 - self->outline.y0);
    return level ? self->opacity * clamp(width_m / page_spacing_m(level) - 1, 0, 1) : self->opacity;
}

bool stamp_touches(const stamp *self, page_key key) {
    return area_overlaps(self->bounds, page_key_area(key)) && opacity_at_level(self, key.level) > 0;
}

static void locate_row(const stamp *self, page_key key, int32_t first, int32_t y, stamp_row *row) {
    double spacing = page_spacing_m(key.level), north = (key.y * PAGE_SIDE + y) * spacing - self->y_m;
    for (size_t i = 0; i < row->count; i++) {
        double east = (key.x * PAGE_SIDE + first + (int32_t)i) * spacing - self->x_m;
        row->x[i] = east * self->cosine + north * self->sine;
        row->y[i] = north * self->cosine - east * self->sine;
    }
}

static double fade(double inside_m, double falloff_m) {
    return falloff_m > 0 ? smoothstep(inside_m / falloff_m) : inside_m >= -EDGE_TOLERANCE_M;
}

/* Fades along each ray from the centre, between the outline and an ellipse `falloff` smaller on both axes. */
static double ellipse_weight(const stamp *self, double x, double y) {
    const area *box = &self->outline;
    double a = (box->x1 - box->x0) / 2, b = (box->y1 - box->y0) / 2;
    double inner_a = MAX(a - self->falloff_m, EDGE_TOLERANCE_M), inner_b = MAX(b - self->falloff_m, EDGE_TOLERANCE_M);
    x -= box->x0 + a;
    y -= box->y0 + b;
    double outer = sqrt(x * x / (a * a) + y * y / (b * b));
    double inner = sqrt(x * x / (inner_a * inner_a) + y * y / (inner_b * inner_b));
    if (inner <= 1) return 1;
    return outer >= 1 ? 0 : smoothstep((1 - outer) / (1 - outer / inner));
}

static double outline_weight(const stamp *self, double x, double y) {
    if (self->shape == SHAPE_ELLIPSE) return ellipse_weight(self, x, y);
    const area *box = &self->outline;
    return fade(MIN(x - box->x0, box->x1 - x), self->falloff_m) * fade(MIN(y - box->y0, box->y1 - y), self->falloff_m);
}

/* The coarsest level whose samples are no further apart than the page's, along the raster's denser axis. */
static raster_mapping map_raster(const stamp *self, double spacing_m) {
    const raster_info *info = &self->source.info;
    raster_mapping mapping = {0, (self->outline.x1 - self->outline.x0) / (info->width - 1),
                              (self->outline.y1 - self->outline.y0) / (info->height - 1)};
    int32_t last = raster_level_count(info) - 1;
    while (mapping.level < last && 2 * MIN(mapping.metres_per_column, mapping.metres_per_row) <= spacing_m) {
        mapping = (raster_mapping){mapping.level + 1, 2 * mapping.metres_per_column, 2 * mapping.metres_per_row};
    }
    return mapping;
}

/* Places outside the outline are moved onto it, which bounds the window; their weight is zero. */
static void to_raster(const stamp *self, raster_mapping mapping, const stamp_row *row, double *columns, double *rows) {
    const area *box = &self->outline;
    for (size_t i = 0; i < row->count; i++) {
        columns[i] = (clamp(row->x[i], box->x0, box->x1) - box->x0) / mapping.metres_per_column;
        rows[i] = (box->y1 - clamp(row->y[i], box->y0, box->y1)) / mapping.metres_per_row;
    }
}

static void load_window(const stamp *self, raster_mapping mapping, page_key key, rect part, stamp_scratch *scratch) {
    double columns[4], rows[4];
    for (int corner = 0; corner < 4; corner++) {
        stamp_row one = {.count = 1};
        locate_row(self, key, corner & 1 ? part.x1 - 1 : part.x0, corner & 2 ? part.y1 - 1 : part.y0, &one);
        to_raster(self, mapping, &one, &columns[corner], &rows[corner]);
    }
    raster_window_load(&scratch->window, &self->source, mapping.level, area_around(columns, rows, 4), scratch->codec);
}

static double blend_target(blend_mode blend, double below_mm, double value) {
    if (blend == BLEND_MULTIPLY) return below_mm * value;
    /* Rounded first, so that a stamp adds the same whatever lies below it. */
    double mm = round_to_int32(clamp(value * 1000, -HEIGHT_MAX_MM, HEIGHT_MAX_MM));
    if (blend == BLEND_ADD) return below_mm + mm;
    if (blend == BLEND_SUBTRACT) return below_mm - mm;
    if (blend == BLEND_MIN) return MIN(below_mm, mm);
    return blend == BLEND_MAX ? MAX(below_mm, mm) : mm;
}

static void blend_row(const stamp *self, double opacity, const stamp_row *row, int32_t *mm) {
    for (size_t i = 0; i < row->count; i++) {
        double weight = opacity * row->weight[i] * outline_weight(self, row->x[i], row->y[i]);
        double target = blend_target(self->blend, mm[i], row->value[i] * self->scale + self->offset);
        mm[i] += round_to_int32(weight * (clamp(target, -HEIGHT_MAX_MM, HEIGHT_MAX_MM) - mm[i]));
    }
}

void stamp_apply(const stamp *self, page_key key, rect part, stamp_scratch *scratch, int32_t *mm) {
    part = rect_intersection(part, page_key_part(key, page_samples_spanning(key.level, self->bounds)));
    if (rect_is_empty(part)) return;
    double spacing = page_spacing_m(key.level), opacity = opacity_at_level(self, key.level);
    raster_mapping mapping = self->from_file ? map_raster(self, spacing) : (raster_mapping){0};
    if (self->from_file) load_window(self, mapping, key, part, scratch);

    stamp_row row = {.count = (size_t)(part.x1 - part.x0)};
    for (size_t i = 0; i < row.count; i++) row.weight[i] = 1;
    for (int32_t y = part.y0; y < part.y1; y++) {
        locate_row(self, key, part.x0, y, &row);
        if (self->from_file) {
            double columns[PAGE_SIDE], rows[PAGE_SIDE];
            to_raster(self, mapping, &row, columns, rows);
            raster_window_sample(&scratch->window, columns, rows, row.count, row.value, row.weight);
        } else {
            generator_sample(&self->noise, spacing, row.x, row.y, row.count, row.value);
        }
        blend_row(self, opacity, &row, mm + y * PAGE_SIDE + part.x0);
    }
}
