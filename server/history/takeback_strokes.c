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
    uint32_t layer_id;
    page_key key;
    rect changed;
    taken_plane *planes[PLANES_PER_LEVEL]; /* of its level */
} taken_page;

static void free_page(void *item) {
    taken_page *page = item;
    for (size_t i = 0; i < PLANES_PER_LEVEL; i++) {
        if (page->planes[i]) free(page->planes[i]->differences), buffer_free(&page->planes[i]->packed);
        free(page->planes[i]);
    }
    free(page);
}

static void free_layer(void *pages) {
    map_free(pages, free_page);
    free(pages);
}

void takeback_free_strokes(takeback *self) {
    map_free(&self->layers, free_layer);
}

static taken_page *find_page(takeback *self, uint32_t layer_id, page_key key) {
    taken_page *page =
        map_get_or_add(map_get_or_add(&self->layers, layer_id, sizeof(map)), page_key_id(key), sizeof *page);
    page->layer_id = layer_id, page->key = key;
    return page;
}

static taken_plane *find_plane(const taken_page *page, int32_t index) {
    return page->planes[plane_on_level(index, 0)];
}

/* Runs over the planes of the page's level. */
#define FOR_EACH_PLANE(index, page)                                                                                    \
    for (int32_t(index) = plane_on_level(0, (page)->key.level); plane_level(index) == (page)->key.level; (index)++)

static grid grid_of(const taken_plane *taken) {
    return (grid){taken->differences, PAGE_SIDE, PAGE_SIDE, PAGE_SIDE};
}

/* The differences last until the next call. */
static int32_t *open_plane(takeback *self, taken_page *page, int32_t index) {
    taken_plane *opened = find_plane(page, index);
    if (!opened) opened = page->planes[plane_on_level(index, 0)] = memory_alloc(1, sizeof *opened);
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
    const int32_t *differences = find_plane(page, index) ? open_plane(self, page, index) : NULL;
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
    FOR_EACH_PLANE(index, page) {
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
    for (page_key key = {PAGE_HEIGHT, plane_level(pass.stroke->plane_index), 0, pages.y0}; key.y < pages.y1; key.y++) {
        for (key.x = pages.x0; key.x < pages.x1; key.x++)
            TRY(visit(self, &pass, find_page(self, pass.stroke->layer_id, key), page_key_part(key, samples)));
    }
    return STATUS_OK;
}

/* Where a material's id has passed to another since, its strokes follow it to its new id. False if it has none. */
static bool follow_material(takeback *self, effect *stroke) {
    uint8_t id = (uint8_t)plane_material(stroke->plane_index);
    uint32_t painter = material_id_history_holder(self->id_history, id, self->edit);
    const object *material = mission_get(self->next ? self->next : self->real->now.objects, painter);
    if (material && object_is_material(material)) {
        stroke->plane_index += (int32_t)object_number(material, "splatId") - id;
        return true;
    }
    if (painter == material_id_history_holder(self->id_history, id, UINT64_MAX)) return true;
    takeback_note(self, "paint of a material that was deleted long ago is not brought back");
    return false;
}

static size_t follow_materials(takeback *self, effect *group, size_t count) {
    size_t kept = 0;
    for (effect *each = group; each < group + count; each++) {
        if (each->kind == EFFECT_WITNESS || plane_is_mask(each->plane_index) || follow_material(self, each))
            group[kept++] = *each;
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
    if (plane_get_group(group->plane_index) == GROUP_PAINT) {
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
    bool has_results = !plane_is_heights(index);
    if (has_results) TRY(read_plane(self, page, index, results));
    const int32_t *sums = find_plane(page, index) ? open_plane(self, page, index) : NULL;
    size_t next = 0;
    FOR_EACH_SAMPLE (i, page->changed) {
        if (has_results) results[next] = results[i];
        differences[next++] = sums ? sums[i] : 0;
    }
    stroke_sink_add(sink, index, differences, results);
    return STATUS_OK;
}

static status write_page(takeback *self, taken_page *page) {
    rect whole = page_key_samples(page->key), part = page->changed;
    stroke_sink sink = {&self->out->effects, self->real->codec, page->layer_id,
                        .samples = {whole.x0 + part.x0, whole.y0 + part.y0, whole.x0 + part.x1, whole.y0 + part.y1}};
    bool is_changed[GROUP_COUNT] = {0};
    FOR_EACH_PLANE(index, page) is_changed[plane_get_group(index)] |= find_plane(page, index) != NULL;
    plane_set used = planes_in_use(self, page->layer_id);
    status result = STATUS_OK;
    for (plane_group group = 0; group < GROUP_COUNT; group++) {
        FOR_EACH_PLANE(index, page) {
            if (result == STATUS_OK && is_changed[group] && plane_get_group(index) == group &&
                plane_set_has(&used, index))
                result = write_plane(self, page, index, &sink);
        }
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
    FOR_EACH_PLANE(index, page) {
        if (find_plane(page, index)) plane_set_add(&needed, index);
    }
    if (memcmp(&listed, &needed, sizeof listed) == 0) return;
    takeback_open_objects(self);
    effect_write_planes(&self->out->effects, mission_get(self->next, page->layer_id), &needed);
}

static int compare_pages(const void *a, const void *b) {
    uint64_t first = page_key_id((*(taken_page *const *)a)->key), second = page_key_id((*(taken_page *const *)b)->key);
    return (first > second) - (first < second);
}

/* In the order of their places, so that neighbours find the coarser pages that they share at hand. */
static status write_layer(takeback *self, const map *taken) {
    SCOPED_MEMORY taken_page **pages = map_sort_values(taken, compare_pages);
    for (size_t i = 0; i < taken->count; i++) {
        size_t size_before = self->out->effects.size;
        TRY(write_page(self, pages[i]));
        if (self->out->effects.size > size_before) declare_planes(self, pages[i]);
    }
    return STATUS_OK;
}

status takeback_write_strokes(takeback *self) {
    size_t cursor = 0;
    for (const map *taken; (taken = map_next(&self->layers, &cursor));) TRY(write_layer(self, taken));
    if (self->kept_samples)
        takeback_note(self, "paint, tint or holes are left alone where someone else has changed them since");
    return STATUS_OK;
}
