/* After a takeback, the heights are those that the edits still in force give when they are made again from the start.
 */
#include "forecasts.h"

#include <string.h>

static bool changes_objects(const edit *self) {
    const scene *before = &self->before, *after = &self->after;
    FOR_EACH_BIT (i, before->present & after->present) {
        if (!item_same_fields(&before->items[i], &after->items[i])) return true;
    }
    return before->present != after->present || self->moved;
}

static bool is_sure(const forecast *self) {
    FOR_EACH_BIT (i, self->next.present) {
        if (self->next.items[i].open_fields) return false;
    }
    return !self->may_go && !self->unplaced && !self->may_add_layer;
}

/* The model knows which objects a dab would have met if those before it stay as they were, or if none has changed
 * after it. */
static void find_objects_met(const saved_world *world, const int *weights, forecast *out) {
    bool has_switched = false;
    for (int i = 0; i < world->edit_count; i++) {
        const edit *each = &world->edits[i];
        if (each->is_takeback) continue;
        if (has_switched && each->fitted.count) out->met_anew |= BIT(i);
        if (!changes_objects(each)) continue;
        if (out->met_anew && weights[i] > 0) out->allowed = IS_SENSELESS;
        has_switched |= out->switches[i] != 0;
    }
    if (out->met_anew && !is_sure(out)) out->allowed = IS_SENSELESS;
}

static void copy_heights(scene *to, const scene *from) {
    for (int i = 0; i < MAX_ITEMS; i++)
        memcpy(to->items[i].strokes.metres, from->items[i].strokes.metres, sizeof to->items[i].strokes.metres);
}

static void add_differences(const edit *made, int weight, scene *heights) {
    for (int i = 0; i < MAX_ITEMS; i++) {
        const int16_t *before = made->before.items[i].strokes.metres, *after = made->after.items[i].strokes.metres;
        int16_t *sums = heights->items[i].strokes.metres;
        for (int at = 0; at < SAMPLES; at++) sums[at] = (int16_t)(sums[at] + weight * (after[at] - before[at]));
    }
}

/* True if the dab now gives other differences than at first. */
static bool make_again(const edit *dab, const scene *met, const catalogue *known, scene *heights) {
    brushing *strokes = &heights->items[dab->layer].strokes;
    dab_shape(&dab->fitted, met, known, dab->layer, strokes);
    for (int at = 0; at < SAMPLES; at++) {
        int first = dab->after.items[dab->layer].strokes.metres[at] - dab->before.items[dab->layer].strokes.metres[at];
        if (strokes->metres[at] - met->items[dab->layer].strokes.metres[at] != first) return true;
    }
    return false;
}

/* True if the item has been renamed, and another has its old name. */
static bool takes_a_name_back(const scene *now, const scene *then, int index) {
    bool is_taken = false;
    FOR_EACH_BIT (i, now->present & ~BIT(index)) is_taken |= strcmp(scene_name(now, i), scene_name(then, index)) == 0;
    return is_taken && strcmp(scene_name(now, index), scene_name(then, index)) != 0;
}

void forecast_replay(const model *self, edit_set taken, forecast *out) {
    const saved_world *world = &self->world;
    int weights[SCRIPT_MAX_LINES];
    FOR_EACH_BIT (index, taken) {
        const edit *each = &world->edits[index];
        /* The model has no room for two objects of one name. */
        if (each->before.present & ~each->after.present & world->namesakes) out->allowed = IS_SENSELESS;
        FOR_EACH_BIT (i, each->before.present & each->after.present) {
            if (takes_a_name_back(&world->now, &each->before, i)) out->allowed = IS_SENSELESS;
        }
        out->switches[index] -= !world->edits[index].is_takeback;
        for (int i = 0; i < index; i++) out->switches[i] -= world->edits[index].switches[i];
    }
    for (int i = 0; i < world->edit_count; i++) {
        weights[i] = 1 + out->switches[i];
        for (int later = i + 1; later < world->edit_count; later++) weights[i] += world->edits[later].switches[i];
    }
    out->is_takeback = true;
    find_objects_met(world, weights, out);
    static scene met, heights;
    copy_heights(&heights, &world->edits[0].before);
    for (int i = 0; i < world->edit_count; i++) {
        const edit *each = &world->edits[i];
        if (each->is_takeback || (each->fitted.count && weights[i] <= 0)) continue;
        if (!each->fitted.count) {
            add_differences(each, weights[i], &heights);
            continue;
        }
        met = HAS(out->met_anew, i) ? out->next : world->edits[each->met_in].after;
        scene_renumber(&met);
        copy_heights(&met, &heights);
        if (HAS(met.present, each->layer) && item_is_enabled(&met.items[each->layer]))
            out->corrected |= make_again(each, &met, &self->known, &heights) ? BIT(i) : 0;
        else if (HAS(world->corrected, i)) /* it keeps its differences, which the model knows only as they were made */
            out->allowed = IS_SENSELESS;
        else
            add_differences(each, 1, &heights);
    }
    copy_heights(&out->next, &heights);
}
