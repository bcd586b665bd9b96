#include "history/appearance.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "compose/brush_search.h"
#include "history/effect.h"
#include "mission/object_check.h"
#include "mission/placed_fields.h"
#include "mission/road_materials.h"
#include "mission/scatter_fields.h"
#include "mission/spline.h"
#include "store/asset_store.h"
#include "terrain/asset_format.h"

#include <math.h>
#include <string.h>

static bool is_water(const object *self) {
    return self->kind == CLASS_WATER_PLANE || self->kind == CLASS_WATER_BLOCK;
}

/* Either may be NULL. */
static bool is_same(const object *one, const object *other) {
    if (!one || !other) return !one && !other;
    SCOPED(buffer) differences = {0};
    effect_write_differences(one, other, &differences);
    return one->id == other->id && !differences.size;
}

static area outline_of(const object *water) {
    if (water->kind == CLASS_WATER_PLANE) return EVERYWHERE;
    field_value middle = object_value(water, "surface"), size = object_value(water, "scale"),
                turn = object_value(water, "rotation");
    double sine, cosine;
    sin_cos_degrees(turn.numbers[3], &sine, &cosine);
    double x = (fabs(cosine) * size.numbers[0] + fabs(sine) * size.numbers[1]) / 2,
           y = (fabs(sine) * size.numbers[0] + fabs(cosine) * size.numbers[1]) / 2;
    /* Water stays level, and clients differ in how far any other axis turns it. */
    bool is_upright = turn.numbers[0] == 0 && turn.numbers[1] == 0 && fabs(turn.numbers[2]) == 1;
    if (turn.numbers[3] != 0 && !is_upright) x = y = hypot(size.numbers[0], size.numbers[1]) / 2;
    return (area){middle.numbers[0] - x, middle.numbers[1] - y, middle.numbers[0] + x, middle.numbers[1] + y};
}

static void compare_waters(const mission *one, const mission *other, area_list *ground) {
    for (const object *each = mission_next(&one->top); each; each = mission_next(each)) {
        if (is_water(each) && object_is_active(each) && !is_same(each, mission_get(other, each->id)))
            ARRAY_PUSH(ground, outline_of(each));
    }
}

/* The materials that lie where nothing is painted: the first, and each later one that has a range. */
static const object *next_by_rule(const object *after, bool is_first) {
    while ((after = mission_next(after))) {
        if (after->kind == CLASS_TERRAIN_MATERIAL && object_is_active(after) &&
            (is_first || object_find_field(after, "slopeRange") || object_find_field(after, "altitudeRange")))
            break;
    }
    return after;
}

static bool has_same_rules(const mission *before, const mission *after) {
    const object *one = next_by_rule(&before->top, true), *other = next_by_rule(&after->top, true);
    while (one && is_same(one, other)) one = next_by_rule(one, false), other = next_by_rule(other, false);
    return !one && !other;
}

static const object *side_of(const material_table *materials, const object *automatic, const char *key) {
    return materials->by_id[material_table_find(materials, object_text(automatic, key))].source;
}

static bool looks_same(const material_table *before, const material_table *after, size_t id) {
    const object *one = before->by_id[id].source, *other = after->by_id[id].source;
    if (!is_same(one, other)) return false;
    return !one || one->kind != CLASS_AUTO_MATERIAL ||
           (is_same(side_of(before, one, "flatMaterial"), side_of(after, other, "flatMaterial")) &&
            is_same(side_of(before, one, "steepMaterial"), side_of(after, other, "steepMaterial")));
}

/* No layer knows of these, so nothing else tells where they lie. */
static bool is_torque_road(const object *self) {
    return self->kind == CLASS_DECAL_ROAD || self->kind == CLASS_MESH_ROAD;
}

static bool is_river(const object *self) {
    return self->kind == CLASS_TERRAIN_RIVER || self->kind == CLASS_RIVER;
}

/* Those that change how a river looks, and none of its pages. */
static const char *const water_look_keys[] = {"baseColor", "underwaterColor", "clarity", "waterFogDensity", NULL};

static bool has_same_water(const object *one, const object *other) {
    const char *const *key = water_look_keys;
    while (*key && strcmp(object_text(one, *key), object_text(other, *key)) == 0) key++;
    return !*key;
}

static void add_course(const object *road, area_list *ground) {
    SCOPED(spline) curve = {0};
    SCOPED(station_list) stations = {0};
    spline_read(road, &curve);
    for (size_t stretch = 0; stretch < spline_stretch_count(&curve); stretch++) {
        spline_trace(&curve, stretch, &stations);
        for (const station *to = stations.items + 1; to < stations.items + stations.count; to++) {
            double half = MAX(to[-1].width, to->width) / 2;
            ARRAY_PUSH(ground, (area){MIN(to[-1].x, to->x) - half, MIN(to[-1].y, to->y) - half,
                                      MAX(to[-1].x, to->x) + half, MAX(to[-1].y, to->y) + half});
        }
    }
}

static void compare_roads(const mission *one, const material_table *own, const mission *other,
                          const material_table *others, appearance_change *out) {
    for (const object *each = mission_next(&one->top); each; each = mission_next(each)) {
        if (!(is_torque_road(each) || object_is_draped(each) || is_river(each)) || !object_is_active(each)) continue;
        const object *twin = mission_get(other, each->id);
        bool differs = is_torque_road(each) && !(is_same(each, twin) && object_is_active(twin));
        differs |= is_river(each) && twin && is_river(twin) && !has_same_water(each, twin);
        if (twin && !differs && each->kind != CLASS_RIVER) {
            road_material now = road_material_of(each, own), then = road_material_of(twin, others);
            differs = now.id != then.id || now.built_in != then.built_in || out->materials[now.id];
        }
        if (differs) add_course(each, &out->ground);
    }
}

static void compare(const mission *before, const mission *after, appearance_change *out) {
    compare_waters(before, after, &out->ground);
    compare_waters(after, before, &out->ground);
    if (!has_same_rules(before, after)) ARRAY_PUSH(&out->ground, EVERYWHERE);
    material_table tables[2];
    material_table_read(before, &tables[0]);
    material_table_read(after, &tables[1]);
    for (size_t id = 1; id <= MATERIAL_MAX_ID; id++) out->materials[id] = !looks_same(&tables[0], &tables[1], id);
    compare_roads(before, &tables[0], after, &tables[1], out);
    compare_roads(after, &tables[1], before, &tables[0], out);
}

static void add_scatters(const mission *objects, const mission_change *change, appearance_change *out) {
    if (change->kind == CHANGE_FIELD && (text_same(change->key, "plantId") || object_check_is_games(change->key)))
        return;
    const object *root = mission_get(objects, change->object_id);
    for (const object *each = root; each;
         each = change->kind == CHANGE_FIELD ? NULL : mission_next_within(root, each)) {
        if (!scatter_is_shown(each)) continue;
        if (!*object_text(each, "density") || object_number(each, "density") > 0)
            ARRAY_PUSH(&out->ground, scatter_box(each));
        if (scatter_plant_id(each)) plane_set_add(&out->plants, PLANE_PLANTS + scatter_plant_id(each));
    }
}

/* A model whose box cannot be read counts where its origin is. */
static area box_of_model(store *file, const object *model) {
    const asset_hash *hash = object_asset(model, "file");
    SCOPED(buffer) stored = {0};
    asset_description described = {0};
    if (!hash ||
        asset_store_find(file, (bytes){hash->bytes, sizeof hash->bytes}, &(int64_t){0}, &stored, &(fault){{0}}) !=
            STATUS_OK ||
        !asset_description_read(buffer_bytes(&stored), &described))
        described = (asset_description){0};
    model_place place = placed_read_model(model);
    return placed_model_box(&place, described.low_m, described.high_m);
}

static bool shows(const object *thing) {
    return thing && object_is_placed(thing) && object_is_active(thing);
}

/* A thing's place in the tree does not show, nor do a game's own fields. */
static void add_things(const snapshot *side, const mission *other, const mission_change *change, area_list *ground) {
    if (change->kind == CHANGE_FIELD && object_check_is_games(change->key)) return;
    const object *root = mission_get(side->objects, change->object_id);
    for (const object *each = root; each;
         each = change->kind == CHANGE_FIELD ? NULL : mission_next_within(root, each)) {
        if (!shows(each) || (change->kind == CHANGE_MOVE && shows(mission_get(other, each->id)))) continue;
        SCOPED(point_list) outline = {0};
        area box;
        if (each->kind == CLASS_TERRAIN_MODEL)
            ARRAY_PUSH(ground, box_of_model(side->file, each));
        else if (placed_read_outline(each, &outline, &box, &(fault){{0}}) == STATUS_OK)
            ARRAY_PUSH(ground, box);
    }
}

/* Spares most edits the walk over all objects. */
static bool may_matter(const mission *objects, const mission_change *change) {
    const object *root = mission_get(objects, change->object_id);
    if (root && is_river(root) && change->kind == CHANGE_FIELD && text_find_choice(water_look_keys, change->key) >= 0)
        return true;
    if (root && object_is_draped(root) && change->kind == CHANGE_FIELD) return text_same(change->key, "material");
    for (const object *each = root; each; each = mission_next_within(root, each)) {
        if (is_water(each) || object_is_material(each) || is_torque_road(each)) return true;
    }
    return false;
}

appearance_change appearance_find_change(const snapshot *before, const snapshot *after, bytes changes) {
    appearance_change found = {0};
    bool matters = false;
    for (wire_reader in = wire_open(changes); wire_has_more(&in);) {
        mission_change change = mission_change_read(&in);
        matters = matters || may_matter(before->objects, &change) || may_matter(after->objects, &change);
        add_scatters(before->objects, &change, &found);
        add_scatters(after->objects, &change, &found);
        add_things(before, after->objects, &change, &found.ground);
        add_things(after, before->objects, &change, &found.ground);
    }
    if (matters) compare(before->objects, after->objects, &found);
    return found;
}

void appearance_change_free(appearance_change *self) {
    free(self->ground.items);
}

bool appearance_change_reaches(const appearance_change *self, const snapshot *before, area ground) {
    for (size_t i = 0; i < self->ground.count; i++) {
        if (area_overlaps(self->ground.items[i], ground)) return true;
    }
    for (int32_t index = PLANE_PLANTS; index < PLANE_MASKS; index++) {
        if (!plane_set_has(&self->plants, index)) continue;
        LIST_FOR_EACH (node, &before->objects->by_class[CLASS_BRUSH_LAYER]) {
            if (brush_search_ground(before->strokes, plane_sheet(((const object *)node->item)->id, index), ground))
                return true;
        }
    }
    for (int id = 1; id <= MATERIAL_MAX_ID; id++) {
        if (self->materials[id] && layer_stack_lays_material(before->stack, before->strokes, (uint8_t)id, ground))
            return true;
    }
    return false;
}

bool appearance_has_scatter(const mission *objects, area ground) {
    LIST_FOR_EACH (node, &objects->by_class[CLASS_TERRAIN_SCATTER]) {
        const object *each = node->item;
        if (scatter_is_shown(each) && (scatter_plant_id(each) || area_overlaps(scatter_box(each), ground))) return true;
    }
    return false;
}
