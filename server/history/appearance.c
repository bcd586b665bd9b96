#include "history/appearance.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "history/effect.h"

#include <math.h>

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

static void compare(const mission *before, const mission *after, appearance_change *out) {
    compare_waters(before, after, &out->ground);
    compare_waters(after, before, &out->ground);
    if (!has_same_rules(before, after)) ARRAY_PUSH(&out->ground, EVERYWHERE);
    material_table tables[2];
    material_table_read(before, &tables[0]);
    material_table_read(after, &tables[1]);
    for (size_t id = 1; id <= MATERIAL_MAX_ID; id++) out->materials[id] = !looks_same(&tables[0], &tables[1], id);
}

/* Spares most edits the walk over all objects. */
static bool may_matter(const mission *objects, uint32_t id) {
    const object *root = mission_get(objects, id);
    for (const object *each = root; each; each = mission_next_within(root, each)) {
        if (is_water(each) || object_is_material(each)) return true;
    }
    return false;
}

appearance_change appearance_find_change(const mission *before, const mission *after, bytes changes) {
    appearance_change found = {0};
    bool matters = false;
    for (wire_reader in = wire_open(changes); !matters && wire_has_more(&in);) {
        uint32_t id = mission_change_read(&in).object_id;
        matters = may_matter(before, id) || may_matter(after, id);
    }
    if (matters) compare(before, after, &found);
    return found;
}

void appearance_change_free(appearance_change *self) {
    free(self->ground.items);
}

bool appearance_change_reaches(const appearance_change *self, const snapshot *before, area ground) {
    for (size_t i = 0; i < self->ground.count; i++) {
        if (area_overlaps(self->ground.items[i], ground)) return true;
    }
    for (int id = 1; id <= MATERIAL_MAX_ID; id++) {
        if (self->materials[id] && layer_stack_lays_material(before->stack, before->strokes, (uint8_t)id, ground))
            return true;
    }
    return false;
}
