/* The mission file: edits of it, and reloads. */
#include "forecasts.h"

#include <limits.h>

const char MODEL_FIRST_MISSION[] = "file: new Terrain Ground\n"
                                   "file: new LevelInfo Level\n"
                                   "file: new Sun Sun\n"
                                   "file: new TerrainMaterial Grass\n"
                                   "file: new TerrainMaterial Rock game_note=hard\n"
                                   "file: new BrushLayer Brushwork\n"
                                   "file: new TerrainStamp Hill generator=flat position=\"6.5 6.5 3\" size=\"6 8\"\n";

static item_set layers_and_stamps(const catalogue *known) {
    return known->of_kind[KIND_LAYER] | known->of_kind[KIND_STAMP];
}

/* Whoever reads such a file adds a brush layer to it. */
static bool lacks_top_layer(const scene *file, const catalogue *known) {
    int top = scene_last(file, layers_and_stamps(known));
    return top == NO_ITEM || !HAS(known->of_kind[KIND_LAYER], top);
}

static scene read_file(const model *self) {
    scene read = self->file;
    read.present &= ~self->commented_out;
    return read;
}

/* It goes ahead of the last brush layer, or else at the end. */
static bool add_to_file(model *self, const step *asked) {
    int above = scene_last(&self->file, self->known.of_kind[KIND_LAYER] & ~self->commented_out);
    item_kind kind = (item_kind)name_index(kind_names, KIND_COUNT, asked->words[1].text);
    int added = scene_add(&self->file, &self->known, kind, asked->words[2]);
    if (added == NO_ITEM) return false;
    item *made = &self->file.items[added];
    made->parent = above == NO_ITEM ? 0 : self->file.items[above].parent;
    made->rank = above == NO_ITEM ? INT_MAX : self->file.items[above].rank - 1;

    scene_renumber(&self->file);
    return item_take_fields(made, asked);
}

/* A file without a material or a top brush layer is given new ones, which could be taken for those that left. */
static bool can_leave(const model *self, int target) {
    scene read = read_file(self);
    read.present &= ~BIT(target);
    item_kind kind = catalogue_kind(&self->known, target);
    return kind > KIND_GROUP && scene_is_complete_without(&read, &self->known, 0) &&
           (kind != KIND_LAYER || !lacks_top_layer(&read, &self->known));
}

/* A brush layer that a reload has dropped would come back as another one, under the same name. */
static bool can_return(const model *self, int target) {
    return !HAS(self->known.of_kind[KIND_LAYER] & ~self->world.baseline.present, target);
}

/* It counts as one only if nothing else about the object differs from what any world, or backup, has read. */
static bool rename_in_file(model *self, const step *asked) {
    scene read = read_file(self);
    int target = scene_find(&read, &self->known, read.present & self->world.now.present, asked->words[1].text);
    if (target == NO_ITEM || *asked->words[1].text == '#' || self->has_backup || HAS(self->stand_ins, target) ||
        !scene_equal(&read, &self->world.baseline))
        return false;
    self->file.items[target].fields[AT_NAME] = asked->words[2];
    return true;
}

static bool has_unread_rename(const model *self) {
    FOR_EACH_BIT (i, self->file.present & self->world.baseline.present) {
        if (!word_is(self->file.items[i].fields[AT_NAME], scene_name(&self->world.baseline, i))) return true;
    }
    return false;
}

bool model_edit_file(model *self, const step *asked) {
    if (has_unread_rename(self)) return false;
    if (word_is(asked->words[0], "rename")) return rename_in_file(self, asked);
    if (word_is(asked->words[0], "new")) return add_to_file(self, asked);
    bool is_set = word_is(asked->words[0], "set"), is_put_back = word_is(asked->words[0], "put");
    int target = scene_find(&self->file, &self->known, self->file.present, asked->words[is_set ? 1 : 2].text);
    if (target == NO_ITEM || *asked->words[is_set ? 1 : 2].text == '#' ||
        HAS(self->commented_out, target) != is_put_back)
        return false;
    if (is_set) return item_take_fields(&self->file.items[target], asked);
    if (is_put_back ? !can_return(self, target) : !can_leave(self, target)) return false;
    self->commented_out ^= BIT(target);
    return true;
}

static bool names_a_missing_material(const scene *holder, const catalogue *known) {
    FOR_EACH_BIT (i, holder->present) {
        const char *name = holder->items[i].fields[AT_MATERIAL].text;
        if (*name && scene_find(holder, known, holder->present, name) == NO_ITEM) return true;
    }
    return false;
}

/* Where the file has changed a field, it wins. Returns whether it has. */
static bool merge_fields(const item *earlier, const item *read, item *live) {
    for (int field = 0; field < AT_COUNT; field++) {
        if (!word_is(earlier->fields[field], read->fields[field].text)) live->fields[field] = read->fields[field];
    }
    return !item_same_fields(earlier, read);
}

static void open_differing_fields(const item *read, item *live) {
    for (int field = 0; field < AT_COUNT; field++) {
        if (!word_is(live->fields[field], read->fields[field].text)) live->open_fields |= BIT(field);
    }
}

static void copy_places(const scene *from, item_set except, forecast *out) {
    FOR_EACH_BIT (i, from->present) {
        out->next.items[i].parent = from->items[i].parent;
        out->next.items[i].rank = from->items[i].rank;
    }
    out->unplaced = except;
}

static bool is_arranged_as(const scene *now, const scene *then) {
    return now->present == then->present && scene_same_tree(now, then, now->present);
}

/* Where nobody has rearranged the world, a layer that returns lies between the same layers, and what is new lies as in
 * the file. */
static void find_places(const model *self, const scene *read, item_set came, forecast *out) {
    const saved_world *world = &self->world;
    item_set returning = came & world->commented_out;
    item_set redone = 0; /* what a takeback has removed may return to its live place, or to the file's */
    for (const edit *each = world->edits; each < world->edits + world->edit_count; each++)
        redone |= each->is_takeback ? each->before.present & ~each->after.present : 0;
    if (!returning && is_arranged_as(&world->now, &world->baseline)) copy_places(read, came & redone, out);
    for (int i = world->edit_count; returning && i-- > 0;) {
        const edit *each = &world->edits[i];
        if (!(each->before.present & returning)) continue;
        if (each->before.present == out->next.present && came == returning && is_arranged_as(&world->now, &each->after))
            copy_places(&each->before, ~layers_and_stamps(&self->known), out);
        break;
    }
}

/* A stamp that was given a material in the world follows it to its new name. */
static void follow_rename(const saved_world *world, const scene *read, int renamed, forecast *out) {
    for (int i = 0; i < MAX_ITEMS; i++) {
        item *stamp = &out->next.items[i];
        if (!word_is(stamp->fields[AT_MATERIAL], scene_name(&world->now, renamed))) continue;
        if (!HAS(out->next.present, i) || word_is(read->items[i].fields[AT_MATERIAL], stamp->fields[AT_MATERIAL].text))
            stamp->open_fields |= BIT(AT_MATERIAL);
        stamp->fields[AT_MATERIAL] = read->items[renamed].fields[AT_NAME];
    }
}

static void merge_objects(const model *self, const scene *read, forecast *out) {
    const saved_world *world = &self->world;
    item_set came = read->present & ~world->baseline.present, deleted = read->present & ~came & ~world->now.present;
    item_set news = came;
    FOR_EACH_BIT (i, read->present) {
        if (merge_fields(&world->baseline.items[i], &read->items[i], &out->next.items[i])) news |= BIT(i);
    }
    /* What was deleted in the world may come back once the file has news of it. */
    FOR_EACH_BIT (i, deleted) {
        if (scene_subtree(read, i) & news) out->may_go |= BIT(i);
    }
    FOR_EACH_BIT (i, out->may_go | (came & ~world->commented_out))
        open_differing_fields(&read->items[i], &out->next.items[i]);
    /* After a rename has been undone, what returns may have either name. */
    FOR_EACH_BIT (i, came) {
        if (word_is(out->next.items[i].fields[AT_NAME], scene_name(read, i))) continue;
        out->next.items[i].fields[AT_NAME] = read->items[i].fields[AT_NAME];
        out->next.items[i].open_fields |= BIT(AT_NAME);
    }
    out->next.present = (world->now.present & ~(world->baseline.present & ~read->present)) | came | out->may_go;
    FOR_EACH_BIT (i, out->next.present & world->now.present) {
        if (!word_is(out->next.items[i].fields[AT_NAME], scene_name(&world->now, i)))
            follow_rename(world, read, i, out);
    }
    out->unplaced = came | out->may_go;
    find_places(self, read, came, out);
}

/* The file has other brushwork than the baseline only if it is an export that a restored world has not seen. */
static void merge_strokes(const brushing *earlier, const brushing *read, brushing *live) {
    for (int i = 0; i < SAMPLES; i++) {
        live->metres[i] = (int16_t)(live->metres[i] + read->metres[i] - earlier->metres[i]);
        for (mark_kind kind = 0; kind < MARK_COUNT; kind++) {
            if (read->marks[kind][i] != earlier->marks[kind][i]) live->marks[kind][i] = read->marks[kind][i];
        }
    }
}

/* The last of `among` with that name, or NO_ITEM. */
static int find_namesake(const scene *holder, item_set among, const char *name) {
    FOR_EACH_BIT (i, among) {
        if (!word_is(holder->items[i].fields[AT_NAME], name)) among &= ~BIT(i);
    }
    return scene_last(holder, among);
}

/* Each of `layers` that `leader` lacks becomes the layer of that name which `leader` has instead. */
static void follow_namesakes(scene *follower, const scene *leader, item_set layers) {
    FOR_EACH_BIT (i, follower->present & layers & ~leader->present) {
        int namesake = find_namesake(leader, layers & ~follower->present, scene_name(follower, i));
        if (namesake == NO_ITEM) continue;
        follower->items[namesake] = follower->items[i];
        follower->present ^= BIT(i) | BIT(namesake);
    }
}

static void merge(model *self, bool is_forced, forecast *out) {
    /* Objects are matched by name, so the file's brush layer now means the one that has replaced it in the world. */
    item_set layers = self->known.of_kind[KIND_LAYER] & ~self->commented_out;
    item_set in_file = self->file.present;
    follow_namesakes(&self->file, &self->world.now, layers);
    self->stand_ins |= self->file.present & ~in_file;
    follow_namesakes(&self->world.baseline, &self->file, layers & ~(self->world.now.present & ~self->file.present));
    const saved_world *world = &self->world;
    scene read = read_file(self);
    merge_objects(self, &read, out);
    FOR_EACH_BIT (i, read.present & self->known.of_kind[KIND_LAYER])
        merge_strokes(&world->baseline.items[i].strokes, &read.items[i].strokes, &out->next.items[i].strokes);
    out->is_reload = true;
    out->may_add_layer = lacks_top_layer(&read, &self->known);
    FOR_EACH_BIT (i, world->implied & world->now.present) {
        out->unplaced |= BIT(i);
        if (item_is_blank(&world->now.items[i])) out->may_go |= BIT(i);
    }
    if (!scene_is_complete_without(&out->next, &self->known, out->may_go) ||
        names_a_missing_material(&read, &self->known))
        out->allowed = MAY_FAIL;
    FOR_EACH_BIT (i, world->now.present & ~out->next.present & self->known.of_kind[KIND_LAYER]) {
        bool loses_work = !item_is_blank(&world->now.items[i]) && HAS(self->commented_out, i);
        if (!is_forced && out->allowed != MUST_FAIL) out->allowed = loses_work ? MUST_FAIL : MAY_FAIL;
    }
}

void forecast_reload(model *self, const step *asked, forecast *out) {
    if (asked->who == ANN)
        merge(self, *step_option(asked, "force"), out);
    else
        out->allowed = MUST_FAIL;
}

void model_forecast_start(model *self, forecast *out) {
    model_forecast_same(&self->world.now, out);
    merge(self, false, out);
}

void model_forecast_copy(const model *self, forecast *out) {
    model_forecast_same(&self->copy, out);
    out->may_add_layer = lacks_top_layer(&self->copy, &self->known);
}
