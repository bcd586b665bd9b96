/* Where pages lie. Sample (i, j) of page (x, y) at level L is at ((128x + i) * 2^L, (128y + j) * 2^L) metres. */
#pragma once

#include "base/bounds.h"
#include "base/wire.h"

#include <math.h>

enum {
    PAGE_SIDE = 128,
    PAGE_SAMPLES = PAGE_SIDE * PAGE_SIDE,
    PAGE_LEVELS = 15,
    PAGE_FINEST_LEVEL = -2,  /* of the ground, in a world whose spacing is 0.25 m */
    PHOTO_FINEST_LEVEL = -3, /* whatever the spacing of the ground */
    PAGE_MARGIN = 4          /* pages exist this far past the world's edge, so that a view from the edge is complete */
};

typedef enum page_kind {
    PAGE_HEIGHT,
    PAGE_SPLAT,
    PAGE_COLOR,
    PAGE_PHOTO,
    PAGE_WATER,
    PAGE_BRUSHED_SPLAT, /* a splat or colour page without the stamps, since a road lies between those and the brushes */
    PAGE_BRUSHED_COLOR,
    PAGE_SCATTER,
    PAGE_KIND_COUNT
} page_kind;

/* For a brushed kind, the one that has the stamps too. Any other stays as it is. */
static inline page_kind page_kind_with_stamps(page_kind kind) {
    return kind == PAGE_BRUSHED_SPLAT ? PAGE_SPLAT : kind == PAGE_BRUSHED_COLOR ? PAGE_COLOR : kind;
}

typedef struct page_key {
    page_kind kind;
    int32_t level, x, y;
} page_key;

/* Samples or pages from (x0, y0) up to, but without, (x1, y1). */
typedef struct rect {
    int32_t x0, y0, x1, y1;
} rect;

#define WHOLE_PAGE ((rect){0, 0, PAGE_SIDE, PAGE_SIDE})

/* Runs over the indices of a page's samples in `part`, row by row. */
#define FOR_EACH_SAMPLE(index, part)                                                                                   \
    for (int32_t index##_row = (part).y0; index##_row < (part).y1; index##_row++)                                      \
        for (int32_t(index) = index##_row * PAGE_SIDE + (part).x0; (index) < index##_row * PAGE_SIDE + (part).x1;      \
             (index)++)

/* Runs over the keys of a rectangle of pages, row by row from the south. */
#define FOR_EACH_PAGE(key, kind, level, pages)                                                                         \
    for (rect key##_rest = (pages); key##_rest.y0 < key##_rest.y1; key##_rest.y0++)                                    \
        for (page_key key = {(kind), (level), key##_rest.x0, key##_rest.y0}; (key).x < key##_rest.x1; (key).x++)

/* Ground in metres, edges included. */
typedef struct area {
    double x0, y0, x1, y1;
} area;

#define AREA_NONE ((area){INFINITY, INFINITY, -INFINITY, -INFINITY}) /* what a union starts from */
#define AREA_ALL ((area){-INFINITY, -INFINITY, INFINITY, INFINITY})

bool page_key_is_valid(page_key key);

/* A number below 2^60 for maps and for the world file. It differs for every key down to level -6. For heights of level
 * 0 it is below 2^32. */
uint64_t page_key_id(page_key key);
page_key page_key_from_id(uint64_t id);

/* For messages, assets and the disk cache. Reading fails unless the key is valid. */
void page_key_write(buffer *out, page_key key);
page_key page_key_read(wire_reader *in);

/* False for NaN. */
static inline bool page_place_is_in_world(double x_m, double y_m) {
    return x_m >= -WORLD_EXTENT_M && x_m <= WORLD_EXTENT_M && y_m >= -WORLD_EXTENT_M && y_m <= WORLD_EXTENT_M;
}

static inline double page_spacing_m(int32_t level) {
    return (double)(INT64_C(1) << (level + 16)) / (1 << 16);
}

/* The coarsest of the levels 0, -1 and -2 that keeps samples so far apart. A projection's scale or a rounded size may
 * put them a hair closer than they are meant to be. */
static inline int32_t page_level_keeping(double spacing_m) {
    return spacing_m < 0.495 ? -2 : spacing_m < 0.99 ? -1 : 0;
}

/* The ground from the page's first sample to its last. */
area page_key_area(page_key key);

/* The samples of a level, counted from the origin, that span `ground`: those in it, and the nearest outside an edge
 * that falls between samples. Cut to the pages that exist. */
rect page_samples_spanning(int32_t level, area ground);

/* The samples of one page, counted from the origin. */
static inline rect page_key_samples(page_key key) {
    return (rect){key.x * PAGE_SIDE, key.y * PAGE_SIDE, (key.x + 1) * PAGE_SIDE, (key.y + 1) * PAGE_SIDE};
}

/* The pages that hold samples that are counted so. */
rect page_range_holding(rect samples);

/* The part of those samples that lies in one page, counted from its corner. */
rect page_key_part(page_key key, rect samples);

/* Copies that part of a page into an array that holds `samples`. */
void page_key_copy_part(page_key key, const int32_t *page, rect samples, int32_t *out);

/* The samples of one page that lie in `ground`, counted from its corner. */
rect page_key_part_within(page_key key, area ground);

static inline bool rect_is_empty(rect r) {
    return r.x0 >= r.x1 || r.y0 >= r.y1;
}

static inline size_t rect_count(rect r) {
    return rect_is_empty(r) ? 0 : (size_t)(r.x1 - r.x0) * (size_t)(r.y1 - r.y0);
}

static inline bool rect_contains(rect r, int32_t x, int32_t y) {
    return x >= r.x0 && x < r.x1 && y >= r.y0 && y < r.y1;
}

/* Of a sample in an array that holds the rectangle, the southern row first. */
static inline size_t rect_index(rect r, int32_t x, int32_t y) {
    return (size_t)(y - r.y0) * (size_t)(r.x1 - r.x0) + (size_t)(x - r.x0);
}

static inline rect rect_widen(rect r, int32_t margin) {
    return (rect){r.x0 - margin, r.y0 - margin, r.x1 + margin, r.y1 + margin};
}

rect rect_intersection(rect a, rect b);
rect rect_union(rect a, rect b);
area area_union(area a, area b);

static inline area area_at(double x, double y) {
    return (area){x, y, x, y};
}

static inline area area_including(area a, double x, double y) {
    return area_union(a, area_at(x, y));
}

static inline bool area_contains(area a, double x, double y) {
    return x >= a.x0 && x <= a.x1 && y >= a.y0 && y <= a.y1;
}

/* Of samples of level 0. */
static inline area area_of_rect(rect r) {
    return (area){r.x0, r.y0, r.x1 - 1, r.y1 - 1};
}

static inline area area_widen(area a, double margin_m) {
    return (area){a.x0 - margin_m, a.y0 - margin_m, a.x1 + margin_m, a.y1 + margin_m};
}

static inline bool area_overlaps(area a, area b) {
    return a.x0 <= b.x1 && b.x0 <= a.x1 && a.y0 <= b.y1 && b.y0 <= a.y1;
}
