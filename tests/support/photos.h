/* Photographs for tests, written with GDAL alone, and what a world shows of them. */
#pragma once

#include "support/worlds.h"

/* The middle of the land that save_flat_land writes, and so the world's origin. */
enum { PHOTO_UTM = 32632, PHOTO_EAST = 400400, PHOTO_NORTH = 5150000 };

/* A band's level, counted from 0, at a place in the world. */
typedef double photo_rule(int band, double x_m, double y_m);

/* Zero means the default. */
typedef struct test_photo {
    photo_rule *level_at; /* photo_quarters */
    double x_m, y_m;      /* of its middle */
    int side;             /* 64 pixels */
    int epsg;             /* PHOTO_UTM; -1 for coordinates of that without its name, and -2 for no place at all */
    double step, skew;    /* in the map's units; 0.25 and none */
    bool is_south_up, has_no_labels;
    int bands;                   /* 3 */
    const char *driver, *type;   /* GTiff and Byte */
    const char *const *options;  /* the driver's */
    const double *no_data;       /* none */
    photo_rule *mask_at;         /* none */
    const uint8_t (*palette)[3]; /* of four colours; none */
} test_photo;

void save_photo(const char *path, test_photo photo);

/* 129 x 129 samples a metre apart, at a height of 100 m. */
void save_flat_land(const char *path);

/* The colours of the quarters around the origin: south-west, south-east, north-west and north-east. */
extern const uint8_t PHOTO_QUARTERS[4][3];
double photo_quarters(int band, double x_m, double y_m);

/* The sample whose cell holds the place. Valid until the next call. */
const uint8_t *world_photo(world *source, int32_t level, double x_m, double y_m);
