/* A copy of what the pages of one level hold under one cell, which is all of the ground that a scatter's rule reads. */
#pragma once

#include "stream/client.h"
#include "terrain/scatter_page.h"
#include "terrain/water_page.h"

enum {
    GROUND_CORNERS = TERRANE_CELL_SIDE + 1,
    GROUND_MARGIN = 2, /* samples around the cell, on which slopes and materials depend */
    GROUND_HEIGHTS = GROUND_CORNERS + 2 * GROUND_MARGIN,
    GROUND_MAX_PLANTED = 32
};

typedef struct scatter_ground {
    const terrane_client *client;
    int level;
    double spacing_m;
    area box;
    bool has_materials; /* their pages are here */
    bool has_water, has_scatter;
    uint16_t planted[GROUND_MAX_PLANTED]; /* the keys of the scatters that are planted anywhere in it */
    size_t planted_count;

    int32_t heights_mm[GROUND_HEIGHTS * GROUND_HEIGHTS];
    water_sample water[GROUND_CORNERS * GROUND_CORNERS];
    scatter_sample scatter[GROUND_CORNERS * GROUND_CORNERS];
} scatter_ground;

/* The samples of its level that a cell reads. */
rect scatter_ground_samples(int32_t x, int32_t y);

/* Both are false if a page is not here. The second needs the first, and tells which scatters are planted. */
bool scatter_ground_read_brushwork(scatter_ground *self, const terrane_client *client, int level, int32_t x, int32_t y);
bool scatter_ground_read_rest(scatter_ground *self, int32_t x, int32_t y);

/* One place in the cell. */
typedef struct ground_spot {
    double x, y;
    int32_t corner; /* the index of the sample to its south-west, in `water` and `scatter` */
    double u, v;
    double height_m, rise; /* metres for each metre, the steepest way */
    double slack_m;        /* how far finer ground may well lie below */
} ground_spot;

/* The place is in metres from the cell's corner, and short of its far sides. */
ground_spot scatter_ground_spot(const scatter_ground *self, double east_m, double north_m);

bool scatter_ground_is_wet(const scatter_ground *self, const ground_spot *spot);
bool scatter_ground_is_open(const scatter_ground *self, const ground_spot *spot);

/* From 0 to 1. */
double scatter_ground_mask(const scatter_ground *self, const ground_spot *spot, uint32_t object_id);

/* `keys` are a scatter's `plantId`, which may be 0, and its pending key. */
planting scatter_ground_planting(const scatter_ground *self, const ground_spot *spot, const uint16_t keys[2]);
