/* Commands on the object tree. */
#include "forecasts.h"

#include <limits.h>

bool item_take_fields(item *self, const step *asked) {
    for (int i = 0; i < asked->option_count; i++) {
        int field = name_index(field_names, AT_COUNT, asked->keys[i].text);
        word value = asked->values[i];
        if (field < 0 || (field == AT_BLEND && !word_is(value, "add") && !word_is(value, "replace"))) return false;
        self->fields[field] = value;
    }
    return true;
}

bool scene_is_complete_without(const scene *self, const catalogue *known, item_set gone) {
    item_set left = self->present & ~gone;
    return (left & known->of_kind[KIND_MATERIAL]) && (left & known->of_kind[KIND_LAYER]);
}

/* Refuses the command if there is none. */
static int find(const model *self, word name, forecast *out) {
    int found = scene_find(&self->world.now, &self->known, self->world.now.present, name.text);
    if (found == NO_ITEM) out->allowed = MUST_FAIL;
    return found;
}

static bool names_no_material(const model *self, const char *name) {
    item_set materials = self->world.now.present & self->known.of_kind[KIND_MATERIAL];
    return *name && scene_find(&self->world.now, &self->known, materials, name) == NO_ITEM;
}

static void set_fields(const model *self, const step *asked, int target, forecast *out) {
    item *changed = &out->next.items[target];
    if (!item_take_fields(changed, asked) || names_no_material(self, step_option(asked, "material")))
        out->allowed = MUST_FAIL;
    else if (names_no_material(self, changed->fields[AT_MATERIAL].text))
        out->allowed = MAY_FAIL; /* it has been deleted since */
}

void forecast_set(model *self, const step *asked, forecast *out) {
    int target = find(self, asked->words[1], out);
    if (target != NO_ITEM) set_fields(self, asked, target, out);
}

/* NO_ITEM if the command goes no further. */
static int add(model *self, item_kind kind, word name, forecast *out) {
    FOR_EACH_BIT (i, out->next.present) {
        if (word_is(name, scene_name(&out->next, i))) out->allowed = MUST_FAIL;
    }
    if (out->allowed == MUST_FAIL) return NO_ITEM;
    int added = scene_add(&out->next, &self->known, kind, name);
    if (added == NO_ITEM) out->allowed = IS_SENSELESS;

    return added;
}

void forecast_new(model *self, const step *asked, forecast *out) {
    item_kind kind = (item_kind)name_index(kind_names, KIND_COUNT, asked->words[1].text);
    int added = add(self, kind, asked->words[2], out);
    if (added == NO_ITEM) return;
    out->unplaced = BIT(added);
    if (kind == KIND_STAMP || kind == KIND_LAYER) out->new_layer = added;
    set_fields(self, asked, added, out);
}

void forecast_duplicate(model *self, const step *asked, forecast *out) {
    int original = find(self, asked->words[1], out);
    if (original == NO_ITEM) return;
    item_kind kind = catalogue_kind(&self->known, original);
    if (kind == KIND_LAYER || kind == KIND_GROUP) {
        out->allowed = kind == KIND_LAYER ? MUST_FAIL : IS_SENSELESS;
        return;
    }
    int copy = add(self, kind, asked->words[2], out);
    if (copy == NO_ITEM) return;
    out->next.items[copy] = out->next.items[original];
    out->next.items[copy].fields[AT_NAME] = asked->words[2];
    out->unplaced = BIT(copy);
    set_fields(self, asked, copy, out);
}

void forecast_delete(model *self, const step *asked, forecast *out) {
    int target = find(self, asked->words[1], out);
    if (target == NO_ITEM) return;
    const item_set *of_kind = self->known.of_kind, gone = scene_subtree(&out->next, target);
    item_set left = out->next.present &= ~gone;
    if (!(left & of_kind[KIND_TERRAIN]) || !(left & of_kind[KIND_LEVEL]) || !(left & of_kind[KIND_SUN]) ||
        !(left & of_kind[KIND_MATERIAL]) || ((gone & of_kind[KIND_LAYER]) && asked->who != ANN))
        out->allowed = MUST_FAIL;
    out->may_add_layer = !(left & of_kind[KIND_LAYER]);
}

static void put(forecast *out, int moved, int parent, int rank) {
    out->next.items[moved].parent = parent;
    out->next.items[moved].rank = rank;
    out->moved |= BIT(moved);
    scene_renumber(&out->next);
}

void forecast_move(model *self, const step *asked, forecast *out) {
    int moved = find(self, asked->words[1], out), other = find(self, asked->words[3], out);
    if (moved == NO_ITEM || other == NO_ITEM) return;
    bool is_into = word_is(asked->words[2], "into");
    const item *beside = &out->next.items[other];
    if (HAS(scene_subtree(&out->next, moved), other) || (is_into && !HAS(self->known.of_kind[KIND_GROUP], other)))
        out->allowed = MUST_FAIL;
    else if (is_into)
        put(out, moved, other, INT_MAX);
    else
        put(out, moved, beside->parent, beside->rank + (word_is(asked->words[2], "before") ? -1 : 1));
}

void forecast_group(model *self, const step *asked, forecast *out) {
    int members[LINE_MAX_WORDS] = {0}, count = asked->count - 2;
    for (int i = 0; i < count; i++) members[i] = find(self, asked->words[2 + i], out);
    const item *first = out->allowed == MUST_FAIL ? NULL : &self->world.now.items[members[0]];
    int group = first ? add(self, KIND_GROUP, asked->words[1], out) : NO_ITEM;
    if (group == NO_ITEM) return;
    put(out, group, first->parent, first->rank - 1);
    for (int i = 0; i < count && out->allowed != MUST_FAIL; i++) {
        if (HAS(scene_subtree(&out->next, members[i]), group))
            out->allowed = MUST_FAIL;
        else
            put(out, members[i], group, INT_MAX);
    }
}
