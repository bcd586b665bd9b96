#include "startup/asset_import.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/progress.h"
#include "base/signals.h"
#include "base/text.h"
#include "compose/raster_builder.h"
#include "formats/model_file.h"
#include "formats/part_reader.h"
#include "formats/stroke_tile.h"
#include "history/photo_builder.h"
#include "history/stroke_asset.h"
#include "models/model_codec.h"

typedef struct tile_file {
    const char *path;
    tile_place place;
} tile_file;

static status copy_rows(asset_file *source, raster_builder *builder, progress *shown, fault *why) {
    int32_t height = source->raster.info.height;
    for (int32_t row = 0; row < height; row++) {
        if (signals_stop_requested()) return FAIL(why, STATUS_STOPPED, "stopped while reading %s", source->name);
        const float *samples = NULL;
        TRY(source->next_row(source, &samples, why));
        TRY(raster_builder_add_row(builder, samples, why));
        progress_update(shown, (double)row / height);
    }
    return STATUS_OK;
}

static status store_raster(store *file, asset_file *source, asset_hash *hash, fault *why) {
    raster_builder *builder = NULL;
    progress shown = progress_begin("reading", path_name(source->name));
    status result = raster_builder_create(file, &source->raster, &builder, why);
    if (result == STATUS_OK) result = copy_rows(source, builder, &shown, why);
    if (result == STATUS_OK) result = raster_builder_finish(builder, hash, why);
    progress_end(&shown);
    raster_builder_destroy(builder);
    return result;
}

static status copy_parts(asset_file *source, photo_builder *builder, progress *shown, asset_hash *hash, fault *why) {
    SCOPED(part_reader) parts = {.source = source};
    while (!asset_hash_is_set(hash)) {
        if (signals_stop_requested()) return FAIL(why, STATUS_STOPPED, "stopped while reading %s", source->name);
        bytes part = {0};
        TRY(part_reader_next(&parts, &part, why));
        status result = photo_builder_add_part(builder, part, hash, why);
        if (result == STATUS_MALFORMED) fault_prefix(why, "%s is damaged: ", source->name);
        TRY(result);
        progress_update(shown, (double)parts.rows_done / source->raster.info.height);
    }
    return STATUS_OK;
}

static status store_photo(store *file, asset_file *source, asset_hash *hash, fault *why) {
    photo_builder *builder = NULL;
    progress shown = progress_begin("reading", path_name(source->name));
    status result = photo_builder_create(file, &source->raster, &builder, why);
    if (result == STATUS_OK) result = copy_parts(source, builder, &shown, hash, why);
    progress_end(&shown);
    photo_builder_destroy(builder);
    return result;
}

static status store_whole(store *file, bytes whole, asset_description described, asset_hash *hash, fault *why) {
    blob_builder *builder = NULL;
    status result = blob_builder_create(file, &builder, why);
    for (uint64_t i = 0; i < described.part_count && result == STATUS_OK; i++)
        result = blob_builder_add_part(builder, asset_file_part(whole, i), asset_file_part(whole, i), why);
    if (result == STATUS_OK) result = blob_builder_finish(builder, described, hash, why);
    blob_builder_destroy(builder);
    return result;
}

static status store_texture(store *file, bytes webp, asset_hash *hash, fault *why) {
    asset_description described;
    TRY(asset_describe_texture(webp, &described, why));
    return store_whole(file, webp, described, hash, why);
}

status asset_import_model(store *file, const char *path, asset_hash *hash, buffer *inputs, fault *why) {
    SCOPED(model_file) source = {0};
    status result = model_file_read(&source, path, why);
    buffer_append(inputs, source.inputs.data, source.inputs.size);
    TRY(result);
    asset_description described;
    TRY(model_describe(source.packed, &described, why));
    TRY(store_whole(file, source.packed, described, hash, why));
    log_line(LOG_INFO, "%s", source.report);
    return STATUS_OK;
}

status asset_import(store *file, const path_list *paths, const asset_request *request, asset_hash *hash, buffer *crs,
                    fault *why) {
    asset_file *source = NULL;
    if (signals_stop_requested()) return FAIL(why, STATUS_STOPPED, "stopped");
    TRY(asset_file_open(paths, request, &source, why));
    status result = source->texture.size                ? store_texture(file, buffer_bytes(&source->texture), hash, why)
                    : request->content == PATH_OF_PHOTO ? store_photo(file, source, hash, why)
                                                        : store_raster(file, source, hash, why);
    if (result == STATUS_OK) {
        SCOPED(buffer) report = {0};
        source->report(source, &report);
        log_line(LOG_INFO, "%s", buffer_text(&report));
        buffer_print(crs, "%s", source->raster.crs ? source->raster.crs : "");
    }
    asset_file_close(source);
    return result;
}

static int compare_tiles(const void *a, const void *b) {
    const tile_place *first = &((const tile_file *)a)->place, *second = &((const tile_file *)b)->place;
    if (first->level != second->level) return second->level - first->level;
    return first->y != second->y ? first->y - second->y : first->x - second->x;
}

static status add_tile(stroke_writer *writer, const tile_file *named, fault *why) {
    stroke_tile tile = {0};
    tile_place place = named->place;
    status result =
        signals_stop_requested() ? FAIL(why, STATUS_STOPPED, "stopped") : stroke_tile_read(named->path, &tile, why);
    for (int32_t i = 0; i < PLANES_PER_LEVEL * TILE_PAGES * TILE_PAGES && result == STATUS_OK; i++) {
        int32_t index = i / (TILE_PAGES * TILE_PAGES), row = i / TILE_PAGES % TILE_PAGES, column = i % TILE_PAGES;
        page_key key = {PAGE_HEIGHT, place.level, place.x * TILE_PAGES + column, place.y * TILE_PAGES + row};
        if (tile.planes[index] && page_place_is_in_world(page_key_area(key).x0, page_key_area(key).y0))
            result = stroke_asset_add_page(writer, (stroke_place){plane_on_level(index, key.level), key},
                                           stroke_tile_page(&tile, index, row, column), why);
    }
    stroke_tile_clear(&tile);
    return result;
}

status asset_import_strokes(store *file, const char *folder, asset_hash *hash, fault *why) {
    SCOPED(path_list) paths = {0};
    path_match(folder, "*.tif", &paths);
    SCOPED_MEMORY tile_file *tiles = memory_alloc(paths.count, sizeof *tiles);
    for (size_t i = 0; i < paths.count; i++) {
        tiles[i].path = paths.items[i];
        if (!stroke_tile_parse_name(path_name(tiles[i].path), &tiles[i].place))
            return FAIL(why, STATUS_INVALID,
                        "%s is not named for a tile of the world, like x3_y-2.tif or x3_y-2_25cm.tif", tiles[i].path);
    }
    qsort(tiles, paths.count, sizeof *tiles, compare_tiles);

    stroke_writer writer;
    status result = stroke_writer_begin(&writer, file, why);
    for (size_t i = 0; i < paths.count && result == STATUS_OK; i++) result = add_tile(&writer, &tiles[i], why);
    return stroke_writer_finish(&writer, result, hash, why);
}
