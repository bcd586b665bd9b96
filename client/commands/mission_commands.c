/* `reload` and `export mission`: between the world and its text form. */
#include "commands/asset_download.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "commands/export_bundle.h"
#include "formats/stroke_tile.h"
#include "mission/mis_writer.h"

#include <string.h>

typedef struct mission_export {
    call *asked;
    export_bundle files;
    char *assets_name, *assets_path; /* the folder, from the mission and from here */
    map written;                     /* names of files, by their content */
    bool has_paint;
} mission_export;

status command_reload(call *self) {
    const char *force_text = call_option(self, "force"), *upgrade_text = call_option(self, "upgrade");
    double force = 0, upgrade = 0;
    if (force_text) TRY(call_whole_number(self, force_text, "force", 0, 1, &force));
    if (upgrade_text) TRY(call_whole_number(self, upgrade_text, "upgrade", 0, 1, &upgrade));
    terrane_error error;
    const terrane_result *result = NULL;
    terrane_request request =
        (upgrade != 0 ? terrane_reload_upgrade : terrane_reload)(self->client, force != 0, &error);
    TRY(call_await(self, request, &error, &result));
    call_note_lines(self, result->text);
    json_object_set_new(self->reply, "changed", json_boolean(result->edit));
    if (result->edit) call_reply_count(self, "edit", result->edit);
    return STATUS_OK;
}

static status write_tile(mission_export *self, const char *folder, stroke_tile *tile) {
    char *path = path_join(folder, stroke_tile_get_name(tile->x, tile->y).text);
    const char *draft = NULL;
    status result = export_bundle_add(&self->files, path, &draft, &self->asked->why);
    free(path);
    if (result == STATUS_OK) result = stroke_tile_write_draft(draft, tile, &self->asked->why);
    stroke_tile_clear(tile);
    return result;
}

/* The pages of one tile come together. */
static status write_tiles(mission_export *self, asset_download *source, const char *folder, stroke_tile *tile,
                          grid_codec *codec) {
    for (uint64_t least_order = 0; source->parts_taken < source->described.part_count;) {
        bytes part = {0};
        stroke_place place;
        int32_t mm[PAGE_SAMPLES];
        TRY(asset_download_next_part(source, &part));
        if (!asset_stroke_read(codec, part, &place, mm) || asset_stroke_order(place) < least_order)
            return FAIL(&self->asked->why, STATUS_MALFORMED, "the server sent malformed brushwork");
        least_order = asset_stroke_order(place) + 1;
        int32_t x = (int32_t)floor_divide(place.key.x, TILE_PAGES), y = (int32_t)floor_divide(place.key.y, TILE_PAGES);
        if (source->parts_taken > 1 && (x != tile->x || y != tile->y)) TRY(write_tile(self, folder, tile));
        self->has_paint |= place.plane_index >= PLANE_PAINT;
        tile->x = x, tile->y = y;
        memcpy(stroke_tile_page(tile, place.plane_index, place.key.y - y * TILE_PAGES, place.key.x - x * TILE_PAGES),
               mm, sizeof mm);
    }
    return write_tile(self, folder, tile);
}

static status write_strokes(mission_export *self, asset_download *source, const char *folder) {
    TRY(export_bundle_make_folder(&self->files, folder, &self->asked->why));
    path_list old = {0};
    path_match(folder, "x*_y*.tif", &old);
    for (size_t i = 0; i < old.count; i++) export_bundle_retire(&self->files, old.items[i]);
    path_list_free(&old);
    stroke_tile tile = {0};
    grid_codec *codec = grid_codec_create();
    status result = write_tiles(self, source, folder, &tile, codec);
    grid_codec_destroy(codec);
    stroke_tile_clear(&tile);
    return result;
}

static status write_content(mission_export *self, asset_download *source, path_content content, const char *path) {
    fault *why = &self->asked->why;
    TRY(export_bundle_make_folder(&self->files, self->assets_path, why));
    if (source->described.kind == ASSET_STROKES) return write_strokes(self, source, path);
    if (source->described.kind == ASSET_RASTER) {
        const char *draft = NULL;
        asset_rows rows = asset_download_rows(source, path, content);
        TRY(export_bundle_add(&self->files, path, &draft, why));
        return asset_file_write_draft(draft, &rows, why);
    }
    buffer webp = {0};
    status result = asset_download_whole(source, &webp);
    if (result == STATUS_OK) result = export_bundle_add_bytes(&self->files, path, buffer_bytes(&webp), why);
    buffer_free(&webp);
    return result;
}

/* A file keeps its stem, so that a world made from an export exports the same names. */
static char *choose_name(mission_export *self, const object *holder, const object_field *field, path_content content) {
    const char *after_backslash = strrchr(field->text, '\\');
    char *stem = content == PATH_OF_STROKES ? memory_copy_text(field->text)
                                            : path_stem(after_backslash ? after_backslash + 1 : field->text);
    char *name = export_bundle_name(&self->files, *stem && !strpbrk(stem, "*?[") ? stem : holder->name,
                                    asset_file_extension(content));
    free(stem);
    return name;
}

static status export_field(mission_export *self, const object *holder, object_field *field, path_content content) {
    uint64_t key;
    memcpy(&key, &field->asset, sizeof key);
    key += content == PATH_OF_STROKES ? holder->id
                                      : content == PATH_OF_MASK; /* two layers part ways with the next stroke */
    status result = STATUS_OK;
    if (!map_get(&self->written, key)) {
        char *name = choose_name(self, holder, field, content), *path = path_join(self->assets_path, name);
        map_put(&self->written, key, name);
        asset_download source;
        result = asset_download_open(&source, self->asked, &field->asset, content);
        if (result == STATUS_OK) result = write_content(self, &source, content, path);
        asset_download_close(&source);
        free(path);
    }
    free(field->text);
    field->text = path_join(self->assets_name, map_get(&self->written, key));
    return result;
}

static status export_all(mission_export *self, mission *objects, const char *path) {
    for (object *each = mission_next(&objects->top); each; each = mission_next(each)) {
        for (size_t i = 0; i < each->fields.count; i++) {
            object_field *field = &each->fields.items[i];
            const field_spec *known =
                asset_hash_is_set(&field->asset) ? schema_find_field(each->kind, field->key) : NULL;
            if (known && known->type == FIELD_PATH) TRY(export_field(self, each, field, known->content));
        }
    }
    /* Paint knows its materials by their ids. */
    for (object *each = mission_next(&objects->top); each && self->has_paint; each = mission_next(each)) {
        if (object_is_material(each) && object_find_field(each, "splatId"))
            object_find_field(each, "splatId")->derived = false;
    }
    buffer text = {0};
    mis_write(objects, &text);
    status result = export_bundle_add_bytes(&self->files, path, buffer_bytes(&text), &self->asked->why);
    buffer_free(&text);
    call_reply_count(self->asked, "objects", objects->by_id.count);
    call_reply_count(self->asked, "files", self->files.paths.count);
    return result;
}

status command_export_mission(call *self) {
    const char *path = self->arguments[0];
    if (!text_has_suffix(path, ".mis"))
        return FAIL(&self->why, STATUS_INVALID, "end the name %s with .mis, by which a server knows a mission", path);
    mission *objects = NULL;
    TRY(asset_download_snapshot(self, &objects));
    char *stem = path_stem(path), *folder = path_folder(path);
    mission_export job = {self, .assets_name = path_with_suffix(stem, "_assets")};
    job.assets_path = path_join(folder, job.assets_name);
    status result = export_bundle_make_folder(&job.files, folder, &self->why);
    if (result == STATUS_OK) result = export_all(&job, objects, path);
    result = export_bundle_finish(&job.files, result, &self->why);
    map_free(&job.written, free);
    free(job.assets_name), free(job.assets_path), free(stem), free(folder);
    mission_destroy(objects);
    return result;
}
