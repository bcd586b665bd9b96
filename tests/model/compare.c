/* model_compare. */
#include "model.h"

#include <string.h>

typedef struct comparison {
    catalogue *known;
    forecast *expected;
    const sight *seen;
    int items[MAX_ITEMS]; /* for each object that is seen */
    item_set found;
    complaint *why;
} comparison;

static item_set candidates(const comparison *self, const seen_object *seen, bool by_id) {
    item_set fitting = 0;
    FOR_EACH_BIT (i, self->expected->next.present & ~self->found) {
        const item *each = &self->expected->next.items[i];
        bool may_be_named_so =
            word_is(each->fields[AT_NAME], seen->name.text) || (by_id && HAS(each->open_fields, AT_NAME));
        if (may_be_named_so && (!by_id || self->known->ids[i] == seen->id) &&
            word_is(seen->class_name, kind_names[catalogue_kind(self->known, i)]))
            fitting |= BIT(i);
    }
    return fitting;
}

/* An object may get another id when it comes back, and two may have one name. So both count first, then the name. */
static void match(comparison *self, bool by_id) {
    for (int n = 0; n < self->seen->count; n++) {
        if (self->items[n] != NO_ITEM) continue;
        self->items[n] = scene_first(&self->expected->next, candidates(self, &self->seen->objects[n], by_id));
        if (self->items[n] != NO_ITEM) self->found |= BIT(self->items[n]);
    }
}

static bool take_in_layer(comparison *self, int n) {
    const seen_object *added = &self->seen->objects[n];
    if (!self->expected->may_add_layer || !word_is(added->class_name, kind_names[KIND_LAYER]))
        return complain(self->why, "%s is there, and should not be", added->name.text);
    int index = self->items[n] = scene_add(&self->expected->next, self->known, KIND_LAYER, added->name);
    if (index == NO_ITEM) return complain(self->why, "the model has no room for %s", added->name.text);
    self->expected->may_add_layer = false;
    self->expected->unplaced |= BIT(index);
    self->found |= BIT(index);
    return true;
}

static bool compare_presence(comparison *self) {
    for (int n = 0; n < MAX_ITEMS; n++) self->items[n] = NO_ITEM;
    match(self, true);
    match(self, false);
    for (int n = 0; n < self->seen->count; n++) {
        if (self->items[n] == NO_ITEM && !take_in_layer(self, n)) return false;
        self->known->ids[self->items[n]] = self->seen->objects[n].id;
    }
    FOR_EACH_BIT (i, self->expected->next.present & ~self->expected->may_go & ~self->found)
        return complain(self->why, "%s is gone", scene_name(&self->expected->next, i));
    self->expected->next.present = self->found;
    return true;
}

static bool compare_fields(const comparison *self, const seen_object *seen, item *expected) {
    for (int field = 0; field < AT_COUNT; field++) {
        if (!HAS(expected->open_fields, field) && !word_is(seen->fields[field], expected->fields[field].text))
            return complain(self->why, "%s.%s is \"%s\"; expected \"%s\"", seen->name.text, field_names[field],
                            seen->fields[field].text, expected->fields[field].text);
        expected->fields[field] = seen->fields[field];
    }
    expected->open_fields = 0;
    return true;
}

static int item_with_id(const comparison *self, uint32_t id) {
    for (int n = 0; n < self->seen->count; n++) {
        if (self->seen->objects[n].id == id) return self->items[n];
    }
    return NO_ITEM;
}

static bool compare_places(const comparison *self) {
    item *items = self->expected->next.items;
    for (int n = 0; n < self->seen->count; n++) {
        const seen_object *each = &self->seen->objects[n];
        const item *expected = &items[self->items[n]];
        if (HAS(self->expected->unplaced, self->items[n])) continue;
        if (item_with_id(self, each->parent_id) != expected->parent)
            return complain(self->why, "%s is not in %s", each->name.text,
                            expected->parent == NO_ITEM ? "the top"
                                                        : scene_name(&self->expected->next, expected->parent));
        for (int k = 0; k < n; k++) {
            if (!HAS(self->expected->unplaced, self->items[k]) && self->seen->objects[k].parent_id == each->parent_id &&
                items[self->items[k]].rank > expected->rank)
                return complain(self->why, "%s lies after %s, and should lie before it", each->name.text,
                                self->seen->objects[k].name.text);
        }
    }
    for (int n = 0; n < self->seen->count; n++) {
        items[self->items[n]].parent = item_with_id(self, self->seen->objects[n].parent_id);
        items[self->items[n]].rank = 2 * n;
    }
    int added = self->expected->new_layer;
    if (added != NO_ITEM && scene_last(&self->expected->next, self->known->of_kind[KIND_STAMP] | BIT(added)) != added)
        return complain(self->why, "%s is not on top of the stamps", scene_name(&self->expected->next, added));
    return true;
}

static const char *material_name(const comparison *self, int index) {
    return index == NO_ITEM ? "automatic" : scene_name(&self->expected->next, index);
}

static bool compare_spot(const comparison *self, int sample, spot expected) {
    const seen_spot *seen = &self->seen->ground[sample];
    int x = sample % SIDE, y = sample / SIDE, material = item_with_id(self, seen->material_id);
    if (seen->height_mm != expected.metres * 1000)
        return complain(self->why, "the height at %d %d is %g; expected %d", x, y, seen->height_mm / 1000.0,
                        expected.metres);
    if (seen->is_hole != expected.is_hole)
        return complain(self->why, "the cell at %d %d should be %s", x, y, expected.is_hole ? "a hole" : "whole");
    if (material != expected.material || seen->material_weight != 255)
        return complain(self->why, "the material at %d %d is %d/255 %s; expected %s", x, y, seen->material_weight,
                        material_name(self, material), material_name(self, expected.material));
    uint8_t tint[4] = {[3] = expected.tint ? 255 : 0};
    for (int i = 0; i < 3 && expected.tint; i++) tint[i] = HAS(expected.tint - TINT_OF_BITS, i) ? 255 : 0;
    if (seen->tint[3] != tint[3] || (tint[3] && memcmp(seen->tint, tint, sizeof tint) != 0))
        return complain(self->why, "the tint at %d %d is %d %d %d at %d; expected %d %d %d at %d", x, y, seen->tint[0],
                        seen->tint[1], seen->tint[2], seen->tint[3], tint[0], tint[1], tint[2], tint[3]);
    return true;
}

bool model_compare(catalogue *known, forecast *expected, const sight *seen, complaint *why) {
    comparison self = {known, expected, seen, .why = why};
    if (!compare_presence(&self) || !compare_places(&self)) return false;
    for (int n = 0; n < seen->count; n++) {
        if (!compare_fields(&self, &seen->objects[n], &expected->next.items[self.items[n]])) return false;
    }
    if (!(self.found & known->of_kind[KIND_LAYER]) || !(self.found & known->of_kind[KIND_MATERIAL]))
        return complain(why, "the world has no brush layer, or no material");
    spot ground[SAMPLES];
    scene_compose(&expected->next, known, ground);
    for (int i = 0; i < SAMPLES; i++) {
        if (!compare_spot(&self, i, ground[i])) return false;
    }
    return true;
}
