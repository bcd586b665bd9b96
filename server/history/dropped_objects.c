#include "history/dropped_objects.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "compose/object_assets.h"
#include "mission/mission_codec.h"
#include "store/baseline_store.h"

#include <string.h>

#define DROPPED_MAX_WEIGHT (16 * MIB) /* of each side, as mission_has_room counts; the oldest are forgotten */

static void free_entry(dropped_object *entry) {
    buffer_free(&entry->children);
    free(entry);
}

void dropped_objects_free(dropped_objects *self) {
    for (size_t i = 0; i < self->count; i++) free_entry(self->items[i]);
    free(self->items);
    map_free(&self->by_id, NULL);
    mission_destroy(self->earlier), mission_destroy(self->live);
    *self = (dropped_objects){0};
}

static dropped_object *add_entry(dropped_objects *self, const object *earlier, const object *live) {
    dropped_object *entry = memory_alloc(1, sizeof *entry);
    *entry = (dropped_object){earlier, .live = live};
    ARRAY_PUSH(self, entry);
    map_put(&self->by_id, earlier->id, entry);
    return entry;
}

static former_place read_place(wire_reader *in) {
    uint32_t parent = (uint32_t)wire_read_unsigned(in, UINT32_MAX);
    return (former_place){parent, (uint32_t)wire_read_unsigned(in, UINT32_MAX)};
}

static void write_place(former_place place, buffer *out) {
    wire_write_unsigned(out, place.parent);
    wire_write_unsigned(out, place.after);
}

static former_place place_of(const object *placed) {
    const list_node *ahead = placed->sibling.previous;
    return (former_place){placed->parent->id, ahead ? ((object *)ahead->item)->id : 0};
}

static bool read_entries(dropped_objects *self, wire_reader *in) {
    self->earlier = mission_unpack(wire_read_blob(in, SIZE_MAX));
    self->live = mission_unpack(wire_read_blob(in, SIZE_MAX));
    if (!self->earlier || !self->live) return false;
    LIST_FOR_EACH (node, &self->earlier->top.children) {
        const object *earlier = node->item, *live = mission_get(self->live, earlier->id);
        if (!live) return false;
        dropped_object *entry = add_entry(self, earlier, live);
        entry->in_source = read_place(in);
        entry->in_world = read_place(in);
        bytes ids = wire_read_blob(in, SIZE_MAX);
        buffer_append(&entry->children, ids.data, ids.size);
    }
    return wire_finish(in);
}

status dropped_objects_load(store *file, dropped_objects *out, fault *why) {
    SCOPED(buffer) stored = {0};
    status result = baseline_store_load(file, DROPPED_RECORD, &stored, why);
    wire_reader in = wire_open(buffer_bytes(&stored));
    if (result == STATUS_OK && wire_read_unsigned(&in, UINT64_MAX) && !read_entries(out, &in))
        result = FAIL(why, STATUS_DAMAGED, "the world's record of dropped objects is malformed");
    return result == STATUS_NOT_FOUND ? STATUS_OK : result;
}

static void list_live_assets(const dropped_object *entry, buffer *out) {
    SCOPED(buffer) known = {0}, needed = {0};
    object_assets_list(entry->earlier, &known);
    object_assets_list(entry->live, &needed);
    for (size_t at = 0; at < needed.size; at += ASSET_HASH_BYTES) {
        size_t other = 0;
        while (other < known.size && memcmp(known.data + other, needed.data + at, ASSET_HASH_BYTES) != 0)
            other += ASSET_HASH_BYTES;
        if (other == known.size) buffer_append(out, needed.data + at, ASSET_HASH_BYTES);
    }
}

static void write_side(const mission *side, buffer *out) {
    SCOPED(buffer) packed = {0};
    mission_pack(side, &packed);
    wire_write_blob(out, buffer_bytes(&packed));
}

void dropped_objects_write(const dropped_objects *self, buffer *out, buffer *assets) {
    wire_write_unsigned(out, self->by_id.count);
    if (!self->by_id.count) return;
    write_side(self->earlier, out);
    write_side(self->live, out);
    for (size_t i = 0; i < self->count; i++) {
        const dropped_object *entry = self->items[i];
        if (!entry->earlier) continue;
        write_place(entry->in_source, out);
        write_place(entry->in_world, out);
        wire_write_blob(out, buffer_bytes(&entry->children));
        list_live_assets(entry, assets);
    }
}

dropped_object *dropped_objects_add(dropped_objects *self, const object *earlier, const object *live) {
    if (!self->earlier) self->earlier = mission_create(), self->live = mission_create();
    dropped_objects_forget(self, live->id);
    while (self->earlier->weight > DROPPED_MAX_WEIGHT || self->live->weight > DROPPED_MAX_WEIGHT)
        dropped_objects_forget(self, ((object *)list_first(&self->earlier->top.children))->id);
    dropped_object *entry =
        add_entry(self, mission_add_copy(&self->earlier->top, earlier), mission_add_copy(&self->live->top, live));
    entry->in_source = place_of(earlier);
    entry->in_world = place_of(live);
    return entry;
}

dropped_object *dropped_objects_get(const dropped_objects *self, uint32_t id) {
    return map_get(&self->by_id, id);
}

void dropped_objects_forget(dropped_objects *self, uint32_t id) {
    dropped_object *entry = map_remove(&self->by_id, id);
    if (!entry) return;
    entry->earlier = entry->live = NULL;
    mission_remove(mission_get(self->earlier, id));
    mission_remove(mission_get(self->live, id));
}
