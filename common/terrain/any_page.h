/* The table of the kinds of page, for the code that only carries them: caches, streaming, `verify` and the disk cache.
 * `page` points to the struct of its kind. docs/payloads.md gives the bytes.
 *
 * To add a kind, give it a number in page_key.h, a member of any_page, and a row in any_page.c. It also needs
 * a row in the server's compose/composer.c, and in the client's stream/page_streams.c. */
#pragma once

#include "terrain/grid_codec.h"
#include "terrain/height_page.h"
#include "terrain/photo_page.h"
#include "terrain/scatter_page.h"
#include "terrain/surface_page.h"
#include "terrain/water_page.h"

/* Room for one of any kind. */
typedef union any_page {
    height_page heights;
    splat_page splat;
    color_page colors;
    photo_page photo;
    water_page water;
    scatter_page scatter;
} any_page;

/* The edits that can change a kind of page, where they touch its ground. */
typedef enum page_trigger {
    TRIGGER_ANY_EDIT,
    TRIGGER_SURFACE_EDIT, /* one that may change materials or colours */
    TRIGGER_OBJECT_EDIT,
    TRIGGER_COUNT
} page_trigger;

/* An encoder may decline, and what it has written is then dropped. A decoder's input may be hostile; if `in` has
 * failed afterwards, the page holds nothing usable. */
typedef struct page_kind_row {
    size_t size;
    int32_t plane_bits[2];      /* the struct begins with one or two arrays, of so many bits for each sample */
    const void *default_sample; /* NULL for none; a page of nothing else packs to no bytes */
    size_t step_offset;         /* of the step in mm that its deltas count in; 0 for none */
    void (*measure)(const void *page, int32_t *lowest_mm, int32_t *highest_mm); /* optional */
    bool is_surface; /* it covers the ground, and so streams after the heights */
    page_trigger trigger;
    int32_t reach_samples; /* how far outside the ground of such an edit it can change */

    uint8_t whole_codec,
        delta_codec; /* the first byte of each; without the first, a page is a delta from the default */
    bool (*encode)(grid_codec *codec, const void *page, buffer *out);
    void (*decode)(grid_codec *codec, wire_reader *in, void *page);
    bool (*encode_delta)(grid_codec *codec, const void *before, const void *after, buffer *out);
    void (*apply_delta)(grid_codec *codec, wire_reader *in, void *page);
} page_kind_row;

extern const page_kind_row page_kind_rows[PAGE_KIND_COUNT];

static inline size_t any_page_size(page_kind kind) {
    return page_kind_rows[kind].size;
}

/* Identifies the samples, and the `detail` of heights, however they were packed. */
uint64_t any_page_hash(page_kind kind, const void *page);

/* 0 for a kind that has no step. Equal samples in another step are another page, since a delta counts in steps. */
int32_t any_page_step_mm(page_kind kind, const void *page);

/* The smallest part outside which two pages have the same samples; all of it if they differ in `detail`. */
rect any_page_changed_part(page_kind kind, const void *before, const void *after);

/* Fills `part` with the default, for a kind that has one. */
void any_page_clear(page_kind kind, rect part, void *page);

/* Appends a page that decodes alone. */
void any_page_encode(page_kind kind, grid_codec *codec, const void *page, buffer *out);

/* Appends what turns `before` into `after`. False, with nothing written, if they are equal, or if they differ in step
 * or `detail`, which a delta cannot say. */
bool any_delta_encode(page_kind kind, grid_codec *codec, const void *before, const void *after, buffer *out);

/* For both, `packed` may be hostile; after a failure `page` holds nothing usable. */
status any_page_decode(page_kind kind, grid_codec *codec, bytes packed, void *page);
status any_delta_apply(page_kind kind, grid_codec *codec, bytes packed, void *page);
