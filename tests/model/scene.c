#include "scene.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const kind_names[KIND_COUNT] = {"Terrain",    "LevelInfo",       "Sun",       "SimGroup", "TerrainStamp",
                                            "BrushLayer", "TerrainMaterial", "WaterPlane"};
const char *const field_names[AT_COUNT] = {"name",  "baseHeight", "generator", "position", "size",
                                           "blend", "enabled",    "material",  "color",    "game_note"};

word word_of(const char *text) {
    word made = {""};
    memcpy(made.text, text, strnlen(text, sizeof made.text - 1));
    return made;
}

bool word_is(word self, const char *text) {
    return strcmp(self.text, text) == 0;
}

int name_index(const char *const *names, int count, const char *text) {
    while (count-- > 0 && strcmp(names[count], text) != 0) continue;
    return count;
}

item_kind catalogue_kind(const catalogue *self, int index) {
    item_kind kind = 0;
    while (kind < KIND_COUNT - 1 && !HAS(self->of_kind[kind], index)) kind++;
    return kind;
}

int scene_add(scene *self, catalogue *known, item_kind kind, word name) {
    if (known->count == MAX_ITEMS) return NO_ITEM;
    self->items[known->count].fields[AT_NAME] = name;
    self->present |= BIT(known->count);
    known->of_kind[kind] |= BIT(known->count);
    return known->count++;
}

const char *scene_name(const scene *self, int index) {
    return self->items[index].fields[AT_NAME].text;
}

int scene_find(const scene *self, const catalogue *known, item_set among, const char *name) {
    int found = NO_ITEM, count = 0;
    FOR_EACH_BIT (i, *name ? among : 0) {
        if (*name == '#' ? known->ids[i] == strtoul(name + 1, NULL, 10) : strcmp(scene_name(self, i), name) == 0)
            found = i, count++;
    }
    return count == 1 ? found : NO_ITEM;
}

int scene_first(const scene *self, item_set among) {
    int first = NO_ITEM;
    FOR_EACH_BIT (i, among & self->present) {
        if (first == NO_ITEM || self->items[i].rank < self->items[first].rank) first = i;
    }
    return first;
}

int scene_last(const scene *self, item_set among) {
    int last = NO_ITEM;
    FOR_EACH_BIT (i, among & self->present) {
        if (last == NO_ITEM || self->items[i].rank > self->items[last].rank) last = i;
    }
    return last;
}

static item_set children_of(const scene *self, int parent) {
    item_set children = 0;
    FOR_EACH_BIT (i, self->present) {
        if (self->items[i].parent == parent) children |= BIT(i);
    }
    return children;
}

static int list_within(const scene *self, int parent, int *order) {
    int count = 0;
    for (item_set left = children_of(self, parent); left;) {
        int next = order[count++] = scene_first(self, left);
        left &= ~BIT(next);
        count += list_within(self, next, order + count);
    }
    return count;
}

int scene_list(const scene *self, int order[MAX_ITEMS]) {
    return list_within(self, NO_ITEM, order);
}

void scene_renumber(scene *self) {
    int order[MAX_ITEMS], count = scene_list(self, order);
    for (int i = 0; i < count; i++) self->items[order[i]].rank = 2 * i;
}

item_set scene_subtree(const scene *self, int root) {
    item_set held = BIT(root);
    FOR_EACH_BIT (child, children_of(self, root)) held |= scene_subtree(self, child);
    return held;
}

bool scene_same_tree(const scene *a, const scene *b, item_set among) {
    FOR_EACH_BIT (i, among) {
        if (a->items[i].parent != b->items[i].parent) return false;
        FOR_EACH_BIT (k, among) {
            if (a->items[k].parent == a->items[i].parent &&
                (a->items[k].rank < a->items[i].rank) != (b->items[k].rank < b->items[i].rank))
                return false;
        }
    }
    return true;
}

bool item_same_fields(const item *a, const item *b) {
    return memcmp(a->fields, b->fields, sizeof a->fields) == 0;
}

bool item_same_strokes(const item *a, const item *b) {
    return memcmp(&a->strokes, &b->strokes, sizeof a->strokes) == 0;
}

bool item_is_blank(const item *self) {
    static const item blank;
    return item_same_strokes(self, &blank);
}

bool item_is_enabled(const item *self) {
    return !word_is(self->fields[AT_ENABLED], "0");
}

bool scene_equal(const scene *a, const scene *b) {
    if (a->present != b->present || !scene_same_tree(a, b, a->present)) return false;
    for (int i = 0; i < MAX_ITEMS; i++) {
        if (!item_same_strokes(&a->items[i], &b->items[i])) return false;
        if (HAS(a->present, i) && !item_same_fields(&a->items[i], &b->items[i])) return false;
    }
    return true;
}

typedef struct vector {
    double x, y, z;
} vector;

static vector read_vector(const item *holder, item_field field) {
    char *rest = NULL;
    vector read = {strtod(holder->fields[field].text, &rest), 0, 0};
    read.y = strtod(rest, &rest);
    read.z = strtod(rest, &rest);
    return read;
}

static bool covers(vector middle, vector size, int sample) {
    int x = sample % SIDE, y = sample / SIDE;
    return fabs(x - middle.x) < size.x / 2 && fabs(y - middle.y) < size.y / 2;
}

static void lay_stamp(const item *stamp, int material, spot out[SAMPLES]) {
    vector middle = read_vector(stamp, AT_POSITION), size = read_vector(stamp, AT_SIZE);
    bool replaces = word_is(stamp->fields[AT_BLEND], "replace");
    for (int i = 0; i < SAMPLES; i++) {
        if (!covers(middle, size, i)) continue;
        out[i].metres = (replaces ? 0 : out[i].metres) + (int)middle.z;
        if (*stamp->fields[AT_MATERIAL].text) out[i].material = material, out[i].tint = 0;
    }
}

static void lay_strokes(const brushing *strokes, item_set present, spot out[SAMPLES]) {
    for (int i = 0; i < SAMPLES; i++) {
        int paint = strokes->marks[MARK_PAINT][i], material = paint - PAINT_OF_ITEM;
        out[i].metres += strokes->metres[i];
        if (paint) out[i].material = material >= 0 && HAS(present, material) ? material : NO_ITEM;
        if (strokes->marks[MARK_TINT][i]) out[i].tint = strokes->marks[MARK_TINT][i];
        if (strokes->marks[MARK_CELL][i]) out[i].is_hole = strokes->marks[MARK_CELL][i] == CELL_HOLE;
    }
}

void scene_compose(const scene *self, const catalogue *known, spot out[SAMPLES]) {
    int base = (int)read_vector(&self->items[scene_first(self, known->of_kind[KIND_TERRAIN])], AT_BASE_HEIGHT).x;
    for (int i = 0; i < SAMPLES; i++) out[i] = (spot){base, NO_ITEM, 0, false};
    item_set materials = self->present & known->of_kind[KIND_MATERIAL];
    int order[MAX_ITEMS], count = scene_list(self, order);
    for (int n = 0; n < count; n++) {
        const item *each = &self->items[order[n]];
        if (!item_is_enabled(each)) continue;
        if (HAS(known->of_kind[KIND_STAMP], order[n]))
            lay_stamp(each, scene_find(self, known, materials, each->fields[AT_MATERIAL].text), out);
        if (HAS(known->of_kind[KIND_LAYER], order[n])) lay_strokes(&each->strokes, self->present, out);
    }
}

cover scene_find_cover(const scene *self, const catalogue *known, int layer) {
    cover found = {{0}, {0}};
    FOR_EACH_BIT (index, self->present & known->of_kind[KIND_STAMP]) {
        const item *stamp = &self->items[index];
        if (stamp->rank < self->items[layer].rank || !item_is_enabled(stamp)) continue;
        vector middle = read_vector(stamp, AT_POSITION), size = read_vector(stamp, AT_SIZE);
        bool replaces = word_is(stamp->fields[AT_BLEND], "replace"), has_material = *stamp->fields[AT_MATERIAL].text;
        for (int i = 0; i < SAMPLES; i++) {
            found.of_heights[i] |= replaces && covers(middle, size, i);
            found.of_surface[i] |= has_material && covers(middle, size, i);
        }
    }
    return found;
}

double scene_water_depth(const scene *self, const catalogue *known, int metres) {
    double depth = 0;
    FOR_EACH_BIT (i, self->present & known->of_kind[KIND_WATER])
        depth = fmax(depth, read_vector(&self->items[i], AT_POSITION).z - metres);
    return depth;
}
