#include "compose/brush_levels.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/shared.h"
#include "terrain/upsampling.h"

static brush_samples *get_page(brush_levels *self, int32_t plane_index, page_key key) {
    uint64_t sheet = plane_sheet(self->layer_id, plane_index);
    brush_samples *page = NULL;
    key.kind = PAGE_HEIGHT;
    if (plane_set_has(self->planes, plane_index) &&
        brushwork_get(self->strokes, sheet, key, &page, &(fault){{0}}) != STATUS_OK && !self->lack.is_set)
        self->lack = (damage_place){true, DAMAGE_BRUSH_PAGE, sheet, page_key_id(key)};
    return page;
}

/* From the plane's pyramid. In this file, NULL stands for zeros. */
static int32_t *gather(brush_levels *self, int32_t plane_index, int32_t level, rect samples) {
    int32_t *values = NULL;
    FOR_EACH_PAGE (key, PAGE_HEIGHT, level, page_range_holding(samples)) {
        brush_samples *page = get_page(self, plane_index, key);
        if (!values && brush_samples_bytes(page)) values = memory_alloc(rect_count(samples), sizeof *values);
        if (values) brush_samples_read(page, key, samples, values);
        shared_release(page);
    }
    return values;
}

int32_t *brush_levels_read_own(brush_levels *self, int32_t plane_index, rect samples) {
    return gather(self, plane_index, plane_level(plane_index), samples);
}

/* Frees `coarse`, which holds the upsampling_source of `samples`. A cell passes its value to the cells within it. */
static int32_t *upsample(int32_t *coarse, bool is_cells, int32_t levels, rect samples) {
    if (!coarse) return NULL;
    rect source = upsampling_source(samples, levels);
    int32_t *values = memory_alloc(rect_count(samples), sizeof *values), *next = values;
    if (!is_cells) upsampling_run(coarse, source, levels, samples, values);
    for (int32_t y = samples.y0; is_cells && y < samples.y1; y++) {
        for (int32_t x = samples.x0; x < samples.x1; x++)
            *next++ = coarse[rect_index(source, x >> levels, y >> levels)];
    }
    free(coarse);
    return values;
}

/* One plane by itself, on any level. */
static int32_t *resample(brush_levels *self, int32_t plane_index, int32_t level, rect samples) {
    int32_t own = plane_level(plane_index);
    if (level >= own) return gather(self, plane_index, level, samples);
    return upsample(gather(self, plane_index, own, upsampling_source(samples, own - level)),
                    plane_get_group(plane_index) == GROUP_CELLS, own - level, samples);
}

/* Each plane is upsampled in one step, as the ground under it is, so that all are rounded once. */
static int32_t *add_detail(brush_levels *self, int32_t *sums, int32_t level, rect samples, int32_t finest_level) {
    for (int32_t own = -1; own >= MAX(level, finest_level); own--) {
        int32_t *detail = resample(self, plane_on_level(PLANE_HEIGHTS, own), level, samples);
        for (size_t i = 0; detail && sums && i < rect_count(samples); i++)
            sums[i] = (int32_t)clamp_integer((int64_t)sums[i] + detail[i], -INT32_MAX, INT32_MAX);
        if (sums)
            free(detail);
        else
            sums = detail;
    }
    return sums;
}

/* A fine plane is zero outside its mask, so on a coarser level it has been scaled by the mask's share already. */
static int32_t *read_masked(brush_levels *self, int32_t plane_index, int32_t level, rect samples,
                            int32_t finest_level) {
    int32_t *values = resample(self, plane_index, level, samples);
    for (int32_t own = -1; own >= finest_level; own--) {
        SCOPED_MEMORY int32_t *mask = resample(self, plane_mask(plane_get_group(plane_index), own), level, samples);
        SCOPED_MEMORY int32_t *over = mask ? resample(self, plane_on_level(plane_index, own), level, samples) : NULL;
        if (over && !values) values = memory_alloc(rect_count(samples), sizeof *values);
        for (size_t i = 0; mask && values && i < rect_count(samples); i++) {
            int64_t hidden = (values[i] * clamp_integer(mask[i], 0, CELL_FULL) + CELL_FULL / 2) / CELL_FULL;
            values[i] = (int32_t)clamp_integer(values[i] - hidden + (over ? over[i] : 0), -INT32_MAX, INT32_MAX);
        }
    }
    return values;
}

static int32_t *read_whole(brush_levels *self, int32_t plane_index, int32_t level, rect samples, int32_t finest_level) {
    return plane_index == PLANE_HEIGHTS
               ? add_detail(self, resample(self, PLANE_HEIGHTS, level, samples), level, samples, finest_level)
               : read_masked(self, plane_index, level, samples, finest_level);
}

int32_t *brush_levels_read(brush_levels *self, int32_t plane_index, int32_t level, rect samples, int32_t finest_level) {
    int32_t *values = read_whole(self, plane_index, level, samples, finest_level);
    return values ? values : memory_alloc(rect_count(samples), sizeof *values);
}

static bool has_mask(brush_levels *self, plane_group group, page_key key) {
    size_t held = 0;
    for (int32_t own = -1; group != GROUP_HEIGHTS && own >= PAGE_FINEST_LEVEL; own--) {
        brush_samples *mask = get_page(self, plane_mask(group, own), key);
        held += brush_samples_bytes(mask);
        shared_release(mask);
    }
    return held;
}

/* Frees the values. */
static brush_samples *make_page(int32_t *values) {
    brush_samples *page = values ? brush_samples_create(values) : NULL;
    free(values);
    if (brush_samples_bytes(page)) return page;
    shared_release(page);
    return NULL;
}

brush_samples *brush_levels_get(brush_levels *self, int32_t plane_index, page_key key) {
    if (key.level >= 0 && !has_mask(self, plane_get_group(plane_index), key)) return get_page(self, plane_index, key);
    return make_page(read_whole(self, plane_index, key.level, page_key_samples(key), PAGE_FINEST_LEVEL));
}

brush_samples *brush_levels_get_detail(brush_levels *self, page_key key) {
    return make_page(add_detail(self, NULL, key.level, page_key_samples(key), PAGE_FINEST_LEVEL));
}

bool brush_levels_reach(brush_levels *self, plane_group group, int32_t level, rect samples) {
    int32_t marker = group == GROUP_HEIGHTS ? plane_on_level(PLANE_HEIGHTS, level) : plane_mask(group, level), any = 0;
    SCOPED_MEMORY int32_t *marks = gather(self, marker, 0, samples);
    for (size_t i = 0; marks && i < rect_count(samples); i++) any |= marks[i];
    return any;
}

uint32_t brush_levels_detail(brush_levels *self, page_key key) {
    int32_t side = PAGE_SIDE >> -key.level;
    rect samples = {key.x * side, key.y * side, (key.x + 1) * side + 1, (key.y + 1) * side + 1};
    uint32_t kinds = 0;
    for (plane_group group = 0; group < GROUP_COUNT; group++) {
        for (int32_t level = -1; level >= PAGE_FINEST_LEVEL; level--)
            kinds |= (uint32_t)brush_levels_reach(self, group, level, samples) << plane_group_page_kind(group);
    }
    return kinds;
}
