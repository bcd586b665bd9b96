/* Where the samples of a page lie beside a piece of a curve. Each edge of the piece has the samples between the lines
 * that cross the curve squarely at its two stations. So the edges of a curve share the page out without gaps, and a
 * sample has a foot on each stretch that passes it. */
#pragma once

#include "compose/spline_set.h"

typedef struct piece_foot {
    int32_t index; /* of the sample */
    double z, half_width;
    double offset;      /* metres from the curve to the sample, positive to the left */
    double east, north; /* the curve's direction, of length 1 */
    double fall;        /* how steeply the curve goes down */
    double from_end_m;  /* along the curve; INFINITY on a piece that has no end of it */
} piece_foot;

typedef struct foot_search {
    page_key key;
    rect part;
    double reach_m; /* beyond the curve's edge */
    bool has_round_ends;
    void (*take)(void *context, const spline_piece *piece, const piece_foot *feet, size_t count);
    void *context;
} foot_search;

/* A sample's feet come in an order, and with values, that do not depend on the part. */
void piece_feet_find(const spline_piece *piece, const foot_search *search);
