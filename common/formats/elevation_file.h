/* Reads elevation files and masks as one north-up grid in true metres, row by row. Only for files on this machine that
 * its own user named. */
#pragma once

#include "base/path.h"
#include "terrain/raster_format.h"

/* After ENCODING_AUTO, in the order of the choices of a stamp's `encoding`. */
typedef enum height_encoding {
    ENCODING_AUTO,
    ENCODING_TERRAIN_RGB,
    ENCODING_TERRARIUM,
    ENCODING_U8,
    ENCODING_U16LE,
    ENCODING_U16BE,
    ENCODING_F32LE,
    ENCODING_RED,
    ENCODING_GREEN,
    ENCODING_BLUE,
    ENCODING_ALPHA
} height_encoding;

/* Which values mark missing samples: those that the file declares or plainly uses, none, or one more. */
typedef enum no_data_rule { NO_DATA_AUTO, NO_DATA_NONE, NO_DATA_VALUE } no_data_rule;

typedef struct elevation_request {
    height_encoding encoding;
    int32_t raw_width, raw_height; /* 0 to work them out */
    bool is_mask;                  /* then samples are brightness from 0 to 1, and any map is ignored */
    const char *world_crs;         /* NULL or "" while the world has no map */
    double world_origin[2];        /* on that map */
    bool is_placed;                /* by its stamp's own position, so it need not be on the world's map */
    bool reads_mask_map;           /* a mask keeps its map after all */
    no_data_rule no_data_rule;
    double no_data;                /* for NO_DATA_VALUE: as the file stores it, or in metres for a colour code */
    double rgb_step_m, rgb_base_m; /* of Terrain-RGB, which they name; a step of 0 for the usual ones */
    const char *variable;          /* of a netCDF file, or a GeoPackage's table; NULL or "" to find it */
    bool is_sorted;                /* the paths are one of elevation_sets_find's sets, and none is to be passed over */
    bool lies_on_ground;           /* on other stamps of its source, so that it needs no rim if it is resampled */
    bool is_photo;                 /* then samples are pixels, and `no_data` is a level of every channel */
    bool takes_bands_as_colors;    /* three or more of up to 16 bits, also where nothing labels them so */
    float photo_white;             /* the level of white that tiles of more than 8 bits share; 0 to find it */
} elevation_request;

typedef struct elevation_file elevation_file;

/* Appends the files that `name` stands for, from `folder`: itself, what may be heights in it, or what it matches. An
 * archive stays one path, and may be followed by the name or pattern of members: order.zip/dtm.tif. `note`, which may
 * be NULL, gets a sentence if folders were passed over. */
status elevation_file_find(const char *folder, const char *name, path_list *out, buffer *note, fault *why);

/* Several paths, and the files in archives, are joined into one grid. What is not ground among them is passed over. */
status elevation_file_open(const path_list *paths, const elevation_request *request, elevation_file **out, fault *why);
void elevation_file_close(elevation_file *self);

/* Valid until the file is closed. On the world's map, `crs` repeats `world_crs` to the letter. */
const raster_description *elevation_file_describe(const elevation_file *self);

/* Where sample (width / 2, height / 2) lies by the file's own coordinates, also if it names no map. False if it has
 * none. */
bool elevation_file_find_centre(const elevation_file *self, double *x, double *y);

/* From north to south, with NaN for no data. The row is valid until the next call. The last row fails if no row had
 * any data. */
status elevation_file_next_row(elevation_file *self, const float **out, fault *why);

/* After the last row: one line that says what was read and what was assumed. */
void elevation_file_report(const elevation_file *self, bool stamp_has_range, buffer *out);
