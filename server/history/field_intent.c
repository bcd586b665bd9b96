/* The part of intent.h that makes objects and sets their fields. Both are tried on a copy, where the fields can be
 * judged together. */
#include "history/intent.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "base/text.h"
#include "compose/bake.h"
#include "history/derivation.h"
#include "history/drape.h"
#include "history/effect.h"
#include "history/tile_margins.h"
#include "mission/mission_defaults.h"
#include "mission/object_check.h"
#include "mission/point_edit.h"
#include "mission/stamp_fields.h"

#include <stdio.h>
#include <string.h>

typedef struct trial {
    world *real;
    mission *scratch;
    object *target, *ground;
    bool has_new_file, has_other_file, has_new_generator, has_new_holes, has_new_margin;
    uint64_t new_options; /* a bit for each reading option that is set, by its place in the class */
    edit_draft *out;
    fault *why;
    material_table materials;
    deriver defaults;
} trial;

/* What the mission reader would take as a field's name, with or without an index. */
static bool is_field_name(const char *key) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    const char *rest = key + strspn(key, letters);
    if (rest == key || (*key >= '0' && *key <= '9')) return false;
    return !*rest || (rest[0] == '[' && rest[1] != ']' && strcmp(rest + 1 + strspn(rest + 1, letters), "]") == 0);
}

static status check_key(const object *target, const char *key, fault *why) {
    if (schema_find_field(target->kind, key) || object_find_field(target, key)) return STATUS_OK;
    const char *suggestion = object_check_is_games(key) ? NULL : schema_suggest_field(target->kind, key);
    if (suggestion) {
        return FAIL(why, STATUS_NOT_FOUND, "%s has no field %s; did you mean %s? " GAME_FIELD_HINT,
                    object_get_label(target).text, key, suggestion);
    }
    if (is_field_name(key)) return STATUS_OK;
    return FAIL(why, STATUS_INVALID, "\"%s\" cannot name a field; use letters, digits and '_'", key);
}

static status set_one(trial *self, const char *key, field_state given) {
    TRY(check_key(self->target, key, self->why));
    const field_spec *known = schema_find_field(self->target->kind, key);
    if (known && text_same(key, "historyMegabytes")) self->out->needs_admin = "setting historyMegabytes needs an admin";
    if (!*self->out->story.what)
        edit_draft_describe(self->out, "set %.60s.%s", object_get_label(self->target).text, known ? known->name : key);
    if (known && known->is_reading_option)
        self->new_options |= UINT64_C(1) << (known - schema_class(self->target->kind)->fields);
    if (known && known->author != GIVEN_ANYWHERE)
        return FAIL(self->why, STATUS_INVALID, "%s.%s %s", object_get_label(self->target).text, known->name,
                    known->author == GIVEN_IN_FILES ? "belongs in a mission file, and cannot be set"
                                                    : "is worked out by the server, and cannot be set");
    if (known && !*given.text) { /* back to its default */
        while (object_find_field(self->target, key)) object_remove_field(self->target, key);
        return STATUS_OK;
    }
    TRY(object_check_field(self->target, key, given.text, self->why));
    bool is_file = known && text_same(key, stamp_field_name(self->target, "file"));
    self->has_other_file |= is_file && strcmp(object_text(self->target, key), given.text) != 0;
    object_field *field = object_set_field(self->target, key, given.text);
    if (known && known->type == FIELD_PATH) {
        if (!asset_hash_is_set(&given.asset)) {
            return FAIL(self->why, STATUS_INVALID, "%s.%s comes without its file; upload it first",
                        object_get_label(self->target).text, key);
        }
        field->asset = given.asset;
    }
    if (text_same(key, "rotation")) stamp_apply_rotation(self->target);
    self->has_new_file |= is_file;
    self->has_new_generator |= text_same(key, "generator");
    self->has_new_margin |= text_same(key, "margin");
    self->has_new_holes |= text_same(key, "emptySquares");
    return material_check_names(&self->materials, self->target, key, self->why);
}

static status set_point(trial *self, const char *key, const char *value) {
    SCOPED(buffer) whole = {0};
    TRY(point_edit_apply(self->target, key, value, &whole, self->why));
    return set_one(self, point_edit_find_field(self->target->kind, key)->name,
                   (field_state){.text = buffer_text(&whole)});
}

/* They come with their file, and go with it. */
static status settle_reading_options(trial *self, const char *file) {
    const class_spec *kind = schema_class(self->target->kind);
    for (size_t i = 0; i < kind->field_count; i++) {
        if (!kind->fields[i].is_reading_option) continue;
        bool is_new = self->new_options >> i & 1;
        if (self->has_other_file && !is_new) object_remove_field(self->target, kind->fields[i].name);
        if (is_new && !self->has_new_file && *object_text(self->target, file))
            return FAIL(self->why, STATUS_INVALID, "%s acts while a file is read; set %s= again along with it",
                        kind->fields[i].name, file);
    }
    return STATUS_OK;
}

/* A new source takes the place of the old one, of either kind. */
static status settle_source(trial *self) {
    if (self->has_new_file && !self->has_new_generator) object_remove_field(self->target, "generator");
    if (self->has_new_generator && !self->has_new_file) object_remove_field(self->target, "file");
    return object_check(self->target, self->why);
}

static status finish_stamp(trial *self) {
    object *target = self->target;
    const char *file = stamp_field_name(target, "file");
    if (self->has_other_file && !self->has_new_margin && target->kind == CLASS_TERRAIN_STAMP)
        object_remove_field(target, "margin"); /* another tile has other neighbours */
    TRY(settle_source(self));
    TRY(settle_reading_options(self, file));
    if (self->has_new_holes && !self->has_new_file && target->kind == CLASS_TERRAIN_BLOCK)
        return FAIL(self->why, STATUS_INVALID, "emptySquares acts while a file is read; set %s= again along with it",
                    file);
    if (!bake_find_seed(target, &self->out->bake_seed)) return STATUS_OK;
    self->out->needs_baking = !bake_is_done(self->real->now.file, self->out->bake_seed);
    return STATUS_OK;
}

/* An edit leaves the spacing alone, since that changes the ground under every other fine file too. */
static status note_lost_detail(const trial *self) {
    const asset_hash *hash = self->target->kind == CLASS_TERRAIN_STAMP ? object_asset(self->target, "file") : NULL;
    if (!self->has_new_file || !hash) return STATUS_OK;
    SCOPED(buffer) storage = {0};
    raster_description source = {.crs = ""};
    TRY(raster_describe(self->real->now.file, hash, &storage, &source, self->why));
    double apart_m = MAX(MIN(source.spacing_x_m, source.spacing_y_m),
                         object_value(self->target, "size").numbers[0] / (source.info.width - 1));
    if (page_level_keeping(apart_m) < layer_stack_finest_level(self->real->now.stack))
        buffer_print(&self->out->notes, "the samples of %s are %.4g m apart; `set Ground.spacing %g` shows them all\n",
                     object_get_label(self->target).text, apart_m, page_spacing_m(page_level_keeping(apart_m)));
    return STATUS_OK;
}

static status set_all(trial *self, wire_reader *in) {
    for (int count = 0; in->failed || wire_has_more(in); count++) {
        const char *key = wire_read_text(in, NAME_MAX_BYTES);
        field_state given = field_state_read(in);
        if (in->failed || !given.text)
            return FAIL(self->why, STATUS_MALFORMED, "a name or a value is too long, or is not UTF-8");
        if (count == SET_MAX_FIELDS) return FAIL(self->why, STATUS_LIMIT, "one edit may set %d fields", SET_MAX_FIELDS);
        TRY(point_edit_find_field(self->target->kind, key) ? set_point(self, key, given.text)
                                                           : set_one(self, key, given));
    }
    if (object_is_stamp(self->target) || self->target->kind == CLASS_TERRAIN_PHOTO) TRY(finish_stamp(self));
    if (self->target->kind == CLASS_TERRAIN_SCATTER) TRY(settle_source(self));
    TRY(object_check(self->target, self->why));
    const object *before = mission_get(self->real->now.objects, self->target->id);
    TRY(drape_object(self->real, self->target, before, &self->out->notes, self->why));
    TRY(derive_fields(&self->defaults, self->target, self->has_new_file || self->has_new_generator, self->why));
    return note_lost_detail(self);
}

/* A Torque block that comes without its scripts gets a stand-in for each material that the world lacks. */
static status add_block_materials(trial *self) {
    SCOPED(buffer) names = {0};
    TRY(derive_block_materials(self->real->now.file, self->target, &names, self->why));
    raster_name name;
    for (const char *rest = buffer_text(&names); self->has_new_file && raster_next_name(&rest, &name);) {
        if (!*name.text || material_table_find(&self->materials, name.text)) continue;
        object *added =
            derive_add_block_material(self->real->now.objects, &self->scratch->top,
                                      MAX(self->real->now.objects->last_id, self->scratch->last_id) + 1, name.text);
        TRY(derive_fields(&self->defaults, added, true, self->why));
        self->materials.by_id[(size_t)object_number(added, "splatId")] = (material_entry){added, NO_LIBRARY_CELL};
        effect_write_insertion(&self->out->effects, added,
                               (tree_place){mission_main_group(self->real->now.objects)->id, 0});
    }
    return STATUS_OK;
}

static trial begin_trial(world *real, edit_draft *out, fault *why) {
    trial self = {real, mission_create(), .out = out, .why = why};
    self.ground = mission_add_copy(&self.scratch->top, mission_first(real->now.objects, CLASS_TERRAIN));
    layer_stack_read_materials(real->now.stack, real->now.objects, &self.materials);
    self.defaults = deriver_begin(real->now.file, &self.materials, self.ground);
    self.defaults.live = real;
    return self;
}

static status end_trial(trial *self, status result) {
    if (result == STATUS_OK) result = add_block_materials(self);
    effect_write_differences(mission_get(self->real->now.objects, self->ground->id), self->ground, &self->out->effects);
    mission_destroy(self->scratch);
    return result;
}

status intent_set(world *self, uint32_t object_id, bytes fields, edit_draft *out, fault *why) {
    const object *original = mission_get(self->now.objects, object_id);
    if (!original) return FAIL(why, STATUS_NOT_FOUND, "there is no object #%u", object_id);
    trial tried = begin_trial(self, out, why);
    tried.target = original->id == tried.ground->id ? tried.ground : mission_add_copy(&tried.scratch->top, original);
    wire_reader in = wire_open(fields);
    status result = set_all(&tried, &in);
    if (result == STATUS_OK) result = stamp_check_place(tried.target, original, original->parent, why);
    if (result == STATUS_OK && tried.has_new_file)
        tile_margins_give(self->now.file, self->now.objects, original->parent, tried.target);
    if (tried.target != tried.ground) effect_write_differences(original, tried.target, &out->effects);
    return end_trial(&tried, result);
}

status intent_check_new_names(const mission *objects, const char *class_name, const char *name, fault *why) {
    const char *suggestion =
        schema_find_class(class_name) || object_check_is_games(class_name) ? NULL : schema_suggest_class(class_name);
    if (suggestion)
        return FAIL(why, STATUS_NOT_FOUND, "there is no class %s; did you mean %s? " GAME_CLASS_HINT, class_name,
                    suggestion);
    if (!is_field_name(class_name) || strchr(class_name, '[')) {
        return FAIL(why, STATUS_INVALID, "\"%s\" cannot name a class; use letters, digits and '_'", class_name);
    }
    if (name[0] == '#' || strchr(name, '=')) {
        return FAIL(why, STATUS_INVALID, "\"%s\" cannot name an object: a name has no '=', and no '#' in front", name);
    }
    object_label shown;
    snprintf(shown.text, sizeof shown.text, "%s", name);
    text_make_printable(shown.text);
    if (strcmp(shown.text, name) != 0)
        return FAIL(why, STATUS_INVALID, "\"%s\" cannot name an object: a name has no control characters", shown.text);
    if (mission_find(objects, name))
        return FAIL(why, STATUS_INVALID, "there is an object named %s already; choose another name", name);
    if (objects->by_id.count + 1 < MISSION_MAX_OBJECTS && objects->last_id < UINT32_MAX - 2) return STATUS_OK;
    return FAIL(why, STATUS_LIMIT, "a world may have %d objects", MISSION_MAX_OBJECTS);
}

tree_place intent_place_for(mission *objects, const object *added) {
    const object *held = added;
    while (held && !object_is_layer(held)) held = mission_next_within(added, held);
    const object *top = held ? mission_top_layer(objects) : NULL;
    if (!top) return (tree_place){mission_main_group(objects)->id, 0};
    return top->kind == CLASS_BRUSH_LAYER ? (tree_place){top->parent->id, top->id} : tree_place_of(top);
}

status intent_new(world *self, const char *class_name, const char *name, bytes fields, edit_draft *out, fault *why) {
    wire_reader in = wire_open(fields);
    TRY(intent_check_new_names(self->now.objects, class_name, name, why));
    edit_draft_describe(out, "new %.60s %s", class_name, name);
    trial tried = begin_trial(self, out, why);
    tried.target = mission_add(tried.scratch, &tried.scratch->top, self->now.objects->last_id + 1, class_name, name);
    status result = set_all(&tried, &in);
    if (result == STATUS_OK && tried.has_new_file)
        tile_margins_give(self->now.file, self->now.objects, NULL, tried.target);
    effect_write_insertion(&out->effects, tried.target, intent_place_for(self->now.objects, tried.target));
    return end_trial(&tried, result);
}
