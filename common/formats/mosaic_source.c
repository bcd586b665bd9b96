/* Several files as one grid: by their places on a map, or by names that end in _x0_y0. */
#include "formats/grid_source.h"

#include "base/list.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MAX_OPEN_PIECES = 128 };

typedef struct piece {
    char *path;
    int64_t column, row; /* of its first sample in the mosaic */
    int32_t width, height;
    grid_source *source; /* NULL while closed */
    list_node by_use;
} piece;

typedef struct mosaic_source {
    grid_source base;
    elevation_request request;
    piece *pieces;
    size_t count;
    list open;
    sample_meaning meaning; /* of the pieces */
    bool by_name, has_own_ranges;
    double seam_tolerance; /* where pieces differ in scale, one height may be a code apart in two of them */
} mosaic_source;

static status open_piece(mosaic_source *self, piece *wanted, fault *why) {
    if (self->open.count == MAX_OPEN_PIECES && !wanted->source) {
        piece *oldest = list_take(&self->open);
        grid_source_close(oldest->source);
        oldest->source = NULL;
    }
    if (!wanted->source) TRY(grid_source_open_file(wanted->path, &self->request, &wanted->source, why));
    list_append(&self->open, &wanted->by_use, wanted);
    const raster_info *info = &wanted->source->info;
    if (!wanted->width) wanted->width = info->width, wanted->height = info->height;
    if (wanted->width == info->width && wanted->height == info->height) return STATUS_OK;
    return FAIL(why, STATUS_DAMAGED, "%s changed while it was being read", wanted->path);
}

/* From a piece's samples to the mosaic's. Pieces that each name their own range meet in metres. */
static void find_conversion(const mosaic_source *self, const grid_source *own, double *scale, double *offset) {
    double span = self->has_own_ranges ? own->range_high_m - own->range_low_m : 1,
           low = self->has_own_ranges ? own->range_low_m : 0;
    *scale = own->info.scale * span / self->base.info.scale;
    *offset = (low + own->info.offset * span - self->base.info.offset) / self->base.info.scale;
}

static status read_piece(mosaic_source *self, piece *from, rect window, float *out, fault *why) {
    TRY(open_piece(self, from, why));
    TRY(from->source->read(from->source, window, out, why));
    double scale, offset;
    find_conversion(self, from->source, &scale, &offset);
    for (size_t i = 0, count = rect_count(window); i < count; i++) out[i] = (float)(out[i] * scale + offset);
    return STATUS_OK;
}

static status paste(mosaic_source *self, piece *from, rect window, float *out, fault *why) {
    int32_t left = (int32_t)from->column, top = (int32_t)from->row;
    rect part = rect_intersection(window, (rect){left, top, left + from->width, top + from->height});
    if (rect_is_empty(part)) return STATUS_OK;
    float *samples = memory_alloc(rect_count(part), sizeof *samples), *next = samples;
    status result =
        read_piece(self, from, (rect){part.x0 - left, part.y0 - top, part.x1 - left, part.y1 - top}, samples, why);
    for (int32_t y = part.y0; y < part.y1; y++) {
        float *row = out + (size_t)(y - window.y0) * (size_t)(window.x1 - window.x0);
        for (int32_t x = part.x0; x < part.x1; x++, next++) {
            if (!isnan(*next)) row[x - window.x0] = *next;
        }
    }
    free(samples);
    return result;
}

static status read_window(grid_source *base, rect window, float *out, fault *why) {
    mosaic_source *self = (mosaic_source *)base;
    for (size_t i = 0, count = rect_count(window); i < count; i++) out[i] = NAN;
    for (size_t i = 0; i < self->count; i++) TRY(paste(self, &self->pieces[i], window, out, why));
    return STATUS_OK;
}

static void release(grid_source *base) {
    mosaic_source *self = (mosaic_source *)base;
    for (size_t i = 0; i < self->count; i++) {
        grid_source_close(self->pieces[i].source);
        free(self->pieces[i].path);
    }
    free(self->pieces);
}

/* The x and y of a name like land_x0_y0.png. */
static bool place_from_name(const char *path, int64_t place[2]) {
    bool found[2] = {false, false};
    for (const char *at = path_name(path); (at = strchr(at, '_')); at++) {
        int axis = tolower((unsigned char)at[1]) - 'x';
        if ((axis != 0 && axis != 1) || !isdigit((unsigned char)at[2])) continue;
        place[axis] = MIN(strtol(at + 2, NULL, 10), 1 << 20);
        found[axis] = true;
    }
    return found[0] && found[1];
}

static void start_from(mosaic_source *self, const piece *first) {
    grid_source_inherit(&self->base, first->source);
    self->meaning = self->base.info.meaning;
    /* Terragen has a spacing, but every file of it starts at the origin. */
    self->by_name = !self->base.has_layout || strcmp(self->base.format, "Terragen") == 0;
    self->has_own_ranges = self->base.range_low_m != self->base.range_high_m;
    if (!self->has_own_ranges) return;
    self->base.info = (raster_info){.scale = 1, .meaning = SAMPLES_ARE_METRES};
    self->base.range_low_m = self->base.range_high_m = 0;
}

/* Leaves the numbers from the name in `column` and `row` where there is no map. */
static status place_piece(mosaic_source *self, piece *placed, fault *why) {
    TRY(open_piece(self, placed, why));
    const piece *first = self->pieces;
    const grid_source *own = placed->source;
    if (placed == first) start_from(self, first);
    if (own->info.meaning != self->meaning || (own->range_low_m != own->range_high_m) != self->has_own_ranges ||
        self->base.info.scale == 0) {
        return FAIL(why, STATUS_INVALID, "%s and %s hold different kinds of samples; give each its own stamp",
                    first->path, placed->path);
    }
    double scale, offset;
    find_conversion(self, own, &scale, &offset);
    if (scale != 1 || offset != 0)
        self->seam_tolerance = fmax(self->seam_tolerance, fmax(fabs(scale), self->has_own_ranges ? 0 : 1));
    if (placed->source->info.bits != self->base.info.bits) self->base.info.bits = 0;
    if (!self->by_name) {
        if (first->source) TRY(grid_source_check_near(first->source, own, why));
        if (grid_source_aligns(&self->base, placed->source, &placed->column, &placed->row)) return STATUS_OK;
        return FAIL(why, STATUS_INVALID, "%s and %s differ in projection or grid; give each its own stamp", first->path,
                    placed->path);
    }
    int64_t place[2] = {0};
    if (!place_from_name(placed->path, place) || placed->width != first->width || placed->height != first->height) {
        return FAIL(why, STATUS_INVALID,
                    "%s has no place in a mosaic: pieces must be georeferenced, or be of one size and named like "
                    "land_x0_y0.png",
                    placed->path);
    }
    placed->column = place[0];
    placed->row = place[1];
    return STATUS_OK;
}

/* Adds the mean step from the last row or column of `before` to the first of `after`. */
static status add_seam(mosaic_source *self, piece *before, piece *after, bool is_row, double *sum, fault *why) {
    int32_t width = before->width, height = before->height;
    size_t count = (size_t)(is_row ? width : height);
    float *edges = memory_alloc(2 * count, sizeof *edges);
    rect last = is_row ? (rect){0, height - 1, width, height} : (rect){width - 1, 0, width, height};
    status result = read_piece(self, before, last, edges, why);
    if (result == STATUS_OK)
        result = read_piece(self, after, (rect){0, 0, is_row ? width : 1, is_row ? 1 : height}, edges + count, why);
    for (size_t i = 0; i < count; i++) {
        double step = fabs((double)edges[i] - edges[count + i]);
        *sum += step > self->seam_tolerance ? step / (double)count : 0;
    }
    free(edges);
    return result;
}

/* Tools differ in which way y counts, and in whether neighbours repeat their common edge. The seams tell. */
static status arrange_by_name(mosaic_source *self, fault *why) {
    double across = 0, southward = 0, northward = 0;
    bool has_rows = false;
    for (piece *a = self->pieces; a < self->pieces + self->count; a++) {
        for (piece *b = self->pieces; b < self->pieces + self->count; b++) {
            if (b->column == a->column + 1 && b->row == a->row) TRY(add_seam(self, a, b, false, &across, why));
            if (b->column != a->column || b->row != a->row + 1) continue;
            has_rows = true;
            TRY(add_seam(self, a, b, true, &southward, why));
            TRY(add_seam(self, b, a, true, &northward, why));
        }
    }
    bool counts_north = northward < southward, repeats_edges = across + MIN(southward, northward) == 0;
    for (piece *each = self->pieces; each < self->pieces + self->count; each++) {
        each->column *= each->width - repeats_edges;
        each->row *= (counts_north ? -1 : 1) * (each->height - repeats_edges);
    }
    if (has_rows) grid_source_note(&self->base, "y taken to count %s", counts_north ? "northwards" : "southwards");
    if (repeats_edges) grid_source_note(&self->base, "neighbours share their edges");
    return STATUS_OK;
}

static status arrange(mosaic_source *self, fault *why) {
    for (size_t i = 0; i < self->count; i++) TRY(place_piece(self, &self->pieces[i], why));
    if (self->by_name) TRY(arrange_by_name(self, why));
    int64_t left = INT64_MAX, top = INT64_MAX, right = INT64_MIN, bottom = INT64_MIN;
    for (const piece *each = self->pieces; each < self->pieces + self->count; each++) {
        left = MIN(left, each->column), right = MAX(right, each->column + each->width);
        top = MIN(top, each->row), bottom = MAX(bottom, each->row + each->height);
    }
    TRY(grid_source_check_size(self->base.name, right - left, bottom - top, why));
    for (size_t i = 0; i < self->count; i++) self->pieces[i].column -= left, self->pieces[i].row -= top;
    self->base.info.width = (int32_t)(right - left);
    self->base.info.height = (int32_t)(bottom - top);
    self->base.west += (double)left * self->base.step_x;
    self->base.north -= (double)top * self->base.step_y;
    return STATUS_OK;
}

status mosaic_source_open(const path_list *paths, const elevation_request *request, grid_source **out, fault *why) {
    buffer name = {0};
    buffer_print(&name, "%s and %zu more", paths->items[0], paths->count - 1);
    mosaic_source *self = grid_source_create(sizeof *self, buffer_text(&name), "");
    buffer_free(&name);
    self->base.read = read_window;
    self->base.release = release;
    self->request = *request;
    self->count = paths->count;
    self->pieces = memory_alloc(self->count, sizeof *self->pieces);
    for (size_t i = 0; i < self->count; i++) self->pieces[i].path = memory_copy_text(paths->items[i]);
    return grid_source_finish(&self->base, arrange(self, why), out);
}
