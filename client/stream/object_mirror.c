#include "stream/object_mirror.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "mission/mission_change.h"
#include "mission/mission_defaults.h"
#include "mission/placed_fields.h"
#include "mission/scatter_fields.h"
#include "mission/stamp_fields.h"
#include "net/message_queue.h"
#include "stream/change_feed.h"

#include <string.h>

/* Measured, while one tree of the smallest fields takes the place of another. */
enum { PEAK_BYTES_PER_WEIGHT = 8 };

static size_t count_within(const object *root) {
    size_t count = 0;
    for (const object *each = root; each; each = mission_next_within(root, each)) count++;
    return count;
}

static void note_within(const list *feeds, terrane_change_kind kind, const object *root) {
    for (const object *each = root; each && feeds->count; each = mission_next_within(root, each))
        change_feed_note_object(feeds, kind, each->id);
}

static void make_names_printable(object *root) {
    for (object *each = root; each; each = mission_next_within(root, each)) {
        if (!each->id) continue;
        text_make_printable(each->class_name);
        SCOPED_MEMORY char *name = memory_copy_text(each->name);
        text_make_printable(name);
        if (strcmp(name, each->name) != 0) mission_rename(each, name);
    }
}

/* By its place, since the id that the change gives need not be that of its content. */
static object *find_inserted(mission *objects, tree_place place) {
    if (place.before) return mission_get(objects, place.before)->sibling.previous->item;
    return (place.parent ? mission_get(objects, place.parent) : &objects->top)->children.last->item;
}

static bool is_lone_thing(const object *changed) {
    return object_is_placed(changed) && !changed->children.count;
}

/* False for a placed thing or a stamp of heights alone, so that an edit of one takes no walk over all objects. */
static bool shows_in_surface(const object *changed) {
    if (!changed || is_lone_thing(changed)) return false;
    for (size_t i = 0; i < changed->fields.count; i++) {
        const field_spec *known = schema_find_field(changed->kind, changed->fields.items[i].key);
        if (known && schema_is_texture(known)) return true;
    }
    return changed->kind != CLASS_TERRAIN_STAMP || changed->children.count || object_find_field(changed, "splatIds") ||
           object_find_field(changed, "hole") || stamp_brings_materials(changed) || stamp_brings_colors(changed);
}

static bool take_change(object_mirror *self, const mission_change *change) {
    const object *changed = mission_get(self->objects, change->object_id);
    if (change->kind == CHANGE_REMOVE) note_within(self->feeds, TERRANE_OBJECT_DELETED, changed);
    self->is_unsettled |= shows_in_surface(changed);
    if (changed && !is_lone_thing(changed)) self->land_revision = self->revision;
    if (mission_change_apply(change, self->objects) != STATUS_OK) return false;
    if (change->kind == CHANGE_FIELD) self->is_unsettled |= shows_in_surface(changed);
    if (change->kind == CHANGE_FIELD) change_feed_note_object(self->feeds, TERRANE_OBJECT_CHANGED, change->object_id);
    if (change->kind == CHANGE_MOVE) change_feed_note_object(self->feeds, TERRANE_OBJECT_MOVED, change->object_id);
    if (change->kind != CHANGE_INSERT) return true;
    object *inserted = find_inserted(self->objects, change->to);
    make_names_printable(inserted);
    self->is_unsettled |= shows_in_surface(inserted);
    if (!is_lone_thing(inserted)) self->land_revision = self->revision;
    note_within(self->feeds, TERRANE_OBJECT_MADE, inserted);
    return true;
}

static bool take_changes(object_mirror *self, bytes changes, size_t *work) {
    size_t moved = 0;
    for (wire_reader in = wire_open(changes); wire_has_more(&in);) {
        mission_change change = mission_change_read(&in);
        const object *changed = mission_get(self->objects, change.object_id);
        if (change.kind == CHANGE_MOVE) moved += count_within(changed);
        *work += 1 + change.content.size + (changed ? changed->fields.count : 0);
        if (in.failed || moved > CHANGE_MAX_MOVED_OBJECTS || !take_change(self, &change)) return false;
    }
    *work += moved;
    return true;
}

static bool has_same_content(const object *a, const object *b) {
    if (strcmp(a->class_name, b->class_name) != 0 || strcmp(a->name, b->name) != 0 ||
        a->fields.count != b->fields.count)
        return false;
    for (size_t i = 0; i < a->fields.count; i++) {
        const object_field *own = &a->fields.items[i], *other = &b->fields.items[i];
        if (strcmp(own->key, other->key) != 0 || strcmp(own->text, other->text) != 0 ||
            own->derived != other->derived || memcmp(&own->asset, &other->asset, sizeof own->asset) != 0)
            return false;
    }
    return true;
}

/* The nearest earlier sibling that the other tree has too, or 0. */
static terrane_id find_predecessor(const object *self, const mission *other) {
    for (const list_node *node = self->sibling.previous; node; node = node->previous) {
        const object *each = node->item;
        if (mission_get(other, each->id)) return each->id;
    }
    return 0;
}

static void compare_trees(const list *feeds, const mission *before, const mission *after) {
    for (const object *each = before ? mission_next(&before->top) : NULL; each; each = mission_next(each)) {
        if (!mission_get(after, each->id)) change_feed_note_object(feeds, TERRANE_OBJECT_DELETED, each->id);
    }
    for (const object *each = mission_next(&after->top); each; each = mission_next(each)) {
        const object *old = before ? mission_get(before, each->id) : NULL;
        if (!old) {
            change_feed_note_object(feeds, TERRANE_OBJECT_MADE, each->id);
            continue;
        }
        if (!has_same_content(old, each)) change_feed_note_object(feeds, TERRANE_OBJECT_CHANGED, each->id);
        if (old->parent->id != each->parent->id || find_predecessor(old, after) != find_predecessor(each, before))
            change_feed_note_object(feeds, TERRANE_OBJECT_MOVED, each->id);
    }
}

static bool take_tree(object_mirror *self, bytes packed, size_t *work) {
    size_t allowed = self->budget_bytes / PEAK_BYTES_PER_WEIGHT;
    mission *objects = mission_unpack_within(packed, allowed ? MIN(allowed, MISSION_MAX_WEIGHT) : MISSION_MAX_WEIGHT);
    if (!objects) return false;
    *work += objects->weight;
    make_names_printable(&objects->top);
    if (self->feeds->count) compare_trees(self->feeds, self->objects, objects);
    mission_destroy(self->objects);
    self->objects = objects;
    self->is_unsettled = true;
    return true;
}

bool object_mirror_take(object_mirror *self, const message *received, size_t *work) {
    bool is_tree = received->type == MESSAGE_MISSION;
    if (is_tree && !take_tree(self, received->mission.piece, work)) return false;
    self->revision++;
    if (is_tree) self->land_revision = self->revision;
    self->has_changed = !is_tree;
    return is_tree || take_changes(self, received->change.changes, work);
}

void object_mirror_settle(object_mirror *self) {
    self->is_unsettled = false;
    const object *level = mission_find(self->objects, "Level");
    self->visible_m = level ? object_number(level, "visibleDistance") : 1;
    self->finest_level = mission_finest_level(self->objects);
    material_table_read(self->objects, &self->materials);
    surface_rules_read(&self->rules, self->objects, &self->materials);
    photo_list_read(&self->photos, self->objects);
    surface_sources splats = self->materials.splats, colors = self->materials.colors;
    self->has_pages[PAGE_SPLAT] = splats.stamps || splats.brushes;
    self->has_pages[PAGE_COLOR] = colors.stamps || colors.brushes;
    self->has_pages[PAGE_PHOTO] = self->photos.count > 0;
    self->has_pages[PAGE_WATER] = water_pools_read(&self->pools, self->objects);
    self->has_pages[PAGE_BRUSHED_SPLAT] = splats.stamps && splats.brushes;
    self->has_pages[PAGE_BRUSHED_COLOR] = colors.stamps && colors.brushes;
    self->has_pages[PAGE_SCATTER] = scatter_pages_matter(self->objects);
}

void object_mirror_offer(object_mirror *self, buffer *outgoing) {
    if (!self->has_changed) return;
    SCOPED(buffer) packed = {0};
    mission_pack(self->objects, &packed);
    message_queue_push(
        outgoing, &(message){.type = MESSAGE_MISSION, .mission = {self->revision, .piece = buffer_bytes(&packed)}});
    self->has_changed = false;
}

static bool has_ribbons(const mission *objects) {
    return objects && (objects->by_class[CLASS_TERRAIN_ROAD].count || objects->by_class[CLASS_TERRAIN_RIVER].count ||
                       objects->by_class[CLASS_DECAL_ROAD].count);
}

bool object_mirror_world_has(const object_mirror *self, page_kind kind) {
    if (kind != page_kind_with_stamps(kind) && !has_ribbons(self->objects)) return false;
    return kind == PAGE_HEIGHT || self->has_pages[kind];
}
