#include "history/material_ids.h"

#include "base/memory.h"
#include "compose/brush_search.h"
#include "history/effect.h"
#include "store/history.h"

#include <string.h>

size_t material_ids_held_by(const object *holder, uint8_t out[LIBRARY_CELLS]) {
    const char *key = object_is_material(holder) ? "splatId" : "splatIds";
    return object_find_field(holder, key) ? material_read_list(holder, key, MATERIAL_MAX_ID, out) : 0;
}

static material_id_span *latest_span(const material_id_history *self, int id) {
    return self->by_id[id].count ? &self->by_id[id].items[self->by_id[id].count - 1] : NULL;
}

/* Whoever is first seen giving an id up has had it from before the history begins. */
static void note_holder(material_id_history *self, uint8_t id, uint32_t holder, uint64_t edit, bool is_leaving) {
    material_id_span *latest = latest_span(self, id);
    if (latest && latest->holder == holder)
        latest->last_edit = edit;
    else if (id)
        ARRAY_PUSH(&self->by_id[id], (material_id_span){holder, latest || !is_leaving ? edit : 0, edit});
}

static void note_objects(material_id_history *self, const mission *objects, uint64_t edit, bool is_leaving) {
    for (const object *each = mission_next(&objects->top); each; each = mission_next(each)) {
        uint8_t ids[LIBRARY_CELLS];
        for (size_t i = material_ids_held_by(each, ids); i-- > 0;)
            note_holder(self, ids[i], each->id, edit, is_leaving);
    }
}

static void note_change(material_id_history *self, const mission_change *change, uint64_t edit) {
    mission *scratch = mission_create();
    if (change->kind == CHANGE_INSERT || change->kind == CHANGE_REMOVE) {
        wire_reader in = wire_open(change->content);
        object_read(&in, &scratch->top);
        note_objects(self, scratch, edit, change->kind == CHANGE_REMOVE);
    } else if (change->kind == CHANGE_FIELD && strcmp(change->key, "splatIds") == 0) {
        object *holder = mission_add(scratch, &scratch->top, change->object_id, "TerrainStamp", "");
        for (int side = 0; side < 2; side++) {
            const field_state *state = side ? &change->after : &change->before;
            object_set_field(holder, "splatIds", state->derived ? state->text : "");
            note_objects(self, scratch, edit, !side);
        }
    }
    mission_destroy(scratch);
}

static status note_edit(void *id_history, const log_entry *entry, bool is_undone, fault *why) {
    (void)is_undone, (void)why;
    for (wire_reader in = wire_open(entry->effects); wire_has_more(&in);) {
        effect each = effect_read(&in);
        if (!in.failed && each.kind == EFFECT_OBJECTS) note_change(id_history, &each.change, entry->number);
    }
    return STATUS_OK;
}

status material_id_history_read(const world *live, material_id_history *out, fault *why) {
    *out = (material_id_history){0};
    status result = history_walk_material_ids(live->now.file, note_edit, out, why);
    note_objects(out, live->now.objects, live->now.last_edit, true); /* for the edits that are not committed yet */
    return result == STATUS_DAMAGED ? STATUS_OK : result;            /* one bad row must not stop every undo of paint */
}

void material_id_history_free(material_id_history *self) {
    for (size_t id = 0; id <= MATERIAL_MAX_ID; id++) free(self->by_id[id].items);
}

uint32_t material_id_history_holder(const material_id_history *self, uint8_t id, uint64_t edit) {
    for (size_t i = self->by_id[id].count; i-- > 0;) {
        if (self->by_id[id].items[i].since <= edit) return self->by_id[id].items[i].holder;
    }
    return 0;
}

uint8_t material_ids_choose(world *live, const bool is_taken[MATERIAL_MAX_ID + 1]) {
    material_id_history id_history;
    material_id_history_read(live, &id_history, &(fault){{0}}); /* without it, only the order suffers */
    uint64_t last_use[MATERIAL_MAX_ID + 1] = {UINT64_MAX};
    for (int id = 1; id <= MATERIAL_MAX_ID; id++) {
        const material_id_span *latest = latest_span(&id_history, id);
        last_use[id] = is_taken[id] ? UINT64_MAX : latest ? latest->last_edit : 0;
    }
    material_id_history_free(&id_history);
    for (;;) {
        int best = 0;
        for (int id = 1; id <= MATERIAL_MAX_ID; id++) best = last_use[id] < last_use[best] ? id : best;
        if (!best || !brush_search_plane(live->now.strokes, PLANE_PAINT + best)) return (uint8_t)best;
        last_use[best] = UINT64_MAX;
    }
}
