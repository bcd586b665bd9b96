/* How an imported raster is sent and kept: a pyramid of float blocks in the source's own units, with NaN for no data.
 *
 * Row 0 is the northern one. Sample i of level k + 1 lies on sample 2i of level k. A block without any data is not
 * stored. */
#pragma once

#include "terrain/grid_codec.h"

#define RASTER_LARGEST_SAMPLE 1e9f /* anything beyond is some tool's mark for no-data, declared or not */

enum { BLOCK_SIDE = 128, RASTER_MAX_LEVELS = 19 };

/* What sample * scale + offset stands for. */
typedef enum sample_meaning {
    SAMPLES_ARE_METRES,
    SAMPLES_ARE_FRACTIONS, /* of the stamp's heightRange */
    SAMPLES_ARE_EITHER,    /* fractions if the stamp has a heightRange or they all lie near 0 to 1, else metres */
    SAMPLE_MEANING_COUNT
} sample_meaning;

/* What the channels hold. The numbers are stored: append only. */
typedef enum raster_layout {
    LAYOUT_PLAIN,    /* heights, or a mask */
    LAYOUT_RGBA,     /* each from 0 to 255 */
    LAYOUT_INDEX,    /* a place among `names`, which are cells of a texture library; the image's green */
    LAYOUT_TORQUE,   /* heights; a place among `names`, which are materials; 1 for the hole south-east of a sample */
    LAYOUT_TORQUE_3, /* those, and a weight from 0 to 255 for each of TORQUE_3_WEIGHTS names */
    LAYOUT_PHOTO,    /* as LAYOUT_RGBA in rows, but its blocks and levels are those of photo_block.h */
    LAYOUT_COUNT
} raster_layout;

enum { TORQUE_HEIGHTS, TORQUE_INDICES, TORQUE_HOLES, TORQUE_FIRST_WEIGHT, TORQUE_3_WEIGHTS = 8, TORQUE_3_SIDE = 256 };
enum { INDEX_PLACES, INDEX_SHADES, INDEX_NONE = 255, RASTER_MAX_CHANNELS = TORQUE_FIRST_WEIGHT + TORQUE_3_WEIGHTS };

/* How a channel's coarser levels are made. */
typedef enum raster_filter { FILTER_TENT, FILTER_MAJORITY, FILTER_ALL_CELLS } raster_filter;

/* What composing needs to know. */
typedef struct raster_info {
    int32_t width, height;
    double scale, offset;
    sample_meaning meaning;
    int32_t bits;     /* of the file's whole numbers; 0 where samples are not whole */
    double low, high; /* of the first channel; whoever builds the pyramid finds these */
    raster_layout layout;
} raster_info;

/* That, and what a stamp takes its defaults from. */
typedef struct raster_description {
    raster_info info;
    double spacing_x_m, spacing_y_m;
    double range_low_m, range_high_m; /* a heightRange that the file names; both 0 if it names none */
    const char *crs;                  /* borrowed; "" unless the raster lies on a map, whose unit is the metre */
    double easting, northing;         /* of sample (width / 2, height / 2) */
    const char *names;                /* borrowed; each ends with a line feed */
} raster_description;

void raster_description_write(buffer *out, const raster_description *self);

/* `encoded` may be hostile, and must outlive `out`. */
bool raster_description_read(bytes encoded, raster_description *out);

/* Copies the name at `*cursor` in such a list, and moves past it. False at the end. */
typedef struct raster_name {
    char text[256];
} raster_name;
bool raster_next_name(const char **cursor, raster_name *out);

/* Widens `low` and `high`, which start as INFINITY and -INFINITY, to cover one row. */
void raster_widen_range(raster_info *info, const float *row);

static inline bool raster_is_torque(const raster_info *info) {
    return info->layout == LAYOUT_TORQUE || info->layout == LAYOUT_TORQUE_3;
}

/* Where a stamp does not give a heightRange. */
bool raster_holds_fractions(const raster_info *info);

/* How many samples a side of `side` has at `level`. The last one lies on or past the edge. */
int32_t raster_level_side(int32_t side, int32_t level);
int32_t raster_level_count(const raster_info *info);

int32_t raster_channel_count(raster_layout layout);
raster_filter raster_channel_filter(raster_layout layout, int32_t channel);
uint64_t raster_block_place(int32_t channel, int32_t level, int32_t column, int32_t row);

/* Appends nothing if every sample is NaN. */
void raster_block_encode(grid_codec *codec, const float *samples, size_t width, size_t height, size_t stride,
                         buffer *out);

/* Fills the corner of `out`, whose rows are BLOCK_SIDE apart. */
bool raster_block_decode(grid_codec *codec, bytes stored, size_t width, size_t height, float *out);
