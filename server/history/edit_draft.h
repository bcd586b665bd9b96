/* An edit that has been worked out, and has yet to be submitted. */
#pragma once

#include "history/footprint.h"
#include "store/edit_log.h"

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

/* Empty for an edit without a place. */
static inline rect edit_story_place(const edit_story *story) {
    const int32_t *edges = story->place;
    return story->has_place ? (rect){edges[0], edges[1], edges[2] + 1, edges[3] + 1} : (rect){0};
}

void edit_draft_free(edit_draft *self);
void edit_draft_describe(edit_draft *self, const char *format, ...) PRINTF_LIKE(2);
