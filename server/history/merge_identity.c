/* The part of merge.h that tells which object of the file is which of the world, also after an absence or a rename. */
#include "history/merge.h"

#include "base/memory.h"
#include "base/text.h"
#include "mission/mission_match.h"

#include <string.h>

typedef struct identifying {
    merge *whole;
    map matched;    /* by id: the objects of the base that have a counterpart in the file */
    map live_names; /* by text_hash */
    map absent;     /* object_queues of the dropped objects, as the file had them */
} identifying;

bool merge_is_implied_layer(const object *read) {
    const object_field *strokes = read->kind == CLASS_BRUSH_LAYER ? object_find_field(read, "strokes") : NULL;
    return strokes && strokes->derived && !asset_hash_is_set(&strokes->asset);
}

/* By name, or else by fields and parent. */
static uint64_t key_for_return(const object *each, uint32_t parent_id) {
    return *each->name ? text_hash(each->class_name) * 31 + text_hash(each->name)
                       : object_fields_hash(each) + parent_id;
}

static void list_absent(identifying *self) {
    const dropped_objects *dropped = &self->whole->dropped;
    for (size_t i = 0; i < dropped->count; i++) {
        const object *earlier = dropped->items[i]->earlier;
        const object *namesake = *earlier->name ? map_get(&self->live_names, text_hash(earlier->name)) : NULL;
        bool is_replaced =
            namesake && namesake->id != earlier->id && text_same(namesake->class_name, earlier->class_name);
        if (!is_replaced && !mission_get(self->whole->base.objects, earlier->id))
            object_queues_put(&self->absent, key_for_return(earlier, dropped->items[i]->in_source.parent), earlier);
    }
}

/* An export that still has paint under a material's id, and another id for the newcomer, has not renamed it. */
static bool leaves_paint_behind(const object *earlier, const object *read) {
    if (!object_is_material(read) || object_number(earlier, "splatId") == object_number(read, "splatId")) return false;
    for (const object *each = mission_next(&read->owner->top); each; each = mission_next(each)) {
        if (each->kind != CLASS_BRUSH_LAYER) continue;
        plane_set planes = plane_set_parse(object_text(each, "planes"));
        if (plane_set_has(&planes, PLANE_PAINT + (int32_t)object_number(earlier, "splatId"))) return true;
    }
    return false;
}

/* Pairs the children that have gone with those that have come, where they differ only in their names and as many have
 * gone as have come. */
static void find_renamed(identifying *self, const object *earlier, const object *read) {
    map gone = {0}, come = {0};
    LIST_FOR_EACH (node, &earlier->children) {
        const object *child = node->item;
        if (!map_get(&self->matched, child->id) && !merge_is_implied_layer(child))
            object_queues_put(&gone, object_fields_hash(child), child);
    }
    for (const list_node *node = gone.count ? read->children.first : NULL; node; node = node->next) {
        const object *child = node->item;
        bool is_taken = *child->name && map_get(&self->live_names, text_hash(child->name));
        if (!map_get(&self->whole->earlier, child->id) && child->place.line && !is_taken)
            object_queues_put(&come, object_fields_hash(child), child);
    }
    for (const list_node *node = come.count ? read->children.first : NULL; node; node = node->next) {
        uint64_t key = object_fields_hash(node->item);
        while (object_queues_count(&come, key) && object_queues_count(&come, key) == object_queues_count(&gone, key)) {
            const object *twin = object_queues_take(&gone, key), *renamed = object_queues_take(&come, key);
            if (leaves_paint_behind(twin, renamed)) continue;
            map_put(&self->whole->earlier, renamed->id, (void *)twin);
            map_put(&self->matched, twin->id, self);
        }
    }
    object_queues_free(&gone), object_queues_free(&come);
}

/* `earlier` may be NULL. mission_match has not looked for the unnamed children of a parent that it did not know. */
static void match_rest(identifying *self, const object *earlier, const object *read, bool is_late) {
    map *pairs = &self->whole->earlier, before = {0};
    LIST_FOR_EACH (node, &read->children) {
        if (map_get(pairs, ((object *)node->item)->id)) map_put(&before, ((object *)node->item)->id, self);
    }
    if (earlier && is_late) mission_match_unnamed(earlier, read, pairs);
    LIST_FOR_EACH (node, &read->children) {
        const object *child = node->item, *twin = map_get(pairs, child->id);
        if (!twin && (*child->name || earlier))
            twin = object_queues_take(&self->absent, key_for_return(child, earlier ? earlier->id : 0));
        if (twin) map_put(pairs, child->id, (void *)twin), map_put(&self->matched, twin->id, self);
    }
    if (earlier) find_renamed(self, earlier, read);
    LIST_FOR_EACH (node, &read->children) {
        const object *child = node->item;
        if (child->children.count) match_rest(self, map_get(pairs, child->id), child, !map_get(&before, child->id));
    }
    map_free(&before, NULL);
}

/* Appends `text` with the new name in the place of the old, as all of it or as a word of a list. */
static void append_renamed(const char *text, const char *old_name, const char *name, buffer *out) {
    if (text_same(text, old_name)) buffer_print(out, "%s", name), text = "";
    for (object_label word; *(word = material_next_name(&text)).text;)
        buffer_print(out, "%s%s", out->size ? " " : "", text_same(word.text, old_name) ? name : word.text);
}

/* The file answers for the fields that it gives. Those that were set in the world follow by themselves. */
static void follow_material(merge *self, const char *old_name, const char *name) {
    material_table materials;
    material_table_read(self->next, &materials);
    for (object *each = mission_next(&self->next->top); each; each = mission_next(each)) {
        const object *earlier = mission_get(self->base.objects, each->id);
        for (size_t i = 0; i < each->fields.count; i++) {
            const object_field *field = &each->fields.items[i],
                               *given = earlier ? object_find_field(earlier, field->key) : NULL;
            if ((given && strcmp(given->text, field->text) == 0) || !text_contains(field->text, old_name) ||
                material_check_names(&materials, each, field->key, &(fault){{0}}) == STATUS_OK)
                continue;
            SCOPED(buffer) text = {0};
            append_renamed(field->text, old_name, name, &text);
            mission_change change = {CHANGE_FIELD, each->id, field->key, field_state_of(field),
                                     .after = {.text = buffer_text(&text)}};
            effect_write_change(&self->out->effects, &change);
            object_set_field(each, field->key, buffer_text(&text));
        }
    }
}

/* No effect changes a name, so the object is replaced under its id. */
static status rename_live(merge *self, object *live, const char *name) {
    effect_write_removal(&self->out->effects, live);
    object_label old_name = object_get_label(live);
    mission_rename(live, name);
    if (object_is_material(live) && object_is_active(live)) TRY(derive_fields(&self->defaults, live, false, self->why));
    effect_write_insertion(&self->out->effects, live, tree_place_of(live));
    if (object_is_material(live) && *name) follow_material(self, old_name.text, name);
    return STATUS_OK;
}

/* By the base's ids; failing that, an object that was made in the world is taken for its namesake in the file. */
static status find_live(merge *self) {
    const mission *read = self->source->read.objects;
    map newcomers = {0};
    for (object *each = mission_next(&self->next->top); each; each = mission_next(each)) {
        if (*each->name && !mission_get(self->base.objects, each->id)) map_put(&newcomers, text_hash(each->name), each);
    }
    status result = STATUS_OK;
    for (const object *each = mission_next(&read->top); each && result == STATUS_OK; each = mission_next(each)) {
        const object *earlier = map_get(&self->earlier, each->id);
        object *live = earlier ? mission_get(self->next, earlier->id) : NULL;
        if (live && strcmp(earlier->name, each->name) != 0 && strcmp(live->name, each->name) != 0)
            result = rename_live(self, live, each->name);
        if (live && *each->name && map_get(&newcomers, text_hash(each->name)) == live)
            map_remove(&newcomers, text_hash(each->name));
        object *namesake = live || !*each->name ? NULL : map_get(&newcomers, text_hash(each->name));
        if (namesake && text_same(namesake->class_name, each->class_name))
            live = map_remove(&newcomers, text_hash(each->name));
        if (live) map_put(&self->live, each->id, live);
    }
    map_free(&newcomers, NULL);
    return result;
}

/* The brush layer that a mission gets without asking takes a name that is free. It must not pass for the layer that had
 * that name where the file has a new one, which may be that layer renamed, with the same strokes. */
static void unmatch_implied_layer(merge *self) {
    const object *implied = NULL;
    bool has_new_layer = false;
    for (const object *each = mission_next(&self->source->read.objects->top); each; each = mission_next(each)) {
        if (merge_is_implied_layer(each) && !each->place.line)
            implied = each;
        else
            has_new_layer |= each->kind == CLASS_BRUSH_LAYER && !map_get(&self->earlier, each->id);
    }
    const object *twin = implied && has_new_layer ? map_get(&self->earlier, implied->id) : NULL;
    if (twin && !merge_is_implied_layer(twin)) map_remove(&self->earlier, implied->id);
}

status merge_identify(merge *self) {
    const mission *read = self->source->read.objects;
    identifying job = {.whole = self};
    mission_match(self->base.objects, read, &self->earlier);
    unmatch_implied_layer(self);
    size_t cursor = 0;
    for (object *twin; (twin = map_next(&self->earlier, &cursor));) map_put(&job.matched, twin->id, twin);
    for (object *each = mission_next(&self->next->top); each; each = mission_next(each)) {
        if (*each->name) map_put(&job.live_names, text_hash(each->name), each);
    }
    list_absent(&job);
    match_rest(&job, &self->base.objects->top, &read->top, false);
    map_free(&job.matched, NULL), map_free(&job.live_names, NULL);
    object_queues_free(&job.absent);
    return find_live(self);
}
