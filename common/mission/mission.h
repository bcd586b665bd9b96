/* The object tree of a world. Classes and fields that the table does not know are kept like any other. */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "mission/field_value.h"

enum { ASSET_HASH_BYTES = 32 };

/* Names an imported file's content. All zeros stands for none. */
typedef struct asset_hash {
    uint8_t bytes[ASSET_HASH_BYTES];
} asset_hash;

/* Counted from 1; 0 for what did not come from a file. */
typedef struct text_place {
    uint32_t line, column;
} text_place;

typedef struct object_field {
    char *key, *text;
    asset_hash asset; /* what a path held when it was read */
    bool derived;     /* taken from a stamp's source rather than given, so a new source replaces it */
    text_place place;
} object_field;

typedef struct object {
    uint32_t id; /* stable for the life of the world */
    class_id kind;
    char *class_name, *name; /* `name` may be empty */
    text_place place;
    struct {
        object_field *items; /* in the order written; a key may repeat, and then the last one counts */
        size_t count, capacity;
    } fields;

    struct mission *owner;
    struct object *parent;
    list children;
    list_node sibling, of_class;
} object;

typedef struct mission {
    object top; /* not an object itself: its children are the outermost ones */
    map by_id;
    map by_name; /* by text_hash: the object, or `top` once several have had that hash */
    list by_class[CLASS_COUNT];
    uint32_t last_id;
    size_t weight;     /* bytes of text, plus a fixed amount for each object and field */
    size_t max_weight; /* MISSION_MAX_WEIGHT, unless its holder wants less */
} mission;

mission *mission_create(void);
void mission_destroy(mission *self);

/* Appends to `parent`'s children. An `id` of 0 takes the next one; any other must be unused. */
object *mission_add(mission *self, object *parent, uint32_t id, const char *class_name, const char *name);

/* Appends an object of another mission, with its id and fields but without its children. */
object *mission_add_copy(object *parent, const object *original);
mission *mission_copy(const mission *original);

/* Takes the object out of the tree, and frees it with its children. */
void mission_remove(object *removed);

void mission_rename(object *renamed, const char *name);

/* Puts the object among `parent`'s children, ahead of `before`, or last if that is NULL. */
void mission_move(object *moved, object *parent, object *before);

/* True if text of this length fits, as `entries` more objects or fields, within `max_weight`. Whatever stays
 * within that can be packed, stored and read again. */
bool mission_has_room(const mission *self, size_t entries, size_t text_bytes);

/* Walks in file order: start from `&self->top`. NULL at the end. */
object *mission_next(const object *after);

/* The other way. It ends with `&self->top`, and then NULL. */
object *mission_previous(const object *before);

/* As mission_next, but only `root` and what it holds: start from `root`. */
object *mission_next_within(const object *root, const object *after);

/* Each returns NULL if there is none. A name may be an alias or "#ID", and its case is ignored. */
object *mission_get(const mission *self, uint32_t id);
object *mission_find(const mission *self, const char *name);
object *mission_first(const mission *self, class_id kind);

/* False inside an object other than one of Terrane's groups: that object's owner decides what its children mean. */
bool object_is_active(const object *self);

bool object_is_group(const object *self);
bool object_is_material(const object *self);
bool object_is_atlas(const object *self);
bool object_is_stamp(const object *self);  /* also Torque's terrains, which act as stamps */
bool object_is_layer(const object *self);  /* a stamp, a group, a brush layer, a photograph or a lake */
bool object_is_draped(const object *self); /* a road or a river, which lie above all layers */
bool object_holds(const object *self, const object *other); /* at any depth; an object holds itself */
int object_depth(const object *self);                       /* 1 for an outermost one */

/* The name, or "#ID" where there is none. */
typedef struct object_label {
    char text[136];
} object_label;
object_label object_get_label(const object *self);

/* Only a field that was given, or NULL. */
object_field *object_find_field(const object *self, const char *key);

/* The field's text, else its default, else NULL. */
const char *object_text(const object *self, const char *key);

/* What a path held, or NULL if it is empty or its file was missing. */
const asset_hash *object_asset(const object *self, const char *key);

/* `key` must be in the table. Text that does not fit it, which only a hostile peer can cause, gives the default. */
field_value object_value(const object *self, const char *key);
double object_number(const object *self, const char *key);

/* These check nothing. */
object_field *object_append_field(object *self, const char *key, const char *text);
object_field *object_append_copy(object *self, const object_field *original);
object_field *object_set_field(object *self, const char *key, const char *text);
object_field *object_set_numbers(object *self, const char *key, const double *numbers, size_t count);
void object_remove_field(object *self, const char *key);

bool asset_hash_is_set(const asset_hash *hash);
