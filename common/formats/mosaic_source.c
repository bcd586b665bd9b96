#include "formats/mosaic_source.h"

#include "base/bounds.h"
#include "base/list.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "formats/archive.h"
#include "formats/tile_layout.h"
#include "formats/vrt_file.h"
#include "formats/web_tiles.h"

#include <math.h>
#include <string.h>

#define DEGREE_M 111000

enum { MAX_OPEN_PIECES = 128, MOST_EDGE_SAMPLES = 1024, ALL_EDGE_SAMPLES = 1 << 20, PROBED_WEB_TILES = 32 };

typedef struct piece {
    char *path;
    int64_t column, row; /* of its first sample in the mosaic */
    int32_t width, height;
    grid_source *source; /* NULL while closed */
    size_t samples_pasted;
    list_node by_use;
} piece;

typedef struct mosaic_source {
    grid_source base;
    elevation_request request;
    piece *pieces;
    size_t count;
    list open;
    sample_meaning meaning; /* of the pieces */
    bool by_name, has_own_ranges, has_web_tiles;
    double seam_tolerance; /* where pieces differ in scale, one height may be a code apart in two of them */
} mosaic_source;

status mosaic_source_open_piece(const char *path, const elevation_request *request, grid_source **out, fault *why) {
    if (file_name_kind(path) == NAME_FOREIGN_ARCHIVE)
        return FAIL(why, STATUS_UNSUPPORTED, "%s is neither zip, gzip nor tar; unpack it first", path);
    TRY(vrt_file_is_one(path) ? vrt_file_open(path, request, out, why)
                              : grid_source_open_file(path, request, out, why));
    if (!request->is_mask) web_tile_place(*out);
    return STATUS_OK;
}

bool mosaic_source_is_placed(const grid_source *file) {
    /* Terragen has a spacing, but every file of it starts at the origin. */
    return file->has_layout && strcmp(file->format, "Terragen") != 0;
}

double mosaic_source_spacing_m(const grid_source *file) {
    return file->step_y * (file->crs && OSRIsGeographic(file->crs) ? DEGREE_M : 1);
}

int mosaic_source_compare_spacing(const grid_source *a, const grid_source *b) {
    double ratio = mosaic_source_spacing_m(b) / mosaic_source_spacing_m(a);
    if (fabs(ratio - 1) < 1e-6) ratio = (b->step_x / b->step_y) / (a->step_x / a->step_y);
    return fabs(ratio - 1) < 1e-6 ? 0 : ratio < 1 ? -1 : 1;
}

static void close_piece(piece *closed) {
    list_remove(&closed->by_use);
    grid_source_close(closed->source);
    closed->source = NULL;
}

static status open_piece(mosaic_source *self, piece *wanted, fault *why) {
    if (self->open.count == MAX_OPEN_PIECES && !wanted->source) close_piece(list_first(&self->open));
    if (!wanted->source) TRY(mosaic_source_open_piece(wanted->path, &self->request, &wanted->source, why));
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
    grid_source_merge_notes(&self->base, from->source);
    double scale, offset;
    find_conversion(self, from->source, &scale, &offset);
    if (scale == 1 && offset == 0) return STATUS_OK;
    for (size_t i = 0, count = rect_count(window); i < count; i++) out[i] = (float)(out[i] * scale + offset);
    return STATUS_OK;
}

static status paste(mosaic_source *self, piece *from, rect window, float *out, fault *why) {
    int32_t left = (int32_t)from->column, top = (int32_t)from->row;
    rect part = rect_intersection(window, (rect){left, top, left + from->width, top + from->height});
    if (rect_is_empty(part)) return STATUS_OK;
    SCOPED_MEMORY float *samples = memory_alloc(rect_count(part), sizeof *samples);
    TRY(read_piece(self, from, (rect){part.x0 - left, part.y0 - top, part.x1 - left, part.y1 - top}, samples, why));
    for (int32_t y = part.y0; y < part.y1; y++) {
        float *restrict to = out + rect_index(window, part.x0, y);
        const float *restrict own = samples + rect_index(part, part.x0, y);
        for (int32_t x = 0; x < part.x1 - part.x0; x++) to[x] = isnan(own[x]) ? to[x] : own[x];
    }
    /* Some formats are held in memory whole, so a piece is closed once it has been read through. */
    from->samples_pasted += rect_count(part);
    if (part.x1 == left + from->width && part.y1 == top + from->height &&
        from->samples_pasted >= (size_t)from->width * (size_t)from->height) {
        close_piece(from);
        from->samples_pasted = 0;
    }
    return STATUS_OK;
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

static void start_from(mosaic_source *self, const piece *first) {
    grid_source_inherit(&self->base, first->source);
    self->meaning = self->base.info.meaning;
    self->by_name = !mosaic_source_is_placed(first->source);
    self->has_web_tiles = strcmp(self->base.format, "GTiff") != 0 && web_tile_identify(first->source, &(web_tile){0});
    self->has_own_ranges = self->base.range_low_m != self->base.range_high_m;
    if (!self->has_own_ranges) return;
    self->base.info = (raster_info){.scale = 1, .meaning = SAMPLES_ARE_METRES};
    self->base.range_low_m = self->base.range_high_m = 0;
}

static status admit(mosaic_source *self, const piece *placed, fault *why) {
    const piece *first = self->pieces;
    const grid_source *own = placed->source;
    if (own->info.meaning != self->meaning || (own->range_low_m != own->range_high_m) != self->has_own_ranges ||
        self->base.info.scale == 0) {
        return FAIL(why, STATUS_INVALID, "%s and %s hold different kinds of samples; give each its own stamp",
                    first->path, placed->path);
    }
    if (self->by_name && (placed->width != first->width || placed->height != first->height)) {
        return FAIL(why, STATUS_INVALID,
                    "%s has no place in a mosaic with %s: pieces must be georeferenced, or be of one size and named "
                    "like land_x0_y0.png",
                    placed->path, first->path);
    }
    double scale, offset;
    find_conversion(self, own, &scale, &offset);
    if (scale != 1 || offset != 0)
        self->seam_tolerance = fmax(self->seam_tolerance, fmax(fabs(scale), self->has_own_ranges ? 0 : 1));
    if (own->info.bits != self->base.info.bits) self->base.info.bits = 0;
    bool may_be_far =
        hypot((double)placed->column, (double)placed->row) * mosaic_source_spacing_m(own) > WORLD_EXTENT_M;
    return may_be_far ? grid_source_check_near(&self->base, own, why) : STATUS_OK;
}

/* A piece that does not belong goes to `rest`. */
static status add_piece(mosaic_source *self, const char *path, path_list *rest, fault *why) {
    piece *added = &self->pieces[self->count++];
    *added = (piece){.path = memory_copy_text(path)};
    TRY(open_piece(self, added, why));
    if (self->count == 1) start_from(self, added);
    if (self->by_name ? !mosaic_source_is_placed(added->source)
                      : grid_source_aligns(&self->base, added->source, &added->column, &added->row) || self->count == 1)
        return admit(self, added, why);
    close_piece(added);
    ARRAY_PUSH(rest, added->path);
    self->count--;
    return STATUS_OK;
}

/* Reads each edge with the samples next to it, in the order that suits a file that can only be read downwards. */
static status read_edges(mosaic_source *self, piece *from, size_t count, numbered_tile *out, fault *why) {
    int32_t width = from->width, height = from->height;
    const struct {
        tile_edge edge;
        rect window;
    } strips[] = {{EDGE_NORTH, {0, 0, width, 2}},
                  {EDGE_WEST, {0, 0, 2, height}},
                  {EDGE_EAST, {width - 2, 0, width, height}},
                  {EDGE_SOUTH, {0, height - 2, width, height}}};
    SCOPED_MEMORY float *samples = memory_alloc(2 * (size_t)MAX(width, height), sizeof *samples);
    for (size_t i = 0; i < COUNT_OF(strips); i++) {
        tile_edge edge = strips[i].edge;
        TRY(read_piece(self, from, strips[i].window, samples, why));
        bool is_row = edge == EDGE_NORTH || edge == EDGE_SOUTH, is_last = edge == EDGE_EAST || edge == EDGE_SOUTH;
        size_t length = (size_t)(is_row ? width : height), along = is_row ? 1 : 2, across = is_row ? length : 1;
        for (size_t n = 0; n < count; n++) {
            const float *pair = samples + n * length / count * along;
            out->edges[edge * count + n] = pair[is_last ? across : 0];
            out->inner_step += fmax(fabs((double)pair[0] - pair[across]), 0) / (double)(EDGE_COUNT * count);
        }
    }
    return STATUS_OK;
}

/* Lays the first `count` pieces out by their names. Free the layout also after a failure. */
static status lay_out(mosaic_source *self, size_t count, tile_layout *out, fault *why) {
    size_t longest = (size_t)MAX(self->pieces->width, self->pieces->height);
    *out = (tile_layout){memory_alloc(count, sizeof *out->tiles), count,
                         MIN(longest, MIN(MOST_EDGE_SAMPLES, ALL_EDGE_SAMPLES / count)),
                         .tolerance = self->seam_tolerance};
    for (size_t i = 0; i < count; i++) {
        piece *each = &self->pieces[i];
        SCOPED_MEMORY char *shown = memory_copy_text(each->path);
        archive_name_members(shown);
        out->tiles[i] = (numbered_tile){each->path, file_name_take_apart(shown),
                                        .edges = memory_alloc(EDGE_COUNT * out->edge_samples, sizeof(float))};
        if (self->has_web_tiles) { /* which lie where they would if y counted southwards */
            out->tiles[i].name = (name_parts){.count = 2, .axes = {0, 1}};
            out->tiles[i].name.numbers[0] = llround((double)each->column / each->width);
            out->tiles[i].name.numbers[1] = llround((double)each->row / each->height);
        }
        TRY(read_edges(self, each, out->edge_samples, &out->tiles[i], why));
    }
    return tile_layout_solve(out, why);
}

static void tile_layout_free(tile_layout *self) {
    for (size_t i = 0; i < self->count; i++) free(self->tiles[i].edges);
    free(self->tiles);
}

/* Tools differ in how they count, and in whether neighbours repeat their common edge. The seams tell. */
static status arrange_by_name(mosaic_source *self, fault *why) {
    SCOPED(tile_layout) layout = {0};
    TRY(lay_out(self, self->count, &layout, why));
    for (size_t i = 0; i < self->count; i++) {
        piece *each = &self->pieces[i];
        each->column = layout.tiles[i].column * (each->width - layout.repeats_edges);
        each->row = layout.tiles[i].row * (each->height - layout.repeats_edges);
    }
    if (layout.is_guessed)
        grid_source_note(&self->base, "tiles taken to be numbered %s", layout.is_transposed ? "y first" : "x first");
    if (layout.counts_west) grid_source_note(&self->base, "x taken to count westwards");
    if (layout.has_rows)
        grid_source_note(&self->base, "y taken to count %s", layout.counts_north ? "northwards" : "southwards");
    if (layout.repeats_edges) grid_source_note(&self->base, "neighbours share their edges");
    return STATUS_OK;
}

/* A TMS pyramid has the same names as others, but counts from the south, so its tiles lie across the equator. */
static status check_web_tiles(mosaic_source *self, fault *why) {
    SCOPED(tile_layout) layout = {0};
    TRY(lay_out(self, MIN(self->count, PROBED_WEB_TILES), &layout, why));
    if (layout.counts_north) {
        for (size_t i = 0; i < self->count; i++) self->pieces[i].row = -self->pieces[i].row;
        self->base.north = (self->pieces->height - 1) * self->base.step_y - self->base.north;
        grid_source_note(&self->base, "their seams show that y counts the other way");
    }
    return STATUS_OK;
}

static status arrange(mosaic_source *self, fault *why) {
    if (self->by_name) TRY(arrange_by_name(self, why));
    if (self->has_web_tiles) TRY(check_web_tiles(self, why));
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

status mosaic_source_take(path_list *paths, const elevation_request *request, grid_source **out, fault *why) {
    mosaic_source *self = grid_source_create(sizeof *self, paths->items[0], "", read_window, release);
    self->request = *request;
    self->pieces = memory_alloc(paths->count, sizeof *self->pieces);
    path_list rest = {0};
    status result = STATUS_OK;
    for (size_t i = 0; i < paths->count && result == STATUS_OK; i++)
        result = add_piece(self, paths->items[i], &rest, why);
    path_list_free(paths);
    *paths = rest;
    if (result != STATUS_OK || self->count > 1)
        return grid_source_finish(&self->base, result == STATUS_OK ? arrange(self, why) : result, out);
    *out = self->pieces->source;
    self->pieces->source = NULL;
    grid_source_close(&self->base);
    return STATUS_OK;
}
