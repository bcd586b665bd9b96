/* `export torque`: a level for Torque3D, with its terrains, materials and textures in one folder. */
#include "commands/asset_download.h"

#include "base/numbers.h"
#include "commands/block_baker.h"
#include "formats/png_writer.h"
#include "mission/mis_writer.h"
#include "mission/mission_defaults.h"
#include "mission/stamp_fields.h"
#include "terrain/texture_codec.h"

#include <math.h>
#include <string.h>

/* All blocks are in memory at once, at four bytes a sample, because each must know those that cover it. */
#define MOST_SAMPLES ((int64_t)2 * (TORQUE_TERRAIN_MAX_SIDE + 1) * (TORQUE_TERRAIN_MAX_SIDE + 1))

typedef struct torque_export {
    call *asked;
    char *folder, *mission_name;
    mission *objects, *materials;
    map textures;                 /* their paths, by content */
    ARRAY_OF(baked_block) blocks; /* the lowest first */
    int64_t samples;

    download_queue downloads; /* the blocks' files, and later the textures */
    object *next_object;
    torque_terrain coming;
    block_baker baker;
    size_t baked_count;
    texture_image image;
    row_writer *png;
    int32_t png_row;
} torque_export;

/* Names a file after the field's, and points the field at it. The caller frees the path. */
static char *redirect(torque_export *self, object_field *field, const char *extension) {
    SCOPED_MEMORY char *stem = path_stem(field->text), *name = export_bundle_name(&self->asked->files, stem, extension);
    free(field->text);
    field->text = path_with_suffix("./", name);
    return path_join(self->folder, name);
}

static bool is_in_stamp_group(const object *self) {
    while (self && self->kind != CLASS_STAMP_GROUP) self = self->parent;
    return self != NULL;
}

static object *next_block(object *after) {
    object *each = mission_next(after);
    while (each && !(each->kind == CLASS_TERRAIN_BLOCK && object_is_active(each) && !is_in_stamp_group(each) &&
                     object_asset(each, "terrainFile") && object_value(each, "enabled").choice))
        each = mission_next(each);
    return each;
}

static status read_terrain(torque_export *self) {
    const asset_download *source = NULL;
    TRY(download_describe(&self->downloads, self->asked, &source));
    const raster_info *info = &source->raster.info;
    if (!self->coming.heights) {
        self->samples += (int64_t)info->width * info->height * (info->layout == LAYOUT_TORQUE_3 ? 3 : 1);
        if (self->samples > MOST_SAMPLES)
            return FAIL(
                &self->asked->why, STATUS_LIMIT,
                "the TerrainBlocks together are larger than two of %d samples a side; turn some off with enabled=0",
                TORQUE_TERRAIN_MAX_SIDE);
        TRY(asset_file_begin_torque("a terrain", &source->raster, &self->coming, &self->asked->why));
    }
    for (const float *row = NULL; self->downloads.rows_given < info->height;) {
        TRY(download_next_row(&self->downloads, self->asked, &row));
        torque_terrain_put_row(&self->coming, self->downloads.rows_given - 1, row);
    }
    download_pop(&self->downloads);
    return STATUS_OK;
}

static void add_block(torque_export *self, object *described) {
    field_value corner = object_value(described, "position");
    baked_block block = {described,         self->coming,      .x_m = corner.numbers[0],
                         corner.numbers[1], corner.numbers[2], object_number(described, "squareSize")};
    self->coming = (torque_terrain){0};
    if (block.content.is_version_3) {
        block.x_m = block.y_m = -block.square_m * TORQUE_3_SIDE / 2;
        if (object_value(described, "tile").choice)
            call_note(self->asked, "%s repeats without end, which version 7 cannot", object_get_label(described).text);
        object_set_numbers(described, "position", (double[]){block.x_m, block.y_m, block.z_m}, 3);
        object_set_numbers(described, "squareSize", &block.square_m, 1);
        object_remove_field(described, "emptySquares");
        object_remove_field(described, "rotation"); /* which only version 7 heeds */
    }
    sin_cos_degrees(stamp_angle(described), &block.sine, &block.cosine);
    if (stamp_asks_for_turn(described) && stamp_angle(described) == 0)
        call_note(self->asked, "%s does not apply its rotation here, but Torque will",
                  object_get_label(described).text);
    object_remove_field(described, "applyRotation");
    object_remove_field(described, "terrainAsset");
    size_t place = self->blocks.count;
    ARRAY_PUSH(&self->blocks, block);
    for (; place > 0 && self->blocks.items[place - 1].square_m < block.square_m; place--)
        self->blocks.items[place] = self->blocks.items[place - 1];
    self->blocks.items[place] = block;
}

static status write_block(torque_export *self, size_t index) {
    baked_block *block = &self->blocks.items[index];
    object_label label = object_get_label(block->described);
    if (self->baker.block != block)
        self->baker = block_baker_begin(self->asked->client, block, block + 1, self->blocks.count - index - 1);
    TRY(ground_scan_advance(&self->baker.scan, self->asked));
    if (block->clamped_samples)
        call_note(self->asked,
                  "%s: %zu samples lie outside the 2,048 m above its position that a .ter can hold, and are clamped",
                  label.text, block->clamped_samples);
    if (block->blended_samples)
        call_note(self->asked, "%s: %zu samples have several materials, and keep the strongest", label.text,
                  block->blended_samples);
    if (block->unnamed_samples)
        call_note(self->asked, "%s: %zu samples have materials past the 255 that a .ter can name", label.text,
                  block->unnamed_samples);
    double spacing_m = page_spacing_m(terrane_finest_level(self->asked->client));
    if (fmod(block->square_m, spacing_m) != 0 || fmod(block->x_m, spacing_m) != 0 || fmod(block->y_m, spacing_m) != 0 ||
        block->sine * block->cosine != 0)
        call_note(self->asked, "%s is resampled, since its samples do not fall on %s", label.text,
                  spacing_m < 1 ? "those of the ground" : "whole metres");
    SCOPED(buffer) saved = {0};
    torque_terrain_write(&block->content, &saved);
    SCOPED_MEMORY char *path = redirect(self, object_find_field(block->described, "terrainFile"), ".ter");
    return export_bundle_add_bytes(&self->asked->files, path, buffer_bytes(&saved), &self->asked->why);
}

/* As PNG, since Torque reads no WebP. */
static status write_texture(torque_export *self) {
    texture_image *image = &self->image;
    fault *why = &self->asked->why;
    if (!self->png) {
        bytes webp = {0};
        const char *draft = NULL;
        const asset_download *source = NULL;
        TRY(download_describe(&self->downloads, self->asked, &source));
        TRY(download_whole(&self->downloads, self->asked, &webp));
        TRY(texture_decode(webp, image, why));
        TRY(export_bundle_add(&self->asked->files, source->path, &draft, why));
        TRY(png_writer_open(draft, &(png_desc){image->side, .height = image->side}, &self->png, why));
    }
    for (; self->png_row < image->side; self->png_row++) {
        TRY(call_yield(self->asked));
        uint8_t(*rgba)[4] = image->rgba + self->png_row * image->side;
        for (int32_t x = 0; x < image->side; x++) memmove((uint8_t *)rgba + 3 * x, rgba[x], 3);
        TRY(self->png->put_row(self->png, rgba, why));
    }
    row_writer_close(&self->png);
    free(image->rgba);
    *image = (texture_image){0};
    self->png_row = 0;
    return STATUS_OK;
}

static void plan_texture(torque_export *self, object_field *field) {
    uint64_t key;
    memcpy(&key, &field->asset, sizeof key);
    if (map_get(&self->textures, key)) {
        free(field->text);
        field->text = memory_copy_text(map_get(&self->textures, key));
        return;
    }
    download_add(&self->downloads, &field->asset, PATH_OF_TEXTURE, redirect(self, field, ".png"));
    map_put(&self->textures, key, memory_copy_text(field->text));
}

static void plan_textures(torque_export *self, object *holder) {
    for (size_t i = 0; i < holder->fields.count; i++) {
        object_field *field = &holder->fields.items[i];
        const field_spec *known = asset_hash_is_set(&field->asset) ? schema_find_field(holder->kind, field->key) : NULL;
        if (known && schema_is_texture(known)) plan_texture(self, field);
    }
    const class_spec *kind = schema_class(holder->kind);
    for (size_t i = 0; i < kind->field_count; i++) { /* Torque3D 4 would prefer its old asset to the new file */
        SCOPED_MEMORY char *asset_key = path_with_suffix(kind->fields[i].name, "Asset");
        if (object_asset(holder, kind->fields[i].name)) object_remove_field(holder, asset_key);
    }
}

/* Torque keeps these in a script, and knows them by `internalName`. */
static void move_to_script(torque_export *self, const object *material) {
    object *copy = mission_add_copy(&self->materials->top, material);
    mission_rename(copy, ""); /* which could clash with one of the game's own */
    object_set_field(copy, "internalName",
                     block_material_name(self->asked->client, (uint8_t)object_number(material, "splatId")).text);
    object_set_numbers(copy, "diffuseSize", &(double){object_number(material, "diffuseSize")},
                       1); /* whose default differs */
    if (self->blocks.count && !*object_text(copy, "diffuseMap"))
        call_note(self->asked, "the material %s is generated, and has no texture for Torque",
                  object_text(copy, "internalName"));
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
            call_note(self->asked, "%s is left out, but for what it does to the ground and materials of a TerrainBlock",
                      object_get_label(each).text);
        if (each->kind == CLASS_TERRAIN_PHOTO)
            call_note(self->asked, "the photograph %s is left out", object_get_label(each).text);
        bool is_water = each->kind == CLASS_TERRAIN_LAKE || each->kind == CLASS_TERRAIN_RIVER;
        if (is_water && each->owner->by_class[each->kind].count == 1) /* the last of its class speaks for all */
            call_note(self->asked, "the water of each %s is left out; only its bed stays, in a TerrainBlock",
                      each->class_name);
        if (each->kind == CLASS_BRUSH_LAYER && object_asset(each, "strokes"))
            call_note(self->asked, "the strokes of %s are kept only where they lie on a TerrainBlock, at its spacing",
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
    SCOPED(buffer) text = {0};
    mis_write(objects, &text);
    SCOPED_MEMORY char *path = path_join(self->folder, name);
    return export_bundle_add_bytes(&self->asked->files, path, buffer_bytes(&text), &self->asked->why);
}

static status write_level(call *asked) {
    torque_export *self = asked->state;
    for (; self->downloads.current < self->downloads.assets.count; download_pop(&self->downloads))
        TRY(write_texture(self));
    if (self->blocks.count) TRY(write_text(self, self->materials, "materials.cs"));
    TRY(write_text(self, self->objects, self->mission_name));
    call_reply_count(asked, "blocks", self->blocks.count);
    call_reply_count(asked, "files", asked->files.paths.count);
    return STATUS_OK;
}

static status write_blocks(call *asked) {
    torque_export *self = asked->state;
    for (; self->next_object; self->next_object = next_block(self->next_object)) {
        TRY(read_terrain(self));
        add_block(self, self->next_object);
    }
    for (; self->baked_count < self->blocks.count; self->baked_count++) TRY(write_block(self, self->baked_count));
    if (!self->blocks.count) call_note(self->asked, "the world has no TerrainBlock, so the level has no terrain");
    keep_torque_classes(self, &self->objects->top);
    gather_under_one_group(self->objects);
    for (object *each = &self->materials->top; self->blocks.count && (each = mission_next(each));)
        plan_textures(self, each);
    for (object *each = &self->objects->top; (each = mission_next(each));) plan_textures(self, each);
    return call_then(asked, write_level);
}

static status plan_blocks(call *asked) {
    torque_export *self = asked->state;
    if (!self->objects) TRY(download_read_snapshot(asked, &self->objects));
    TRY(call_sync(asked));
    TRY(export_bundle_make_folder(&asked->files, self->folder, &asked->why));
    self->next_object = next_block(&self->objects->top);
    for (object *each = self->next_object; each; each = next_block(each))
        download_add(&self->downloads, object_asset(each, "terrainFile"), PATH_OF_TORQUE_TERRAIN, NULL);
    return call_then(asked, write_blocks);
}

static void release(call *asked) {
    torque_export *self = asked->state;
    call_reply(asked, "mission", json_string(self->mission_name));
    row_writer_close(&self->png);
    download_free(&self->downloads, asked);
    torque_terrain_free(&self->coming);
    for (size_t i = 0; i < self->blocks.count; i++) torque_terrain_free(&self->blocks.items[i].content);
    free(self->blocks.items), free(self->folder), free(self->mission_name), free(self->image.rgba);
    map_free(&self->textures, free);
    mission_destroy(self->objects);
    mission_destroy(self->materials);
}

status command_export_torque(call *self) {
    char *folder = memory_copy_text(self->arguments[0]);
    for (size_t length = strlen(folder); length > 1 && folder[length - 1] == '/';) folder[--length] = 0;
    torque_export *job = call_keep(self, sizeof *job, release);
    *job = (torque_export){self, folder, .materials = mission_create()};
    SCOPED_MEMORY char *whole = path_absolute(folder);
    job->mission_name = export_bundle_name(&self->files, path_name(whole), ".mis");
    return call_ask(self, terrane_snapshot(self->client, &self->error), plan_blocks);
}
