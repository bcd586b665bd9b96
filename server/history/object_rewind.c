#include "history/object_rewind.h"

#include <string.h>

/* Its neighbour of that time may have gone. */
static void place(mission *objects, mission_change change, buffer *done) {
    status result = mission_change_apply(&change, objects);
    if (result != STATUS_OK) change.to.before = 0, result = mission_change_apply(&change, objects);
    if (result == STATUS_OK) effect_write_change(done, &change);
}

static void rewind_change(mission *objects, mission_change back, buffer *done) {
    object *live = mission_get(objects, back.object_id);
    if (back.kind == CHANGE_INSERT) {
        if (!live) place(objects, back, done);
    } else if (live && back.kind == CHANGE_REMOVE) {
        effect_write_removal(done, live);
        mission_remove(live);
    } else if (live && back.kind == CHANGE_MOVE) {
        back.from = tree_place_of(live);
        place(objects, back, done);
    } else if (live && strcmp(back.key, "planes") != 0) {
        size_t start = done->size;
        if (back.is_part)
            mission_change_fit(&back, live);
        else
            back.before = field_state_of(object_find_field(live, back.key));
        effect_write_change(done, &back);
        if (mission_change_apply(&back, objects) != STATUS_OK) done->size = start;
    }
}

/* A takeback leaves a field that someone else has changed since. */
static bool was_left(const mission *objects, mission_change back) {
    const object *live = back.kind == CHANGE_FIELD ? mission_get(objects, back.object_id) : NULL;
    return live && mission_change_fit(&back, live);
}

void object_rewind(mission *objects, const effect_list *edit, bool is_taken_back, buffer *done) {
    for (size_t i = edit->count; i-- > 0;) {
        const effect *each = &edit->items[i];
        if (each->kind != EFFECT_OBJECTS) continue;
        mission_change back = mission_change_reverse(each->change);
        const effect *previous = i && each[-1].kind == EFFECT_OBJECTS ? each - 1 : NULL;
        if (back.kind == CHANGE_REMOVE && previous && previous->change.kind == CHANGE_REMOVE &&
            previous->change.object_id == back.object_id)
            back = (mission_change){CHANGE_MOVE, back.object_id, .to = previous->change.from}, i--; /* a rename */
        if (!is_taken_back || was_left(objects, back)) rewind_change(objects, back, done);
    }
}
