#include "formats/joined_source.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "formats/file_choice.h"
#include "formats/mosaic_source.h"
#include "formats/resampler.h"

#include <assert.h>

/* How many times their own samples the files may grow to on the finest one's grid. Small grids are exempt. */
#define JOIN_MAX_GROWTH 16
#define JOIN_ALLOWANCE_SAMPLES ((double)(1 << 24))

/* Somewhat more than the half sample that a cell reaches, so that no rounding opens a crack between tiles that touch.
 */
static const resampler_rim cell_rim = {0.8, 0.2f, false};

/* The files of one lattice. */
typedef struct layer {
    grid_source *source;
    resampler *reader; /* NULL for the one whose lattice the result has */
    rect place;        /* in the result */
} layer;

typedef struct joined_source {
    grid_source base;
    file_survey files;
    struct {
        layer *items; /* the coarsest first */
        size_t count, capacity;
    } layers;
} joined_source;

static status read_layer(const layer *from, rect part, float *values, uint8_t *certainty, fault *why) {
    if (from->reader) return resampler_read(from->reader, part, values, certainty, why);
    int32_t left = from->place.x0, top = from->place.y0;
    TRY(from->source->read(from->source, (rect){part.x0 - left, part.y0 - top, part.x1 - left, part.y1 - top}, values,
                           why));
    for (size_t i = 0, count = rect_count(part); i < count; i++)
        certainty[i] = isnan(values[i]) ? 0 : RESAMPLER_CERTAIN;
    return STATUS_OK;
}

/* A tile's rim fills in only where no neighbour has true samples. */
static status paste(const grid_source *base, const layer *from, rect window, float *out, uint8_t *best, fault *why) {
    rect part = rect_intersection(window, from->place);
    if (rect_is_empty(part)) return STATUS_OK;
    SCOPED_MEMORY float *values = memory_alloc(rect_count(part), sizeof *values);
    SCOPED_MEMORY uint8_t *certainty = memory_alloc(rect_count(part), sizeof *certainty);
    TRY(read_layer(from, part, values, certainty, why));
    const raster_info *own = &from->source->info;
    double scale = own->scale / base->info.scale, offset = (own->offset - base->info.offset) / base->info.scale;
    for (int32_t y = part.y0; y < part.y1; y++) {
        size_t at = rect_index(part, part.x0, y), to = rect_index(window, part.x0, y);
        for (int32_t x = part.x0; x < part.x1; x++, at++, to++) {
            if (certainty[at] && certainty[at] >= best[to])
                out[to] = (float)(values[at] * scale + offset), best[to] = certainty[at];
        }
    }
    return STATUS_OK;
}

static status read_joined(const joined_source *self, rect window, float *out, fault *why) {
    size_t count = rect_count(window);
    for (size_t i = 0; i < count; i++) out[i] = NAN;
    SCOPED_MEMORY uint8_t *best = memory_alloc(count, sizeof *best);
    for (size_t i = 0; i < self->layers.count; i++)
        TRY(paste(&self->base, &self->layers.items[i], window, out, best, why));
    return STATUS_OK;
}

static status read_window(grid_source *base, rect window, float *out, fault *why) {
    const joined_source *self = (joined_source *)base;
    grid_source *first = self->layers.items[0].source;
    status result =
        self->layers.count == 1 ? first->read(first, window, out, why) : read_joined(self, window, out, why);
    for (size_t i = 0; i < self->layers.count; i++) grid_source_merge_notes(base, self->layers.items[i].source);
    if (result != STATUS_OK) archive_name_members(why->text);
    return result;
}

static void release(grid_source *base) {
    joined_source *self = (joined_source *)base;
    for (size_t i = 0; i < self->layers.count; i++) {
        resampler_destroy(self->layers.items[i].reader);
        grid_source_close(self->layers.items[i].source);
    }
    free(self->layers.items);
    file_survey_free(&self->files);
}

static void add_layer(joined_source *self, grid_source *source) {
    ARRAY_PUSH(&self->layers, (layer){.source = source});
    for (layer *at = self->layers.items + self->layers.count - 1;
         at > self->layers.items && mosaic_source_compare_spacing(at[-1].source, source) > 0; at--) {
        at[0] = at[-1];
        at[-1] = (layer){.source = source};
    }
}

static status place_layer(joined_source *self, layer *placed, const grid_source *own, fault *why) {
    grid_source *source = placed->source;
    placed->place = (rect){0, 0, source->info.width, source->info.height};
    if (source == own) return STATUS_OK;
    TRY(file_choice_check_joinable(own, source, why));
    placed->reader = resampler_create(source, &self->base, cell_rim);
    area box;
    if (source->info.meaning != own->info.meaning || !placed->reader ||
        !resampler_find_outline(placed->reader, 0.5, &box))
        return FAIL(why, STATUS_INVALID, "%s and %s do not fit on one grid; give each its own stamp", own->name,
                    source->name);
    double first[2], last[2], most = 1e9;
    grid_source_from_map(own, box.x0, box.y1, first);
    grid_source_from_map(own, box.x1, box.y0, last);
    placed->place =
        (rect){(int32_t)ceil(clamp(first[0] - 0.01, -most, most)), (int32_t)ceil(clamp(first[1] - 0.01, -most, most)),
               (int32_t)floor(clamp(last[0] + 1.01, -most, most)), (int32_t)floor(clamp(last[1] + 1.01, -most, most))};
    return STATUS_OK;
}

static status arrange(joined_source *self, const grid_source *own, fault *why) {
    rect whole = {0};
    double own_samples = 0, made_samples = 0;
    for (layer *each = self->layers.items; each < self->layers.items + self->layers.count; each++) {
        TRY(place_layer(self, each, own, why));
        whole = rect_union(whole, each->place);
        own_samples += (double)each->source->info.width * each->source->info.height;
        made_samples += (double)rect_count(each->place);
    }
    if (made_samples > fmax(JOIN_MAX_GROWTH * own_samples, JOIN_ALLOWANCE_SAMPLES)) {
        return FAIL(why, STATUS_LIMIT, "%s is too fine to share one grid with %s; give each its own stamp", own->name,
                    self->layers.items[0].source->name);
    }
    TRY(grid_source_check_size(self->base.name, (int64_t)whole.x1 - whole.x0, (int64_t)whole.y1 - whole.y0, why));
    for (layer *each = self->layers.items; each < self->layers.items + self->layers.count; each++) {
        rect *place = &each->place;
        *place = (rect){place->x0 - whole.x0, place->y0 - whole.y0, place->x1 - whole.x0, place->y1 - whole.y0};
    }
    self->base.info.width = whole.x1 - whole.x0;
    self->base.info.height = whole.y1 - whole.y0;
    self->base.info.bits = 0;
    self->base.west += whole.x0 * self->base.step_x;
    self->base.north -= whole.y0 * self->base.step_y;
    grid_source_note(&self->base, "%zu grids joined on that of %s", self->layers.count, path_name(own->name));
    return STATUS_OK;
}

static status open_layers(joined_source *self, path_list *paths, const elevation_request *request, fault *why) {
    assert(paths->count > 0);
    buffer name = {0};
    buffer_print(&name, "%s", paths->items[0]);
    if (paths->count > 1) buffer_print(&name, " and %zu more", paths->count - 1);
    free(self->base.name);
    archive_name_members(self->base.name = buffer_text(&name));
    const grid_source *own = NULL;
    do {
        grid_source *source = NULL;
        TRY(mosaic_source_take(paths, request, &source, why));
        add_layer(self, source);
        if (!own || (!request->is_sorted && mosaic_source_compare_spacing(own, source) < 0)) own = source;
    } while (paths->count);
    grid_source_inherit(&self->base, own);
    return self->layers.count > 1 ? arrange(self, own, why) : STATUS_OK;
}

status joined_source_open(const path_list *paths, const elevation_request *request, grid_source **out, fault *why) {
    joined_source *self = grid_source_create(sizeof *self, "", "", read_window, release);
    self->files.request = *request;
    status result = file_survey_add(&self->files, paths, paths->count == 1 || request->is_sorted, why);
    bool is_settled = request->is_sorted || (self->files.count == 1 && self->files.items->is_named);
    if (result == STATUS_OK && !is_settled)
        result = (request->is_photo ? file_choice_make_for_photo : file_choice_make)(&self->files, why);
    SCOPED(path_list) chosen = {0};
    for (size_t i = 0; i < self->files.count; i++) {
        if (!self->files.items[i].passed_over) ARRAY_PUSH(&chosen, memory_copy_text(self->files.items[i].path));
    }
    if (result == STATUS_OK) result = open_layers(self, &chosen, &self->files.request, why);
    SCOPED(path_list) notes = {0};
    file_survey_list_passed(&self->files, &notes);
    for (size_t i = 0; i < notes.count; i++) buffer_print(&self->base.notes, "; %s", notes.items[i]);
    if (result != STATUS_OK) archive_name_members(why->text);
    return grid_source_finish(&self->base, result, out);
}
