/* Which command does what, who may give it, and what the model remembers of it. */
#include "forecasts.h"

#include <string.h>

static void forecast_for_admins(model *self, const step *asked, forecast *out) {
    bool has_nothing_to_lift = word_is(asked->words[0], "unprotect") && !self->world.area.exists;
    if (asked->who != ANN || has_nothing_to_lift) out->allowed = MUST_FAIL;
}

static void note_area(model *self, const step *asked) {
    protected_rect *area = &self->world.area;
    *area =
        (protected_rect){word_is(asked->words[0], "protect"), (int)step_number(asked, 2), (int)step_number(asked, 3),
                         (int)step_number(asked, 4),          (int)step_number(asked, 5), BIT(ANN)};
    for (int i = 6; i < asked->count; i++) area->keepers |= BIT(name_index(actor_names, PEOPLE, asked->words[i].text));
}

static void note_stroke(model *self, const step *asked) {
    self->is_in_stroke[asked->who] = word_is(asked->words[1], "begin");
    self->stroke_step[asked->who] = -1;
}

static bool exports_the_same(const scene *one, const scene *other) {
    if (one->present != other->present || !scene_same_tree(one, other, one->present)) return false;
    FOR_EACH_BIT (i, one->present) {
        const item *own = &one->items[i], *twin = &other->items[i];
        if (!item_same_fields(own, twin) || memcmp(&own->strokes, &twin->strokes, sizeof own->strokes) != 0)
            return false;
    }
    return true;
}

/* Where the edits since the last export cancel out, it is that export again. */
static void note_export(model *self, const step *asked) {
    saved_world *world = &self->world;
    if (!exports_the_same(&self->exported, &world->now)) world->own_export = 0;
    if (word_is(asked->words[2], COPY_NAME)) {
        self->copy = world->now;
        self->has_copy = true;
        return;
    }
    self->file = self->exported = world->baseline = world->now;
    self->commented_out = world->implied = 0;
    if (!world->own_export || world->own_export != self->export_number) self->export_number++;
    world->export_number = world->own_export = self->export_number;
}

typedef struct command_row {
    const char *name;
    forecaster *foresee;                          /* NULL if it always passes, and changes no scene */
    void (*note)(model *self, const step *asked); /* optional; after it has passed */
    bool is_own_step;                             /* so it is not given within a stroke */
} command_row;

static const command_row COMMANDS[] = {
    {"raise", .foresee = forecast_dab},
    {"lower", .foresee = forecast_dab},
    {"flatten", .foresee = forecast_dab},
    {"paint", .foresee = forecast_dab},
    {"tint", .foresee = forecast_dab},
    {"hole", .foresee = forecast_dab},
    {"fill", .foresee = forecast_dab},
    {"erase", .foresee = forecast_dab},
    {"set", .foresee = forecast_set},
    {"new", .foresee = forecast_new},
    {"duplicate", .foresee = forecast_duplicate},
    {"delete", .foresee = forecast_delete},
    {"move", .foresee = forecast_move},
    {"group", .foresee = forecast_group},
    {"undo", forecast_undo, .is_own_step = true},
    {"redo", forecast_redo, .is_own_step = true},
    {"rollback", forecast_rollback, .is_own_step = true},
    {"reload", forecast_reload, .is_own_step = true},
    {"protect", forecast_for_admins, .note = note_area},
    {"unprotect", forecast_for_admins, .note = note_area},
    {"stroke", .note = note_stroke},
    {"export", .note = note_export},
};

static command_row find_command(const step *asked) {
    for (size_t i = 0; i < sizeof COMMANDS / sizeof *COMMANDS; i++) {
        if (word_is(asked->words[0], COMMANDS[i].name)) return COMMANDS[i];
    }
    return (command_row){0};
}

void model_begin(model *self) {
    memset(self, 0, offsetof(model, world.edits));
    int root = scene_add(&self->file, &self->known, KIND_GROUP, word_of("MissionGroup"));
    self->file.items[root].parent = NO_ITEM;
}

void model_create_world(model *self) {
    self->world.now = self->world.baseline = self->file;
}

void model_forecast_same(const scene *now, forecast *out) {
    *out = (forecast){MUST_PASS, *now, .new_layer = NO_ITEM};
}

static bool is_kept_out(const model *self, actor who) {
    return self->world.area.exists && who < PEOPLE && !HAS(self->world.area.keepers, who);
}

void model_forecast(model *self, const step *asked, forecast *out) {
    command_row row = find_command(asked);
    model_forecast_same(&self->world.now, out);
    if (row.foresee) row.foresee(self, asked, out);
    if (row.foresee && out->allowed == MUST_PASS && is_kept_out(self, asked->who) && !out->misses_area)
        out->allowed = MAY_FAIL;
    if (!row.name || (row.is_own_step && self->is_in_stroke[asked->who])) out->allowed = IS_SENSELESS;
}

/* All that a visitor can tell of one place. */
typedef struct look {
    spot ground;
    word color;
    double water_depth;
} look;

static look look_at(const scene *shown, const catalogue *known, spot ground) {
    if (ground.material == NO_ITEM) ground.material = scene_first(shown, known->of_kind[KIND_MATERIAL]);
    return (look){ground, shown->items[ground.material].fields[AT_COLOR],
                  scene_water_depth(shown, known, ground.metres)};
}

static bool leaves_area_alone(const model *self, const catalogue *known, const scene *next, complaint *why) {
    const protected_rect *area = &self->world.area;
    spot before[SAMPLES], after[SAMPLES];
    scene_compose(&self->world.now, known, before);
    scene_compose(next, known, after);
    for (int y = area->y0; y <= area->y1; y++) {
        for (int x = area->x0; x <= area->x1; x++) {
            look a = look_at(&self->world.now, known, before[y * SIDE + x]),
                 b = look_at(next, known, after[y * SIDE + x]);
            bool is_cell_inside = x < area->x1 && y < area->y1;
            const char *what = a.ground.metres != b.ground.metres                                          ? "height"
                               : is_cell_inside && a.ground.is_hole != b.ground.is_hole                    ? "hole"
                               : a.ground.tint != b.ground.tint                                            ? "tint"
                               : a.ground.material != b.ground.material || !word_is(a.color, b.color.text) ? "material"
                               : a.water_depth != b.water_depth                                            ? "water"
                                                                                                           : NULL;
            if (what) return complain(why, "that changed the %s at %d %d, in the protected area", what, x, y);
        }
    }
    return true;
}

static void note_edit(model *self, const step *asked, const forecast *done, uint64_t number) {
    saved_world *world = &self->world;
    actor who = asked->who;
    int index = world->edit_count++, first = index;
    if (who < PEOPLE && self->is_in_stroke[who]) {
        if (self->stroke_step[who] < 0) self->stroke_step[who] = index;
        first = self->stroke_step[who];
    }
    edit *made = &world->edits[index];
    *made = (edit){who,
                   done->kind,
                   first,
                   world->last_number + 1,
                   number,
                   done->moved,
                   0,
                   done->rolls,
                   world->now,
                   done->next,
                   done->is_takeback,
                   .layer = done->layer,
                   index};
    memcpy(made->switches, done->switches, sizeof made->switches);
    if (done->is_fitted) made->fitted = *asked;
    FOR_EACH_BIT (i, done->met_anew) world->edits[i].met_in = index;
    /* What was free to lie anywhere, or went and came back, and now lies elsewhere, has been moved. */
    item_set kept = world->now.present & done->next.present, loose = done->unplaced | done->brought_back;
    item_set settled = kept & ~loose & ~done->moved;
    FOR_EACH_BIT (i, kept & loose) {
        if (scene_same_tree(&world->now, &done->next, settled | BIT(i)))
            settled |= BIT(i);
        else
            made->moved |= BIT(i);
    }
    made->touched = edit_find_touched(made, &self->known);
    world->undone |= done->taken;
    world->corrected |= done->corrected;
    world->rolled_back ^= done->rolls;
    if (number) world->last_number = number;
}

static void note_reload(model *self, item_set added, item_set removed) {
    saved_world *world = &self->world;
    FOR_EACH_BIT (i, self->file.present & ~self->commented_out) world->baseline.items[i] = self->file.items[i];
    world->baseline.present = self->file.present & ~self->commented_out;
    world->export_number = self->export_number;
    world->implied |= added;
    world->commented_out |= removed & self->commented_out;
}

bool model_settle(model *self, const step *asked, const forecast *expected, outcome answer, const sight *seen,
                  complaint *why) {
    if (expected->allowed == (answer.passed ? MUST_FAIL : MUST_PASS))
        return complain(why, "that should have %s", answer.passed ? "been refused" : "passed");
    catalogue known = self->known;
    forecast done = *expected;
    if (!answer.passed) model_forecast_same(&self->world.now, &done);
    if (!model_compare(&known, &done, seen, why)) return false;
    if (is_kept_out(self, asked->who) && !leaves_area_alone(self, &known, &done.next, why)) return false;
    item_set added = BIT(known.count) - BIT(self->known.count);
    self->known = known;
    if (!answer.passed) return true;
    if (answer.edit_number || !scene_equal(&self->world.now, &done.next))
        note_edit(self, asked, &done, answer.edit_number);
    item_set removed = self->world.now.present & ~done.next.present;
    self->world.now = done.next;
    self->world.commented_out &= ~done.next.present;
    if (done.is_reload) note_reload(self, added, removed);
    command_row row = find_command(asked);
    if (row.note) row.note(self, asked);
    return true;
}

static void copy_world(saved_world *to, const saved_world *from) {
    memcpy(to, from, offsetof(saved_world, edits) + (size_t)from->edit_count * sizeof(edit));
}

void model_back_up(model *self) {
    copy_world(&self->backup, &self->world);
    self->has_backup = true;
}

void model_restore(model *self) {
    copy_world(&self->world, &self->backup);
    /* Where the source is a later export, the backup is the last state that the two share. */
    if (self->world.export_number != self->export_number) {
        self->world.baseline = self->world.now;
        self->world.namesakes |= self->file.present & ~self->world.now.present;
    }
}

void model_end_strokes(model *self) {
    memset(self->is_in_stroke, 0, sizeof self->is_in_stroke);
}
