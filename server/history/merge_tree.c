/* intent_reload: which objects come, move and go. */
#include "history/merge.h"

#include "base/memory.h"
#include "mission/object_check.h"

#include <string.h>

typedef struct tree_merge {
    merge shared;
    map stays;   /* by the id in the file: objects that keep their parent and their order */
    map in_file; /* by the id in the world: objects that the file has */
} tree_merge;

static const object *earlier_of(const tree_merge *self, const object *read) {
    return read->parent ? map_get(&self->shared.earlier, read->id) : &self->shared.base.objects->top;
}

static object *live_of(const tree_merge *self, const object *read) {
    return read->parent ? map_get(&self->shared.live, read->id) : &self->shared.next->top;
}

/* Marks the longest run of children that the baseline has in the same order, by patience sorting. The others have
 * moved. */
static void find_staying(tree_merge *self, const object *read) {
    const object *earlier = earlier_of(self, read);
    if (!earlier || !earlier->children.count || !read->children.count) return;
    typedef struct link {
        const object *child;
        size_t rank;
        struct link *previous;
    } link;
    size_t count = 0, length = 0, *ranks = memory_alloc(earlier->children.count, sizeof *ranks);
    link *links = memory_alloc(read->children.count, sizeof *links),
         **tails = memory_alloc(read->children.count, sizeof *tails);
    map rank_of = {0};
    LIST_FOR_EACH (node, &earlier->children) {
        size_t *rank = &ranks[rank_of.count];
        *rank = rank_of.count;
        map_put(&rank_of, ((object *)node->item)->id, rank);
    }
    LIST_FOR_EACH (node, &read->children) {
        const object *twin = earlier_of(self, node->item);
        const size_t *rank = twin ? map_get(&rank_of, twin->id) : NULL;
        if (!rank) continue;
        size_t low = 0;
        for (size_t high = length; low < high;) {
            if (tails[(low + high) / 2]->rank < *rank)
                low = (low + high) / 2 + 1;
            else
                high = (low + high) / 2;
        }
        links[count] = (link){node->item, *rank, low ? tails[low - 1] : NULL};
        tails[low] = &links[count++];
        length += low == length;
    }
    for (const link *each = length ? tails[length - 1] : NULL; each; each = each->previous)
        map_put(&self->stays, each->child->id, self);
    map_free(&rank_of, NULL);
    free(ranks), free(links), free(tails);
}

/* The object to go ahead of: whatever follows the one that comes before it in the file. */
static object *place_after(const object *parent, const object *previous) {
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): news in a child has brought its parent back first */
    const list_node *node = previous ? previous->sibling.next : parent->children.first;
    return node ? node->item : NULL;
}

/* Ahead of `before`, or last if that is NULL. */
static status move_object(merge *self, object *moved, object *parent, object *before) {
    mission_change change = {CHANGE_MOVE, moved->id, .from = tree_place_of(moved),
                             .to = {parent->id, before ? before->id : 0}};
    if (before == moved || (change.from.parent == change.to.parent && change.from.before == change.to.before))
        return STATUS_OK;
    if (object_holds(moved, parent)) {
        source_draft_note(self->source, "%s stays where it is, since in the world it holds %s",
                          object_get_label(moved).text, object_get_label(parent).text);
        return STATUS_OK;
    }
    TRY(object_check_place(moved, parent, self->why));
    effect_write_change(&self->out->effects, &change);
    mission_move(moved, parent, before);
    return STATUS_OK;
}

/* Once the file's children are in a group that has come back, puts those in place that the world had put there. Each is
 * listed with whether the file decides its place. The others go ahead of the one that followed them. */
static status gather_children(merge *self, const dropped_object *entry, object *group) {
    object *following = NULL;
    for (wire_reader in = wire_open(buffer_bytes(&entry->children)); wire_has_more(&in);) {
        object *child = mission_get(self->next, (uint32_t)wire_read_unsigned(&in, UINT32_MAX));
        bool follows_file = wire_read_unsigned(&in, 1);
        if (child && !follows_file && object_holds(child->parent, group) && !object_holds(child, group) &&
            object_check_place(child, group, &(fault){{0}}) == STATUS_OK)
            TRY(move_object(self, child, group, following));
        if (child && child->parent == group) following = child;
    }
    return STATUS_OK;
}

/* What comes back keeps its id, by which the history and its paint know it. A brush layer can do so only while the
 * history keeps its strokes, and does not if they were dropped by force. */
static object *add_with_old_id(tree_merge *self, const object *read, object *parent) {
    merge *shared = &self->shared;
    const object *earlier = earlier_of(self, read);
    uint32_t id = earlier && earlier->id <= shared->real->now.objects->last_id ? earlier->id : 0;
    if (read->kind != CLASS_BRUSH_LAYER) return mission_add(shared->next, parent, id, read->class_name, read->name);
    const object *removed =
        id && !merge_find_returning(shared, read) ? past_edits_find_removed(&shared->real->now, id) : NULL;
    object *added = mission_add(shared->next, parent, removed ? id : 0, read->class_name, read->name);
    if (removed && object_find_field(removed, "planes"))
        object_append_copy(added, object_find_field(removed, "planes"));
    if (removed) mission_destroy(removed->owner);
    return added;
}

static status insert(tree_merge *self, const object *read, object *parent, object *before) {
    merge *shared = &self->shared;
    if (shared->next->by_id.count + 1 >= MISSION_MAX_OBJECTS || shared->next->last_id >= UINT32_MAX - 2)
        return FAIL(shared->why, STATUS_LIMIT, "a world may have %d objects", MISSION_MAX_OBJECTS);
    const dropped_object *entry = merge_find_returning(shared, read);
    if (!entry && earlier_of(self, read))
        source_draft_note(shared->source, "%s was deleted in the world and changed in the file, so it comes back",
                          object_get_label(earlier_of(self, read)).text);
    if (entry) merge_place_returning(shared, entry, read, &parent, &before);
    object *added = add_with_old_id(self, read, parent);
    for (size_t i = 0; !entry && i < read->fields.count; i++) {
        const object_field *field = &read->fields.items[i];
        if (!(field->derived && strcmp(field->key, "planes") == 0)) object_append_copy(added, field);
    }
    mission_move(added, parent, before);
    map_put(&shared->live, read->id, added);
    map_put(&self->in_file, added->id, added);
    TRY(object_check_place(added, parent, shared->why));
    TRY(entry ? merge_revive(shared, entry, read, added) : merge_adapt(shared, added));
    effect_write_insertion(&shared->out->effects, added, tree_place_of(added));
    return STATUS_OK;
}

/* Where a default has stood in for the object, it is as if the file had all of the fields that the object had. */
static status merge_object(tree_merge *self, const object *read, object *live) {
    const dropped_object *entry = merge_find_returning(&self->shared, read);
    const object *earlier = earlier_of(self, read);
    if (!entry || entry->earlier == earlier) return merge_fields(&self->shared, earlier, read, live);
    mission *scratch = mission_create();
    object *revived = mission_add(scratch, &scratch->top, live->id, read->class_name, read->name);
    status result = merge_revive(&self->shared, entry, read, revived);
    if (result == STATUS_OK) result = merge_fields(&self->shared, earlier, revived, live);
    mission_destroy(scratch);
    return result;
}

/* Whether the file has news for an object that was deleted in the world, or for anything in it. */
static bool has_news(tree_merge *self, const object *root) {
    for (const object *each = root; each; each = mission_next_within(root, each)) {
        const object *earlier = earlier_of(self, each);
        if (!earlier || earlier->owner != self->shared.base.objects || merge_fields_differ(earlier, each) ||
            merge_strokes_differ(&self->shared, earlier, each) ||
            (each != root && !map_get(&self->stays, each->id) && live_of(self, each)))
            return true;
    }
    return false;
}

static status merge_children(tree_merge *self, const object *read_parent) {
    object *parent = live_of(self, read_parent), *previous = NULL;
    LIST_FOR_EACH (node, &read_parent->children) {
        object *read = node->item, *live = live_of(self, read);
        bool is_new = !live && has_news(self, read);
        if (is_new)
            TRY(insert(self, read, parent, place_after(parent, previous)));
        else if (live && parent && !map_get(&self->stays, read->id))
            TRY(move_object(&self->shared, live, parent, place_after(parent, previous)));
        if (live && live != self->shared.defaults.ground) TRY(merge_object(self, read, live));
        live = live_of(self, read);
        if (live && live->parent == parent) previous = live;
        TRY(merge_children(self, read));
        const dropped_object *entry = is_new ? merge_find_returning(&self->shared, read) : NULL;
        if (entry) TRY(gather_children(&self->shared, entry, live));
    }
    return STATUS_OK;
}

static bool holds_strokes(const tree_merge *self, const object *live) {
    return live->kind == CLASS_BRUSH_LAYER && stroke_layer_is_used(self->shared.real->now.strokes, live);
}

/* The brush layer that every world gets was never in the file, so the file cannot drop its strokes. */
static bool goes(const tree_merge *self, const object *live) {
    const object *earlier = mission_get(self->shared.base.objects, live->id);
    return earlier && !map_get(&self->in_file, live->id) &&
           !(merge_is_implied_layer(earlier) && holds_strokes(self, live));
}

/* What the world has put into a group outlives the group. */
static status remove_dropped(tree_merge *self, object *parent) {
    LIST_FOR_EACH (node, &parent->children) {
        object *live = node->item;
        TRY(remove_dropped(self, live));
        if (!goes(self, live)) continue;
        if (!self->shared.force && holds_strokes(self, live)) {
            return FAIL(self->shared.why, STATUS_DENIED,
                        "the file no longer has the brush layer %s, which holds strokes; put it back, or drop them "
                        "with `reload force=1`",
                        object_get_label(live).text);
        }
        for (object *kept; (kept = list_first(&live->children));) {
            if (!map_get(&self->in_file, kept->id))
                source_draft_note(self->shared.source, "%s is kept, although the file no longer has its group %s",
                                  object_get_label(kept).text, object_get_label(live).text);
            TRY(move_object(&self->shared, kept, parent, live));
        }
        effect_write_removal(&self->shared.out->effects, live);
        mission_remove(live);
    }
    return STATUS_OK;
}

/* The map comes first, because stamps are placed on it; and a first stamp on a map changes it again. */
static status merge_all(tree_merge *self) {
    merge *shared = &self->shared;
    const mission *read = shared->source->read.objects;
    TRY(merge_find_base(shared));
    TRY(dropped_objects_load(shared->real->now.file, &shared->dropped, shared->why));
    TRY(merge_identify(shared));
    size_t cursor = 0;
    for (object *live; (live = map_next(&shared->live, &cursor));) map_put(&self->in_file, live->id, live);
    find_staying(self, &read->top);
    for (const object *each = mission_next(&read->top); each; each = mission_next(each)) find_staying(self, each);

    object *ground = shared->defaults.ground;
    for (const object *each = mission_next(&read->top); each; each = mission_next(each)) {
        if (live_of(self, each) == ground) TRY(merge_object(self, each, ground));
    }
    mission *scratch = mission_create();
    const object *before = mission_add_copy(&scratch->top, ground);
    status result = merge_children(self, &read->top);
    effect_write_differences(before, ground, &shared->out->effects);
    mission_destroy(scratch);
    TRY(result);
    for (object *each = mission_next(&read->top); each; each = mission_next(each)) {
        object *live = each->kind == CLASS_BRUSH_LAYER ? map_get(&shared->live, each->id) : NULL;
        if (live) TRY(merge_strokes(shared, each, live));
    }
    TRY(remove_dropped(self, &shared->next->top));
    TRY(intent_check_world(shared->next, shared->why));
    return merge_drape(shared);
}

/* One that stays deleted in the world keeps its old id, which is never used again. */
static void copy_with_live_ids(const tree_merge *self, const object *read_parent, object *parent) {
    LIST_FOR_EACH (node, &read_parent->children) {
        const object *read = node->item, *named = live_of(self, read) ? live_of(self, read) : earlier_of(self, read);
        object *copy = mission_add(parent->owner, parent, named->id, read->class_name, read->name);
        for (size_t i = 0; i < read->fields.count; i++) object_append_copy(copy, &read->fields.items[i]);
        copy_with_live_ids(self, read, copy);
    }
}

static void pack_next(tree_merge *self, packed_baseline *out) {
    merge *shared = &self->shared;
    baseline saved = {mission_create(), shared->source->read.record};
    copy_with_live_ids(self, &shared->source->read.objects->top, &saved.objects->top);
    /* So that an export that is put back is compared with the file that stood in its place. */
    const char *last_export = version_text(shared->source->earlier.objects);
    if (*last_export && !*version_text(saved.objects))
        object_set_field(mission_first(saved.objects, CLASS_TERRAIN), "exported", last_export)->derived = true;
    merge_note_dropped(shared);
    bool has_effects = shared->out->effects.size > 0;
    uint64_t edit = shared->real->now.last_edit + has_effects;
    lineage_add(&shared->base.of_world, &shared->base.of_file, edit, has_effects);
    if (shared->brush_pages) shared->base.of_world.last_stroke_reload = edit;
    baseline_pack(&saved, &shared->base.of_world, &shared->dropped, out);
    mission_destroy(saved.objects);
}

status intent_reload(world *self, source_draft *source, bool force, edit_draft *out, packed_baseline *next,
                     fault *why) {
    tree_merge merging = {.shared = {self, mission_copy(self->now.objects), source, .force = force, out, why}};
    merge *shared = &merging.shared;
    material_table materials;
    material_table_read(shared->next, &materials);
    shared->defaults = deriver_begin(self->now.file, &materials, mission_first(shared->next, CLASS_TERRAIN));
    shared->defaults.live = self;
    edit_draft_describe(out, "reload%s", source->upgrades ? " upgrade=1" : "");
    status result = merge_all(&merging);
    if (result == STATUS_OK) pack_next(&merging, next);
    map *maps[] = {&shared->earlier, &shared->live, &merging.stays, &merging.in_file};
    for (size_t i = 0; i < COUNT_OF(maps); i++) map_free(maps[i], NULL);
    merge_base_free(&shared->base);
    dropped_objects_free(&shared->dropped);
    mission_destroy(shared->next);
    return result;
}
