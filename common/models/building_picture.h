/* The few pictures that all buildings share, so that any number of them are drawn together. Each is a stack of strips,
 * which repeat from left to right. They are pale, and take their colour from the vertices. */
#pragma once

#include <terrane.h>

#define STRIP_WIDTH_M 6.4 /* two bays of a wall */
#define STOREY_M 3.0
#define TILES_RUN_M 6.4 /* from the bottom of their strip to its top */
enum { FAR_STOREYS = 8, BUILDING_PICTURES = 4 };

/* From the top down. Those that are alike lie together, since a picture's smaller levels mix them. */
typedef enum building_strip {
    STRIP_HOUSE, /* these three are a storey high */
    STRIP_BLOCK,
    STRIP_DOOR,
    STRIP_FAR, /* FAR_STOREYS small ones */
    STRIP_PLASTER,
    STRIP_GRAVEL,
    STRIP_STONE,
    STRIP_TILES,
    STRIP_COUNT
} building_strip;

/* The first call paints them, and they last until the program ends. Any thread may call it. */
const terrane_picture *building_pictures(void);

/* The v of a place that lies `share` of the way up a strip. Its whole part is the place of the picture. */
float building_picture_v(building_strip strip, double share);
