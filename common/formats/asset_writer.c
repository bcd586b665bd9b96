/* The part of asset_file.h that writes. */
#include "formats/asset_kinds.h"

#include "base/file.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/png_writer.h"
#include "formats/tiff_writer.h"
#include "formats/torque_terrain.h"
#include "mission/material_table.h"

#include <stdlib.h>
#include <string.h>

typedef struct row_source {
    const asset_rows *rows;
    uint8_t cells[LIBRARY_CELLS]; /* by their place */
} row_source;

const char *asset_file_extension(path_content content) {
    static const char *const extensions[] = {[PATH_OF_HEIGHTS] = ".tif",        [PATH_OF_MASK] = ".tif",
                                             [PATH_OF_IMAGE] = ".png",          [PATH_OF_INDEX_IMAGE] = ".png",
                                             [PATH_OF_TORQUE_TERRAIN] = ".ter", [PATH_OF_TEXTURE] = ".webp",
                                             [PATH_OF_LARGE_TEXTURE] = ".webp", [PATH_OF_STROKES] = ""};
    return extensions[content];
}

static status fill_floats(void *context, int32_t row, void *out, fault *why) {
    (void)row;
    const asset_rows *rows = ((row_source *)context)->rows;
    const float *samples = NULL;
    TRY(rows->next_row(rows->context, &samples, why));
    memcpy(out, samples, (size_t)rows->raster->info.width * sizeof *samples);
    return STATUS_OK;
}

static void append_description(const raster_description *own, buffer *note) {
    buffer encoded = {0};
    raster_description_write(&encoded, own);
    text_append_hex(note, buffer_bytes(&encoded));
    buffer_free(&encoded);
}

static status write_tiff(const char *draft, const asset_rows *rows, fault *why) {
    const raster_description *own = rows->raster;
    buffer note = {0};
    append_description(own, &note);
    int32_t centre_column = own->info.width / 2, centre_row = own->info.height / 2;
    tiff_desc desc = {rows->name,
                      own->info.width,
                      own->info.height,
                      .is_placed = *own->crs,
                      own->easting - centre_column * own->spacing_x_m,
                      own->northing + centre_row * own->spacing_y_m,
                      own->spacing_x_m,
                      own->spacing_y_m,
                      own->crs,
                      own->info.meaning == SAMPLES_ARE_METRES && rows->content == PATH_OF_HEIGHTS ? "metre" : NULL,
                      own->info.scale,
                      own->info.offset,
                      rows->content == PATH_OF_MASK ? MASK_NOTE_KEY : HEIGHTS_NOTE_KEY,
                      buffer_text(&note),
                      fill_floats,
                      .context = &(row_source){.rows = rows}};
    status result = tiff_write_draft(draft, &desc, why);
    buffer_free(&note);
    return result;
}

static status fill_pixels(void *context, int32_t row, void *out, fault *why) {
    (void)row;
    const row_source *self = context;
    const raster_info *info = &self->rows->raster->info;
    const float *samples = NULL;
    TRY(self->rows->next_row(self->rows->context, &samples, why));
    uint8_t(*pixels)[4] = out;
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
    return STATUS_OK;
}

static status write_png(const char *draft, const asset_rows *rows, fault *why) {
    row_source source = {.rows = rows};
    const char *names = rows->raster->names;
    raster_name cell;
    for (size_t place = 0; place < LIBRARY_CELLS && raster_next_name(&names, &cell); place++)
        source.cells[place] = (uint8_t)(strtoul(cell.text, NULL, 10) % LIBRARY_CELLS);
    png_desc desc = {rows->raster->info.width, rows->raster->info.height, .has_alpha = true, .fill_row = fill_pixels,
                     .context = &source};
    buffer note = {0};
    buffer_print(&note, IMAGE_NOTE_START);
    append_description(rows->raster, &note);
    if (*rows->raster->crs) desc.note = buffer_text(&note);
    status result = png_write_draft(draft, &desc, why);
    buffer_free(&note);
    return result;
}

status asset_rows_gather_torque(const asset_rows *rows, torque_terrain *out, fault *why) {
    const raster_info *info = &rows->raster->info;
    bool is_old = info->layout == LAYOUT_TORQUE_3;
    if (info->layout < LAYOUT_TORQUE || info->width != info->height || info->width - 1 > TORQUE_TERRAIN_MAX_SIDE ||
        (is_old && info->width - 1 != TORQUE_3_SIDE)) {
        return FAIL(why, STATUS_UNSUPPORTED, "cannot write %s: the raster is not a Torque terrain", rows->name);
    }
    torque_terrain_allocate(out, info->width - 1, is_old);
    buffer_print(&out->names, "%s", rows->raster->names);
    for (int32_t row = 0; row < info->height; row++) {
        const float *samples = NULL;
        TRY(rows->next_row(rows->context, &samples, why));
        torque_terrain_put_row(out, row, samples);
    }
    return STATUS_OK;
}

static status write_torque(const char *draft, const asset_rows *rows, fault *why) {
    torque_terrain content = {0};
    buffer saved = {0};
    status result = asset_rows_gather_torque(rows, &content, why);
    if (result == STATUS_OK) torque_terrain_write(&content, &saved);
    if (result == STATUS_OK) result = file_write(draft, buffer_bytes(&saved), FILE_REPLACE, why);
    torque_terrain_free(&content);
    buffer_free(&saved);
    return result;
}

status asset_file_write_draft(const char *draft, const asset_rows *rows, fault *why) {
    raster_layout layout = rows->raster->info.layout;
    return (layout == LAYOUT_PLAIN ? write_tiff : layout >= LAYOUT_TORQUE ? write_torque : write_png)(draft, rows, why);
}
