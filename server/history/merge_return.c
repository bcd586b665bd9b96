/* The part of merge.h that notes what the file drops, and where it belongs when it comes back. */
#include "history/merge.h"

#include "base/memory.h"

#include <string.h>

/* An object that every world needs never leaves: a default stands in for it, until the file spells it out again. */
const dropped_object *merge_find_returning(const merge *self, const object *read) {
    const object *earlier = map_get(&self->earlier, read->id);
    const dropped_object *entry = earlier ? dropped_objects_get(&self->dropped, earlier->id) : NULL;
    return entry && (entry->earlier == earlier || (read->place.line && self->base.is_last_reading)) ? entry : NULL;
}

static uint32_t id_in_base(const merge *self, const object *read) {
    const object *earlier = read ? map_get(&self->earlier, read->id) : NULL;
    return earlier ? earlier->id : 0;
}

void merge_place_returning(const merge *self, const dropped_object *entry, const object *read, object **parent,
                           object **before) {
    const list_node *ahead = read->sibling.previous;
    /* A layer has not been moved by what has come in between and holds no layer. */
    while (ahead && object_is_layer(read) && !object_is_layer(ahead->item) && !object_is_group(ahead->item) &&
           id_in_base(self, ahead->item) != entry->in_source.after)
        ahead = ahead->previous;
    if (id_in_base(self, read->parent) != entry->in_source.parent ||
        id_in_base(self, ahead ? ahead->item : NULL) != entry->in_source.after)
        return;
    object *group = entry->in_world.parent ? mission_get(self->next, entry->in_world.parent) : &self->next->top;
    const object *after = mission_get(self->next, entry->in_world.after);
    if (!group || (entry->in_world.after && !(after && after->parent == group))) return;
    if (group->id && !mission_get(self->real->now.objects, group->id)) return; /* it gathers its children itself */
    const list_node *node = after ? after->sibling.next : group->children.first;
    *parent = group;
    *before = node ? node->item : NULL;
}

static void keep(merge *self, const object *earlier, const object *live) {
    dropped_object *entry = dropped_objects_add(&self->dropped, earlier, live);
    map ahead = {0}; /* the source's children before the last one that follows the file */
    LIST_FOR_EACH (node, &earlier->children) {
        map_put(&ahead, ((object *)node->item)->id, node->item);
    }
    const list_node *limit = earlier->children.last;
    for (const list_node *node = live->children.last; node; node = node->previous) {
        uint32_t id = ((object *)node->item)->id;
        wire_write_unsigned(&entry->children, id);
        wire_write_unsigned(&entry->children, map_get(&ahead, id) != NULL);
        for (; map_get(&ahead, id); limit = limit->previous) map_remove(&ahead, ((object *)limit->item)->id);
    }
    map_free(&ahead, NULL);
}

/* Layers are kept for their order and stamps for their names, and materials for their paint. */
static bool is_worth_keeping(const object *earlier, const object *live) {
    return object_is_layer(live) || object_is_material(live) || live->children.count ||
           live->parent->id != earlier->parent->id || merge_fields_were_edited(earlier, live);
}

static bool loses_fields(const object *earlier, const object *read) {
    for (size_t i = 0; i < earlier->fields.count; i++) {
        const object_field *field = &earlier->fields.items[i], *twin = object_find_field(read, field->key);
        if (!field->derived && (!twin || strcmp(field->text, twin->text) != 0)) return true;
    }
    return false;
}

void merge_note_dropped(merge *self) {
    const mission *base = self->base.objects;
    map defaulted = {0}, in_file = {0};
    for (const object *read = mission_next(&self->source->read.objects->top); read; read = mission_next(read)) {
        const object *earlier = map_get(&self->earlier, read->id);
        if (!earlier) continue;
        map_put(&in_file, earlier->id, self);
        if (read->place.line || earlier->owner != base)
            dropped_objects_forget(&self->dropped, earlier->id);
        else if (!object_is_stamp(read) && loses_fields(earlier, read) &&
                 !dropped_objects_get(&self->dropped, earlier->id))
            map_put(&defaulted, earlier->id, self);
    }
    for (const object *earlier = mission_next(&base->top); earlier; earlier = mission_next(earlier)) {
        const object *live = mission_get(self->real->now.objects, earlier->id);
        bool has_gone = !mission_get(self->next, earlier->id);
        if (live && (has_gone ? is_worth_keeping(earlier, live)
                              : map_get(&defaulted, live->id) && merge_fields_were_edited(earlier, live)))
            keep(self, earlier, live);
        /* The world had deleted it already. Its paint and the history still know it by its id. */
        if (!live && !map_get(&in_file, earlier->id)) keep(self, earlier, earlier);
    }
    map_free(&defaulted, NULL), map_free(&in_file, NULL);
}
