#include "formats/vector_map.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/map_crs.h"
#include "formats/map_lines.h"
#include "formats/map_objects.h"
#include "mission/placed_fields.h"

#include <math.h>
#include <string.h>

#define LINE_TOLERANCE_M 0.75
#define TRACE_TOLERANCE_M 2.0 /* a receiver jitters by about this much */

/* By which an outline may be moved. A building keeps every corner. */
static const double area_tolerances_m[MAP_KIND_COUNT] = {[MAP_LAKE] = 0.5, [MAP_WOOD] = 3};

enum { LEFT_OTHER, LEFT_OUTSIDE, LEFT_BROKEN, LEFT_HUGE, LEFT_COUNT };

struct vector_map {
    char *path;
    double origin[2];
    area region;
    const map_kind_row *only;
    vector_file *file;
    OGRSpatialReferenceH world_crs, own_crs;

    uint64_t layer_number; /* that the next three are of */
    OGRSpatialReferenceH layer_crs;
    OGRCoordinateTransformationH to_world;
    area extent; /* of the features that lay outside */

    map_lines lines;
    size_t feature_count, left_out[LEFT_COUNT], odd_width_count;
    buffer odd_width, name;
};

void vector_map_close(vector_map *self) {
    if (!self) return;
    OCTDestroyCoordinateTransformation(self->to_world);
    OSRDestroySpatialReference(self->layer_crs);
    OSRDestroySpatialReference(self->world_crs);
    OSRDestroySpatialReference(self->own_crs);
    vector_file_close(self->file);
    map_lines_free(&self->lines);
    buffer_free(&self->odd_width);
    buffer_free(&self->name);
    free(self->path);
    free(self);
}

static status begin(vector_map *self, const vector_map_desc *desc, fault *why) {
    if (!desc->world_crs || !*desc->world_crs)
        return FAIL(why, STATUS_NOT_FOUND,
                    "this world has no georeference, so a map has no place in it; add a georeferenced elevation file, "
                    "or set Ground.crs and Ground.geoOrigin");
    TRY(map_crs_open_world(desc->world_crs, &self->world_crs, why));
    if (desc->own_crs && !(self->own_crs = map_crs_open(desc->own_crs)))
        return FAIL(why, STATUS_INVALID, "crs is \"%.80s\"; expected EPSG:code or WKT", desc->own_crs);
    return vector_file_open(desc->path, map_tag_keys, &self->file, why);
}

status vector_map_open(const vector_map_desc *desc, vector_map **out, fault *why) {
    vector_map *self = memory_alloc(1, sizeof *self);
    area region = desc->region;
    *self = (vector_map){
        memory_copy_text(desc->path),
        {desc->origin[0], desc->origin[1]},
        {WITHIN_WORLD(region.x0), WITHIN_WORLD(region.y0), WITHIN_WORLD(region.x1), WITHIN_WORLD(region.y1)},
        .only = desc->only};
    status result = begin(self, desc, why);
    if (result == STATUS_OK)
        *out = self;
    else
        vector_map_close(self);
    return result;
}

static status fail_without_projection(const vector_map *self, const char *reason, fault *why) {
    return FAIL(why, STATUS_INVALID,
                "%s names no projection%s; save it with one (a Shapefile's is its .prj), or give `import map` the "
                "option crs=EPSG:code",
                vector_file_name(self->file), reason);
}

static status turn_to_layer(vector_map *self, const vector_feature *feature, fault *why) {
    if (self->to_world && self->layer_number == feature->layer_number) return STATUS_OK;
    self->layer_number = feature->layer_number;
    OGRSpatialReferenceH crs = self->own_crs ? self->own_crs : feature->crs;
    if (!crs) return fail_without_projection(self, "", why);
    if (self->to_world && OSRIsSame(crs, self->layer_crs)) return STATUS_OK;
    OCTDestroyCoordinateTransformation(self->to_world);
    OSRDestroySpatialReference(self->layer_crs);
    self->layer_crs = OSRClone(crs);
    self->extent = AREA_NONE;
    self->to_world = OCTNewCoordinateTransformation(crs, self->world_crs);
    if (self->to_world) return STATUS_OK;
    return FAIL(why, STATUS_INVALID, "%s is in a projection that cannot be converted to the world's",
                vector_file_name(self->file));
}

static bool has_points(OGRGeometryH shape, size_t fewest) {
    int count = OGR_G_GetPointCount(shape);
    for (int i = 0; i < count; i++) {
        if (!isfinite(OGR_G_GetX(shape, i) + OGR_G_GetY(shape, i))) return false;
    }
    return (size_t)count >= fewest;
}

static void append_points(const vector_map *self, OGRGeometryH shape, control_point model, point_list *out) {
    size_t start = out->count;
    for (int i = 0, count = OGR_G_GetPointCount(shape); i < count; i++) {
        model.x = map_lines_round(OGR_G_GetX(shape, i) - self->origin[0]);
        model.y = map_lines_round(OGR_G_GetY(shape, i) - self->origin[1]);
        if (out->count == start || !control_point_same_place(&model, &out->items[out->count - 1]))
            ARRAY_PUSH(out, model);
    }
}

/* Each of these two returns why the shape is left out, or LEFT_COUNT. */
static int take_line(vector_map *self, OGRGeometryH shape, map_line *line) {
    append_points(self, shape, (control_point){.z = NAN, .width = line->meaning.width_m, line->meaning.stretch},
                  &line->points);
    size_t count_before = self->lines.count;
    map_lines_add_clipped(&self->lines, line, self->region);
    return line->points.count < 2 ? LEFT_BROKEN : self->lines.count == count_before ? LEFT_OUTSIDE : LEFT_COUNT;
}

static int take_rings(vector_map *self, OGRGeometryH shape, map_line *line) {
    map_kind kind = line->meaning.rule->kind;
    OGRGeometryH simple = area_tolerances_m[kind] > 0 ? OGR_G_SimplifyPreserveTopology(shape, area_tolerances_m[kind])
                                                      : OGR_G_Clone(shape);
    line->points.count = 0;
    for (int i = 0; simple && i < OGR_G_GetGeometryCount(simple); i++) {
        size_t start = line->points.count;
        append_points(self, OGR_G_GetGeometryRef(simple, i), (control_point){.z = NAN, .width = NAN}, &line->points);
        if (line->points.count - start >= 4) continue;
        line->points.count = start; /* smaller than a decimetre */
        if (!i) break;
    }
    OGR_G_DestroyGeometry(simple);
    if (!line->points.count) return LEFT_BROKEN;
    line->points.count--; /* the last ring closes itself */
    if (kind == MAP_BUILDING && !placed_fits_building(&line->points, &(area){0})) return LEFT_HUGE;
    if (point_list_check_rings(&line->points, &(fault){{0}}) != STATUS_OK) return LEFT_BROKEN;
    map_lines_add(&self->lines, line);
    return LEFT_COUNT;
}

static OGRGeometryH make_box(area box) {
    OGRGeometryH ring = OGR_G_CreateGeometry(wkbLinearRing), polygon = OGR_G_CreateGeometry(wkbPolygon);
    for (int corner = 0; corner <= 4; corner++)
        OGR_G_AddPoint_2D(ring, (corner + 1) & 2 ? box.x1 : box.x0, corner & 2 ? box.y1 : box.y0);
    OGR_G_AddGeometryDirectly(polygon, ring);
    return polygon;
}

static area extent_of(OGRGeometryH shape) {
    OGREnvelope box;
    OGR_G_GetEnvelope(shape, &box);
    return (area){box.MinX, box.MinY, box.MaxX, box.MaxY};
}

static int take_area(vector_map *self, OGRGeometryH shape, map_line *line) {
    const double *origin = self->origin;
    area own = extent_of(shape), region = {self->region.x0 + origin[0], self->region.y0 + origin[1],
                                           self->region.x1 + origin[0], self->region.y1 + origin[1]};
    if (!area_overlaps(own, region)) return LEFT_OUTSIDE;
    OGR_G_CloseRings(shape);
    if (!OGR_G_IsValid(shape)) return LEFT_BROKEN;
    if (own.x0 >= region.x0 && own.y0 >= region.y0 && own.x1 <= region.x1 && own.y1 <= region.y1)
        return take_rings(self, shape, line);
    OGRGeometryH box = make_box(region), parts = OGR_G_ForceToMultiPolygon(OGR_G_Intersection(shape, box));
    int result = LEFT_OUTSIDE;
    for (int i = 0; parts && i < OGR_G_GetGeometryCount(parts); i++) {
        OGRGeometryH part = OGR_G_GetGeometryRef(parts, i);
        if (OGR_G_GetDimension(part) == 2 && !OGR_G_IsEmpty(part)) result = take_rings(self, part, line);
    }
    OGR_G_DestroyGeometry(box);
    OGR_G_DestroyGeometry(parts);
    return result;
}

static bool is_whole(OGRGeometryH shape, bool is_area) {
    bool whole = is_area ? OGR_G_GetGeometryCount(shape) > 0 : has_points(shape, 2);
    for (int i = 0; is_area && i < OGR_G_GetGeometryCount(shape); i++)
        whole &= has_points(OGR_G_GetGeometryRef(shape, i), 3);
    return whole;
}

static int place_and_take(vector_map *self, const vector_feature *feature, OGRGeometryH shape, map_meaning meaning) {
    bool is_area = map_kind_rows[meaning.rule->kind].is_area;
    if (!is_whole(shape, is_area)) return LEFT_BROKEN;
    self->extent = area_union(self->extent, extent_of(shape));
    if (OGR_G_Transform(shape, self->to_world) != OGRERR_NONE) return LEFT_OUTSIDE;
    self->name.size = 0;
    map_tags_append_name(self->file, &self->name);
    map_line line = {meaning, buffer_text(&self->name), feature->id,
                     .tolerance_m = feature->is_trace ? TRACE_TOLERANCE_M : LINE_TOLERANCE_M};
    int result = (is_area ? take_area : take_line)(self, shape, &line);
    point_list_free(&line.points);
    if (result == LEFT_COUNT && meaning.has_odd_width && !self->odd_width_count++)
        text_append_printable(&self->odd_width, "%.40s", vector_file_tag(self->file, "width"));
    return result;
}

static status take_shape(vector_map *self, const vector_feature *feature, OGRGeometryH shape, fault *why) {
    OGRwkbGeometryType type = OGR_GT_Flatten(OGR_G_GetGeometryType(shape));
    if (OGR_GT_IsSubClassOf(type, wkbGeometryCollection)) {
        for (int i = 0; i < OGR_G_GetGeometryCount(shape); i++)
            TRY(take_shape(self, feature, OGR_G_GetGeometryRef(shape, i), why));
        return STATUS_OK;
    }
    if (type != wkbLineString && type != wkbPolygon) return STATUS_OK;
    map_meaning meaning = map_tags_read(self->file, feature, type == wkbPolygon, self->only);
    int left_out = LEFT_OTHER;
    if (meaning.rule) {
        TRY(turn_to_layer(self, feature, why));
        left_out = place_and_take(self, feature, shape, meaning);
    }
    if (left_out != LEFT_COUNT) self->left_out[left_out]++;
    return STATUS_OK;
}

status vector_map_advance(vector_map *self, double *done, fault *why) {
    vector_feature feature;
    TRY(vector_file_next(self->file, &feature, why));
    *done = vector_file_progress(self->file);
    if (++self->feature_count > MAP_MAX_FEATURES)
        return FAIL(why, STATUS_LIMIT, "%s has more than %d features; cut out the part that you need", self->path,
                    MAP_MAX_FEATURES);
    if (!feature.shape) {
        self->left_out[LEFT_BROKEN]++;
        return STATUS_OK;
    }
    OGRGeometryH straight =
        OGR_G_HasCurveGeometry(feature.shape, FALSE) ? OGR_G_GetLinearGeometry(feature.shape, 0, NULL) : NULL;
    status result = take_shape(self, &feature, straight ? straight : feature.shape, why);
    OGR_G_DestroyGeometry(straight);
    if (result != STATUS_OK || (self->lines.count <= MAP_MAX_LINES && self->lines.point_count <= MAP_MAX_POINTS))
        return result;
    return FAIL(why, STATUS_LIMIT,
                "%s has more than %d lines or %d points on this world; import a part, with X0 Y0 X1 Y1", self->path,
                MAP_MAX_LINES, MAP_MAX_POINTS);
}

/* Lines of which nothing is known are roads only in a map that holds nothing else. */
static size_t settle_guesses(vector_map *self) {
    size_t guess_count = 0;
    for (size_t i = 0; i < self->lines.count; i++) guess_count += self->lines.items[i].meaning.is_guess;
    if (guess_count == self->lines.count) return guess_count;
    for (size_t i = 0; i < self->lines.count; i++) {
        if (self->lines.items[i].meaning.is_guess) point_list_free(&self->lines.items[i].points);
    }
    self->left_out[LEFT_OTHER] += guess_count;
    return 0;
}

static void append_left_out(const vector_map *self, buffer *out) {
    static const char *const words[LEFT_COUNT][2] = {
        [LEFT_OTHER] = {"line or area of another kind", "lines and areas of other kinds"},
        [LEFT_OUTSIDE] = {"feature outside the area", "features outside the area"},
        [LEFT_BROKEN] = {"feature with a broken shape", "features with broken shapes"},
        [LEFT_HUGE] = {"building past the limits", "buildings past the limits"}};
    const char *separator = "";
    for (int i = 0; i < LEFT_COUNT; i++) {
        size_t count = self->left_out[i];
        if (!count) continue;
        buffer_print(out, "%s%zu %s", separator, count, words[i][count > 1]);
        if (i == LEFT_BROKEN)
            buffer_print(out, " (too few points, coordinates that are no numbers, or a ring that crosses itself)");
        separator = ", ";
    }
}

static status fail_as_elsewhere(const vector_map *self, fault *why) {
    const area *own = &self->extent, *region = &self->region;
    double x[] = {(own->x0 + own->x1) / 2, self->origin[0] + (region->x0 + region->x1) / 2};
    double y[] = {(own->y0 + own->y1) / 2, self->origin[1] + (region->y0 + region->y1) / 2};
    if (OSRIsGeographic(self->layer_crs) && (fabs(x[0]) > 360 || fabs(y[0]) > 180))
        return fail_without_projection(self, " but degrees, and its coordinates are too large for those", why);
    if (!map_crs_convert(self->layer_crs, true, 1, &x[0], &y[0]) ||
        !map_crs_convert(self->world_crs, true, 1, &x[1], &y[1]))
        return FAIL(why, STATUS_NOT_FOUND, "%s lies outside this world's data", self->path);
    bool is_swapped = hypot(x[0] - y[1], y[0] - x[1]) < MIN(1, hypot(x[0] - x[1], y[0] - y[1]));
    return FAIL(why, STATUS_NOT_FOUND,
                "%s lies outside this world's data, or the area asked for: it is around latitude %.4f, longitude %.4f, "
                "and that is around %.4f, %.4f%s",
                self->path, y[0], x[0], y[1], x[1], is_swapped ? "; the file has its two coordinates swapped" : "");
}

static status fail_as_empty(const vector_map *self, fault *why) {
    if (self->left_out[LEFT_OUTSIDE]) return fail_as_elsewhere(self, why);
    SCOPED(buffer) others = {0};
    append_left_out(self, &others);
    return FAIL(why, STATUS_NOT_FOUND, "%s has no roads, rivers, lakes, woods or buildings%s%s%s", self->path,
                others.size ? ", only " : "", buffer_text(&others),
                self->left_out[LEFT_OTHER] && !self->only
                    ? "; if its tags do not tell what they are, give `import map` as=road, as=river, as=lake, "
                      "as=wood or as=building"
                    : "");
}

status vector_map_finish(vector_map *self, mission **out, buffer *notes, fault *why) {
    if (!self->lines.count) return fail_as_empty(self, why);
    if (settle_guesses(self))
        buffer_print(notes, "nothing says what its lines are, so they are roads; `import map` also takes as=river\n");
    map_lines_join(&self->lines);
    map_lines_thin(&self->lines);
    const char *credit = vector_file_credit(self->file);
    TRY(map_objects_make(&self->lines, self->path, credit, out, why));
    SCOPED(buffer) others = {0};
    append_left_out(self, &others);
    if (others.size) buffer_print(notes, "left out %s\n", buffer_text(&others));
    if (self->odd_width_count)
        buffer_print(notes, "the usual width stands in for %zu that cannot be read, such as \"%s\"\n",
                     self->odd_width_count, buffer_text(&self->odd_width));
    if (*credit)
        buffer_print(notes, "credit: %s\n", credit);
    else
        buffer_print(notes, "the file names nobody to credit; its source's terms may, and the group has a `credit`\n");
    return STATUS_OK;
}
