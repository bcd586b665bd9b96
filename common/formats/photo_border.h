/* Makes the empty borders of a photograph transparent. Their colour also occurs in the picture, as sunlit sand or a
 * deep shadow, so it is the shape of each patch of that colour that tells. Not for other rooms. */
#pragma once

#include "formats/grid_source.h"

typedef enum border_kind {
    BORDER_NONE,
    BORDER_DECLARED,
    BORDER_UNDECLARED /* as when a tool has turned the picture, and said nothing */
} border_kind;

typedef struct photo_border_desc {
    border_kind kind;
    uint8_t rgb[3]; /* if it is declared */
    float white;    /* as the file stores it */
    int tolerance;  /* levels by which the channels may differ on average */
} photo_border_desc;

/* Owns `inner`. The first read goes through all of it. */
grid_source *photo_border_wrap(grid_source *inner, photo_border_desc desc);
