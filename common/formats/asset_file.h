/* The file behind a path field, read as that field asks: as a raster row by row, or as a texture. Only for files on
 * this machine that its own user named. */
#pragma once

#include "formats/elevation_file.h"
#include "formats/torque_terrain.h"
#include "mission/mission.h"

/* Borrows from the object that it was made for. */
typedef struct asset_request {
    path_content content;
    elevation_request heights;
    bool has_range;
    const char *empty_squares;
    const raster_description *stamp; /* see asset_is_placed_on_stamp; NULL unless that file lies on a map */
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
    /* After the last row: one line that says what was read and what was assumed. */
    void (*report)(const asset_file *self, buffer *out);
    void (*release)(asset_file *self); /* what the kind owns */
};

/* Only heights and masks may be a mosaic of several paths. */
status asset_file_open(const path_list *paths, const asset_request *request, asset_file **out, fault *why);
void asset_file_close(asset_file *self);

/* A raster on its way out, in a format that asset_file_open reads back to the very same asset. */
typedef struct asset_rows {
    const char *name; /* for messages */
    path_content content;
    const raster_description *raster;
    status (*next_row)(void *context, const float **out, fault *why);
    void *context;
} asset_rows;

/* With its dot. */
const char *asset_file_extension(path_content content);

/* Into a file from file_create_draft. The description may be hostile. */
status asset_file_write_draft(const char *draft, const asset_rows *rows, fault *why);

/* Reads all rows of a Torque terrain into `out`, which is to be freed also after a failure. */
status asset_rows_gather_torque(const asset_rows *rows, torque_terrain *out, fault *why);
