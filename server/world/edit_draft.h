/* An edit that has been worked out, and has yet to be submitted. */
#pragma once

#include "store/edit_log.h"
#include "world/footprint.h"

/* Starts as {0}. */
typedef struct edit_draft {
    buffer effects;
    unsigned reads; /* the aspects that it was worked out from, where it acts and in `read_ground` */
    area_list read_ground;
    const char *needs_admin; /* NULL, or what anyone else is told */
    bool needs_baking;       /* then bake `bake_seed` first, and ask again */
    uint32_t bake_seed;
    edit_story story; /* for the history, without its author's name and its place */
    buffer notes;     /* lines for whoever asked */
} edit_draft;

void edit_draft_free(edit_draft *self);
void edit_draft_describe(edit_draft *self, const char *format, ...) PRINTF_LIKE(2);
