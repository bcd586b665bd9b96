/* `reload` and `export mission`: between the world and its text form. */
#include "commands/asset_download.h"

#include "base/numbers.h"
#include "base/text.h"
#include "formats/stroke_tile.h"
#include "mission/mis_writer.h"

#include <string.h>

typedef struct mission_export {
    mission *objects;
    export_bundle *files;
    char *assets_name, *assets_path; /* the folder, from the mission and from here */
    map names;                       /* of files, by their content */
    download_queue downloads;
    bool has_paint;

    /* Of the asset that is being written. */
    bool is_begun;
    row_writer *raster;
    stroke_tile tile;
    grid_codec *codec;
    uint64_t least_order;
} mission_export;

static status reply_with_changes(call *self) {
    const terrane_result *result = self->result;
    call_note_lines(self, result->text);
    call_reply(self, "changed", json_boolean(result->edit));
    if (result->edit) call_reply_count(self, "edit", result->edit);
    return STATUS_OK;
}

status command_reload(call *self) {
    bool forces = false, upgrades = false;
    TRY(call_option_flag(self, "force", &forces));
    TRY(call_option_flag(self, "upgrade", &upgrades));
    return call_ask(self, (upgrades ? terrane_reload_upgrade : terrane_reload)(self->client, forces, &self->error),
                    reply_with_changes);
}

static status write_tile(mission_export *self, const char *folder, fault *why) {
    SCOPED_MEMORY char *path = path_join(folder, stroke_tile_get_name(self->tile.place).text);
    const char *draft = NULL;
    TRY(export_bundle_add(self->files, path, &draft, why));
    TRY(stroke_tile_write_draft(draft, &self->tile, why));
    stroke_tile_clear(&self->tile);
    return STATUS_OK;
}

/* The pages of one tile come together. */
static status write_tiles(call *asked, mission_export *self, uint64_t part_count, const char *folder) {
    stroke_tile *tile = &self->tile;
    while (self->downloads.parts_taken < part_count) {
        bytes part = {0};
        stroke_place place;
        int32_t mm[PAGE_SAMPLES];
        TRY(download_next_part(&self->downloads, asked, &part));
        if (!asset_stroke_read(self->codec, part, &place, mm) || asset_stroke_order(place) < self->least_order)
            return FAIL(&asked->why, STATUS_MALFORMED, "the server sent malformed brushwork");
        self->least_order = asset_stroke_order(place) + 1;
        int32_t x = (int32_t)floor_divide(place.key.x, TILE_PAGES), y = (int32_t)floor_divide(place.key.y, TILE_PAGES);
        if (self->downloads.parts_taken > 1 &&
            (place.key.level != tile->place.level || x != tile->place.x || y != tile->place.y))
            TRY(write_tile(self, folder, &asked->why));
        self->has_paint |= plane_material(place.plane_index) >= 0;
        tile->place = (tile_place){place.key.level, x, y};
        memcpy(stroke_tile_page(tile, place.plane_index, place.key.y - y * TILE_PAGES, place.key.x - x * TILE_PAGES),
               mm, sizeof mm);
    }
    return write_tile(self, folder, &asked->why);
}

static status begin_asset(mission_export *self, const asset_download *source, const char *path, fault *why) {
    self->is_begun = true;
    TRY(export_bundle_make_folder(self->files, self->assets_path, why));
    if (asset_form_of(&source->described) == ASSET_FORM_PYRAMID) {
        const char *draft = NULL;
        TRY(export_bundle_add(self->files, path, &draft, why));
        return asset_file_open_writer(draft, path, source->content, &source->raster, &self->raster, why);
    }
    if (asset_form_of(&source->described) != ASSET_FORM_PAGES) return STATUS_OK;
    SCOPED(path_list) old = {0};
    path_match(path, "x*_y*.tif", &old);
    for (size_t i = 0; i < old.count; i++) export_bundle_retire(self->files, old.items[i]);
    self->least_order = 0;
    return export_bundle_make_folder(self->files, path, why);
}

static status write_asset(call *asked, mission_export *self) {
    const asset_download *source = NULL;
    TRY(download_describe(&self->downloads, asked, &source));
    const char *path = source->path;
    if (!self->is_begun) TRY(begin_asset(self, source, path, &asked->why));
    if (asset_form_of(&source->described) == ASSET_FORM_PAGES)
        return write_tiles(asked, self, source->described.part_count, path);
    if (asset_form_of(&source->described) == ASSET_FORM_FILE) {
        bytes whole = {0};
        TRY(download_whole(&self->downloads, asked, &whole));
        return export_bundle_add_bytes(self->files, path, whole, &asked->why);
    }
    for (bytes part = {0}; source->content == PATH_OF_PHOTO;) {
        if (self->downloads.parts_taken == source->described.part_count) return STATUS_OK;
        TRY(download_next_part(&self->downloads, asked, &part));
        TRY(self->raster->put_row(self->raster, &part, &asked->why));
    }
    for (const float *row = NULL; self->downloads.rows_given < source->raster.info.height;) {
        TRY(download_next_row(&self->downloads, asked, &row));
        TRY(self->raster->put_row(self->raster, row, &asked->why));
    }
    return STATUS_OK;
}

/* A file keeps its stem, so that a world made from an export exports the same names. */
static char *choose_name(mission_export *self, const object *holder, const object_field *field, path_content content) {
    const char *after_backslash = strrchr(field->text, '\\');
    SCOPED_MEMORY char *stem = content == PATH_OF_STROKES
                                   ? memory_copy_text(field->text)
                                   : path_stem(after_backslash ? after_backslash + 1 : field->text);
    return export_bundle_name(self->files, *stem && !strpbrk(stem, "*?[") ? stem : holder->name,
                              asset_file_extension(content));
}

static void plan_field(mission_export *self, const object *holder, object_field *field, path_content content) {
    uint64_t key;
    memcpy(&key, &field->asset, sizeof key);
    key += content == PATH_OF_STROKES ? holder->id
                                      : content == PATH_OF_MASK; /* two layers part ways with the next stroke */
    if (!map_get(&self->names, key)) {
        char *name = choose_name(self, holder, field, content);
        map_put(&self->names, key, name);
        download_add(&self->downloads, &field->asset, content, path_join(self->assets_path, name));
    }
    free(field->text);
    field->text = path_join(self->assets_name, map_get(&self->names, key));
}

static status write_all(call *asked) {
    mission_export *self = asked->state;
    mission *objects = self->objects;
    for (; self->downloads.current < self->downloads.assets.count; download_pop(&self->downloads)) {
        TRY(write_asset(asked, self));
        row_writer_close(&self->raster);
        self->is_begun = false;
    }
    /* Brushwork knows its materials and scatters by their ids. */
    for (object *each = mission_next(&objects->top); each; each = mission_next(each)) {
        if (each->kind == CLASS_TERRAIN_SCATTER && object_find_field(each, "plantId"))
            object_find_field(each, "plantId")->derived = false;
        if (self->has_paint && object_is_material(each) && object_find_field(each, "splatId"))
            object_find_field(each, "splatId")->derived = false;
    }
    SCOPED(buffer) text = {0};
    mis_write(objects, &text);
    TRY(export_bundle_add_bytes(self->files, asked->arguments[0], buffer_bytes(&text), &asked->why));
    call_reply_count(asked, "objects", objects->by_id.count);
    call_reply_count(asked, "files", asked->files.paths.count);
    return STATUS_OK;
}

static void release(call *asked) {
    mission_export *self = asked->state;
    row_writer_close(&self->raster);
    download_free(&self->downloads, asked);
    stroke_tile_clear(&self->tile);
    grid_codec_destroy(self->codec);
    map_free(&self->names, free);
    mission_destroy(self->objects);
    free(self->assets_name), free(self->assets_path);
}

static status plan_files(call *asked) {
    mission_export *self = call_keep(asked, sizeof *self, release);
    self->files = &asked->files;
    self->codec = grid_codec_create();
    TRY(download_read_snapshot(asked, &self->objects));
    SCOPED_MEMORY char *stem = path_stem(asked->arguments[0]), *folder = path_folder(asked->arguments[0]);
    self->assets_name = path_with_suffix(stem, "_assets");
    self->assets_path = path_join(folder, self->assets_name);
    TRY(export_bundle_make_folder(self->files, folder, &asked->why));
    for (object *each = mission_next(&self->objects->top); each; each = mission_next(each)) {
        for (size_t i = 0; i < each->fields.count; i++) {
            object_field *field = &each->fields.items[i];
            const field_spec *known =
                asset_hash_is_set(&field->asset) ? schema_find_field(each->kind, field->key) : NULL;
            if (known && known->type == FIELD_PATH) plan_field(self, each, field, known->content);
        }
    }
    return call_then(asked, write_all);
}

status command_export_mission(call *self) {
    const char *path = self->arguments[0];
    if (!text_has_suffix(path, ".mis"))
        return FAIL(&self->why, STATUS_INVALID, "end the name %s with .mis, by which a server knows a mission", path);
    return call_ask(self, terrane_snapshot(self->client, &self->error), plan_files);
}
