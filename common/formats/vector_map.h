/* Turns a vector map into the objects of a world: a group that holds a group for each kind of thing. They have no
 * heights yet, and their names may repeat; history/map_import.h settles both. */
#pragma once

#include "mission/mission.h"
#include "terrain/page_key.h"

typedef enum map_kind { MAP_LAKE, MAP_RIVER, MAP_ROAD, MAP_WOOD, MAP_BUILDING, MAP_KIND_COUNT } map_kind;

typedef struct map_kind_row {
    const char *word, *plural;
    class_id made;
    bool is_area;
    const char *group;
    const char *hints; /* words in the name of a layer that holds nothing else, with a space after each */
} map_kind_row;

/* In the order in which they lie in the world, from the bottom up. */
extern const map_kind_row map_kind_rows[MAP_KIND_COUNT];

/* Texts are copied. */
typedef struct vector_map_desc {
    const char *path; /* a map, or an archive or a folder of them; it may be hostile */
    const char *world_crs;
    double origin[2]; /* as in Ground.geoOrigin */
    area region;      /* of the world; the map is cut to it */

    /* Optional. */
    const char *own_crs;      /* in place of the file's */
    const map_kind_row *only; /* what every feature of a fit shape is, whatever its tags */
} vector_map_desc;

typedef struct vector_map vector_map;

/* Whether a SOURCE is a map rather than a raster. */
bool vector_map_is_one(const char *path);

/* The .shp that `path` is another part of, or NULL. Free it. */
char *vector_map_find_shapes(const char *path);

status vector_map_open(const vector_map_desc *desc, vector_map **out, fault *why);
void vector_map_close(vector_map *self);

/* Reads one feature. STATUS_ENOUGH once there is none left. `done` goes from 0 to 1. */
status vector_map_advance(vector_map *self, double *done, fault *why);

/* Call it once, after the last feature. Fails if nothing is there to take. Appends lines for the user to `notes`. */
status vector_map_finish(vector_map *self, mission **out, buffer *notes, fault *why);
