/* The pages of one brush layer in which a file differs from its base, found by fingerprints. A fingerprint is linear in
 * the samples, so that of a page at any time follows from the strokes since, without the page. Not for other rooms. */
#pragma once

#include "history/past_edits.h"
#include "history/stroke_asset.h"

typedef enum stroke_side { SIDE_FILE, SIDE_BASE, SIDE_COUNT } stroke_side;

typedef struct stroke_step {
    uint64_t edit, print;
} stroke_step;

typedef struct stroke_page {
    stroke_place place; /* in the world */
    uint64_t prints[SIDE_COUNT];
    uint64_t parts[SIDE_COUNT]; /* in that side's asset, from 1; 0 for none */
    int32_t *since;             /* the sum of the strokes after the base, where that is in the history */
    struct {
        stroke_step *items;
        size_t count, capacity;
    } steps;
    size_t base_steps, file_steps; /* after how many of them the world had the base's page, and the file's */
    bool is_known;                 /* whether it ever had the file's */
} stroke_page;

/* Starts as {0} but for its first three members. */
typedef struct stroke_pages {
    const snapshot *past; /* the world, whose history is read */
    grid_codec *codec;
    const object *layer; /* in the world */
    map pages;
    stroke_cursor assets[SIDE_COUNT];
    bool base_is_in_history;
    bool file_is_whole; /* it has each of its edits on all pages, as an export has until someone swaps a tile */
} stroke_pages;

void stroke_pages_free(stroke_pages *self);

/* Once for each side at most. `planes` gives the world's plane for each of the asset's, or -1 to leave that out. */
status stroke_pages_add_asset(stroke_pages *self, stroke_side side, const asset_hash *hash,
                              const int32_t planes[PLANE_COUNT], fault *why);

/* After the file: takes for the base the layer without the edits after `after`, except for those in `spared`. Fails
 * with STATUS_LIMIT, and no message, if more than `max_pages` then differ. */
status stroke_pages_rewind(stroke_pages *self, uint64_t after, const map *spared, size_t max_pages, fault *why);

/* Forgets the pages that are the same on both sides, and those that the file has as the world had them at some time
 * since the edit `after`. Unless `looks_past_base`, only the times count since the world last had the base's. A whole
 * file's page counts only if the edits that led to it are found on their other pages too. */
status stroke_pages_forget_known(stroke_pages *self, uint64_t after, bool looks_past_base, fault *why);

/* The caller frees the array. The planes of one place follow each other. */
stroke_page **stroke_pages_list(const stroke_pages *self);

/* Fills PAGE_SAMPLES values of each side, and of the world. */
status stroke_pages_load(stroke_pages *self, const stroke_page *page, int32_t *sides[SIDE_COUNT], int32_t *live,
                         fault *why);
