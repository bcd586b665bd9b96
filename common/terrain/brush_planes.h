/* A brush layer is a set of planes, each a sparse grid of integers that strokes add to. All are linear, so one filter
 * makes their coarser levels, and a stroke is a set of differences whatever its tool. */
#pragma once

#include "terrain/page_key.h"

/* The numbers are stored. */
enum {
    PLANE_HEIGHTS,   /* millimetres */
    PLANE_HOLES,     /* CELL_FULL where the cell north-east of a sample is cut */
    PLANE_FILLS,     /* and where it is closed, whatever lies below */
    PLANE_TINT,      /* red, green and blue times the strength, then the strength, each up to PAINT_FULL */
    PLANE_PAINT = 8, /* plus a material's id: how far that covers what lies below, up to PAINT_FULL in all */
    PLANE_COUNT = PLANE_PAINT + 256
};

enum { TINT_PLANES = 4, PAINT_FULL = 4080, CELL_FULL = 1 << 24 };

/* Planes of one group change together. */
typedef enum plane_group { GROUP_HEIGHTS, GROUP_CELLS, GROUP_TINT, GROUP_PAINT } plane_group;

static inline plane_group plane_get_group(int32_t index) {
    return index >= PLANE_PAINT ? GROUP_PAINT : index >= PLANE_TINT ? GROUP_TINT : index ? GROUP_CELLS : GROUP_HEIGHTS;
}

/* The kind of page that shows it. */
static inline page_kind plane_page_kind(int32_t index) {
    return index >= PLANE_PAINT ? PAGE_SPLAT : index >= PLANE_TINT ? PAGE_COLOR : PAGE_HEIGHT;
}

/* Names one plane of one layer. */
static inline uint64_t plane_sheet(uint32_t layer_id, int32_t index) {
    return (uint64_t)index * (UINT64_C(1) << 32) + layer_id;
}

/* Those that a layer uses beside its heights. Starts as {0}. */
typedef struct plane_set {
    uint64_t words[PLANE_COUNT / 64 + 1];
} plane_set;

static inline bool plane_set_has(const plane_set *self, int32_t index) {
    return !index || self->words[index / 64] >> (index % 64) & 1;
}

static inline void plane_set_add(plane_set *self, int32_t index) {
    self->words[index / 64] |= (uint64_t)(index > 0) << (index % 64);
}

static inline void plane_set_remove(plane_set *self, int32_t index) {
    self->words[index / 64] &= ~(UINT64_C(1) << (index % 64));
}

/* As a BrushLayer's `planes` has them. Reading stops at what makes no sense. */
plane_set plane_set_parse(const char *text);
void plane_set_print(const plane_set *self, buffer *out);
