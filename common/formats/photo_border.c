#include "formats/photo_border.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "formats/photo_sample.h"

#include <string.h>

enum {
    BAND_ROWS = 32,
    LEAST_CONTACT = 32,  /* pixels along the picture's edge, for a patch that might be something bright */
    LEAST_GAP = 256,     /* pixels, for a patch inside the picture that is not bright */
    LOSSY_FRINGE = 3,    /* pixels beside a border, which lossy coding has mixed with it */
    BRIGHT = 200,        /* in all channels */
    MOST_RUNS = 1 << 21, /* past so many, only those at the edges are followed */
    LEAST_SHADES = 24    /* of green, in what is a photograph rather than a drawing */
};

/* Pixels of the border's colour in one row. Those that touch make a patch, whose first run keeps its sums. */
typedef struct run {
    int32_t x0, x1;
    uint32_t parent;
    uint32_t contact; /* with the picture's edge */
    uint64_t pixels;
    uint8_t corners;
    bool is_empty;
} run;

typedef struct photo_border {
    grid_source base;
    photo_border_desc desc;
    bool is_surveyed;
    ARRAY_OF(run) runs;
    size_t *row_starts; /* among the runs, and their end */
    bool has_green[UINT8_MAX + 1];
} photo_border;

static bool has_border_color(photo_border *self, float sample) {
    uint8_t rgba[4];
    photo_sample_unpack(sample, rgba);
    self->has_green[rgba[1]] = true;
    int miss = 0;
    for (int c = 0; c < 3; c++) miss += abs(rgba[c] - self->desc.rgb[c]);
    return miss <= 3 * self->desc.tolerance && rgba[3] != 0;
}

static run *patch_of(photo_border *self, size_t index) {
    run *runs = self->runs.items;
    while (runs[index].parent != index) index = runs[index].parent = runs[runs[index].parent].parent;
    return &runs[index];
}

static void unite(run *one, run *other) {
    run *first = MIN(one, other), *second = MAX(one, other);
    if (first == second) return;
    second->parent = first->parent;
    first->contact += second->contact, first->pixels += second->pixels, first->corners += second->corners;
}

static void add_row(photo_border *self, int32_t y, const float *row) {
    int32_t width = self->base.info.width;
    bool is_outermost = y == 0 || y == self->base.info.height - 1;
    size_t above = y ? self->row_starts[y - 1] : 0, own = self->row_starts[y];
    for (int32_t x = 0, start; x < width; x++) {
        for (start = x; x < width && has_border_color(self, row[x]);) x++;
        uint8_t ends = (uint8_t)((start == 0) + (x == width));
        if (x == start || (self->runs.count >= MOST_RUNS && !ends && !is_outermost)) continue;
        size_t index = self->runs.count;
        ARRAY_PUSH(&self->runs, (run){start, x, (uint32_t)index, is_outermost ? (uint32_t)(x - start) : ends,
                                      (uint64_t)(x - start), .corners = is_outermost ? ends : 0});
        while (above < own && self->runs.items[above].x1 <= start) above++;
        for (size_t n = above; n < own && self->runs.items[n].x0 < x; n++)
            unite(patch_of(self, n), patch_of(self, index));
    }
    self->row_starts[y + 1] = self->runs.count;
}

static bool seems_empty(const photo_border *self, const run *patch) {
    const uint8_t *rgb = self->desc.rgb;
    int32_t shorter = MIN(self->base.info.width, self->base.info.height);
    bool lines_edge = patch->contact >= (uint32_t)MIN(LEAST_CONTACT, shorter / 2);
    if (self->desc.kind == BORDER_UNDECLARED || self->desc.tolerance) return lines_edge;
    if (MIN(rgb[0], MIN(rgb[1], rgb[2])) >= BRIGHT) return lines_edge;
    return patch->contact || patch->pixels >= LEAST_GAP;
}

/* An undeclared colour is a border only if it reaches a corner, and little more of it is there, as in a chequered
 * picture. White may still be snow or a roof, so it stays. */
static void judge(photo_border *self) {
    uint64_t pixels[2] = {0};
    int corners = 0, shades = 0;
    for (size_t i = 0; i < self->runs.count; i++) {
        run *each = &self->runs.items[i], *patch = patch_of(self, i);
        each->is_empty = seems_empty(self, patch);
        if (each == patch) pixels[each->is_empty] += each->pixels, corners += each->is_empty * each->corners;
    }
    if (self->desc.kind != BORDER_UNDECLARED) return;
    for (size_t i = 0; i < COUNT_OF(self->has_green); i++) shades += self->has_green[i];
    bool is_border = pixels[true] > 2 * pixels[false] && corners >= (shades >= LEAST_SHADES ? 1 : 3),
         is_white = self->desc.rgb[0] != 0;
    if (is_border && is_white)
        grid_source_note(&self->base, "white borders are shown (noData=%.0f takes them as empty)", self->desc.white);
    if (is_border && !is_white) grid_source_note(&self->base, "black borders taken as empty (noData=none keeps them)");
    if (!is_border || is_white) self->desc.kind = BORDER_NONE;
}

/* Black if a corner has it, or else white. */
static status choose_border_color(photo_border *self, fault *why) {
    grid_source *inner = self->base.inner;
    for (int i = 0; i < 8; i++) {
        memset(self->desc.rgb, i < 4 ? 0 : UINT8_MAX, sizeof self->desc.rgb);
        int32_t x = i % 2 * (inner->info.width - 1), y = i / 2 % 2 * (inner->info.height - 1);
        float sample = 0;
        TRY(inner->read(inner, (rect){x, y, x + 1, y + 1}, &sample, why));
        if (has_border_color(self, sample)) return STATUS_OK;
    }
    self->desc.kind = BORDER_NONE;
    return STATUS_OK;
}

static status survey(photo_border *self, fault *why) {
    grid_source *inner = self->base.inner;
    int32_t width = inner->info.width, height = inner->info.height;
    self->is_surveyed = true;
    self->row_starts = memory_alloc((size_t)height + 1, sizeof *self->row_starts);
    if (self->desc.kind == BORDER_UNDECLARED) TRY(choose_border_color(self, why));
    SCOPED_MEMORY float *band = memory_alloc((size_t)width * BAND_ROWS, sizeof *band);
    for (int32_t y = 0; y < height && self->desc.kind != BORDER_NONE; y++) {
        if (y % BAND_ROWS == 0) TRY(inner->read(inner, (rect){0, y, width, MIN(y + BAND_ROWS, height)}, band, why));
        add_row(self, y, band + y % BAND_ROWS * width);
    }
    judge(self);
    return STATUS_OK;
}

static void clear(rect part, rect window, float *out) {
    part = rect_intersection(part, window);
    for (int32_t y = part.y0; y < part.y1; y++) {
        for (int32_t x = part.x0; x < part.x1; x++) out[rect_index(window, x, y)] = NAN;
    }
}

static status read_window(grid_source *base, rect window, float *out, fault *why) {
    photo_border *self = (photo_border *)base;
    if (!self->is_surveyed) TRY(survey(self, why));
    TRY(base->inner->read(base->inner, window, out, why));
    int32_t fringe = self->desc.tolerance ? LOSSY_FRINGE : 0, end = MIN(window.y1 + fringe, base->info.height);
    for (int32_t y = MAX(window.y0 - fringe, 0); y < end && self->desc.kind != BORDER_NONE; y++) {
        for (size_t i = self->row_starts[y]; i < self->row_starts[y + 1]; i++) {
            const run *each = &self->runs.items[i];
            if (each->is_empty) clear(rect_widen((rect){each->x0, y, each->x1, y + 1}, fringe), window, out);
        }
    }
    return STATUS_OK;
}

static void release(grid_source *base) {
    free(((photo_border *)base)->runs.items);
    free(((photo_border *)base)->row_starts);
}

grid_source *photo_border_wrap(grid_source *inner, photo_border_desc desc) {
    if (desc.kind == BORDER_NONE) return inner;
    photo_border *self = grid_source_wrap(sizeof *self, inner, read_window, release);
    self->desc = desc;
    return &self->base;
}
