/* The part of source_reading.h that reads a mission with all that it names. */
#include "startup/source_reading.h"

#include "base/log.h"
#include "base/numbers.h"
#include "base/signals.h"
#include "base/text.h"
#include "compose/bake.h"
#include "compose/stamp.h"
#include "mission/mis_reader.h"
#include "mission/mission_defaults.h"
#include "mission/stamp_fields.h"
#include "startup/legacy_ground.h"
#include "startup/torque_game.h"

#include <math.h>

enum { TORQUE_MAX_AZIMUTH = 359 };

static void warn_at(source_reading *self, text_place place, fault *warning) {
    if (place.line) mis_locate_fault(warning, self->name, place);
    source_draft_note(self->draft, "%s", warning->text);
}

static status locate(const source_reading *self, text_place place, status result) {
    if (result != STATUS_OK && place.line) mis_locate_fault(self->why, self->name, place);
    return result;
}

/* Atlas's own files hold meshes and baked tiles in formats that were never published. */
static bool warn_of_atlas_file(source_reading *self, const object *holder, const object_field *field) {
    static const char *const suffixes[] = {".chu", ".tqt", ".atlas"};
    bool is_binary = text_same(field->key, "atlasFile");
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++)
        is_binary |= text_has_suffix(field->text, suffixes[i]);
    if (!object_is_atlas(holder) || !is_binary) return false;
    fault warning;
    fault_write(&warning, "%s.%s names %.200s, one of Atlas's binary files, which Terrane cannot read; give %s",
                object_get_label(holder).text, field->key, field->text,
                text_same(field->key, "tqtFile")
                    ? "tqtFile the index image that it was made from"
                    : "chunkFile the heightmap that it was made from, with size and heightRange");
    warn_at(self, field->place, &warning);
    return true;
}

/* A texture that cannot be had is no failure. One line names all of an object's, and no path is named twice. */
static status import_files(source_reading *self, object *holder) {
    SCOPED(buffer) missing = {0};
    const object_field *heights = holder->kind == CLASS_TERRAIN_STAMP ? object_find_field(holder, "file") : NULL;
    status result = STATUS_OK;
    if (heights && *heights->text) /* first, since masks are placed on them */
        result = locate(self, heights->place, source_import_field(self, holder, "file", NULL));
    for (size_t i = 0; i < holder->fields.count && result == STATUS_OK; i++) {
        const object_field *field = &holder->fields.items[i];
        if (field == heights) continue;
        const field_spec *known = schema_find_field(holder->kind, field->key);
        if (!known || !schema_names_file(known) || !*field->text || field != object_find_field(holder, field->key))
            continue;
        if (warn_of_atlas_file(self, holder, field) || known->type != FIELD_PATH) continue;
        if (schema_is_texture(known) && map_get(&self->missing, text_hash(field->text))) continue;
        result = source_import_field(self, holder, field->key, NULL);
        if (result != STATUS_OK && result != STATUS_STOPPED && schema_is_texture(known)) {
            map_put(&self->missing, text_hash(field->text), self);
            buffer_print(&missing, "%s%s", missing.size ? ", " : "",
                         result == STATUS_NOT_FOUND ? field->text : self->why->text);
            result = STATUS_OK;
        }
        locate(self, field->place, result);
    }
    if (missing.size) {
        fault warning;
        fault_write(&warning, "%s gets a generated stand-in for what is missing: %s", object_get_label(holder).text,
                    buffer_text(&missing));
        warn_at(self, holder->place, &warning);
    }
    return result;
}

static status bake(source_reading *self, const object *described) {
    uint32_t seed;
    if (!bake_find_seed(described, &seed) || bake_is_done(self->file, seed)) return STATUS_OK;
    if (signals_stop_requested()) return FAIL(self->why, STATUS_STOPPED, "stopped");
    log_line(LOG_INFO, "eroding %s", object_get_label(described).text);
    return bake_run(self->file, seed, self->why);
}

static bool lies_on_samples(const source_reading *self, const object *block) {
    field_value corner = object_value(block, "position");
    double square_m = object_number(block, "squareSize"), spacing_m = page_spacing_m(page_level_keeping(square_m));
    if (object_find_field(self->defaults.ground, "spacing"))
        spacing_m = object_number(self->defaults.ground, "spacing");
    return fmod(square_m, spacing_m) == 0 && fmod(corner.numbers[0], spacing_m) == 0 &&
           fmod(corner.numbers[1], spacing_m) == 0;
}

static void remark_on_block(source_reading *self, const object *block) {
    field_value corner = object_value(block, "position");
    fault warning;
    if (stamp_asks_for_tilt(block)) {
        fault_write(&warning, "%s is tilted by its rotation, which ground cannot be; it stays level",
                    object_get_label(block).text);
        warn_at(self, block->place, &warning);
    }
    if (!object_asset(block, "terrainFile")) {
        if (*object_text(block, "terrainAsset")) return; /* which version 1.0 ignored */
        fault_write(&warning, "%s has no terrainFile, and so no ground; name its .ter there",
                    object_get_label(block).text);
        warn_at(self, block->place, &warning);
    } else if (!lies_on_samples(self, block)) {
        log_line(LOG_INFO, "%s is resampled: its samples, %s m apart from %g, %g, do not fall on those of the ground",
                 object_get_label(block).text, object_text(block, "squareSize"), corner.numbers[0], corner.numbers[1]);
    }
}

static status complete(source_reading *self, object *each) {
    TRY(import_files(self, each));
    TRY(locate(self, each->place, bake(self, each)));
    TRY(locate(self, each->place, derive_fields(&self->defaults, each, true, self->why)));
    if (each->kind == CLASS_BRUSH_LAYER)
        TRY(stroke_asset_add_planes(self->file, object_asset(each, "strokes"), each, self->why));
    if (each->kind == CLASS_TERRAIN_BLOCK) remark_on_block(self, each);
    return object_is_stamp(each) ? locate(self, each->place, stamp_check_place(each, each, each->parent, self->why))
                                 : STATUS_OK;
}

static void check_material_names(source_reading *self, const mission *objects) {
    material_table materials;
    material_table_read(objects, &materials);
    for (const object *each = mission_next(&objects->top); each; each = mission_next(each)) {
        for (size_t i = 0; i < each->fields.count; i++) {
            fault warning;
            if (material_check_names(&materials, each, each->fields.items[i].key, &warning) != STATUS_OK)
                warn_at(self, each->fields.items[i].place, &warning);
        }
    }
}

static status add_from_game(torque_game *game, object *each) {
    source_reading *self = game->reading;
    if (each->kind == CLASS_SKY || each->kind == CLASS_SKY_BOX) torque_game_add_sky_faces(game, each);
    if (each->kind == CLASS_TERRAIN_MATERIAL) torque_game_add_images(game, each);
    if (each->kind != CLASS_TERRAIN_BLOCK) return STATUS_OK;
    TRY(locate(self, each->place, torque_game_add_terrain(game, each)));
    TRY(import_files(self, each));
    return torque_game_add_materials(game, each);
}

/* Torque's materials come before the defaults, which then need add none. */
static status add_from_scripts(source_reading *self, mission *objects) {
    torque_game game = torque_game_begin(self);
    status result = STATUS_OK;
    for (object *each = mission_next(&objects->top); each && result == STATUS_OK; each = mission_next(each)) {
        if (object_is_active(each)) result = add_from_game(&game, each);
    }
    torque_game_end(&game);
    return result;
}

/* Torque clamps an azimuth where Terrane goes round, so a level with none of Terrane's classes gets Torque's sun. */
static void clamp_azimuths(source_reading *self, mission *objects) {
    for (const object *each = mission_next(&objects->top); each; each = mission_next(each)) {
        if (schema_class(each->kind)->is_terrane_only) return;
    }
    for (object *each = mission_next(&objects->top); each; each = mission_next(each)) {
        if (each->kind != CLASS_SUN && each->kind != CLASS_SCATTER_SKY) continue;
        double given = object_number(each, "azimuth"), clamped = clamp(given, 0, TORQUE_MAX_AZIMUTH);
        if (given >= 0 && given <= 360) continue;
        log_line(LOG_INFO, "%s: %s.azimuth is %g, which Torque takes as %g", self->name, object_get_label(each).text,
                 given, clamped);
        object_set_numbers(each, "azimuth", &clamped, 1);
    }
}

static void take_warning(void *context, const char *text) {
    source_draft_note(context, "%s", text);
}

status source_read_mission(source_reading *self, bytes saved) {
    mis_source text = {self->name, saved, take_warning, self->draft, .earlier = legacy_ground_set_names_aside(self)};
    TRY(mis_read(&text, &self->draft->read.objects, self->why));
    mission *objects = self->draft->read.objects;
    clamp_azimuths(self, objects);
    TRY(add_from_scripts(self, objects));
    mission_add_defaults(objects);
    source_keep_map(self);
    for (object *each = mission_next(&objects->top); each; each = mission_next(each))
        deriver_honour_id(&self->defaults, each);
    for (object *each = mission_next(&objects->top); each; each = mission_next(each)) {
        if (each->kind != CLASS_FOREIGN && each->kind != CLASS_TERRAIN_PHOTO && object_is_active(each))
            TRY(complete(self, each));
    }
    /* Last, so that the heights choose the world's map, and are not resampled onto a photograph's. */
    for (object *each = mission_next(&objects->top); each; each = mission_next(each)) {
        if (each->kind == CLASS_TERRAIN_PHOTO && object_is_active(each)) TRY(complete(self, each));
    }
    check_material_names(self, objects);
    return STATUS_OK;
}
