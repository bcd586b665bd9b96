/* The part of asset_file.h that writes. */
#include "formats/asset_kinds.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/photo_blocks_file.h"
#include "formats/png_writer.h"
#include "formats/tiff_writer.h"
#include "formats/torque_terrain.h"
#include "mission/material_table.h"

#include <stdlib.h>
#include <string.h>

typedef struct picture_writer {
    row_writer base, *png;
    raster_info info;
    uint8_t cells[LIBRARY_CELLS]; /* by their place */
    uint8_t pixels[][4];
} picture_writer;

typedef struct torque_writer {
    row_writer base;
    const char *draft;
    torque_terrain content;
    int32_t row;
} torque_writer;

static const struct {
    asset_kind kind;
    const char *extension;
} contents[] = {[PATH_OF_HEIGHTS] = {ASSET_RASTER, ".tif"},         [PATH_OF_MASK] = {ASSET_RASTER, ".tif"},
                [PATH_OF_IMAGE] = {ASSET_RASTER, ".png"},           [PATH_OF_INDEX_IMAGE] = {ASSET_RASTER, ".png"},
                [PATH_OF_TORQUE_TERRAIN] = {ASSET_RASTER, ".ter"},  [PATH_OF_TEXTURE] = {ASSET_TEXTURE, ".webp"},
                [PATH_OF_LARGE_TEXTURE] = {ASSET_TEXTURE, ".webp"}, [PATH_OF_STROKES] = {ASSET_STROKES, ""},
                [PATH_OF_PHOTO] = {ASSET_RASTER, ".photo"},         [PATH_OF_MODEL] = {ASSET_MODEL, ".model"}};

asset_kind asset_file_kind(path_content content) {
    return contents[content].kind;
}

const char *asset_file_extension(path_content content) {
    return contents[content].extension;
}

static void append_description(const raster_description *own, buffer *note) {
    SCOPED(buffer) encoded = {0};
    raster_description_write(&encoded, own);
    text_append_hex(note, buffer_bytes(&encoded));
}

static tiff_desc place_tiff(const char *name, const raster_description *own) {
    int32_t centre_column = own->info.width / 2, centre_row = own->info.height / 2;
    return (tiff_desc){name,
                       own->info.width,
                       own->info.height,
                       .is_placed = *own->crs,
                       own->easting - centre_column * own->spacing_x_m,
                       own->northing + centre_row * own->spacing_y_m,
                       own->spacing_x_m,
                       own->spacing_y_m,
                       .crs = own->crs};
}

static status open_tiff(const char *draft, const char *name, path_content content, const raster_description *own,
                        row_writer **out, fault *why) {
    SCOPED(buffer) note = {0};
    append_description(own, &note);
    tiff_desc desc = place_tiff(name, own);
    desc.unit = own->info.meaning == SAMPLES_ARE_METRES && content == PATH_OF_HEIGHTS ? "metre" : NULL;
    desc.scale = own->info.scale, desc.offset = own->info.offset;
    desc.note_key = content == PATH_OF_MASK ? MASK_NOTE_KEY : HEIGHTS_NOTE_KEY;
    desc.note = buffer_text(&note);
    return tiff_writer_open(draft, &desc, out, why);
}

status asset_file_open_photo_tiff(const char *draft, const char *name, const raster_description *raster,
                                  row_writer **out, fault *why) {
    tiff_desc desc = place_tiff(name, raster);
    desc.more_bands = 3, desc.is_picture = true;
    return tiff_writer_open(draft, &desc, out, why);
}

static status put_pixels(row_writer *base, const void *row, fault *why) {
    picture_writer *self = (picture_writer *)base;
    const raster_info *info = &self->info;
    const float *samples = row;
    uint8_t(*pixels)[4] = self->pixels;
    for (int32_t x = 0; x < info->width; x++) {
        for (int32_t channel = 0; channel < raster_channel_count(info->layout); channel++)
            pixels[x][channel] = (uint8_t)clamp(samples[channel * info->width + x], 0, UINT8_MAX);
        if (info->layout != LAYOUT_INDEX) continue;
        int cell = self->cells[pixels[x][INDEX_PLACES] % LIBRARY_CELLS];
        memcpy(pixels[x],
               (uint8_t[]){(uint8_t)(cell % LIBRARY_SIDE * 10 + 10), pixels[x][INDEX_SHADES],
                           (uint8_t)(cell / LIBRARY_SIDE * 10 + 10),
                           pixels[x][INDEX_PLACES] == INDEX_NONE ? 0 : UINT8_MAX},
               4);
    }
    return self->png->put_row(self->png, pixels, why);
}

static void release_picture(row_writer *base) {
    row_writer_close(&((picture_writer *)base)->png);
    free(base);
}

static status open_picture(const char *draft, const raster_description *raster, row_writer **out, fault *why) {
    picture_writer *self = memory_alloc(1, sizeof *self + (size_t)raster->info.width * sizeof *self->pixels);
    *self = (picture_writer){{put_pixels, release_picture}, .info = raster->info};
    *out = &self->base;
    const char *names = raster->names;
    raster_name cell;
    for (size_t place = 0; place < LIBRARY_CELLS && raster_next_name(&names, &cell); place++)
        self->cells[place] = (uint8_t)(strtoul(cell.text, NULL, 10) % LIBRARY_CELLS);
    png_desc desc = {raster->info.width, raster->info.height, .has_alpha = true};
    SCOPED(buffer) note = {0};
    buffer_print(&note, IMAGE_NOTE_START);
    append_description(raster, &note);
    if (*raster->crs) desc.note = buffer_text(&note);
    return png_writer_open(draft, &desc, &self->png, why);
}

status asset_file_begin_torque(const char *name, const raster_description *raster, torque_terrain *out, fault *why) {
    const raster_info *info = &raster->info;
    bool is_old = info->layout == LAYOUT_TORQUE_3;
    if (!raster_is_torque(info) || info->width != info->height || info->width - 1 > TORQUE_TERRAIN_MAX_SIDE ||
        (is_old && info->width - 1 != TORQUE_3_SIDE)) {
        return FAIL(why, STATUS_UNSUPPORTED, "cannot write %s: the raster is not a Torque terrain", name);
    }
    torque_terrain_allocate(out, info->width - 1, is_old);
    buffer_print(&out->names, "%s", raster->names);
    return STATUS_OK;
}

static status put_torque_row(row_writer *base, const void *row, fault *why) {
    torque_writer *self = (torque_writer *)base;
    torque_terrain_put_row(&self->content, self->row, row);
    if (self->row++ < self->content.side) return STATUS_OK;
    SCOPED(buffer) saved = {0};
    torque_terrain_write(&self->content, &saved);
    return file_write(self->draft, buffer_bytes(&saved), FILE_REPLACE, why);
}

static void release_torque(row_writer *base) {
    torque_terrain_free(&((torque_writer *)base)->content);
    free(base);
}

status asset_file_open_writer(const char *draft, const char *name, path_content content,
                              const raster_description *raster, row_writer **out, fault *why) {
    if (raster->info.layout == LAYOUT_PHOTO) return photo_blocks_file_open_writer(draft, raster, out, why);
    if (raster->info.layout == LAYOUT_PLAIN) return open_tiff(draft, name, content, raster, out, why);
    if (raster->info.layout < LAYOUT_TORQUE) return open_picture(draft, raster, out, why);
    torque_writer *self = memory_alloc(1, sizeof *self);
    *self = (torque_writer){{put_torque_row, release_torque}, .draft = draft};
    *out = &self->base;
    return asset_file_begin_torque(name, raster, &self->content, why);
}
