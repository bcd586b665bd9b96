/* The part of merge.h that works on brushwork. Strokes are differences, so the file's changes add to later ones. */
#include "history/merge.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "history/plant_ids.h"
#include "history/stroke_pages.h"
#include "mission/scatter_fields.h"

#include <string.h>

/* Two people's strokes agree to the millimetre in a few samples by chance, but not in one of this many. */
enum { CHANCE_AGREEMENT = 8 };

typedef struct layer_merge {
    merge *whole;
    object *live;
    stroke_pages changed;
    bool is_unsure; /* the world may have some of what the file has added to the base */
    int32_t read[PAGE_SAMPLES], base[PAGE_SAMPLES], now[PAGE_SAMPLES], differences[PAGE_SAMPLES];
} layer_merge;

static const asset_hash *strokes_of(const object *brushed) {
    const object_field *field = brushed ? object_find_field(brushed, "strokes") : NULL;
    return field && asset_hash_is_set(&field->asset) ? &field->asset : NULL;
}

static bool is_same(const asset_hash *one, const asset_hash *other) {
    return one && other ? memcmp(one, other, sizeof *one) == 0 : one == other;
}

static status fail_as_too_many(fault *why) {
    return FAIL(why, STATUS_LIMIT,
                "one reload may change %d pages of brushwork; bring the tiles in a few at a time, or make a new world",
                RELOAD_MAX_BRUSH_PAGES);
}

static int32_t paint_plane(const object *material) {
    return PLANE_PAINT + (int32_t)object_number(material, "splatId");
}

/* An export keeps paint under its own ids of materials, which another world may have given out otherwise. */
static void map_planes(const merge *self, const mission *objects, int32_t planes[PLANE_COUNT]) {
    for (int32_t index = 0; index < PLANE_COUNT; index++) planes[index] = index;
    if (!*version_text(objects)) return;
    material_table theirs, ours;
    material_table_read(objects, &theirs);
    material_table_read(self->next, &ours);
    for (int id = 1; id <= MATERIAL_MAX_ID; id++) {
        const object *material = theirs.by_id[id].source, *holder = ours.by_id[id].source, *live = NULL;
        if (material && object_is_material(material))
            live = objects == self->source->read.objects ? map_get(&self->live, material->id)
                                                         : mission_get(self->next, material->id);
        if (live)
            planes[PLANE_PAINT + id] = paint_plane(live);
        else if (holder && !mission_get(self->base.objects, holder->id))
            planes[PLANE_PAINT + id] = -1; /* its material has gone, and it must not show as another */
        int32_t mapped = planes[PLANE_PAINT + id];
        for (int32_t level = -1; level >= PAGE_FINEST_LEVEL; level--)
            planes[plane_on_level(PLANE_PAINT + id, level)] = mapped < 0 ? -1 : plane_on_level(mapped, level);
    }
}

/* Likewise for scatters. */
static status map_plants(merge *self, const mission *objects, int32_t planes[PLANE_COUNT]) {
    if (!*version_text(objects)) return STATUS_OK;
    for (int id = 1; id <= SCATTER_MAX_PLANT_ID; id++) {
        const object *theirs = scatter_find_holder(objects, (uint8_t)id, NULL);
        object *live = !theirs                                 ? NULL
                       : objects == self->source->read.objects ? map_get(&self->live, theirs->id)
                                                               : mission_get(self->next, theirs->id);
        uint8_t own = 0;
        if (live && live->kind == CLASS_TERRAIN_SCATTER)
            TRY(plant_ids_give(self->next, self->real->now.strokes, live, &self->out->effects, &own, self->why));
        const object *holder = own ? NULL : scatter_find_holder(self->next, (uint8_t)id, NULL);
        if (own || (holder && !mission_get(self->base.objects, holder->id)))
            planes[PLANE_PLANTS + id] = own ? PLANE_PLANTS + own : -1;
    }
    return STATUS_OK;
}

static status add_side(layer_merge *self, stroke_side side, const object *brushed) {
    int32_t planes[PLANE_COUNT];
    if (!strokes_of(brushed)) return STATUS_OK;
    map_planes(self->whole, brushed->owner, planes);
    TRY(map_plants(self->whole, brushed->owner, planes));
    return stroke_pages_add_asset(&self->changed, side, strokes_of(brushed), planes, self->whole->why);
}

static status load(layer_merge *self, const stroke_page *page) {
    return stroke_pages_load(&self->changed, page, (int32_t *[]){self->read, self->base}, self->now, self->whole->why);
}

/* Strokes can reach a file without the version of their export, and then only their samples tell. */
static status look_for_shared_work(layer_merge *self, stroke_page **pages) {
    size_t both = 0, alike = 0;
    for (; *pages; pages++) {
        if (!plane_is_heights((*pages)->place.plane_index)) continue;
        TRY(load(self, *pages));
        for (size_t i = 0; i < PAGE_SAMPLES; i++) {
            if (self->read[i] == self->base[i] || self->now[i] == self->base[i]) continue;
            both++;
            alike += self->read[i] == self->now[i] && llabs((int64_t)self->now[i] - self->base[i]) > CHANCE_AGREEMENT;
        }
    }
    self->is_unsure = alike > both / CHANCE_AGREEMENT;
    return STATUS_OK;
}

static status fail_as_unsure(const layer_merge *self, page_key key, int32_t sample) {
    return FAIL(self->whole->why, STATUS_DENIED,
                "cannot tell which strokes of %s near %d, %d the world has already, since its history does not reach "
                "back to what the two have in common; if the file is someone's work on an export, reload the export "
                "that it started as first; `reload force=1` takes the file's wherever both have changed",
                object_get_label(self->live).text, (key.x * PAGE_SIDE + sample % PAGE_SIDE) >> -key.level,
                (key.y * PAGE_SIDE + sample / PAGE_SIDE) >> -key.level);
}

/* Where both have painted, cut or erased the same place, that is done once. */
static int64_t bound_sample(int32_t plane_index, int64_t value) {
    plane_group group = plane_is_mask(plane_index) ? GROUP_CELLS : plane_get_group(plane_index);
    if (group == GROUP_PLANTS) return clamp_integer(value, -PAINT_FULL, PAINT_FULL);
    return clamp_integer(value, group == GROUP_HEIGHTS ? -INT32_MAX : 0,
                         group == GROUP_PAINT   ? PAINT_FULL
                         : group == GROUP_CELLS ? CELL_FULL
                                                : INT32_MAX);
}

static status merge_page(layer_merge *self, const stroke_page *page) {
    merge *whole = self->whole;
    int32_t index = page->place.plane_index, any = 0;
    TRY(load(self, page));
    for (int32_t i = 0; i < PAGE_SAMPLES; i++) {
        int64_t read = self->read[i], base = self->base[i], now = self->now[i];
        bool is_contested = read != base && now != base && now != read;
        if (self->is_unsure && is_contested && !whole->force) return fail_as_unsure(self, page->place.key, i);
        int64_t merged = read == base ? now : bound_sample(index, self->is_unsure ? read : now + read - base);
        any |= self->differences[i] = (int32_t)clamp_integer(merged - now, -INT32_MAX, INT32_MAX);
        self->now[i] += self->differences[i];
    }
    if (!any) return STATUS_OK;
    if (++whole->brush_pages > RELOAD_MAX_BRUSH_PAGES) return fail_as_too_many(whole->why);
    effect_write_stroke(&whole->out->effects, whole->real->codec, plane_sheet(self->live->id, index),
                        page_key_samples(page->place.key), self->differences,
                        plane_is_heights(index) ? NULL : self->now);
    return STATUS_OK;
}

static status find_changed(layer_merge *self, stroke_base method, const object *read, const object *earlier) {
    merge *whole = self->whole;
    const merge_base *base = &whole->base;
    TRY(add_side(self, SIDE_FILE, read));
    uint64_t after = base->split.fork;
    if (method == STROKES_IN_HISTORY) {
        status result = stroke_pages_rewind(&self->changed, base->split.fork, &base->split.shared,
                                            RELOAD_MAX_BRUSH_PAGES, whole->why);
        TRY(result == STATUS_LIMIT ? fail_as_too_many(whole->why) : result);
    } else {
        TRY(add_side(self, SIDE_BASE, earlier));
        TRY(past_edits_find_horizon(self->changed.past, &after, whole->why));
        /* A file may go back to what the world had before the file last changed it. */
        if (method == STROKES_IN_BASELINE) after = MAX(after, base->of_world.last_stroke_reload);
    }
    return stroke_pages_forget_known(&self->changed, after, method == STROKES_UNKNOWN, whole->why);
}

static status merge_layer(layer_merge *self, stroke_base method, const object *read, const object *earlier) {
    TRY(find_changed(self, method, read, earlier));
    SCOPED_MEMORY stroke_page **pages = stroke_pages_list(&self->changed);
    plane_set planes = {{0}};
    for (stroke_page **each = pages; *each; each++) plane_set_add(&planes, (*each)->place.plane_index);
    effect_write_planes(&self->whole->out->effects, self->live, &planes);
    self->is_unsure = method == STROKES_UNKNOWN;
    if (method == STROKES_IN_BASELINE && !*version_text(read->owner)) TRY(look_for_shared_work(self, pages));
    for (stroke_page **each = pages; *each; each++) TRY(merge_page(self, *each));
    return STATUS_OK;
}

static bool has_strokes_as_exported(const merge *self) {
    return self->base.of_file.count && !self->base.of_file.has_altered_strokes;
}

/* An export leaves the field out for an empty layer. Anyone else says nothing by leaving it out. */
static bool gives_strokes(const merge *self, const object *read) {
    return *object_text(read, "strokes") || has_strokes_as_exported(self);
}

static layer_merge *begin_layer(merge *whole, object *live) {
    layer_merge *self = memory_alloc(1, sizeof *self);
    self->whole = whole, self->live = live;
    self->changed = (stroke_pages){&whole->real->now, whole->real->codec, .layer = live,
                                   .file_is_whole = has_strokes_as_exported(whole)};
    return self;
}

static void end_layer(layer_merge *self) {
    stroke_pages_free(&self->changed);
    free(self);
}

bool merge_strokes_differ(merge *self, const object *earlier, const object *read) {
    if (read->kind != CLASS_BRUSH_LAYER || self->base.strokes == STROKES_IN_WORLD || !strokes_of(read) ||
        is_same(strokes_of(earlier), strokes_of(read)))
        return false;
    object *removed =
        self->base.strokes == STROKES_IN_HISTORY ? past_edits_find_removed(&self->real->now, earlier->id) : NULL;
    if (!removed) return true;
    layer_merge *job = begin_layer(self, removed);
    bool differ = find_changed(job, STROKES_IN_HISTORY, read, NULL) != STATUS_OK || job->changed.pages.count;
    end_layer(job);
    mission_destroy(removed->owner);
    return differ;
}

status merge_strokes(merge *self, object *read, object *live) {
    const merge_base *base = &self->base;
    bool is_new = live->id > self->real->now.objects->last_id;
    const object *twin = map_get(&self->earlier, read->id),
                 *earlier = base->stroked && !is_new ? mission_get(base->stroked, twin ? twin->id : live->id) : NULL;
    bool stands_in = twin && twin->id != live->id && !is_new; /* for one of that name that the world has deleted */
    if (stands_in && strokes_of(read) && !merge_strokes_differ(self, twin, read)) return STATUS_OK;
    stroke_base method = is_new ? STROKES_IN_BASELINE : base->strokes;
    if (!gives_strokes(self, read) && strokes_of(earlier)) { /* the baseline goes on to remember them */
        object_field *remembered = object_set_field(read, "strokes", "");
        remembered->asset = *strokes_of(earlier);
        remembered->derived = true;
        return STATUS_OK;
    }
    if (!gives_strokes(self, read) || method == STROKES_IN_WORLD ||
        (!is_new && !strokes_of(earlier) && base->world_includes_file) ||
        (method != STROKES_IN_HISTORY && is_same(strokes_of(earlier), strokes_of(read))))
        return STATUS_OK;
    layer_merge *job = begin_layer(self, live);
    status result = merge_layer(job, method, read, earlier);
    end_layer(job);
    return result;
}
