/* What an edit has read or written, roughly. An edit that was worked out from an older snapshot still holds unless one
 * of the edits since has written what it read. */
#pragma once

#include "history/world.h"

typedef enum aspect {
    /* These hold in the footprint's ground alone. */
    ASPECT_HEIGHTS = 1,
    ASPECT_SHAPE = 2, /* heights that were fitted to the ground, so that two at once would each make the whole change */
    ASPECT_PLANES = 4, /* paint, tint and holes */

    ASPECT_OBJECTS = 8,
    ASPECT_PALETTE = 16, /* the brush layers and materials that strokes are made with */
    ASPECT_ORDER = 32,   /* that no edit at all has come in between */
    ASPECT_AUTHOR = 64,  /* the history of the footprint's author */
} aspect;

enum { ASPECTS_LOCAL = ASPECT_HEIGHTS | ASPECT_SHAPE | ASPECT_PLANES };

/* Starts as {0}. */
typedef struct footprint {
    unsigned aspects;
    area_list ground;
    uint8_t author[32];
} footprint;

void footprint_free(footprint *self);

struct edit_draft;

/* Both add to `self`, for a draft that has been applied to `before` with that outcome. */
void footprint_add_written(footprint *self, const struct edit_draft *draft, const snapshot *before,
                           const snapshot *after, const world_news *news);
void footprint_add_read(footprint *self, const struct edit_draft *draft, const footprint *written);

bool footprint_meets(const footprint *one, const footprint *other);
