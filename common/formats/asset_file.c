#include "formats/asset_kinds.h"

#include "base/memory.h"

static void take_no_data(const object *holder, elevation_request *out) {
    field_value no_data = object_value(holder, "noData");
    out->no_data_rule = no_data.count ? NO_DATA_VALUE : no_data.choice >= 0 ? NO_DATA_NONE : NO_DATA_AUTO;
    out->no_data = no_data.numbers[0];
}

static void take_reading_options(const object *holder, elevation_request *out) {
    field_value raw_size = object_value(holder, "rawSize");
    out->encoding = (height_encoding)(object_value(holder, "encoding").choice + 1);
    out->raw_width = (int32_t)raw_size.numbers[0];
    out->raw_height = (int32_t)raw_size.numbers[1];
    out->variable = object_text(holder, "variable");
    if (!object_find_field(holder, "rgbStep") && !object_find_field(holder, "rgbBase")) return;
    out->rgb_step_m = object_number(holder, "rgbStep");
    out->rgb_base_m = object_number(holder, "rgbBase");
}

asset_request asset_request_for(const object *holder, const char *key, const char *world_crs) {
    asset_request request = {schema_find_field(holder->kind, key)->content, .heights.world_crs = "",
                             .empty_squares = ""};
    request.heights.is_mask = request.content == PATH_OF_MASK;
    if (request.content == PATH_OF_TORQUE_TERRAIN) request.empty_squares = object_text(holder, "emptySquares");
    if (holder->kind == CLASS_TERRAIN_SCATTER && request.heights.is_mask) request.mask_crs = world_crs;
    request.heights.is_photo = request.content == PATH_OF_PHOTO;
    if (request.content != PATH_OF_HEIGHTS && !request.heights.is_photo) return request;
    const object_field *position = object_find_field(holder, "position"),
                       *range = object_find_field(holder, "heightRange");
    take_no_data(holder, &request.heights);
    if (!request.heights.is_photo) take_reading_options(holder, &request.heights);
    request.heights.world_crs = world_crs;
    request.heights.is_placed = (position && !position->derived) || object_is_atlas(holder);
    request.has_range = range && !range->derived;
    return request;
}

bool asset_is_placed_on_stamp(const object *holder, const char *key) {
    path_content content = schema_find_field(holder->kind, key)->content;
    return holder->kind == CLASS_TERRAIN_STAMP &&
           (content == PATH_OF_MASK || content == PATH_OF_IMAGE || content == PATH_OF_INDEX_IMAGE);
}

void *asset_file_create(size_t size, const char *path, asset_file **out) {
    *out = memory_alloc(1, size);
    (*out)->name = memory_copy_text(path);
    return *out;
}

void asset_file_close(asset_file *self) {
    if (!self) return;
    if (self->release) self->release(self);
    buffer_free(&self->texture);
    free(self->name);
    free(self);
}
