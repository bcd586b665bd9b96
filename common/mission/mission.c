#include "mission/mission.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/text.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { ENTRY_WEIGHT = 48 }; /* more than an object or a field needs on the wire beside its text */

static size_t weight_of(const char *first, const char *second) {
    return ENTRY_WEIGHT + strlen(first) + strlen(second);
}

bool mission_has_room(const mission *self, size_t entries, size_t text_bytes) {
    return self->weight + entries * ENTRY_WEIGHT + text_bytes <= self->max_weight;
}

mission *mission_create(void) {
    mission *self = memory_alloc(1, sizeof *self);
    self->top = (object){.kind = CLASS_SIM_GROUP, .owner = self};
    self->max_weight = MISSION_MAX_WEIGHT;
    self->by_id.salt = self->by_name.salt =
        (uintptr_t)self; /* a peer chooses the ids, and must not be able to make them collide */
    return self;
}

static void free_field(object_field *field) {
    free(field->key);
    free(field->text);
}

static void free_object(void *item) {
    object *self = item;
    for (size_t i = 0; i < self->fields.count; i++) free_field(&self->fields.items[i]);
    free(self->fields.items);
    free(self->class_name);
    free(self->name);
    free(self);
}

void mission_destroy(mission *self) {
    if (!self) return;
    map_free(&self->by_id, free_object);
    map_free(&self->by_name, NULL);
    free(self);
}

static void give_name(object *named, const char *name) {
    mission *self = named->owner;
    named->name = memory_copy_text(name);
    self->weight += strlen(name);
    if (*name && map_put(&self->by_name, text_hash(name), named)) map_put(&self->by_name, text_hash(name), &self->top);
}

static void forget_name(object *named) {
    map *by_name = &named->owner->by_name;
    named->owner->weight -= strlen(named->name);
    if (map_get(by_name, text_hash(named->name)) == named) map_remove(by_name, text_hash(named->name));
}

void mission_rename(object *renamed, const char *name) {
    char *before = renamed->name;
    forget_name(renamed);
    give_name(renamed, name);
    free(before);
}

object *mission_add(mission *self, object *parent, uint32_t id, const char *class_name, const char *name) {
    assert(!mission_get(self, id));
    object *added = memory_alloc(1, sizeof *added);
    added->id = id ? id : self->last_id + 1;
    added->kind = schema_find_class(class_name);
    added->class_name = memory_copy_text(added->kind ? schema_class(added->kind)->name : class_name);
    added->owner = self;
    added->parent = parent;
    self->weight += weight_of(class_name, "");
    give_name(added, name);
    list_append(&self->by_class[added->kind], &added->of_class, added);
    list_append(&parent->children, &added->sibling, added);
    map_put(&self->by_id, added->id, added);
    if (added->id > self->last_id) self->last_id = added->id;
    return added;
}

object *mission_add_copy(object *parent, const object *original) {
    object *copy = mission_add(parent->owner, parent, original->id, original->class_name, original->name);
    for (size_t i = 0; i < original->fields.count; i++) object_append_copy(copy, &original->fields.items[i]);
    return copy;
}

mission *mission_copy(const mission *original) {
    mission *copy = mission_create();
    for (const object *each = mission_next(&original->top); each; each = mission_next(each))
        mission_add_copy(each->parent->id ? mission_get(copy, each->parent->id) : &copy->top, each);
    copy->last_id = original->last_id;
    copy->max_weight = original->max_weight;
    return copy;
}

void mission_remove(object *removed) {
    while (removed->children.count) mission_remove(list_take(&removed->children));
    mission *self = removed->owner;
    self->weight -= weight_of(removed->class_name, "");
    forget_name(removed);
    list_remove(&removed->of_class);
    for (size_t i = 0; i < removed->fields.count; i++) {
        self->weight -= weight_of(removed->fields.items[i].key, removed->fields.items[i].text);
    }
    list_remove(&removed->sibling);
    free_object(map_remove(&self->by_id, removed->id));
}

void mission_move(object *moved, object *parent, object *before) {
    moved->parent = parent;
    list_insert(&parent->children, before ? &before->sibling : NULL, &moved->sibling, moved);
}

object *mission_next_within(const object *root, const object *after) {
    if (after->children.count) return list_first(&after->children);
    for (; after && after != root; after = after->parent) {
        if (after->sibling.next) return after->sibling.next->item;
    }
    return NULL;
}

object *mission_next(const object *after) {
    return mission_next_within(NULL, after);
}

object *mission_previous(const object *before) {
    if (!before->sibling.previous) return before->parent;
    object *last = before->sibling.previous->item;
    while (last->children.count) last = last->children.last->item;
    return last;
}

object *mission_get(const mission *self, uint32_t id) {
    return map_get(&self->by_id, id);
}

bool object_is_group(const object *self) {
    return self->kind == CLASS_SIM_GROUP || self->kind == CLASS_SCENE || self->kind == CLASS_STAMP_GROUP;
}

bool object_is_atlas(const object *self) {
    return self->kind == CLASS_ATLAS_INSTANCE || self->kind == CLASS_ATLAS_INSTANCE_2;
}

bool object_is_stamp(const object *self) {
    return self->kind == CLASS_TERRAIN_STAMP || self->kind == CLASS_TERRAIN_BLOCK || object_is_atlas(self);
}

bool object_is_layer(const object *self) {
    return object_is_stamp(self) || self->kind == CLASS_STAMP_GROUP || self->kind == CLASS_BRUSH_LAYER ||
           self->kind == CLASS_TERRAIN_PHOTO || self->kind == CLASS_TERRAIN_LAKE;
}

bool object_is_draped(const object *self) {
    return self->kind == CLASS_TERRAIN_ROAD || self->kind == CLASS_TERRAIN_RIVER;
}

bool object_is_material(const object *self) {
    return self->kind == CLASS_TERRAIN_MATERIAL || self->kind == CLASS_AUTO_MATERIAL;
}

bool object_holds(const object *self, const object *other) {
    while (other && other != self) other = other->parent;
    return other != NULL;
}

int object_depth(const object *self) {
    int depth = 0;
    for (; self->parent; self = self->parent) depth++;
    return depth;
}

bool object_is_active(const object *self) {
    for (const object *above = self->parent; above; above = above->parent) {
        if (!object_is_group(above)) return false;
    }
    return true;
}

object *mission_first(const mission *self, class_id kind) {
    object *each = list_first(&self->by_class[kind]);
    if (self->by_class[kind].count <= 1) return each && object_is_active(each) ? each : NULL;
    each = mission_next(&self->top);
    while (each && !(each->kind == kind && object_is_active(each))) each = mission_next(each);
    return each;
}

object *mission_find(const mission *self, const char *name) {
    double id;
    if (name[0] == '#' && text_to_number(name + 1, &id)) {
        return id >= 1 && id <= UINT32_MAX && id == floor(id) ? mission_get(self, (uint32_t)id) : NULL;
    }
    bool is_alias = false;
    for (class_id kind = 0; kind < CLASS_COUNT; kind++) {
        const char *alias = schema_class(kind)->alias;
        if (!alias || !text_same(alias, name)) continue;
        object *active = mission_first(self, kind);
        if (active) return active;
        is_alias = true;
    }
    object *each = is_alias ? NULL : map_get(&self->by_name, text_hash(name));
    if (each != &self->top) return each && text_same(each->name, name) ? each : NULL;
    each = *name ? mission_next(each) : NULL;
    while (each && !text_same(each->name, name)) each = mission_next(each);
    return each;
}

object_label object_get_label(const object *self) {
    object_label label;
    if (*self->name)
        snprintf(label.text, sizeof label.text, "%s", self->name);
    else
        snprintf(label.text, sizeof label.text, "#%u", self->id);
    return label;
}

object_field *object_find_field(const object *self, const char *key) {
    for (size_t i = self->fields.count; i-- > 0;) {
        if (text_same(self->fields.items[i].key, key)) return &self->fields.items[i];
    }
    return NULL;
}

const char *object_text(const object *self, const char *key) {
    const object_field *given = object_find_field(self, key);
    if (given) return given->text;
    const field_spec *known = schema_find_field(self->kind, key);
    return known ? known->fallback : NULL;
}

field_value object_value(const object *self, const char *key) {
    const field_spec *known = schema_find_field(self->kind, key);
    assert(known);
    field_value value;
    fault ignored;
    if (field_value_parse(known, object_text(self, key), &value, &ignored) != STATUS_OK) {
        field_value_parse(known, known->fallback, &value, &ignored);
    }
    return value;
}

const asset_hash *object_asset(const object *self, const char *key) {
    const object_field *given = object_find_field(self, key);
    return given && *given->text && asset_hash_is_set(&given->asset) ? &given->asset : NULL;
}

double object_number(const object *self, const char *key) {
    return object_value(self, key).numbers[0];
}

object_field *object_append_field(object *self, const char *key, const char *text) {
    const field_spec *known = schema_find_field(self->kind, key);
    object_field field = {.key = memory_copy_text(known ? known->name : key), .text = memory_copy_text(text)};
    ARRAY_PUSH(&self->fields, field);
    self->owner->weight += weight_of(key, text);
    return &self->fields.items[self->fields.count - 1];
}

object_field *object_append_copy(object *self, const object_field *original) {
    object_field *copy = object_append_field(self, original->key, original->text);
    copy->asset = original->asset;
    copy->derived = original->derived;
    return copy;
}

object_field *object_set_field(object *self, const char *key, const char *text) {
    object_field *field = object_find_field(self, key);
    if (!field) return object_append_field(self, key, text);
    SCOPED_MEMORY char *before = field->text;
    self->owner->weight += strlen(text) - strlen(before);
    *field = (object_field){.key = field->key, .text = memory_copy_text(text)};
    return field;
}

object_field *object_set_numbers(object *self, const char *key, const double *numbers, size_t count) {
    SCOPED(buffer) text = {0};
    text_append_numbers(&text, numbers, count);
    return object_set_field(self, key, buffer_text(&text));
}

void object_remove_field(object *self, const char *key) {
    object_field *field = object_find_field(self, key);
    if (!field) return;
    self->owner->weight -= weight_of(field->key, field->text);
    free_field(field);
    self->fields.count--;
    memmove(field, field + 1, (size_t)(self->fields.items + self->fields.count - field) * sizeof *field);
}

bool asset_hash_is_set(const asset_hash *hash) {
    return memcmp(hash, &(asset_hash){{0}}, sizeof *hash) != 0;
}
