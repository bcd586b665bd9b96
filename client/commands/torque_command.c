/* `export torque`: a level for Torque3D, with its terrains, materials and textures in one folder. */
#include "commands/asset_download.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "commands/block_baker.h"
#include "commands/export_bundle.h"
#include "formats/png_writer.h"
#include "mission/mis_writer.h"
#include "mission/mission_defaults.h"
#include "mission/stamp_fields.h"
#include "terrain/texture_codec.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

/* All blocks are in memory at once, at four bytes a sample, because each must know those that cover it. */
#define MOST_SAMPLES ((int64_t)2 * (TORQUE_TERRAIN_MAX_SIDE + 1) * (TORQUE_TERRAIN_MAX_SIDE + 1))

typedef struct torque_export {
    call *asked;
    const char *folder;
    export_bundle files;
    mission *objects, *materials;
    map textures; /* their paths, by content */
    struct {
        baked_block *items; /* the lowest first */
        size_t count, capacity;
    } blocks;
    int64_t samples;
} torque_export;

static void PRINTF_LIKE(2) report(torque_export *self, const char *format, ...) {
    buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    text_append_printable_v(&line, format, arguments);
    va_end(arguments);
    call_note(self->asked, buffer_text(&line));
    buffer_free(&line);
}

/* Names a file after the field's, and points the field at it. The caller frees the path. */
static char *redirect(torque_export *self, object_field *field, const char *extension) {
    char *stem = path_stem(field->text), *name = export_bundle_name(&self->files, stem, extension),
         *path = path_join(self->folder, name);
    free(field->text);
    field->text = path_with_suffix("./", name);
    free(stem), free(name);
    return path;
}

static status add_bytes(torque_export *self, const char *path, buffer *content) {
    status result = export_bundle_add_bytes(&self->files, path, buffer_bytes(content), &self->asked->why);
    buffer_free(content);
    return result;
}

static bool is_in_stamp_group(const object *self) {
    while (self && self->kind != CLASS_STAMP_GROUP) self = self->parent;
    return self != NULL;
}

static status add_block(torque_export *self, object *described) {
    field_value corner = object_value(described, "position");
    baked_block block = {described, .x_m = corner.numbers[0], corner.numbers[1], corner.numbers[2],
                         object_number(described, "squareSize")};
    asset_download source;
    status result =
        asset_download_open(&source, self->asked, object_asset(described, "terrainFile"), PATH_OF_TORQUE_TERRAIN);
    asset_rows rows = asset_download_rows(&source, "a terrain", PATH_OF_TORQUE_TERRAIN);
    self->samples += (int64_t)source.raster.info.width * source.raster.info.height *
                     (source.raster.info.layout == LAYOUT_TORQUE_3 ? 3 : 1);
    if (result == STATUS_OK && self->samples > MOST_SAMPLES)
        result =
            FAIL(&self->asked->why, STATUS_LIMIT,
                 "the TerrainBlocks together are larger than two of %d samples a side; turn some off with enabled=0",
                 TORQUE_TERRAIN_MAX_SIDE);
    if (result == STATUS_OK) result = asset_rows_gather_torque(&rows, &block.content, &self->asked->why);
    asset_download_close(&source);
    if (block.content.is_version_3) {
        block.x_m = block.y_m = -block.square_m * TORQUE_3_SIDE / 2;
        if (object_value(described, "tile").choice)
            report(self, "%s repeats without end, which version 7 cannot", object_get_label(described).text);
        object_set_numbers(described, "position", (double[]){block.x_m, block.y_m, block.z_m}, 3);
        object_set_numbers(described, "squareSize", &block.square_m, 1);
        object_remove_field(described, "emptySquares");
    }
    if (block.content.is_version_3) object_remove_field(described, "rotation"); /* which only version 7 heeds */
    sin_cos_degrees(stamp_angle(described), &block.sine, &block.cosine);
    if (stamp_asks_for_turn(described) && stamp_angle(described) == 0)
        report(self, "%s does not apply its rotation here, but Torque will", object_get_label(described).text);
    object_remove_field(described, "applyRotation");
    object_remove_field(described, "terrainAsset");
    size_t place = self->blocks.count;
    ARRAY_PUSH(&self->blocks, block);
    for (; place > 0 && self->blocks.items[place - 1].square_m < block.square_m; place--)
        self->blocks.items[place] = self->blocks.items[place - 1];
    self->blocks.items[place] = block;
    return result;
}

static status write_block(torque_export *self, size_t index) {
    baked_block *block = &self->blocks.items[index];
    object_label label = object_get_label(block->described);
    TRY(block_bake(self->asked, block, block + 1, self->blocks.count - index - 1));
    if (block->clamped_samples)
        report(self, "%s: %zu samples lie outside the 2,048 m above its position that a .ter can hold, and are clamped",
               label.text, block->clamped_samples);
    if (block->blended_samples)
        report(self, "%s: %zu samples have several materials, and keep the strongest", label.text,
               block->blended_samples);
    if (block->unnamed_samples)
        report(self, "%s: %zu samples have materials past the 255 that a .ter can name", label.text,
               block->unnamed_samples);
    if (block->square_m != (int32_t)block->square_m || block->x_m != (int32_t)block->x_m ||
        block->y_m != (int32_t)block->y_m || block->sine * block->cosine != 0)
        report(self, "%s is resampled, since its samples do not fall on whole metres", label.text);
    buffer saved = {0};
    torque_terrain_write(&block->content, &saved);
    char *path = redirect(self, object_find_field(block->described, "terrainFile"), ".ter");
    status result = add_bytes(self, path, &saved);
    free(path);
    return result;
}

static status fill_texture_row(void *context, int32_t row, void *out, fault *why) {
    (void)why;
    const texture_image *image = context;
    for (int32_t x = 0; x < image->side; x++) memcpy((uint8_t *)out + 3 * x, image->rgba[row * image->side + x], 3);
    return STATUS_OK;
}

/* As PNG, since Torque reads no WebP. */
static status write_texture(torque_export *self, object_field *field) {
    uint64_t key;
    memcpy(&key, &field->asset, sizeof key);
    if (map_get(&self->textures, key)) {
        free(field->text);
        field->text = memory_copy_text(map_get(&self->textures, key));
        return STATUS_OK;
    }
    char *path = redirect(self, field, ".png");
    map_put(&self->textures, key, memory_copy_text(field->text));
    asset_download source;
    buffer webp = {0};
    texture_image image = {0};
    const char *draft = NULL;
    fault *why = &self->asked->why;
    status result = asset_download_open(&source, self->asked, &field->asset, PATH_OF_TEXTURE);
    if (result == STATUS_OK) result = asset_download_whole(&source, &webp);
    if (result == STATUS_OK) result = texture_decode(buffer_bytes(&webp), &image, why);
    if (result == STATUS_OK) result = export_bundle_add(&self->files, path, &draft, why);
    if (result == STATUS_OK)
        result = png_write_draft(
            draft, &(png_desc){image.side, image.side, .fill_row = fill_texture_row, .context = &image}, why);
    asset_download_close(&source);
    buffer_free(&webp);
    free(image.rgba), free(path);
    return result;
}

static status write_textures(torque_export *self, object *holder) {
    for (size_t i = 0; i < holder->fields.count; i++) {
        object_field *field = &holder->fields.items[i];
        const field_spec *known = asset_hash_is_set(&field->asset) ? schema_find_field(holder->kind, field->key) : NULL;
        if (known && schema_is_texture(known)) TRY(write_texture(self, field));
    }
    const class_spec *kind = schema_class(holder->kind);
    for (size_t i = 0; i < kind->field_count; i++) { /* Torque3D 4 would prefer its old asset to the new file */
        char *asset_key = path_with_suffix(kind->fields[i].name, "Asset");
        if (object_asset(holder, kind->fields[i].name)) object_remove_field(holder, asset_key);
        free(asset_key);
    }
    return STATUS_OK;
}

/* Torque keeps these in a script, and knows them by `internalName`. */
static void move_to_script(torque_export *self, const object *material) {
    object *copy = mission_add_copy(&self->materials->top, material);
    *copy->name = 0; /* which could clash with one of the game's own */
    object_set_field(copy, "internalName",
                     block_material_name(self->asked->client, (uint8_t)object_number(material, "splatId")).text);
    object_set_numbers(copy, "diffuseSize", &(double){object_number(material, "diffuseSize")},
                       1); /* whose default differs */
    if (self->blocks.count && !*object_text(copy, "diffuseMap"))
        report(self, "the material %s is generated, and has no texture for Torque", object_text(copy, "internalName"));
}

static bool is_baked(const torque_export *self, const object *block) {
    for (size_t i = 0; i < self->blocks.count; i++) {
        if (self->blocks.items[i].described == block) return true;
    }
    return false;
}

/* Torque clamps an azimuth to one turn. */
static void wrap_azimuth(object *sun) {
    double given = object_number(sun, "azimuth"), wrapped = given - 360 * floor(given / 360);
    if (wrapped != given) object_set_numbers(sun, "azimuth", &wrapped, 1);
}

/* What such an object holds of Torque's own takes its place. */
static void keep_torque_classes(torque_export *self, object *parent) {
    LIST_FOR_EACH (node, &parent->children) {
        object *each = node->item;
        if (object_is_group(each)) keep_torque_classes(self, each);
        bool is_material = each->kind == CLASS_TERRAIN_MATERIAL,
             is_lost_ground = object_is_stamp(each) && !is_baked(self, each);
        if (each->kind == CLASS_SUN || each->kind == CLASS_SCATTER_SKY) wrap_azimuth(each);
        if (is_material) move_to_script(self, each);
        if (is_lost_ground)
            report(self, "%s is left out, but for what it does to the ground and materials of a TerrainBlock",
                   object_get_label(each).text);
        if (each->kind == CLASS_BRUSH_LAYER && object_asset(each, "strokes"))
            report(self, "the strokes of %s are kept only where they lie on a TerrainBlock, at its spacing",
                   object_get_label(each).text);
        if (!is_material && !is_lost_ground && !schema_class(each->kind)->is_terrane_only) continue;
        while (each->children.count) mission_move(list_first(&each->children), parent, each);
        mission_remove(each);
    }
}

/* Torque loads one outermost group. */
static void gather_under_one_group(mission *objects) {
    if (mission_main_group(objects) != &objects->top) return;
    object *group = mission_add(objects, &objects->top, 0, "SimGroup", mission_free_name(objects, "MissionGroup").text);
    for (object *first; (first = list_first(&objects->top.children)) != group;) mission_move(first, group, NULL);
}

static status write_text(torque_export *self, const mission *objects, const char *name) {
    for (object *each = mission_next(&objects->top); each; each = mission_next(each)) TRY(write_textures(self, each));
    buffer text = {0};
    mis_write(objects, &text);
    char *path = path_join(self->folder, name);
    status result = add_bytes(self, path, &text);
    free(path);
    return result;
}

static status export_all(torque_export *self, const char *mission_name) {
    TRY(asset_download_snapshot(self->asked, &self->objects));
    TRY(call_sync(self->asked));
    TRY(export_bundle_make_folder(&self->files, self->folder, &self->asked->why));
    for (object *each = mission_next(&self->objects->top); each; each = mission_next(each)) {
        if (each->kind == CLASS_TERRAIN_BLOCK && object_is_active(each) && !is_in_stamp_group(each) &&
            object_asset(each, "terrainFile") && object_value(each, "enabled").choice)
            TRY(add_block(self, each));
    }
    if (!self->blocks.count) report(self, "the world has no TerrainBlock, so the level has no terrain");
    for (size_t i = 0; i < self->blocks.count; i++) TRY(write_block(self, i));
    keep_torque_classes(self, &self->objects->top);
    gather_under_one_group(self->objects);
    if (self->blocks.count) TRY(write_text(self, self->materials, "materials.cs"));
    TRY(write_text(self, self->objects, mission_name));
    call_reply_count(self->asked, "blocks", self->blocks.count);
    call_reply_count(self->asked, "files", self->files.paths.count);
    return STATUS_OK;
}

status command_export_torque(call *self) {
    torque_export job = {self, self->arguments[0], .materials = mission_create()};
    char *folder = memory_copy_text(job.folder);
    for (size_t length = strlen(folder); length > 1 && folder[length - 1] == '/';) folder[--length] = 0;
    char *whole = path_absolute(job.folder = folder), *name = export_bundle_name(&job.files, path_name(whole), ".mis");
    status result = export_bundle_finish(&job.files, export_all(&job, name), &self->why);
    json_object_set_new(self->reply, "mission", json_string(name));
    for (size_t i = 0; i < job.blocks.count; i++) torque_terrain_free(&job.blocks.items[i].content);
    free(job.blocks.items), free(folder), free(whole), free(name);
    map_free(&job.textures, free);
    mission_destroy(job.objects);
    mission_destroy(job.materials);
    return result;
}
