#include "history/replay.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "history/effect.h"
#include "history/intent.h"
#include "history/object_rewind.h"
#include "store/history.h"

typedef struct rect_list {
    rect *items;
    size_t count, capacity;
} rect_list;

/* An edit since the oldest one that is switched. */
typedef struct past_edit {
    uint64_t number;
    rect place;
    rect switched; /* where this takeback's switches of it matter */
    bool builds_on_ground, is_undone, is_candidate;
    int32_t strokes_weight, objects_weight; /* 1 if they are on, after this takeback */
    buffer dab, heights;                    /* effects: its intent, and all that it gives to the heights */
    size_t rewinding_start;                 /* of its part of the replay's `rewinding` */
} past_edit;

typedef struct replay {
    world *real, *cursor;
    edit_draft *draft;
    fault *why;
    uint64_t oldest, oldest_of_objects; /* of the switched edits */
    struct {
        past_edit *items; /* the newest first, without a gap */
        size_t count, capacity;
    } edits;
    rect_list changed_by_objects, reached_from_before; /* the latter by edits that have left the history */
    rect_list read;                                    /* by the candidates */
    size_t depth;                                      /* how many edits are gone through, to the oldest candidate */
    mission *past_objects;
    buffer rewinding; /* effects that take the objects back to then */
} replay;

/* A stroke's dabs overlap, and so become one rectangle. */
static void add_rect(rect_list *self, rect added) {
    rect *last = self->count ? &self->items[self->count - 1] : NULL;
    if (last && !rect_is_empty(rect_intersection(*last, added)))
        *last = rect_union(*last, added);
    else if (!rect_is_empty(added))
        ARRAY_PUSH(self, added);
}

static bool meets(const rect_list *self, rect other) {
    for (size_t i = self->count; i-- > 0;) {
        if (!rect_is_empty(rect_intersection(self->items[i], other))) return true;
    }
    return false;
}

static past_edit *find_edit(const replay *self, uint64_t number) {
    uint64_t index = self->real->now.last_edit - number;
    return index < self->edits.count ? &self->edits.items[index] : NULL;
}

static status list_edit(void *context, const log_entry *entry, bool is_undone, fault *why) {
    (void)why;
    replay *self = context;
    if (entry->number < self->oldest || entry->number != self->real->now.last_edit - self->edits.count)
        return STATUS_ENOUGH;
    ARRAY_PUSH(&self->edits,
               (past_edit){entry->number, edit_story_place(&entry->story),
                           .builds_on_ground = entry->story.builds_on_ground && entry->story.kind == STORY_EDIT,
                           is_undone, .strokes_weight = 1, .objects_weight = 1});
    return STATUS_OK;
}

static void apply_switch(const replay *self, const effect *each) {
    past_edit *switched = find_edit(self, each->edit);
    if (switched) *(each->switches_objects ? &switched->objects_weight : &switched->strokes_weight) += each->weight;
}

/* False if no dab can be affected, which is so for most takebacks. */
static status list_edits(replay *self, const effect_list *drafted, bool *has_dabs) {
    for (const effect *each = drafted->items; each && each < drafted->items + drafted->count; each++) {
        if (each->kind != EFFECT_SWITCH) continue;
        self->oldest = MIN(self->oldest, each->edit);
        if (each->switches_objects) self->oldest_of_objects = MIN(self->oldest_of_objects, each->edit);
    }
    TRY(history_walk(self->real->now.file, self->real->now.last_edit + 1, list_edit, self, self->why));
    for (const effect *each = drafted->items; each && each < drafted->items + drafted->count; each++) {
        if (each->kind != EFFECT_SWITCH) continue;
        past_edit *switched = find_edit(self, each->edit);
        if (switched) switched->switched = rect_union(switched->switched, each->samples);
        if (!switched) add_rect(&self->reached_from_before, each->samples);
        apply_switch(self, each);
    }
    for (size_t i = 0; i < self->edits.count; i++) *has_dabs |= self->edits.items[i].builds_on_ground;
    return STATUS_OK;
}

/* A stamp may lie elsewhere now than when it was changed. */
static status take_objects_back(replay *self, const effect_list *drafted) {
    SCOPED(buffer) changes = {0};
    for (const effect *each = drafted->items; each && each < drafted->items + drafted->count; each++) {
        if (each->kind == EFFECT_OBJECTS) buffer_append(&changes, each->encoded.data, each->encoded.size);
    }
    SCOPED(world_news) news = {0};
    self->cursor = world_fork(&self->real->now);
    TRY(world_apply(self->cursor, buffer_bytes(&changes), FORWARDS, &news, self->why));
    for (size_t i = 0; i < news.ground.count; i++)
        add_rect(&self->changed_by_objects, page_samples_spanning(0, news.ground.items[i]));
    return STATUS_OK;
}

static bool is_touched(const replay *self, const past_edit *each, const rect_list *changed, rect read) {
    return meets(changed, read) || meets(&self->reached_from_before, read) ||
           (each->number > self->oldest_of_objects && meets(&self->changed_by_objects, read));
}

/* From the stories alone, so it finds more than turn out to need it. */
static void find_candidates(replay *self) {
    rect_list changed = {0};
    for (size_t i = self->edits.count; i-- > 0;) {
        past_edit *each = &self->edits.items[i];
        rect read = rect_widen(each->place, BRUSH_MAX_MARGIN + BRUSH_FINE_REACH);
        add_rect(&changed, each->switched);
        each->is_candidate = each->builds_on_ground && is_touched(self, each, &changed, read);
        if (!each->is_candidate) continue;
        add_rect(&changed, each->place);
        add_rect(&self->read, read);
        self->depth = MAX(self->depth, i + 1);
    }
    for (size_t i = 0; i < changed.count; i++) ARRAY_PUSH(&self->draft->read_ground, area_of_rect(changed.items[i]));
    for (size_t i = 0; i < self->read.count; i++)
        ARRAY_PUSH(&self->draft->read_ground, area_of_rect(self->read.items[i]));
    free(changed.items);
}

static status add_heights(const replay *self, const effect *stroke, int32_t weight, buffer *out) {
    if (!effect_is_of_heights(stroke) || !weight || !meets(&self->read, effect_place(stroke))) return STATUS_OK;
    if (weight == 1) return buffer_append(out, stroke->encoded.data, stroke->encoded.size), STATUS_OK;
    SCOPED_MEMORY int32_t *differences = effect_unpack(stroke, stroke->packed_differences, self->real->codec);
    if (!differences) return FAIL(self->why, STATUS_DAMAGED, "a stroke in the history is malformed");
    for (size_t i = 0; i < rect_count(stroke->samples); i++)
        differences[i] = (int32_t)clamp_integer((int64_t)differences[i] * weight, -INT32_MAX, INT32_MAX);
    effect_write_stroke(out, self->real->codec, plane_sheet(stroke->layer_id, stroke->plane_index), stroke->samples,
                        differences, NULL);
    return STATUS_OK;
}

/* Takebacks come after what they switch, so an edit's weights are known by the time that it is read. */
static status read_effects(replay *self, past_edit *edit, const effect_list *effects) {
    bool is_takeback = false;
    for (const effect *each = effects->items; each < effects->items + effects->count; each++)
        is_takeback |= each->kind == EFFECT_SWITCH;
    for (const effect *each = effects->items; each < effects->items + effects->count; each++) {
        past_edit *corrected = each->kind == EFFECT_STROKE && each->edit ? find_edit(self, each->edit) : NULL;
        if (each->kind == EFFECT_SWITCH) apply_switch(self, each);
        if (each->kind == EFFECT_DAB && edit->is_candidate)
            buffer_append(&edit->dab, each->encoded.data, each->encoded.size);
        if (corrected && corrected < self->edits.items + self->depth)
            TRY(add_heights(self, each, 1, &corrected->heights));
        if (!is_takeback) TRY(add_heights(self, each, edit->strokes_weight, &edit->heights));
    }
    if (!is_takeback) object_rewind(self->past_objects, effects, edit->objects_weight <= 0, &self->rewinding);
    return STATUS_OK;
}

static status read_edits(replay *self) {
    SCOPED(buffer) logged = {0};
    SCOPED(effect_list) effects = {0};
    self->past_objects = mission_copy(self->cursor->now.objects);
    for (past_edit *each = self->edits.items; each < self->edits.items + self->depth; each++) {
        effects.count = 0;
        each->rewinding_start = self->rewinding.size;
        TRY(edit_log_read(self->real->now.file, each->number, &logged, self->why));
        TRY(effect_read_all(buffer_bytes(&logged), &effects, self->why));
        TRY(read_effects(self, each, &effects));
    }
    return STATUS_OK;
}

static status move_cursor(replay *self, bytes effects, direction way) {
    return effects.size ? world_apply(self->cursor, effects, way, NULL, self->why) : STATUS_OK;
}

/* To just before the oldest candidate. */
static status rewind_cursor(replay *self, const effect_list *drafted) {
    SCOPED(buffer) heights = {0};
    for (const effect *each = drafted->items; each < drafted->items + drafted->count; each++)
        add_heights(self, each, 1, &heights);
    TRY(move_cursor(self, buffer_bytes(&heights), FORWARDS));
    heights.size = 0;
    for (const past_edit *each = self->edits.items; each < self->edits.items + self->depth; each++)
        buffer_append(&heights, each->heights.data, each->heights.size);
    TRY(move_cursor(self, buffer_bytes(&heights), BACKWARDS));
    return move_cursor(self, buffer_bytes(&self->rewinding), FORWARDS);
}

typedef struct page_sum {
    page_key key;
    int32_t mm[PAGE_SAMPLES];
} page_sum;

/* Adds the heights among the effects to a map of pages, of whatever level. */
static status sum_heights(const replay *self, bytes effects, int sign, map *sums) {
    for (wire_reader in = wire_open(effects); wire_has_more(&in);) {
        effect each = effect_read(&in);
        if (!effect_is_of_heights(&each)) continue;
        SCOPED_MEMORY int32_t *differences = effect_unpack(&each, each.packed_differences, self->real->codec);
        if (!differences) return FAIL(self->why, STATUS_DAMAGED, "a stroke in the history is malformed");
        FOR_EACH_PAGE (key, PAGE_HEIGHT, plane_level(each.plane_index), page_range_holding(each.samples)) {
            page_sum *page = map_get_or_add(sums, page_key_id(key), sizeof *page);
            rect whole = page_key_samples(key), part = page_key_part(key, each.samples);
            page->key = key;
            FOR_EACH_SAMPLE (i, part) {
                int64_t added =
                    differences[rect_index(each.samples, whole.x0 + i % PAGE_SIDE, whole.y0 + i / PAGE_SIDE)];
                page->mm[i] = (int32_t)clamp_integer(page->mm[i] + sign * added, -INT32_MAX, INT32_MAX);
            }
        }
    }
    return STATUS_OK;
}

/* A dab whose layer would have been gone or hidden, or that would have been too small for the ground, keeps its
 * differences. Gives where it now differs. */
static status correct(replay *self, past_edit *edit, effect *dab, rect *changed) {
    SCOPED(edit_draft) anew = {0};
    dab->dab.is_paved = false;
    status result =
        edit->strokes_weight > 0 ? intent_brush(self->cursor, dab->layer_id, &dab->dab, &anew, self->why) : STATUS_OK;
    if (result == STATUS_NOT_FOUND || result == STATUS_DENIED || result == STATUS_INVALID) return STATUS_OK;
    map sums = {0};
    if (result == STATUS_OK) result = sum_heights(self, buffer_bytes(&anew.effects), 1, &sums);
    if (result == STATUS_OK) result = sum_heights(self, buffer_bytes(&edit->heights), -1, &sums);
    size_t start = edit->heights.size, cursor = 0;
    for (page_sum *page; result == STATUS_OK && (page = map_next(&sums, &cursor));) {
        uint64_t sheet = plane_sheet(dab->layer_id, plane_on_level(PLANE_HEIGHTS, page->key.level));
        *changed = rect_union(*changed, effect_write_heights(&edit->heights, self->real->codec, edit->number, sheet,
                                                             page_key_samples(page->key), page->mm));
    }
    map_free(&sums, free);
    if (edit->heights.size > start)
        buffer_append(&self->draft->effects, edit->heights.data + start, edit->heights.size - start);
    return result;
}

static bool needs_cursor(const replay *self) {
    for (const past_edit *each = self->edits.items; each < self->edits.items + self->depth; each++) {
        if (each->dab.size && each->strokes_weight > 0) return true;
    }
    return false;
}

/* The cursor catches up only before a dab, so that the stack is not rebuilt for each edit in between. */
static status go_forwards(replay *self) {
    rect_list changed = {0};
    SCOPED(buffer) passed = {0};
    bool meets_format_1 = false;
    int32_t finest_level =
        MIN(layer_stack_finest_level(self->real->now.stack), layer_stack_finest_level(self->cursor->now.stack));
    status result = STATUS_OK;
    for (size_t i = self->edits.count; i-- > 0 && result == STATUS_OK;) {
        past_edit *each = &self->edits.items[i];
        add_rect(&changed, each->switched);
        meets_format_1 |= each->is_candidate && !each->dab.size && !each->is_undone && each->strokes_weight > 0 &&
                          rect_is_empty(each->switched) && is_touched(self, each, &changed, each->place);
        wire_reader in = wire_open(buffer_bytes(&each->dab));
        effect dab = each->dab.size ? effect_read(&in) : (effect){0};
        if (each->dab.size && is_touched(self, each, &changed, intent_brush_reach(&dab.dab, finest_level))) {
            if (each->strokes_weight > 0) {
                size_t size = self->rewinding.size - each->rewinding_start;
                if (size)
                    result = move_cursor(self, (bytes){self->rewinding.data + each->rewinding_start, size}, BACKWARDS);
                if (result == STATUS_OK) result = move_cursor(self, buffer_bytes(&passed), FORWARDS);
                self->rewinding.size = each->rewinding_start, passed.size = 0;
            }
            rect corrected = {0};
            if (result == STATUS_OK) result = correct(self, each, &dab, &corrected);
            add_rect(&changed, corrected);
        }
        buffer_append(&passed, each->heights.data, each->heights.size);
    }
    if (meets_format_1)
        buffer_print(&self->draft->notes,
                     "strokes from version 1.0 were built on that ground, and may need doing again\n");
    free(changed.items);
    return result;
}

/* `drafted` borrows from the draft, so it is of no use once corrections are added. */
static status run(replay *self, effect_list *drafted) {
    bool has_dabs = false;
    TRY(effect_read_all(buffer_bytes(&self->draft->effects), drafted, self->why));
    TRY(list_edits(self, drafted, &has_dabs));
    if (!has_dabs) return STATUS_OK;
    TRY(take_objects_back(self, drafted));
    find_candidates(self);
    if (!self->depth) return STATUS_OK;
    TRY(read_edits(self));
    if (needs_cursor(self)) TRY(rewind_cursor(self, drafted));
    return go_forwards(self);
}

status replay_dabs(world *real, edit_draft *draft, fault *why) {
    replay self = {real, .draft = draft, why, UINT64_MAX, UINT64_MAX};
    SCOPED(effect_list) drafted = {0};
    status result = run(&self, &drafted);
    for (size_t i = 0; i < self.edits.count; i++)
        buffer_free(&self.edits.items[i].dab), buffer_free(&self.edits.items[i].heights);
    free(self.edits.items);
    free(self.changed_by_objects.items);
    free(self.reached_from_before.items);
    free(self.read.items);
    mission_destroy(self.past_objects);
    buffer_free(&self.rewinding);
    world_close(self.cursor);
    return result;
}
