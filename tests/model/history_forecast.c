/* Undo, redo and rollback. */
#include "forecasts.h"

typedef struct takeback {
    const catalogue *known;
    const edit *taken;
    item_set touched_since; /* by later work that is still in force */
    item_set rolled_since;  /* by later rollbacks, which are nobody's work */
    bool others_came_since;
    forecast *out;
} takeback;

static item_set material_named(const scene *holder, const catalogue *known, int index) {
    int found = HAS(holder->present, index) ? scene_find(holder, known, known->of_kind[KIND_MATERIAL],
                                                         holder->items[index].fields[AT_MATERIAL].text)
                                            : NO_ITEM;
    return found == NO_ITEM ? 0 : BIT(found);
}

/* The materials and layers of which `users` make some use in `now` that they did not make in `then`. */
static item_set newly_used(const scene *now, const scene *then, const catalogue *known, item_set users) {
    item_set used = 0;
    FOR_EACH_BIT (i, users) used |= material_named(now, known, i) & ~material_named(then, known, i);
    FOR_EACH_BIT (i, users & known->of_kind[KIND_LAYER]) {
        if (item_same_strokes(&now->items[i], &then->items[i])) continue;
        if (!item_is_blank(&now->items[i])) used |= BIT(i);
        const uint8_t *paint = now->items[i].strokes.marks[MARK_PAINT];
        for (int at = 0; at < SAMPLES; at++) {
            if (paint[at] >= PAINT_OF_ITEM && paint[at] != then->items[i].strokes.marks[MARK_PAINT][at])
                used |= BIT(paint[at] - PAINT_OF_ITEM);
        }
    }
    return used;
}

item_set edit_find_touched(const edit *self, const catalogue *known) {
    const scene *before = &self->before, *after = &self->after;
    item_set all = BIT(known->count) - 1, touched = self->moved | (before->present ^ after->present);
    FOR_EACH_BIT (i, before->present & after->present) {
        if (!item_same_fields(&before->items[i], &after->items[i])) touched |= BIT(i);
    }
    FOR_EACH_BIT (i, touched) touched |= material_named(after, known, i);
    if (self->fitted.count) touched |= BIT(self->layer);
    return touched | newly_used(before, after, known, all) | newly_used(after, before, known, all);
}

/* The heights only tell what is in use, until forecast_replay puts them right. */
static void take_strokes(const brushing *before, const brushing *after, brushing *now) {
    for (int i = 0; i < SAMPLES; i++) {
        now->metres[i] = (int16_t)(now->metres[i] - (after->metres[i] - before->metres[i]));
        for (mark_kind kind = 0; kind < MARK_COUNT; kind++) {
            if (now->marks[kind][i] == after->marks[kind][i]) now->marks[kind][i] = before->marks[kind][i];
        }
    }
}

static void take_fields(const takeback *self, int index) {
    const item *before = &self->taken->before.items[index], *after = &self->taken->after.items[index];
    item *now = &self->out->next.items[index];
    for (int field = 0; field < AT_COUNT; field++) {
        if (word_is(before->fields[field], after->fields[field].text)) continue;
        bool may_keep_name = field == AT_NAME && HAS(self->touched_since, index);
        if (may_keep_name || !HAS(self->out->next.present & ~self->out->may_go, index)) now->open_fields |= BIT(field);
        if (word_is(now->fields[field], after->fields[field].text)) now->fields[field] = before->fields[field];
    }
}

static void bring_back(const takeback *self, item_set deleted) {
    forecast *out = self->out;
    item_set missing = deleted & ~out->next.present;
    bool is_partly_back = (deleted & out->next.present & ~out->may_go) != 0;
    out->may_go = is_partly_back ? out->may_go | missing : out->may_go & ~deleted;
    FOR_EACH_BIT (i, missing | (deleted & out->may_go)) {
        for (int field = 0; field < AT_COUNT; field++) {
            if (!word_is(out->next.items[i].fields[field], self->taken->before.items[i].fields[field].text))
                out->next.items[i].open_fields |= BIT(field);
        }
    }
    out->next.present |= missing;
    out->brought_back |= missing;
}

/* What the edit made goes, unless there is work in it. */
static void take_away(const takeback *self, item_set made) {
    forecast *out = self->out;
    const scene *after = &self->taken->after, *now = &out->next;
    item_set others = (BIT(self->known->count) - 1) & ~made;
    item_set needed = newly_used(now, after, self->known,
                                 (now->present & ~out->may_go & others) | (made & self->known->of_kind[KIND_LAYER]));
    item_set unsure =
        self->touched_since | self->rolled_since | out->may_go | newly_used(now, after, self->known, others | made);
    FOR_EACH_BIT (i, made) {
        if (now->items[i].open_fields)
            unsure |= BIT(i);
        else if (!item_same_fields(&now->items[i], &after->items[i]))
            needed |= BIT(i);
    }
    /* What is left of work that has been undone keeps nothing. */
    unsure |= needed;
    needed &= self->touched_since;
    /* An undo only brought back what its author had deleted, so a redo may delete that again. */
    if (self->taken->kind == EDIT_UNDO) needed = 0;
    FOR_EACH_BIT (group, made & self->known->of_kind[KIND_GROUP]) {
        item_set held = (scene_subtree(after, group) | scene_subtree(now, group)) & now->present;
        item_set leaving = made | (self->taken->moved & scene_subtree(after, group));
        if ((held & ~leaving) || (held & (unsure | needed | out->unplaced))) unsure |= held & made;
    }
    needed &= ~out->may_go;
    out->may_go |= made & unsure & ~needed;
    out->next.present &= ~(made & ~unsure & ~needed);
}

/* Unless others have rearranged things, all goes back to where it was, and only their new objects may lie anywhere. */
static void take_places(const takeback *self, bool is_as_left, item_set deleted) {
    forecast *out = self->out;
    const scene *before = &self->taken->before;
    if (!is_as_left) {
        out->unplaced |= self->taken->moved | deleted;
        return;
    }
    FOR_EACH_BIT (i, before->present) {
        out->next.items[i].parent = before->items[i].parent;
        out->next.items[i].rank = before->items[i].rank;
    }
    out->unplaced |= out->next.present & ~before->present;
}

static void take_back(const takeback *self) {
    forecast *out = self->out;
    const scene *before = &self->taken->before, *after = &self->taken->after;
    item_set deleted = before->present & ~after->present, made = after->present & ~before->present;
    bool is_sure = !out->may_go && !out->unplaced;
    bool is_as_left = is_sure && (out->next.present & (after->present | deleted)) == after->present &&
                      scene_same_tree(&out->next, after, after->present);
    bool is_exact = is_as_left && !self->others_came_since && scene_equal(&out->next, after);
    if (is_exact)
        out->next.present &= ~made;
    else
        take_away(self, made & out->next.present);
    FOR_EACH_BIT (i, self->known->of_kind[KIND_LAYER])
        take_strokes(&before->items[i].strokes, &after->items[i].strokes, &out->next.items[i].strokes);
    FOR_EACH_BIT (i, before->present & after->present) take_fields(self, i);
    bring_back(self, deleted);
    if (self->taken->moved | deleted) take_places(self, is_as_left, deleted);
    out->moved |= self->taken->moved;
}

static void take_all(const model *self, edit_set chosen, forecast *out) {
    const saved_world *world = &self->world;
    for (int index = world->edit_count; index-- > 0;) {
        if (!HAS(chosen, index)) continue;
        takeback job = {&self->known, &world->edits[index], .out = out};
        for (int later = index + 1; later < world->edit_count; later++) {
            const edit *each = &world->edits[later];
            if (each->kind == EDIT_UNDO || HAS(chosen | world->undone | world->rolled_back, later)) continue;
            *(each->rolls ? &job.rolled_since : &job.touched_since) |= each->touched;
            job.others_came_since |= each->author != job.taken->author;
        }
        take_back(&job);
    }
    out->may_go &= out->next.present;
    out->may_add_layer = !scene_is_complete_without(&out->next, &self->known, out->may_go);
    if (out->may_add_layer) out->allowed = MAY_FAIL;
    if (chosen) forecast_replay(self, chosen, out);
}

static void take_step(const model *self, int newest, edit_kind kind, forecast *out) {
    const saved_world *world = &self->world;
    if (newest < 0) {
        out->allowed = MUST_FAIL;
        return;
    }
    for (int i = 0; i <= newest; i++) {
        if (world->edits[i].step == world->edits[newest].step && !HAS(world->undone | world->rolled_back, i))
            out->taken |= BIT(i);
    }
    out->kind = kind;
    out->rolls = world->edits[newest].rolls;
    take_all(self, out->taken, out);
}

void forecast_undo(model *self, const step *asked, forecast *out) {
    const saved_world *world = &self->world;
    int newest = -1;
    for (int i = 0; i < world->edit_count; i++) {
        const edit *each = &world->edits[i];
        if (each->author == asked->who && each->kind != EDIT_UNDO && !HAS(world->undone | world->rolled_back, i))
            newest = i;
    }
    take_step(self, newest, EDIT_UNDO, out);
}

/* A new edit ends what can be redone. */
void forecast_redo(model *self, const step *asked, forecast *out) {
    const saved_world *world = &self->world;
    int newest = -1;
    for (int i = 0; i < world->edit_count; i++) {
        const edit *each = &world->edits[i];
        if (each->author != asked->who) continue;
        if (each->kind == EDIT_PLAIN) newest = -1;
        if (each->kind == EDIT_UNDO && !HAS(world->undone | world->rolled_back, i)) newest = i;
    }
    take_step(self, newest, EDIT_REDO, out);
}

void forecast_rollback(model *self, const step *asked, forecast *out) {
    const saved_world *world = &self->world;
    uint64_t after = (uint64_t)step_number(asked, 2);
    bool splits_a_command = false;
    for (int i = 0; i < world->edit_count; i++) {
        const edit *each = &world->edits[i];
        if (!word_is(asked->words[1], actor_names[each->author]) || each->last_number <= after) continue;
        splits_a_command |= each->first_number <= after;
        if (!HAS(world->rolled_back, i)) out->rolls |= BIT(i);
    }
    take_all(self, out->rolls, out);
    if (!out->rolls || asked->who != ANN) out->allowed = MUST_FAIL;
    if (splits_a_command) out->allowed = IS_SENSELESS;
}
