#include "generator.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MIN_STEPS = 8, MAX_STEPS = 32 };

/* One step in the making. Each draw is a statement of its own, since C leaves the order of arguments open. */
typedef struct draft {
    generator *maker;
    const model *world;
    actor who;
    char command[sizeof(script_line) - 16];
} draft;

/* SplitMix64, by Steele, Lea and Flood. */
static int below(generator *self, int limit) {
    uint64_t mixed = self->state += 0x9e3779b97f4a7c15u;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9u;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebu;
    return (int)((mixed ^ mixed >> 31) % (uint64_t)limit);
}

static int between(draft *self, int low, int high) {
    return low + below(self->maker, high - low + 1);
}

static bool one_in(draft *self, int count) {
    return below(self->maker, count) == 0;
}

__attribute__((format(printf, 2, 3))) static void say(draft *self, const char *format, ...) {
    size_t length = strlen(self->command);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->command + length, sizeof self->command - length, format, arguments);
    va_end(arguments);
}

static void plan(draft *self, actor who, const char *command) {
    script *planned = &self->maker->planned;
    snprintf(planned->lines[planned->count++].text, sizeof(script_line), "%s: %s", actor_names[who], command);
}

static item_set of_kind(const draft *self, item_kind kind) {
    return self->world->known.of_kind[kind];
}

static const scene *scene_at_hand(const draft *self) {
    return self->who == MISSION_FILE ? &self->world->file : &self->world->world.now;
}

static item_set at_hand(const draft *self) {
    return scene_at_hand(self)->present & ~(self->who == MISSION_FILE ? self->world->commented_out : 0);
}

/* The newest is the likeliest, so that people meet on it. With none to choose from, it is the mission's group. */
static int choose(draft *self, item_set among) {
    int items[64] = {0}, count = 0;
    FOR_EACH_BIT (i, among) items[count++] = i;
    return !count ? 0 : items[one_in(self, 3) ? count - 1 : between(self, 0, count - 1)];
}

static void say_name(draft *self, const char *lead, int index) {
    const catalogue *known = &self->world->known;
    const char *name = scene_name(scene_at_hand(self), index);
    if (HAS(at_hand(self), index) && scene_find(scene_at_hand(self), known, at_hand(self), name) != index)
        say(self, "%s#%u", lead, known->ids[index]);
    else
        say(self, "%s%s", lead, name);
}

static void say_any(draft *self, const char *lead, item_set among) {
    say_name(self, lead, choose(self, among & at_hand(self)));
}

static void say_new_name(draft *self, const char *stem) {
    say(self, " %s%d", stem, ++self->maker->names_made);
}

static item_set movable(const draft *self) {
    return (of_kind(self, KIND_GROUP) & ~BIT(0)) | of_kind(self, KIND_STAMP) | of_kind(self, KIND_LAYER) |
           of_kind(self, KIND_MATERIAL) | of_kind(self, KIND_WATER);
}

/* No sample and no cell's middle lies on the rim of these radii. */
static void begin_dab(draft *self, const char *tool) {
    say(self, "%s %d", tool, between(self, 4, 11));
    say(self, " %d", between(self, 6, 9));
    say(self, " %d.2", between(self, 1, 3));
}

static void end_dab(draft *self) {
    say(self, " hardness=1");
    if (one_in(self, 3)) say_any(self, " layer=", of_kind(self, KIND_LAYER));
}

static void raise_ground(draft *self) {
    begin_dab(self, one_in(self, 4) ? "lower" : "raise");
    say(self, " %d", between(self, 1, 9));
    end_dab(self);
}

static void flatten(draft *self) {
    begin_dab(self, "flatten");
    say(self, " %d", between(self, -5, 9));
    end_dab(self);
}

static void paint(draft *self) {
    begin_dab(self, "paint");
    if (one_in(self, 8))
        say(self, " automatic");
    else
        say_any(self, " ", of_kind(self, KIND_MATERIAL));
    end_dab(self);
}

static void tint(draft *self) {
    begin_dab(self, "tint");
    for (int i = 0; i < 3; i++) say(self, " %d", between(self, 0, 1));
    end_dab(self);
}

static void cut_or_fill(draft *self) {
    begin_dab(self, one_in(self, 3) ? "fill" : "hole");
    end_dab(self);
}

static void erase(draft *self) {
    begin_dab(self, "erase");
    end_dab(self);
}

static void stroke(draft *self) {
    say(self, "stroke %s", self->world->is_in_stroke[self->who] ? "end" : "begin");
}

/* A stamp's edges lie half way between samples, and so does the water between heights. */
static void say_field(draft *self, item_kind kind, item_field field) {
    say(self, " %s=", field_names[field]);
    if (field == AT_POSITION && kind == KIND_WATER) {
        say(self, "\"0 0 %d.5\"", between(self, -3, 6));
    } else if (field == AT_POSITION) {
        say(self, "\"%d.5", between(self, 4, 11));
        say(self, " %d.5", between(self, 5, 9));
        say(self, " %d\"", between(self, -4, 9));
    } else if (field == AT_SIZE) {
        say(self, "\"%d", 2 * between(self, 2, 4));
        say(self, " %d\"", 2 * between(self, 2, 4));
    } else if (field == AT_BLEND) {
        say(self, one_in(self, 3) ? "add" : "replace");
    } else if (field == AT_MATERIAL) {
        say_any(self, "", of_kind(self, KIND_MATERIAL));
    } else if (field == AT_COLOR) {
        say(self, "\"0.%d 1 1\"", between(self, 1, 4));
    } else {
        say(self, "%d", between(self, 0, field == AT_ENABLED ? 1 : 3));
    }
}

static void set_field(draft *self) {
    static const item_field fields[KIND_COUNT][5] = {
        [KIND_TERRAIN] = {AT_BASE_HEIGHT, AT_BASE_HEIGHT, AT_BASE_HEIGHT, AT_BASE_HEIGHT, AT_NOTE},
        [KIND_GROUP] = {AT_NOTE, AT_NOTE, AT_NOTE, AT_NOTE, AT_NOTE},
        [KIND_STAMP] = {AT_POSITION, AT_SIZE, AT_BLEND, AT_ENABLED, AT_MATERIAL},
        [KIND_LAYER] = {AT_ENABLED, AT_ENABLED, AT_ENABLED, AT_NOTE, AT_NOTE},
        [KIND_MATERIAL] = {AT_COLOR, AT_COLOR, AT_COLOR, AT_COLOR, AT_NOTE},
        [KIND_WATER] = {AT_POSITION, AT_POSITION, AT_POSITION, AT_POSITION, AT_NOTE}};
    int target = choose(self, (movable(self) | of_kind(self, KIND_TERRAIN)) & at_hand(self));
    item_kind kind = catalogue_kind(&self->world->known, target);
    item_field first = fields[kind][between(self, 0, 4)], second = fields[kind][between(self, 0, 4)];
    say_name(self, "set ", target);
    say_field(self, kind, first);
    if (second != first && one_in(self, 3)) say_field(self, kind, second);
}

static void new_stamp(draft *self) {
    say(self, "new TerrainStamp");
    say_new_name(self, "Stamp");
    say(self, " generator=flat");
    say_field(self, KIND_STAMP, AT_POSITION);
    say_field(self, KIND_STAMP, AT_SIZE);
    say_field(self, KIND_STAMP, AT_BLEND);
    if (one_in(self, 3)) say_field(self, KIND_STAMP, AT_MATERIAL);
}

static void new_layer(draft *self) {
    say(self, "new BrushLayer");
    say_new_name(self, "Layer");
}

static void new_material(draft *self) {
    say(self, "new TerrainMaterial");
    say_new_name(self, "Paint");
}

static void new_water(draft *self) {
    say(self, "new WaterPlane");
    say_new_name(self, "Sea");
    say_field(self, KIND_WATER, AT_POSITION);
}

static void duplicate(draft *self) {
    say_any(self, "duplicate ", of_kind(self, KIND_STAMP) | of_kind(self, KIND_MATERIAL));
    say_new_name(self, "Copy");
}

static void delete_any(draft *self) {
    say_any(self, "delete ", movable(self));
}

static void delete_layer(draft *self) {
    self->who = ANN;
    say_any(self, "delete ", of_kind(self, KIND_LAYER));
}

static void delete_material(draft *self) {
    say_any(self, "delete ", of_kind(self, KIND_MATERIAL));
}

static void move_any(draft *self) {
    say_any(self, "move ", movable(self));
    if (one_in(self, 3))
        say_any(self, " into ", of_kind(self, KIND_GROUP));
    else
        say_any(self, one_in(self, 2) ? " before " : " after ", movable(self));
}

static void bury_layer(draft *self) {
    say_any(self, "move ", of_kind(self, KIND_STAMP));
    say_any(self, " after ", of_kind(self, KIND_LAYER));
}

static void group(draft *self) {
    say(self, "group");
    say_new_name(self, "Group");
    int first = choose(self, movable(self) & at_hand(self));
    say_name(self, " ", first);
    if (one_in(self, 2)) say_any(self, " ", (movable(self) | BIT(0)) & ~BIT(first));
}

static void make_mistake(draft *self) {
    int which = between(self, 0, 4);
    if (which == 0) say(self, "set Hill enabled=0 blend=sideways");
    if (which == 1) new_stamp(self), say(self, " blend=sideways");
    if (which == 2) say(self, "group All Hill MissionGroup");
    if (which == 3) say(self, one_in(self, 2) ? "delete Ground" : "new BrushLayer Level");
    if (which == 4) self->who = CAT, say(self, one_in(self, 2) ? "reload" : "rollback bob 0");
}

/* Mostly one that can be taken back. NULL if there is none, or by chance. */
static const edit *choose_edit(draft *self, uint64_t authors, bool is_undo) {
    const saved_world *world = &self->world->world;
    edit_set among = 0;
    for (int i = 0; i < world->edit_count; i++) {
        if (HAS(authors, world->edits[i].author) && (world->edits[i].kind == EDIT_UNDO) == is_undo) among |= BIT(i);
    }
    among &= ~world->undone & ~world->rolled_back;
    return among && !one_in(self, 10) ? &world->edits[choose(self, among)] : NULL;
}

static void undo(draft *self) {
    const edit *chosen = choose_edit(self, BIT(PEOPLE) - 1, false);
    if (chosen) self->who = chosen->author;
    say(self, "undo");
}

static void redo(draft *self) {
    const edit *chosen = choose_edit(self, BIT(PEOPLE) - 1, true);
    if (chosen) self->who = chosen->author;
    if (chosen || one_in(self, 4))
        say(self, "redo");
    else
        undo(self);
}

static void undo_and_redo(draft *self) {
    undo(self);
    int count = between(self, 1, 3);
    for (int i = 1; i < 2 * count; i++) plan(self, self->who, i <= count ? "redo" : "undo");
}

static void roll_back(draft *self) {
    const edit *first = choose_edit(self, BIT(BOB) | BIT(CAT), false);
    self->who = ANN;
    say(self, "rollback %s %d", actor_names[first ? first->author : BOB], first ? (int)first->first_number - 1 : 0);
}

static void protect(draft *self) {
    self->who = ANN;
    if (self->world->world.area.exists && one_in(self, 2))
        say(self, "unprotect Home");
    else
        say(self, "protect Home 2 5 5 9%s", one_in(self, 2) ? " bob" : "");
}

static void reload(draft *self) {
    self->who = ANN;
    say(self, one_in(self, 3) ? "reload force=1" : "reload");
}

static void change_file(draft *self) {
    static void (*const changes[])(draft *) = {set_field, set_field, set_field, new_stamp, new_material};
    self->who = MISSION_FILE;
    changes[between(self, 0, 4)](self);
    /* Or it could pass for one that has left the file in the same save, under a new name. */
    if (strncmp(self->command, "new", 3) == 0) say(self, " game_note=new%d", self->maker->names_made);
    if (!one_in(self, 4)) plan(self, ANN, "reload");
}

static void comment_out_or_put_back(draft *self) {
    self->who = MISSION_FILE;
    if (self->world->commented_out && !one_in(self, 4))
        say_name(self, "put back ", choose(self, self->world->commented_out));
    else
        say_any(self, "comment out ", movable(self) & ~of_kind(self, KIND_GROUP));
    if (!one_in(self, 4)) plan(self, ANN, one_in(self, 3) ? "reload force=1" : "reload");
}

static void rename_in_file(draft *self) {
    self->who = MISSION_FILE;
    say_any(self, "rename ", movable(self));
    say_new_name(self, "Renamed");
    plan(self, ANN, "reload");
}

static void export_over_source(draft *self) {
    say(self, "export mission " SOURCE_NAME);
}

static void export_and_serve(draft *self) {
    say(self, "export mission " COPY_NAME);
    plan(self, OPERATOR, "serve " COPY_NAME);
}

static void restart(draft *self) {
    self->who = OPERATOR;
    say(self, one_in(self, 5) ? "check" : one_in(self, 2) ? "restart" : "kill");
}

static void back_up_or_restore(draft *self) {
    self->who = OPERATOR;
    if (!self->world->has_backup || one_in(self, 4))
        say(self, "backup");
    else
        say(self, one_in(self, 3) ? "kill and restore" : "restore");
}

/* Each sequence uses only some of these, so that they meet often: "Swarm testing", by Groce and others. Those that cost
 * the most come into the fewest. */
static const struct {
    void (*make)(draft *self);
    int weight, percent_of_sequences;
} KINDS[] = {
    {raise_ground, 4, 70},
    {flatten, 3, 40},
    {paint, 5, 70},
    {tint, 2, 30},
    {cut_or_fill, 2, 30},
    {erase, 2, 40},
    {stroke, 2, 30},
    {set_field, 3, 50},
    {new_stamp, 2, 40},
    {new_layer, 2, 40},
    {new_material, 2, 50},
    {new_water, 1, 15},
    {duplicate, 1, 15},
    {delete_any, 2, 40},
    {delete_layer, 1, 30},
    {delete_material, 1, 30},
    {move_any, 2, 30},
    {bury_layer, 1, 30},
    {group, 1, 25},
    {make_mistake, 1, 20},
    {undo, 6, 90},
    {redo, 3, 70},
    {undo_and_redo, 1, 40},
    {roll_back, 2, 40},
    {protect, 2, 25},
    {reload, 1, 20},
    {change_file, 2, 20},
    {comment_out_or_put_back, 3, 20},
    {rename_in_file, 1, 12},
    {export_over_source, 2, 12},
    {export_and_serve, 1, 4},
    {restart, 1, 25},
    {back_up_or_restore, 3, 12},
};

enum { KIND_ROWS = sizeof KINDS / sizeof *KINDS };
_Static_assert(sizeof KINDS / sizeof *KINDS <= GENERATOR_MAX_KINDS, "each row has a weight");

void generator_begin(generator *self, uint64_t seed) {
    *self = (generator){.state = seed};
    self->steps_left = MIN_STEPS + below(self, MAX_STEPS - MIN_STEPS + 1);
    for (int i = 0; i < KIND_ROWS; i++)
        self->weights[i] = below(self, 100) < KINDS[i].percent_of_sequences ? KINDS[i].weight : 0;
    self->weights[0] += !self->weights[0];
}

static void make_step(generator *self, const model *world) {
    int total = 0, kind = 0;
    for (int i = 0; i < KIND_ROWS; i++) total += self->weights[i];
    for (int left = below(self, total); left >= self->weights[kind]; kind++) left -= self->weights[kind];
    if (below(self, 2)) self->last_person = (actor)below(self, PEOPLE);
    draft made = {self, world, self->last_person, ""};
    KINDS[kind].make(&made);
    plan(&made, made.who, made.command);
    bool is_own_step = KINDS[kind].make == undo || KINDS[kind].make == redo || KINDS[kind].make == undo_and_redo;
    if (is_own_step && world->is_in_stroke[made.who]) plan(&made, made.who, "stroke end");
}

bool generator_next(generator *self, const model *world, script_line *out) {
    if (self->steps_left-- <= 0 && !self->planned.count) return false;
    if (!self->planned.count) make_step(self, world);
    *out = self->planned.lines[--self->planned.count];
    return true;
}
