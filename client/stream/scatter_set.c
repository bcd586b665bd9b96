#include "stream/scatter_set.h"

#include "base/numbers.h"
#include "mission/scatter_fields.h"

#include <math.h>

typedef struct set_entry {
    area box;
    uint16_t keys[2];
    uint8_t level, kind;
    const scatter_rule *rule;
} set_entry;

void scatter_set_free(scatter_set *self) {
    map_free(&self->by_id, scatter_rule_destroy);
    free(self->entries.items);
}

static void note_change(scatter_set *self, const scatter_rule *rule, area changed[SCATTER_LEVELS]) {
    area reached = rule->keys[0] ? AREA_ALL : rule->box;
    changed[rule->shown.level] = area_union(changed[rule->shown.level], reached);
    self->revision++;
}

static void take_out(scatter_set *self, scatter_rule *old) {
    set_entry *entry = self->entries.items;
    while (entry->rule != old) entry++;
    *entry = self->entries.items[--self->entries.count];
    self->counts[old->shown.level] -= !old->is_left_out;
    scatter_rule_destroy(old);
}

void scatter_set_read(scatter_set *self, const mission *objects, terrane_id id, area changed[SCATTER_LEVELS]) {
    scatter_rule *old = map_remove(&self->by_id, id);
    if (old) note_change(self, old, changed), take_out(self, old);
    const object *described = mission_get(objects, id);
    if (!scatter_is_shown(described)) return;
    scatter_rule *rule = scatter_rule_create(described);
    rule->is_left_out = (self->only_scatter && id != self->only_scatter) || (self->only_solid && !rule->shown.is_solid);
    note_change(self, rule, changed);
    rule->number = self->revision;
    map_put(&self->by_id, id, rule);
    self->counts[rule->shown.level] += !rule->is_left_out;
    ARRAY_PUSH(
        &self->entries,
        (set_entry){
            rule->box, {rule->keys[0], rule->keys[1]}, (uint8_t)rule->shown.level, (uint8_t)rule->shown.kind, rule});
}

static bool is_asked(const set_entry *entry, const set_query *asked) {
    if (!(asked->levels >> entry->level & asked->kinds >> entry->kind & 1)) return false;
    bool is_planted = asked->takes_all_brushed && entry->keys[0];
    for (size_t i = 0; i < asked->planted_count; i++)
        is_planted |= asked->planted[i] == entry->keys[0] || asked->planted[i] == entry->keys[1];
    return is_planted || area_overlaps(entry->box, asked->ground);
}

static int compare_ids(const void *a, const void *b) {
    terrane_id first = (*(const scatter_rule *const *)a)->shown.object,
               second = (*(const scatter_rule *const *)b)->shown.object;
    return (first > second) - (first < second);
}

/* How many it may have there, on average. */
static double foresee_count(const scatter_rule *rule, const set_query *asked) {
    const area cell = asked->ground, box = rule->box;
    for (size_t i = 0; i < asked->planted_count; i++) {
        if (asked->planted[i] == rule->keys[0] || asked->planted[i] == rule->keys[1])
            return rule->planted_density * (cell.x1 - cell.x0) * (cell.y1 - cell.y0);
    }
    double width_m = MIN(box.x1, cell.x1) - MAX(box.x0, cell.x0),
           length_m = MIN(box.y1, cell.y1) - MAX(box.y0, cell.y0);
    return rule->density * MAX(width_m, 0.0) * MAX(length_m, 0.0);
}

/* Those that the set leaves out take their room all the same, so that every set finds the same things. */
static void keep_wanted(const set_query *asked, rule_list *found) {
    double room = CELL_MAX_INSTANCES;
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++) {
        double count = asked->is_one_cell ? foresee_count(found->items[i], asked) : 0;
        if (count > room) continue;
        room -= count;
        if (!found->items[i]->is_left_out) found->items[kept++] = found->items[i];
    }
    found->count = kept;
}

void scatter_set_find(const scatter_set *self, const set_query *asked, rule_list *out) {
    out->count = 0;
    for (size_t i = 0; i < self->entries.count; i++) {
        if (is_asked(&self->entries.items[i], asked)) ARRAY_PUSH(out, self->entries.items[i].rule);
    }
    if (out->count) qsort(out->items, out->count, sizeof *out->items, compare_ids);
    keep_wanted(asked, out);
}
