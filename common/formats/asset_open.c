/* Opens an asset file of any kind, and reads the two that need little: Torque terrains and textures. */
#include "formats/asset_kinds.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/memory.h"
#include "formats/texture_file.h"

#define TORQUE_TERRAIN_MAX_BYTES ((size_t)3 * TORQUE_TERRAIN_MAX_SIDE * TORQUE_TERRAIN_MAX_SIDE + 16 * MIB)

typedef struct torque_file {
    asset_file base;
    torque_terrain content;
    float *row;
    int32_t rows_given;
} torque_file;

static status next_torque_row(asset_file *base, const float **out, fault *why) {
    (void)why;
    torque_file *self = (torque_file *)base;
    torque_terrain_get_row(&self->content, self->rows_given++, self->row);
    *out = self->row;
    return STATUS_OK;
}

static void report_torque(const asset_file *base, buffer *out) {
    const torque_terrain *content = &((const torque_file *)base)->content;
    size_t holes = 0;
    for (int32_t i = 0; i < content->side * content->side; i++) holes += content->holes[i];
    buffer_print(out, "read %s: Torque terrain of version %d, %d x %d samples, %zu holes", base->name,
                 content->is_version_3 ? 3 : 7, content->side, content->side, holes);
}

static void release_torque(asset_file *base) {
    torque_terrain_free(&((torque_file *)base)->content);
    free(((torque_file *)base)->row);
}

static status open_torque(const char *path, const char *empty_squares, asset_file **out, fault *why) {
    torque_file *self = asset_file_create(sizeof *self, path, out);
    self->base.next_row = next_torque_row;
    self->base.report = report_torque;
    self->base.release = release_torque;
    SCOPED(buffer) saved = {0};
    TRY(file_read(path, TORQUE_TERRAIN_MAX_BYTES, &saved, why));
    status result = torque_terrain_parse(buffer_bytes(&saved), &self->content, why);
    if (result != STATUS_OK) fault_prefix(why, "%s ", path);
    TRY(result);
    self->base.raster = torque_terrain_describe(&self->content);
    self->row = memory_alloc((size_t)self->base.raster.info.width * RASTER_MAX_CHANNELS, sizeof *self->row);
    return self->content.is_version_3 ? torque_terrain_cut(&self->content, empty_squares, why) : STATUS_OK;
}

static void report_texture(const asset_file *self, buffer *out) {
    buffer_print(out, "read %s: a texture of %zu KiB", self->name, self->texture.size / KIB + 1);
}

static status open_texture(const char *path, int32_t max_side, asset_file **out, fault *why) {
    asset_file *self = asset_file_create(sizeof *self, path, out);
    self->report = report_texture;
    TRY(texture_file_read(path, max_side, &self->texture, why));
    if (self->texture.size <= TEXTURE_MAX_BYTES) return STATUS_OK;
    return FAIL(why, STATUS_LIMIT, "%s packs to more than %zu MiB; scale it down", path, TEXTURE_MAX_BYTES / MIB);
}

static status open_kind(const path_list *paths, const asset_request *request, asset_file **out, fault *why) {
    const char *path = paths->items[0];
    if (request->content == PATH_OF_HEIGHTS) return asset_open_heights(paths, request, out, why);
    if (request->content == PATH_OF_MASK) return asset_open_mask(paths, request, out, why);
    if (request->content == PATH_OF_PHOTO) return asset_open_photo(paths, request, out, why);
    TRY(file_check_readable(path, why));
    if (request->content == PATH_OF_IMAGE) return asset_open_image(path, request, out, why);
    if (request->content == PATH_OF_INDEX_IMAGE) return asset_open_index_image(path, request, out, why);
    if (request->content == PATH_OF_TORQUE_TERRAIN) return open_torque(path, request->empty_squares, out, why);
    return open_texture(
        path, request->content == PATH_OF_TEXTURE ? MATERIAL_TEXTURE_MAX_SIDE : LIBRARY_TEXTURE_MAX_SIDE, out, why);
}

status asset_file_open(const path_list *paths, const asset_request *request, asset_file **out, fault *why) {
    asset_file *opened = NULL;
    status result = open_kind(paths, request, &opened, why);
    if (result == STATUS_OK)
        *out = opened;
    else
        asset_file_close(opened);
    return result;
}
