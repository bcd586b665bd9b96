#include "history/stroke_asset.h"

#include "base/memory.h"
#include "base/shared.h"
#include "history/effect.h"
#include "store/asset_store.h"

#include <string.h>

static bool is_blank(const int32_t *mm) {
    int32_t any = 0;
    for (size_t i = 0; i < PAGE_SAMPLES; i++) any |= mm[i];
    return !any;
}

status stroke_writer_begin(stroke_writer *self, store *file, fault *why) {
    *self = (stroke_writer){.codec = grid_codec_create()};
    return blob_builder_create(file, &self->builder, why);
}

status stroke_writer_finish(stroke_writer *self, status result, asset_hash *hash, fault *why) {
    if (result == STATUS_OK)
        result =
            blob_builder_finish(self->builder, (asset_description){ASSET_STROKES, .planes = self->planes}, hash, why);
    blob_builder_destroy(self->builder);
    grid_codec_destroy(self->codec);
    return result;
}

void stroke_asset_encode_page(grid_codec *codec, stroke_place place, int32_t *mm, buffer *part, buffer *content) {
    asset_stroke_write(codec, place, mm, part);
    wire_write_word(content, asset_stroke_order(place));
    buffer_append(content, mm, PAGE_SAMPLES * sizeof *mm);
}

status stroke_asset_add_page(stroke_writer *self, stroke_place place, int32_t *mm, fault *why) {
    if (is_blank(mm)) return STATUS_OK;
    SCOPED(buffer) part = {0}, content = {0};
    stroke_asset_encode_page(self->codec, place, mm, &part, &content);
    plane_set_add(&self->planes, place.plane_index);
    return blob_builder_add_part(self->builder, buffer_bytes(&part), buffer_bytes(&content), why);
}

status stroke_asset_add_planes(store *file, const asset_hash *hash, object *brushed, fault *why) {
    stroke_cursor pages;
    SCOPED(buffer) unused = {0};
    status result = stroke_cursor_open(&pages, file, hash, why);
    effect_write_planes(&unused, brushed, &pages.planes);
    stroke_cursor_close(&pages);
    return result;
}

status stroke_cursor_open(stroke_cursor *self, store *file, const asset_hash *hash, fault *why) {
    *self =
        (stroke_cursor){.mm = memory_alloc(PAGE_SAMPLES, sizeof *self->mm), .file = file, .codec = grid_codec_create()};
    if (!hash) return STATUS_OK;
    SCOPED(buffer) stored = {0};
    asset_description described = {0};
    TRY(asset_store_find(file, (bytes){hash->bytes, sizeof hash->bytes}, &self->asset, &stored, why));
    if (!(asset_description_read(buffer_bytes(&stored), &described) && described.kind == ASSET_STROKES))
        return FAIL(why, STATUS_DAMAGED, "a stored copy of brushwork is malformed");
    self->part_count = described.part_count;
    self->planes = described.planes;
    return stroke_cursor_advance(self, why);
}

status stroke_cursor_advance(stroke_cursor *self, fault *why) {
    self->has_page = self->next_part < self->part_count;
    if (!self->has_page) return STATUS_OK;
    SCOPED(buffer) part = {0};
    TRY(asset_store_get_block(self->file, self->asset, self->next_part++, &part, why));
    if (!asset_stroke_read(self->codec, buffer_bytes(&part), &self->place, self->mm))
        return FAIL(why, STATUS_DAMAGED, "a stored copy of brushwork is malformed");
    return STATUS_OK;
}

void stroke_cursor_close(stroke_cursor *self) {
    grid_codec_destroy(self->codec);
    free(self->mm);
}

static int compare_places(const void *a, const void *b) {
    uint64_t one = asset_stroke_order(*(const stroke_place *)a), other = asset_stroke_order(*(const stroke_place *)b);
    return (one > other) - (one < other);
}

typedef struct place_list {
    stroke_place *items;
    size_t count, capacity;
} place_list;

static status list_pages(const brushwork *strokes, const object *brushed, place_list *out, fault *why) {
    plane_set planes = plane_set_parse(object_text(brushed, "planes"));
    for (int32_t index = 0; index < PLANE_COUNT; index++) {
        SCOPED(buffer) places = {0};
        if (plane_set_has(&planes, index))
            TRY(brushwork_list_pages(strokes, plane_sheet(brushed->id, index), &places, why));
        for (wire_reader in = wire_open(buffer_bytes(&places)); wire_has_more(&in);)
            ARRAY_PUSH(out, (stroke_place){index, page_key_from_id(wire_read_word(&in))});
    }
    if (out->count) qsort(out->items, out->count, sizeof *out->items, compare_places);
    return STATUS_OK;
}

status stroke_layer_walk(const brushwork *strokes, const object *brushed, stroke_page_visitor *visit, void *context,
                         fault *why) {
    place_list pages = {0};
    status result = list_pages(strokes, brushed, &pages, why);
    for (size_t i = 0; i < pages.count && result == STATUS_OK; i++) {
        stroke_place place = pages.items[i];
        if (i && compare_places(&place, &pages.items[i - 1]) == 0) continue;
        brush_samples *held = NULL;
        result = brushwork_get(strokes, plane_sheet(brushed->id, place.plane_index), place.key, &held, why);
        int32_t *mm = brush_samples_flatten(held);
        if (mm && !is_blank(mm)) result = visit(context, place, mm, why);
        shared_release(mm);
    }
    free(pages.items);
    return result;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): a stroke_page_visitor */
static status stop_at_first(void *context, stroke_place place, int32_t *mm, fault *why) {
    (void)context, (void)place, (void)mm, (void)why;
    return STATUS_ENOUGH;
}

bool stroke_layer_is_used(const brushwork *strokes, const object *brushed) {
    return stroke_layer_walk(strokes, brushed, stop_at_first, NULL, &(fault){{0}}) != STATUS_OK;
}
