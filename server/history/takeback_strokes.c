/* The part of takeback.h for brushwork. A step may be of any size, so only the planes in use are held unpacked. */
#include "history/takeback.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/shared.h"

#include <string.h>

/* What is being added to one plane of one page. */
typedef struct taken_plane {
    int32_t *differences; /* NULL while it is packed */
    buffer packed;
    list_node node;
} taken_plane;

typedef struct taken_page {
    uint64_t id;
    uint32_t layer_id;
    page_key key;
    rect changed;
    taken_plane *planes[PLANE_COUNT];
} taken_page;

static void free_page(void *item) {
    taken_page *page = item;
    for (size_t i = 0; i < PLANE_COUNT; i++) {
        if (page->planes[i]) free(page->planes[i]->differences), buffer_free(&page->planes[i]->packed);
        free(page->planes[i]);
    }
    free(page);
}

void takeback_free_strokes(takeback *self) {
    map_free(&self->pages, free_page);
}

static taken_page *find_page(takeback *self, uint32_t layer_id, page_key key) {
    uint64_t id = (uint64_t)layer_id << 32 | page_key_id(key);
    taken_page *page = map_get_or_add(&self->pages, id, sizeof *page);
    page->id = id, page->layer_id = layer_id, page->key = key;
    return page;
}

static grid grid_of(const taken_plane *taken) {
    return (grid){taken->differences, PAGE_SIDE, PAGE_SIDE, PAGE_SIDE};
}

/* The differences last until the next call. */
static int32_t *open_plane(takeback *self, taken_page *page, int32_t index) {
    if (!page->planes[index]) page->planes[index] = memory_alloc(1, sizeof(taken_plane));
    taken_plane *opened = page->planes[index];
    if (!opened->differences) {
        opened->differences = memory_alloc(PAGE_SAMPLES, sizeof *opened->differences);
        wire_reader in = wire_open(buffer_bytes(&opened->packed));
        if (opened->packed.size) grid_decode(self->real->codec, &in, grid_of(opened));
        buffer_free(&opened->packed);
    }
    list_append(&self->open_planes, &opened->node, opened);
    if (self->open_planes.count > TAKEBACK_OPEN_PAGES) {
        taken_plane *oldest = list_take(&self->open_planes);
        grid_encode(self->real->codec, grid_of(oldest), &oldest->packed);
        free(oldest->differences);
        oldest->differences = NULL;
    }
    return opened->differences;
}

/* What a plane of the page holds once all so far has been taken back. */
static status read_plane(takeback *self, taken_page *page, int32_t index, int32_t out[PAGE_SAMPLES]) {
    brush_samples *present = NULL;
    TRY(brushwork_get(self->real->now.strokes, plane_sheet(page->layer_id, index), page->key, &present, self->why));
    const int32_t *differences = page->planes[index] ? open_plane(self, page, index) : NULL;
    for (size_t i = 0; i < PAGE_SAMPLES; i++)
        out[i] = (int32_t)clamp_integer((int64_t)(present ? brush_sample(present, (int32_t)i) : 0) +
                                            (differences ? differences[i] : 0),
                                        -INT32_MAX, INT32_MAX);
    shared_release(present);
    return STATUS_OK;
}

/* One grid of one stroke, and for each sample of the group's rectangle, whether someone else has changed it since. */
typedef struct stroke_pass {
    const effect *stroke;
    const int32_t *values;
    bool *is_overwritten;
    plane_set witnessed;
} stroke_pass;

typedef status page_pass(takeback *self, const stroke_pass *pass, taken_page *page, rect part);

static size_t index_in_stroke(const stroke_pass *pass, const taken_page *page, int32_t i) {
    return rect_index(pass->stroke->samples, page->key.x * PAGE_SIDE + i % PAGE_SIDE,
                      page->key.y * PAGE_SIDE + i / PAGE_SIDE);
}

static status sum_planes(takeback *self, taken_page *page, const stroke_pass *pass, int32_t out[PAGE_SAMPLES]) {
    int32_t values[PAGE_SAMPLES];
    memset(out, 0, sizeof values);
    for (int32_t index = 1; index < PLANE_COUNT; index++) {
        if (!plane_set_has(&pass->witnessed, index) ||
            plane_get_group(index) != plane_get_group(pass->stroke->plane_index))
            continue;
        TRY(read_plane(self, page, index, values));
        effect_add_to_witness(index, values, PAGE_SAMPLES, out);
    }
    return STATUS_OK;
}

static status compare_results(takeback *self, const stroke_pass *pass, taken_page *page, rect part) {
    int32_t now[PAGE_SAMPLES];
    TRY(pass->stroke->kind == EFFECT_WITNESS ? sum_planes(self, page, pass, now)
                                             : read_plane(self, page, pass->stroke->plane_index, now));
    FOR_EACH_SAMPLE (i, part) {
        size_t at = index_in_stroke(pass, page, i);
        pass->is_overwritten[at] |= now[i] != pass->values[at];
    }
    return STATUS_OK;
}

static status subtract_differences(takeback *self, const stroke_pass *pass, taken_page *page, rect part) {
    int32_t *sums = open_plane(self, page, pass->stroke->plane_index);
    page->changed = rect_union(page->changed, part);
    FOR_EACH_SAMPLE (i, part) {
        size_t at = index_in_stroke(pass, page, i);
        if (pass->is_overwritten[at])
            self->kept_samples += pass->values[at] != 0;
        else
            sums[i] = (int32_t)clamp_integer((int64_t)sums[i] - pass->values[at], -INT32_MAX, INT32_MAX);
    }
    return STATUS_OK;
}

static status run_pass(takeback *self, stroke_pass pass, bytes packed, page_pass *visit) {
    SCOPED_MEMORY int32_t *values = effect_unpack(pass.stroke, packed, self->real->codec);
    if (!values) return FAIL(self->why, STATUS_DAMAGED, "a stroke in the history is malformed");
    pass.values = values;
    rect samples = pass.stroke->samples, pages = page_range_holding(samples);
    for (page_key key = {PAGE_HEIGHT, 0, 0, pages.y0}; key.y < pages.y1; key.y++) {
        for (key.x = pages.x0; key.x < pages.x1; key.x++)
            TRY(visit(self, &pass, find_page(self, pass.stroke->layer_id, key), page_key_part(key, samples)));
    }
    return STATUS_OK;
}

/* Where a material's id has passed to another since, its strokes follow it to its new id. False if it has none. */
static bool follow_material(takeback *self, effect *stroke) {
    uint8_t id = (uint8_t)(stroke->plane_index - PLANE_PAINT);
    uint32_t painter = material_id_history_holder(self->id_history, id, self->edit);
    const object *material = mission_get(self->next ? self->next : self->real->now.objects, painter);
    if (material && object_is_material(material)) {
        stroke->plane_index = PLANE_PAINT + (int32_t)object_number(material, "splatId");
        return true;
    }
    if (painter == material_id_history_holder(self->id_history, id, UINT64_MAX)) return true;
    takeback_note(self, "paint of a material that was deleted long ago is not brought back");
    return false;
}

static size_t follow_materials(takeback *self, effect *group, size_t count) {
    size_t kept = 0;
    for (effect *each = group; each < group + count; each++) {
        if (each->kind == EFFECT_WITNESS || follow_material(self, each)) group[kept++] = *each;
    }
    return kept;
}

/* The planes that the layer may hold anything in. Nothing tells that of a layer that has been deleted. */
static plane_set planes_in_use(const takeback *self, uint32_t layer_id) {
    const object *brushed = mission_get(self->real->now.objects, layer_id);
    plane_set used = plane_set_parse(brushed ? object_text(brushed, "planes") : "");
    for (size_t i = 0; i < COUNT_OF(used.words); i++)
        used.words[i] |= brushed ? self->taken_planes.words[i] : UINT64_MAX;
    return used;
}

static status find_overwritten(takeback *self, const effect *group, size_t count, stroke_pass pass) {
    pass.witnessed = planes_in_use(self, group->layer_id);
    for (pass.stroke = group; pass.stroke < group + count; pass.stroke++) {
        if (pass.stroke->kind == EFFECT_STROKE) {
            if (!pass.stroke->packed_results.size) continue;
            plane_set_remove(&pass.witnessed, pass.stroke->plane_index);
        }
        TRY(run_pass(self, pass, pass.stroke->packed_results, compare_results));
    }
    return STATUS_OK;
}

status takeback_strokes(takeback *self, effect *group, size_t count) {
    if (group->plane_index >= PLANE_PAINT) {
        TRY(takeback_read_id_history(self));
        count = follow_materials(self, group, count);
    }
    stroke_pass pass = {.is_overwritten = memory_alloc(rect_count(group->samples), sizeof(bool))};
    status result = find_overwritten(self, group, count, pass);
    for (pass.stroke = group; pass.stroke < group + count && result == STATUS_OK; pass.stroke++) {
        if (pass.stroke->kind != EFFECT_STROKE) continue;
        plane_set_add(&self->taken_planes, pass.stroke->plane_index);
        result = run_pass(self, pass, pass.stroke->packed_differences, subtract_differences);
    }
    free(pass.is_overwritten);
    return result;
}

static status write_plane(takeback *self, taken_page *page, int32_t index, stroke_sink *sink) {
    int32_t differences[PAGE_SAMPLES], results[PAGE_SAMPLES];
    if (index) TRY(read_plane(self, page, index, results));
    const int32_t *sums = page->planes[index] ? open_plane(self, page, index) : NULL;
    size_t next = 0;
    FOR_EACH_SAMPLE (i, page->changed) {
        if (index) results[next] = results[i];
        differences[next++] = sums ? sums[i] : 0;
    }
    stroke_sink_add(sink, index, differences, results);
    return STATUS_OK;
}

static status write_page(takeback *self, taken_page *page) {
    rect whole = page_key_samples(page->key), part = page->changed;
    stroke_sink sink = {&self->out->effects, self->real->codec, page->layer_id,
                        .samples = {whole.x0 + part.x0, whole.y0 + part.y0, whole.x0 + part.x1, whole.y0 + part.y1}};
    bool is_changed[GROUP_PAINT + 1] = {0};
    for (int32_t index = 0; index < PLANE_COUNT; index++)
        is_changed[plane_get_group(index)] |= page->planes[index] != NULL;
    status result = is_changed[GROUP_HEIGHTS] ? write_plane(self, page, PLANE_HEIGHTS, &sink) : STATUS_OK;
    plane_set used = planes_in_use(self, page->layer_id);
    for (int32_t index = 1; index < PLANE_COUNT && result == STATUS_OK; index++) {
        if (is_changed[plane_get_group(index)] && plane_set_has(&used, index))
            result = write_plane(self, page, index, &sink);
    }
    stroke_sink_finish(&sink);
    if (result != STATUS_OK || self->out->effects.size <= TAKEBACK_MAX_BYTES) return result;
    return FAIL(self->why, STATUS_LIMIT,
                "that would take back over %zu MB of brushwork; roll back in parts, the latest first",
                TAKEBACK_MAX_BYTES / MIB);
}

/* A layer that has been deleted and brought back may not list the planes that it has had in between. */
static void declare_planes(takeback *self, const taken_page *page) {
    const object *brushed = mission_get(self->next ? self->next : self->real->now.objects, page->layer_id);
    if (!brushed && !mission_get(self->real->now.objects, page->layer_id))
        takeback_note(self, "that brush layer has been deleted, so the change shows once the layer is brought back");
    if (!brushed) return;
    plane_set listed = plane_set_parse(object_text(brushed, "planes")), needed = listed;
    for (int32_t index = 0; index < PLANE_COUNT; index++) {
        if (page->planes[index]) plane_set_add(&needed, index);
    }
    if (memcmp(&listed, &needed, sizeof listed) == 0) return;
    takeback_open_objects(self);
    effect_write_planes(&self->out->effects, mission_get(self->next, page->layer_id), &needed);
}

static int compare_pages(const void *a, const void *b) {
    uint64_t first = (*(taken_page *const *)a)->id, second = (*(taken_page *const *)b)->id;
    return (first > second) - (first < second);
}

/* In the order of their places, so that neighbours find the coarser pages that they share at hand. */
status takeback_write_strokes(takeback *self) {
    SCOPED_MEMORY taken_page **pages = map_sort_values(&self->pages, compare_pages);
    for (size_t i = 0; i < self->pages.count; i++) {
        size_t size_before = self->out->effects.size;
        TRY(write_page(self, pages[i]));
        if (self->out->effects.size > size_before) declare_planes(self, pages[i]);
    }
    if (self->kept_samples)
        takeback_note(self, "paint, tint or holes are left alone where someone else has changed them since");
    return STATUS_OK;
}
