#include "compose/stamp.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "compose/bake.h"
#include "mission/stamp_fields.h"
#include "terrain/raster_extent.h"

#include <math.h>
#include <string.h>

/* Keeps a sample that lies on the outline inside the bounds, whatever the rounding. */
#define EDGE_TOLERANCE_M 1e-6

/* Nested groups can scale a stamp past all sense, and past what a float can follow. It is then left out. */
#define MOST_STRETCH 1e4

#define MIN_SPAN 1e-7 /* of a picture, as a share of its stamp */

static status check_within(const object *described, const object *holder, frame outer, fault *why) {
    bool is_stamp = object_is_stamp(described) || described->kind == CLASS_TERRAIN_PHOTO;
    frame own = is_stamp || described->kind == CLASS_STAMP_GROUP ? frame_within(outer, described) : outer;
    if (is_stamp && !(MAX(fabs(own.x_m), fabs(own.y_m)) <= WORLD_EXTENT_M)) {
        return FAIL(why, STATUS_INVALID,
                    "its groups would put the stamp %s at %.0f, %.0f, outside the world, which spans %d m each way",
                    object_get_label(described).text, own.x_m, own.y_m, WORLD_EXTENT_M);
    }
    for (const list_node *node = object_is_group(described) ? holder->children.first : NULL; node; node = node->next) {
        TRY(check_within(node->item, node->item, own, why));
    }
    return STATUS_OK;
}

status stamp_check_place(const object *described, const object *holder, const object *parent, fault *why) {
    return check_within(described, holder, frame_of(parent), why);
}

static double length_of(double x, double y) {
    return sqrt(x * x + y * y);
}

static area centred_outline(const stamp *self, double width_m, double height_m) {
    double west = width_m / 2, north = height_m / 2;
    if (self->source.blocks) {
        int32_t centre_column = self->source.info.width / 2, centre_row = self->source.info.height / 2;
        west = width_m / (self->source.info.width - 1) * centre_column;
        north = height_m / (self->source.info.height - 1) * centre_row;
    }
    return (area){-west, north - height_m, width_m - west, north};
}

static void place(stamp *self, frame own, area outline, double width_m, double height_m) {
    self->outline = outline;
    self->x_m = own.x_m;
    self->y_m = own.y_m;

    const double *a = own.axes, determinant = a[0] * a[3] - a[1] * a[2], inverse[4] = {a[3], -a[1], -a[2], a[0]};
    for (int i = 0; i < 4; i++) self->to_local[i] = inverse[i] / determinant;
    double across = length_of(self->to_local[0], self->to_local[1]),
           along = length_of(self->to_local[2], self->to_local[3]);
    self->stretch = MAX(across, along);
    bool is_sensible = self->stretch < MOST_STRETCH && MIN(across, along) > 1 / MOST_STRETCH;
    self->narrow_m = is_sensible ? MIN(width_m / across, height_m / along) : 0;
    /* A turn leaves this a hair off 1, which must not decide whether an octave is resolved. */
    if (fabs(self->stretch - 1) < 1e-12) self->stretch = 1;

    self->bounds = AREA_NONE;
    const area reach = stamp_reach(self);
    for (int corner = 0; corner < 4; corner++) {
        double u = corner & 1 ? reach.x1 : reach.x0, v = corner & 2 ? reach.y1 : reach.y0;
        double x = own.x_m + a[0] * u + a[1] * v, y = own.y_m + a[2] * u + a[3] * v;
        self->bounds = area_union(self->bounds, (area){x - EDGE_TOLERANCE_M, y - EDGE_TOLERANCE_M, x + EDGE_TOLERANCE_M,
                                                       y + EDGE_TOLERANCE_M});
    }
}

area stamp_locate(const stamp *self, area part) {
    const double *m = self->to_local, determinant = m[0] * m[3] - m[1] * m[2];
    const area *box = &self->outline;
    area ground = AREA_NONE;
    for (int corner = 0; corner < 4; corner++) {
        double u = box->x0 + (corner & 1 ? part.x1 : part.x0) * (box->x1 - box->x0),
               v = box->y1 - (corner & 2 ? part.y1 : part.y0) * (box->y1 - box->y0);
        double x = self->x_m + (m[3] * u - m[1] * v) / determinant, y = self->y_m + (m[0] * v - m[2] * u) / determinant;
        ground = area_including(ground, x, y);
    }
    return ground;
}

/* From samples to millimetres, or to a factor. */
static void scale_rule(stamp *self, const object *described, double factor, double lift_m) {
    blend_rule *rule = &self->rule;
    double scale = self->source.blocks ? self->source.info.scale : 1, offset = self->source.info.offset;
    bool has_unit =
        self->source.blocks ? self->source.info.meaning == SAMPLES_ARE_METRES : self->noise.kind == GENERATOR_FLAT;
    if (!has_unit && described->kind != CLASS_TERRAIN_BLOCK) {
        field_value range = object_value(described, "heightRange");
        scale *= range.numbers[1] - range.numbers[0];
        offset = range.numbers[0] + offset * (range.numbers[1] - range.numbers[0]);
    }
    double unit = rule->mode == BLEND_MULTIPLY ? 1 : 1000;
    offset = (offset * factor + lift_m) * unit;
    if (rule->mode != BLEND_MULTIPLY)
        rule->whole_offset_mm = round_to_int32(clamp(offset, -HEIGHT_MAX_MM, HEIGHT_MAX_MM));
    rule->scale = (float)(scale * factor * unit);
    rule->offset = (float)(offset - rule->whole_offset_mm);
}

static void read_band(stamp *self, const object *described) {
    field_value band = object_value(described, "altitudeRange");
    self->has_band = band.count == 2;
    self->band_mm[0] = round_to_int32(MIN(band.numbers[0], band.numbers[1]) * 1000);
    self->band_mm[1] = round_to_int32(MAX(band.numbers[0], band.numbers[1]) * 1000);
    self->band_rise = (float)(1 / MAX(object_number(described, "altitudeFalloff") * 1000, 1.0));
}

static bool fits(raster_layout layout, path_content content) {
    if (content == PATH_OF_TORQUE_TERRAIN) return layout == LAYOUT_TORQUE || layout == LAYOUT_TORQUE_3;
    return layout == (content == PATH_OF_IMAGE         ? LAYOUT_RGBA
                      : content == PATH_OF_INDEX_IMAGE ? LAYOUT_INDEX
                                                       : LAYOUT_PLAIN);
}

/* A picture on the same map as the stamp's heights keeps its place among them. */
static status find_span(store *file, const asset_hash *heights, const asset_hash *picture, area *out, fault *why) {
    SCOPED(buffer) own_storage = {0}, under_storage = {0};
    raster_description own = {.crs = ""}, under = {.crs = ""};
    TRY(raster_describe(file, picture, &own_storage, &own, why));
    if (!*own.crs) return STATUS_OK;
    TRY(raster_describe(file, heights, &under_storage, &under, why));
    if (strcmp(own.crs, under.crs) != 0) return STATUS_OK;
    area part = raster_extent(&own), whole = raster_extent(&under);
    double width = whole.x1 - whole.x0, height = whole.y1 - whole.y0;
    *out = (area){(part.x0 - whole.x0) / width, (whole.y1 - part.y1) / height, (part.x1 - whole.x0) / width,
                  (whole.y1 - part.y0) / height};
    /* A peer may describe a raster past all sense. */
    if (!(MIN(out->x1 - out->x0, out->y1 - out->y0) > MIN_SPAN && MAX(fabs(out->x0), fabs(out->y0)) < 1 / MIN_SPAN))
        *out = (area){0};
    return STATUS_OK;
}

status stamp_open_raster(const object *described, const char *key, block_cache *blocks, raster *out, fault *why) {
    const field_spec *known = schema_find_field(described->kind, stamp_field_name(described, key));
    const asset_hash *hash = known ? object_asset(described, known->name) : NULL;
    if (!hash) return STATUS_OK;
    TRY(raster_open(blocks, hash, out, why));
    if (!fits(out->info.layout, known->content))
        return FAIL(why, STATUS_INVALID, "its %s was read as another sort of file", known->name);
    const asset_hash *heights = known->content == PATH_OF_HEIGHTS ? NULL : object_asset(described, "file");
    return heights && described->kind == CLASS_TERRAIN_STAMP
               ? find_span(block_cache_store(blocks), heights, hash, &out->span, why)
               : STATUS_OK;
}

static status open_rasters(stamp *self, const object *described, block_cache *blocks, fault *why) {
    uint32_t seed;
    if (bake_find_seed(described, &seed)) {
        asset_hash baked = bake_hash(seed);
        TRY(raster_open(blocks, &baked, &self->source, why));
    } else {
        TRY(stamp_open_raster(described, "file", blocks, &self->source, why));
        self->source.deterraced = self->source.info.bits && object_value(described, "deterrace").choice;
    }
    return stamp_open_raster(described, "mask", blocks, &self->mask, why);
}

/* Torque's terrains replace the ground, from their south-western corner on. One without heights is left out. */
static status from_torque(const object *described, frame outer, block_cache *blocks, stamp *out, fault *why) {
    *out = (stamp){.rule = {BLEND_REPLACE, .opacity = 1}};
    TRY(stamp_open_raster(described, "file", blocks, &out->source, why));
    if (!out->source.blocks || !object_value(described, "enabled").choice) return STATUS_OK;
    bool is_old = out->source.info.layout == LAYOUT_TORQUE_3;
    double width_m, height_m;
    if (object_is_atlas(described)) {
        field_value size = object_value(described, "size");
        width_m = size.numbers[0], height_m = size.numbers[1];
    } else {
        width_m = (out->source.info.width - 1) * object_number(described, "squareSize");
        height_m = (out->source.info.height - 1) * object_number(described, "squareSize");
    }
    area outline =
        is_old ? (area){-width_m / 2, -height_m / 2, width_m / 2, height_m / 2} : (area){0, 0, width_m, height_m};
    place(out, is_old ? outer : frame_within(outer, described), outline, width_m, height_m);
    scale_rule(out, described, 1, object_value(described, "position").numbers[2]);
    out->repeats = is_old && out->narrow_m > 0 && object_value(described, "tile").choice &&
                   out->source.info.width == TORQUE_3_SIDE + 1 && out->source.info.height == TORQUE_3_SIDE + 1;
    if (!out->repeats) return STATUS_OK;
    out->narrow_m = 4.0 * WORLD_EXTENT_M;
    out->bounds = (area){-out->narrow_m, -out->narrow_m, out->narrow_m, out->narrow_m};
    return STATUS_OK;
}

/* It ends on the neighbour's first samples, where any other blend would act twice. */
static void read_margin(stamp *self, const object *described) {
    blend_mode mode = (blend_mode)object_value(described, "blend").choice;
    if (mode != BLEND_REPLACE && mode != BLEND_MIN && mode != BLEND_MAX) return;
    if (!self->source.blocks || self->shape == SHAPE_ELLIPSE || self->falloff_m > 0) return;
    field_value sides = object_value(described, "margin"), size = object_value(described, "size");
    /* A view counts samples from its page, so it cannot follow a raster that lies any distance away. */
    for (int i = 0; i < 4; i++) sides.numbers[i] = MIN(sides.numbers[i], size.numbers[i % 2]);
    self->margin = (area){sides.numbers[0], sides.numbers[1], sides.numbers[2], sides.numbers[3]};
}

status stamp_from_object(const object *described, frame outer, block_cache *blocks, stamp *out, fault *why) {
    if (described->kind != CLASS_TERRAIN_STAMP) return from_torque(described, outer, blocks, out, why);
    field_value position = object_value(described, "position"), size = object_value(described, "size");
    *out = (stamp){.shape = (stamp_shape)object_value(described, "shape").choice,
                   .falloff_m = object_number(described, "falloff"),
                   .is_hole = object_value(described, "hole").choice};
    TRY(open_rasters(out, described, blocks, why));
    if (!out->source.blocks) {
        out->noise = (generator){(generator_kind)object_value(described, "generator").choice,
                                 (uint32_t)object_number(described, "seed"), object_number(described, "featureSize"),
                                 size.numbers[0] / 2, size.numbers[1] / 2};
    }
    read_margin(out, described);
    place(out, frame_within(outer, described), centred_outline(out, size.numbers[0], size.numbers[1]), size.numbers[0],
          size.numbers[1]);
    out->rule = (blend_rule){(blend_mode)object_value(described, "blend").choice,
                             .opacity = (float)object_number(described, "opacity")};
    scale_rule(out, described, object_number(described, "heightScale"), position.numbers[2]);
    read_band(out, described);
    if (!object_value(described, "enabled").choice || out->rule.opacity == 0) out->narrow_m = 0;
    return STATUS_OK;
}

status stamp_from_mask(const object *described, area box, block_cache *blocks, stamp *out, fault *why) {
    *out = (stamp){.rule.opacity = 1};
    TRY(stamp_open_raster(described, "mask", blocks, &out->mask, why));
    double width_m = box.x1 - box.x0, height_m = box.y1 - box.y0;
    frame own = WORLD_FRAME;
    own.x_m = box.x0 + width_m / 2, own.y_m = box.y0 + height_m / 2;
    if (out->mask.blocks && MIN(width_m, height_m) >= 1)
        place(out, own, centred_outline(out, width_m, height_m), width_m, height_m);
    return STATUS_OK;
}

static bool is_fine(const stamp *self, const raster *source) {
    if (!source->blocks) return false;
    const area span = source->span.x1 > source->span.x0 ? source->span : (area){0, 0, 1, 1}, box = self->outline;
    const double *m = self->to_local;
    double across_m = (box.x1 - box.x0) * (span.x1 - span.x0) / length_of(m[0], m[1]),
           along_m = (box.y1 - box.y0) * (span.y1 - span.y0) / length_of(m[2], m[3]);
    return page_level_keeping(MIN(across_m / (source->info.width - 1), along_m / (source->info.height - 1))) < 0;
}

uint32_t stamp_find_detail(const stamp *self) {
    const stamp_surface *surface = self->surface;
    bool has_fine = is_fine(self, &self->source) || is_fine(self, &self->mask);
    uint32_t detail = has_fine || self->is_hole ? 1 << PAGE_HEIGHT : 0;
    if (!surface) return detail;
    has_fine |= is_fine(self, &surface->index) || is_fine(self, &surface->ground);
    for (size_t i = 0; i < STAMP_SPLAT_MAPS; i++) has_fine |= is_fine(self, &surface->splats[i]);
    return has_fine ? detail | (uint32_t)surface->has_materials << PAGE_SPLAT | 1 << PAGE_COLOR : detail;
}
