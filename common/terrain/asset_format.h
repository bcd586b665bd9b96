/* What all assets share, as they are stored, uploaded and fetched: a description, and a row of parts.
 *
 * To add a kind, give it a number here and a row in asset_format.c. */
#pragma once

#include "terrain/brush_planes.h"
#include "terrain/page_key.h"
#include "terrain/raster_format.h"

/* The numbers are stored: append only. */
typedef enum asset_kind { ASSET_RASTER, ASSET_TEXTURE, ASSET_STROKES, ASSET_MODEL, ASSET_KIND_COUNT } asset_kind;

/* What the parts are. That is all that uploads, storage, `--check` and exports need to know of a kind. */
typedef enum asset_form {
    ASSET_FORM_PYRAMID, /* the finest blocks of a raster: row by row, then channel by channel, then from the west. A
                     block without data is empty, and is not stored */
    ASSET_FORM_FILE,    /* pieces of ASSET_PART_BYTES */
    ASSET_FORM_PAGES    /* a brush layer's pages of level 0, each a plane, a key and a grid; only a server makes them */
} asset_form;

typedef struct asset_description {
    asset_kind kind;
    uint64_t part_count;
    uint8_t mean_rgb[3];       /* ASSET_TEXTURE */
    plane_set planes;          /* ASSET_STROKES */
    float low_m[3], high_m[3]; /* ASSET_MODEL: its box */
    raster_info raster;        /* of a pyramid, which raster_description_write describes instead */
} asset_description;

typedef struct asset_kind_row {
    asset_form form;
    bool is_public; /* a viewer may fetch it */

    /* Except for a pyramid, a description is the kind, the count of parts, and these details. */
    uint64_t max_parts;
    void (*write_details)(buffer *out, const asset_description *self);
    void (*read_details)(wire_reader *in, asset_description *out);
} asset_kind_row;

extern const asset_kind_row asset_kind_rows[ASSET_KIND_COUNT];

static inline asset_form asset_form_of(const asset_description *self) {
    return asset_kind_rows[self->kind].form;
}

void asset_description_write(buffer *out, const asset_description *self);

/* `encoded` may be hostile. */
bool asset_description_read(bytes encoded, asset_description *out);

/* Where the world file keeps a part, counted from 0. */
uint64_t asset_part_place(const asset_description *self, uint64_t part);

/* The channel and the samples that one part of a raster holds. */
rect asset_raster_part(const raster_info *info, uint64_t part, int32_t *channel);

/* Fails unless `webp` is a texture that clients can decode. */
status asset_describe_texture(bytes webp, asset_description *out, fault *why);

/* One part of a file. */
bytes asset_file_part(bytes whole, uint64_t part);

/* One row of a raster's blocks, between its rows and its parts. Starts as {0}. */
typedef struct raster_band {
    raster_info info;
    grid_codec *codec;
    float *samples;
} raster_band;

void raster_band_open(raster_band *self, const raster_info *info);
void raster_band_close(raster_band *self);

/* One channel after the other. Any row of the raster may be given; it stands for the one that is here in its place. */
float *raster_band_row(const raster_band *self, int32_t row);

/* Appends a part whose rows are here. */
void raster_band_get(const raster_band *self, uint64_t part, buffer *out);

/* `packed` may be hostile, and is empty for no data. `rows` is how many the part has completed, and mostly 0. */
bool raster_band_put(raster_band *self, uint64_t part, bytes packed, int32_t *rows);

typedef struct stroke_place {
    int32_t plane_index;
    page_key key; /* on the level of that plane */
} stroke_place;

/* The parts of ASSET_STROKES rise by this number, which keeps the pages of a tile together. */
uint64_t asset_stroke_order(stroke_place place);

void asset_stroke_write(grid_codec *codec, stroke_place place, int32_t *mm, buffer *out);

/* `part` may be hostile. Fills PAGE_SAMPLES differences. */
bool asset_stroke_read(grid_codec *codec, bytes part, stroke_place *place, int32_t *mm);
