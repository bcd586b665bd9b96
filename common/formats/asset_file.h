/* The file behind a path field, read as that field asks: as a raster row by row, or as a texture. Only for files on
 * this machine that its own user named. */
#pragma once

#include "formats/elevation_file.h"
#include "formats/row_writer.h"
#include "formats/torque_terrain.h"
#include "mission/mission.h"
#include "terrain/asset_format.h"

/* Borrows from the object that it was made for. */
typedef struct asset_request {
    path_content content;
    elevation_request heights;
    bool has_range;
    const char *empty_squares;
    const raster_description *stamp; /* see asset_is_placed_on_stamp; NULL unless that file lies on a map */
    const char *mask_crs;            /* optional: the map that a georeferenced mask without a stamp is put on, whole */
} asset_request;

/* `key` is a path field of the object's class. */
asset_request asset_request_for(const object *holder, const char *key, const char *world_crs);

/* True for a field whose file, if georeferenced, lies at its true place on the object's file of heights. */
bool asset_is_placed_on_stamp(const object *holder, const char *key);

typedef struct asset_file asset_file;

/* The first member of each kind's own struct. */
struct asset_file {
    char *name;
    buffer texture;            /* empty for a raster */
    raster_description raster; /* valid until the file is closed */

    /* From north to south, one channel after the other. The row is valid until the next call. */
    status (*next_row)(asset_file *self, const float **out, fault *why);
    /* Optional, in place of the rows: the parts of terrain/asset_format.h, for a file that holds them as they are. */
    status (*next_part)(asset_file *self, bytes *out, fault *why);
    /* After the last row: one line that says what was read and what was assumed. */
    void (*report)(const asset_file *self, buffer *out);
    void (*release)(asset_file *self); /* what the kind owns */
};

/* True if the field may name a folder or a pattern, for elevation_file_find. */
static inline bool asset_may_be_mosaic(path_content content) {
    return content == PATH_OF_HEIGHTS || content == PATH_OF_MASK || content == PATH_OF_PHOTO;
}

/* Only such a field may have several paths. Not for a model, which model_file.h reads. */
status asset_file_open(const path_list *paths, const asset_request *request, asset_file **out, fault *why);
void asset_file_close(asset_file *self);

/* With its dot. */
const char *asset_file_extension(path_content content);
asset_kind asset_file_kind(path_content content);

/* Writes a raster into a file from file_create_draft, in a format that asset_file_open reads back to the very same
 * asset. It takes rows as next_row gives them, but for a photograph the `bytes` of each part. The description may be
 * hostile. `name` is for messages. It and `draft` must outlast the writer. */
status asset_file_open_writer(const char *draft, const char *name, path_content content,
                              const raster_description *raster, row_writer **out, fault *why);

/* The same for the rows of a photograph, as a GeoTIFF for other programs. Reading that back codes it once more. */
status asset_file_open_photo_tiff(const char *draft, const char *name, const raster_description *raster,
                                  row_writer **out, fault *why);

/* Makes room for the rows of a Torque terrain, which torque_terrain_put_row takes. */
status asset_file_begin_torque(const char *name, const raster_description *raster, torque_terrain *out, fault *why);
