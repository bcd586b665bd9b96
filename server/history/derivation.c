#include "history/derivation.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/path.h"
#include "base/text.h"
#include "compose/raster.h"
#include "history/material_ids.h"
#include "history/plant_ids.h"
#include "mission/object_check.h"
#include "mission/scatter_fields.h"
#include "mission/stamp_fields.h"
#include "store/asset_store.h"
#include "terrain/asset_format.h"
#include "terrain/raster_extent.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static void derive_text(object *placed, const char *key, const char *text) {
    if (!object_find_field(placed, key)) object_set_field(placed, key, text)->derived = true;
}

static status derive_numbers(object *placed, const char *key, const double *numbers, size_t count, fault *why) {
    if (object_find_field(placed, key)) return STATUS_OK;
    double tidy[FIELD_MAX_NUMBERS];
    for (size_t i = 0; i < count; i++) tidy[i] = round(numbers[i] * 1e6) / 1e6;
    object_field *field = object_set_numbers(placed, key, tidy, count);
    field->derived = true;
    if (object_check_field(placed, key, field->text, why) == STATUS_OK) return STATUS_OK;
    fault_prefix(why, "by its file, ");
    return STATUS_INVALID;
}

static void derive_from_generator(object *placed) {
    static const struct {
        const char *feature_size, *height_range;
    } own[GENERATOR_ERODED + 1] = {
        [GENERATOR_DUNES] = {"160", "0 20"},
        [GENERATOR_CRATER] = {NULL, "-90 30"},
        [GENERATOR_DETAIL] = {"32", "-2 2"},
    };
    int kind = object_value(placed, "generator").choice;
    if (kind >= 0 && own[kind].feature_size) derive_text(placed, "featureSize", own[kind].feature_size);
    if (kind >= 0 && own[kind].height_range) derive_text(placed, "heightRange", own[kind].height_range);
}

static status place_on_map(object *placed, object *ground, const raster_description *source, fault *why) {
    if (!*object_text(ground, "crs")) object_set_field(ground, "crs", source->crs);
    if (strcmp(object_text(ground, "crs"), source->crs) != 0) {
        if (object_find_field(placed, "position")) return STATUS_OK;
        return FAIL(why, STATUS_INVALID, "the file of %s was read for another map than Ground.crs; set file= again",
                    object_get_label(placed).text);
    }
    if (!*object_text(ground, "geoOrigin")) {
        field_value at = object_value(placed, "position");
        object_set_numbers(ground, "geoOrigin",
                           (double[]){source->easting - at.numbers[0], source->northing - at.numbers[1]}, 2);
    }
    field_value origin = object_value(ground, "geoOrigin");
    const double position[] = {source->easting - origin.numbers[0], source->northing - origin.numbers[1], 0};
    if (!object_find_field(placed, "position") && !page_place_is_in_world(position[0], position[1]))
        return FAIL(why, STATUS_INVALID,
                    "%s lies %.0f km from the world's origin, which is outside the world; check that it shows this "
                    "place, and that it names the right projection",
                    object_text(placed, "file"), hypot(position[0], position[1]) / 1000);
    return derive_numbers(placed, "position", position, 3, why);
}

static status derive_from_raster(object *placed, const raster_description *source, fault *why) {
    const raster_info *info = &source->info;
    const double size[] = {(info->width - 1) * source->spacing_x_m, (info->height - 1) * source->spacing_y_m};
    TRY(derive_numbers(placed, "size", size, 2, why));
    bool is_own = placed->kind == CLASS_TERRAIN_STAMP;
    if (is_own && info->bits > 0 && info->bits <= 8) derive_text(placed, "deterrace", "1");
    if (source->range_low_m != source->range_high_m) {
        TRY(derive_numbers(placed, "heightRange", (double[]){source->range_low_m, source->range_high_m}, 2, why));
    }
    if (info->meaning == SAMPLES_ARE_EITHER && !raster_holds_fractions(info)) derive_text(placed, "heightRange", "0 1");
    if (is_own && *source->crs) derive_text(placed, "blend", "replace");
    return STATUS_OK;
}

static status derive_from_file(deriver *self, object *placed, bool has_new_source, fault *why) {
    const asset_hash *hash = object_asset(placed, stamp_field_name(placed, "file"));
    if (!hash) return STATUS_OK;
    SCOPED(buffer) storage = {0};
    raster_description source = {.crs = ""};
    TRY(raster_describe(self->file, hash, &storage, &source, why));
    if (placed->kind != CLASS_TERRAIN_BLOCK)
        TRY(derive_from_raster(placed, &source, why));
    else if (source.info.layout == LAYOUT_TORQUE_3)
        derive_text(placed, "squareSize", "8");
    bool needs_place = has_new_source || !object_find_field(placed, "position");
    if (placed->kind != CLASS_TERRAIN_STAMP || !*source.crs || !needs_place) return STATUS_OK;
    return place_on_map(placed, self->ground, &source, why);
}

/* A raster's place is that of its centre sample, and a photograph's is its very middle. */
static status derive_photo(deriver *self, object *photo, bool has_new_source, fault *why) {
    const asset_hash *hash = object_asset(photo, "file");
    if (!hash) return STATUS_OK;
    SCOPED(buffer) storage = {0};
    raster_description source = {.crs = ""};
    TRY(raster_describe(self->file, hash, &storage, &source, why));
    const double pixels[] = {source.info.width, source.info.height};
    object_set_numbers(photo, "pixels", pixels, 2)->derived = true;
    TRY(derive_numbers(photo, "size", (double[]){pixels[0] * source.spacing_x_m, pixels[1] * source.spacing_y_m}, 2,
                       why));
    if (!*source.crs || (!has_new_source && object_find_field(photo, "position"))) return STATUS_OK;
    if (source.info.width % 2 == 0) source.easting -= source.spacing_x_m / 2;
    if (source.info.height % 2 == 0) source.northing += source.spacing_y_m / 2;
    return place_on_map(photo, self->ground, &source, why);
}

static status derive_scatter(deriver *self, object *scatter, fault *why) {
    const asset_hash *hash = object_asset(scatter, "mask");
    if (!hash) return STATUS_OK;
    SCOPED(buffer) storage = {0};
    raster_description source = {.crs = ""};
    TRY(raster_describe(self->file, hash, &storage, &source, why));
    area box = raster_extent(&source);
    if (*source.crs && strcmp(source.crs, object_text(self->ground, "crs")) == 0) {
        field_value origin = object_value(self->ground, "geoOrigin");
        double x = origin.numbers[0], y = origin.numbers[1];
        TRY(derive_numbers(scatter, "maskBox", (double[]){box.x0 - x, box.y0 - y, box.x1 - x, box.y1 - y}, 4, why));
    }
    if (scatter_find_mask_box(scatter, &box)) return STATUS_OK;
    return FAIL(why, STATUS_INVALID,
                "the mask of %s has no place; give the scatter an outline or a maskBox, or use a georeferenced mask in "
                "a world that lies on a map",
                object_get_label(scatter).text);
}

static int choose_id(const deriver *self) {
    if (self->live) return material_ids_choose(self->live, self->id_is_taken);
    for (int id = 1; id <= MATERIAL_MAX_ID; id++) {
        if (!self->id_is_taken[id] && !self->id_is_painted[id]) return id;
    }
    return 0;
}

static status take_id(deriver *self, const object *taker, buffer *ids, fault *why) {
    int id = choose_id(self);
    if (!id)
        return FAIL(why, STATUS_LIMIT,
                    "%s is one too many: a world may have %d materials, counting the cells of texture libraries",
                    object_get_label(taker).text, MATERIAL_MAX_ID);
    self->id_is_taken[id] = true;
    buffer_print(ids, "%s%d", ids->size ? " " : "", id);
    return STATUS_OK;
}

/* One id for each cell that the index image uses. It keeps as many as it can of those that it had. */
static status derive_library(deriver *self, object *placed, fault *why) {
    const asset_hash *hash = object_asset(placed, stamp_field_name(placed, "indexMap"));
    uint8_t had[LIBRARY_CELLS];
    size_t had_count = material_read_list(placed, "splatIds", MATERIAL_MAX_ID, had);
    object_remove_field(placed, "splatIds");
    if (!hash) return STATUS_OK;
    SCOPED(buffer) storage = {0}, cells = {0}, ids = {0};
    raster_description source = {.names = ""};
    status result = raster_describe(self->file, hash, &storage, &source, why);
    raster_name cell;
    for (size_t i = 0; result == STATUS_OK && i < LIBRARY_CELLS && raster_next_name(&source.names, &cell); i++) {
        buffer_print(&cells, "%s%.2s", i ? " " : "", cell.text);
        if (i < had_count)
            buffer_print(&ids, "%s%d", i ? " " : "", had[i]);
        else
            result = take_id(self, placed, &ids, why);
    }
    text_make_printable(buffer_text(&cells));
    derive_text(placed, "libraryCells", buffer_text(&cells));
    derive_text(placed, "splatIds", buffer_text(&ids));
    return result;
}

static status derive_stamp(deriver *self, object *placed, bool has_new_source, fault *why) {
    if (placed->kind == CLASS_TERRAIN_STAMP) {
        if (object_value(placed, "blend").choice == BLEND_MULTIPLY) derive_text(placed, "heightRange", "0 1");
        derive_from_generator(placed);
    }
    TRY(derive_from_file(self, placed, has_new_source, why));
    return placed->kind == CLASS_TERRAIN_BLOCK ? STATUS_OK : derive_library(self, placed, why);
}

/* In "DirtySand" and "dirt_grass" the last word says what it is. NULL if no word does. */
static const char *guess_generator(const char *name) {
    static const char *const hints[][2] = {
        {"grass", "grass"},     {"moss", "grass"},     {"weed", "grass"},    {"veget", "grass"},   {"meadow", "grass"},
        {"rock", "rock"},       {"stone", "rock"},     {"cliff", "rock"},    {"volcan", "rock"},   {"granite", "rock"},
        {"dirt", "dirt"},       {"soil", "dirt"},      {"mud", "dirt"},      {"mulch", "dirt"},    {"earth", "dirt"},
        {"forest", "dirt"},     {"snow", "snow"},      {"glacier", "snow"},  {"sand", "sand"},     {"beach", "sand"},
        {"desert", "sand"},     {"gravel", "gravel"},  {"pebble", "gravel"}, {"rubble", "gravel"}, {"scree", "gravel"},
        {"asphalt", "asphalt"}, {"tarmac", "asphalt"}, {"track", "track"},   {"pave", "gravel"},   {"road", "gravel"}};
    SCOPED_MEMORY char *lower = memory_copy_text(name);
    for (char *letter = lower; *letter; letter++) *letter = (char)tolower((unsigned char)*letter);
    const char *last = NULL, *guess = NULL;
    for (size_t i = 0; i < COUNT_OF(hints); i++) {
        const char *found = strstr(lower, hints[i][0]);
        if (found && (!last || found > last)) last = found, guess = hints[i][1];
    }
    return guess;
}

static status describe_file(store *file, const asset_hash *hash, asset_kind kind, asset_description *out, fault *why) {
    int64_t asset;
    SCOPED(buffer) stored = {0};
    status result = asset_store_find(file, (bytes){hash->bytes, sizeof hash->bytes}, &asset, &stored, why);
    if (result == STATUS_OK && asset_description_read(buffer_bytes(&stored), out) && out->kind == kind) return result;
    if (result != STATUS_NOT_FOUND) TRY(result);
    return FAIL(why, STATUS_NOT_FOUND, "the world does not hold that %s; upload it first",
                kind == ASSET_MODEL ? "model" : "texture");
}

static status check_files(store *file, const object *holder, fault *why) {
    for (size_t i = 0; i < holder->fields.count; i++) {
        const object_field *field = &holder->fields.items[i];
        const field_spec *known = asset_hash_is_set(&field->asset) ? schema_find_field(holder->kind, field->key) : NULL;
        if (!known || (!schema_is_texture(known) && known->content != PATH_OF_MODEL)) continue;
        asset_kind kind = known->content == PATH_OF_MODEL ? ASSET_MODEL : ASSET_TEXTURE;
        TRY(describe_file(file, &field->asset, kind, &(asset_description){0}, why));
    }
    return STATUS_OK;
}

static status derive_material(deriver *self, object *material, fault *why) {
    if (!object_find_field(material, "splatId")) {
        SCOPED(buffer) id = {0};
        TRY(take_id(self, material, &id, why));
        derive_text(material, "splatId", buffer_text(&id));
    }
    if (material->kind != CLASS_TERRAIN_MATERIAL) return STATUS_OK;
    const char *names[] = {material->name, object_text(material, "internalName"), object_text(material, "diffuseMap")},
               *guess = NULL;
    for (size_t i = 0; i < COUNT_OF(names) && !guess; i++) guess = guess_generator(names[i]);
    if (guess) derive_text(material, "generator", guess);
    if (*object_text(material, "internalName")) derive_text(material, "diffuseSize", "500");
    const asset_hash *colors = object_asset(material, "diffuseMap");
    if (!colors) return STATUS_OK;
    asset_description texture = {0};
    TRY(describe_file(self->file, colors, ASSET_TEXTURE, &texture, why));
    double mean[3];
    for (int i = 0; i < 3; i++) mean[i] = round(texture.mean_rgb[i] / 0.255) / 1000;
    object_set_numbers(material, "meanColor", mean, 3)->derived = true;
    return STATUS_OK;
}

static status derive_sun(object *sun, fault *why) {
    field_value given = object_value(sun, "direction");
    const double *travel = given.numbers;
    if (travel[0] == 0 && travel[1] == 0 && travel[2] == 0) return STATUS_OK;
    TRY(derive_numbers(sun, "azimuth", &(double){atan2(-travel[0], -travel[1]) / RADIANS_PER_DEGREE}, 1, why));
    return derive_numbers(sun, "elevation",
                          &(double){atan2(-travel[2], hypot(travel[0], travel[1])) / RADIANS_PER_DEGREE}, 1, why);
}

static void derive_water(object *block) {
    field_value middle = object_value(block, "position"), size = object_value(block, "scale");
    for (int axis = 0; object_find_field(block, "surfaceTexture") && axis < 3; axis++)
        middle.numbers[axis] += size.numbers[axis] / (axis < 2 ? 2 : 1);
    object_set_numbers(block, "surface", middle.numbers, 3)->derived = true;
}

deriver deriver_begin(store *file, const material_table *materials, object *ground) {
    deriver self = {file, .ground = ground};
    for (size_t id = 0; id <= MATERIAL_MAX_ID; id++) {
        self.id_is_taken[id] = materials->by_id[id].source != NULL;
        self.id_is_painted[id] = materials->is_painted[id];
    }
    return self;
}

void deriver_honour_id(deriver *self, object *material) {
    if (material->kind == CLASS_TERRAIN_SCATTER) plant_ids_adopt(material, false);
    object_field *given = object_is_material(material) ? object_find_field(material, "splatId") : NULL;
    size_t id = given ? (size_t)object_number(material, "splatId") : 0;
    if (!given) return;
    while (object_find_field(material, "splatId")) object_remove_field(material, "splatId");
    if (!id || self->id_is_taken[id] || self->id_is_painted[id]) return;
    self->id_is_taken[id] = true;
    object_set_numbers(material, "splatId", &(double){(double)id}, 1)->derived = true;
}

status derive_fields(deriver *self, object *target, bool has_new_source, fault *why) {
    for (size_t i = target->fields.count; i-- > 0;) {
        const object_field *field = &target->fields.items[i];
        bool stays = strcmp(field->key, "plantId") == 0 || strncmp(field->key, "splatId", 7) == 0 ||
                     target->kind == CLASS_BRUSH_LAYER || (!has_new_source && strcmp(field->key, "position") == 0);
        if (field->derived && !stays) object_remove_field(target, field->key);
    }
    TRY(check_files(self->file, target, why));
    if (object_is_stamp(target)) return derive_stamp(self, target, has_new_source, why);
    if (target->kind == CLASS_TERRAIN_PHOTO) return derive_photo(self, target, has_new_source, why);
    if (target->kind == CLASS_TERRAIN_SCATTER) return derive_scatter(self, target, why);
    if (object_is_material(target)) return derive_material(self, target, why);
    if (target->kind == CLASS_WATER_BLOCK) derive_water(target);
    return target->kind == CLASS_SUN ? derive_sun(target, why) : STATUS_OK;
}

status derive_block_materials(store *file, const object *block, buffer *names, fault *why) {
    const asset_hash *hash = block->kind == CLASS_TERRAIN_BLOCK ? object_asset(block, "terrainFile") : NULL;
    SCOPED(buffer) storage = {0};
    raster_description source = {.names = ""};
    if (hash) TRY(raster_describe(file, hash, &storage, &source, why));
    buffer_print(names, "%s", source.names);
    return STATUS_OK;
}

object *derive_add_block_material(const mission *objects, object *parent, uint32_t id, const char *name) {
    SCOPED_MEMORY char *own = path_stem(name); /* version 3 names its materials by their textures' paths */
    bool is_free = strlen(own) <= NAME_MAX_BYTES && *own != '#' && !mission_find(objects, own) &&
                   !mission_find(parent->owner, own);
    object *material = mission_add(parent->owner, parent, id, "TerrainMaterial", is_free ? own : "");
    object_set_field(material, "internalName", name);
    return material;
}
