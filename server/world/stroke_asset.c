#include "world/stroke_asset.h"

#include "base/memory.h"
#include "base/shared.h"
#include "store/asset_store.h"
#include "store/edit_log.h"

#include <string.h>

typedef struct listed_page {
    page_key key;
    int32_t *unsaved_mm; /* NULL for one in the world file */
} listed_page;

typedef struct page_listing {
    listed_page *items;
    size_t count, capacity;
} page_listing;

status stroke_asset_add_page(blob_builder *builder, grid_codec *codec, page_key key, int32_t *mm, fault *why) {
    int32_t any = 0;
    for (size_t i = 0; i < PAGE_SAMPLES; i++) any |= mm[i];
    if (!any) return STATUS_OK;
    buffer part = {0}, content = {0};
    asset_stroke_write(codec, key, mm, &part);
    page_key_write(&content, key);
    buffer_append(&content, mm, PAGE_SAMPLES * sizeof *mm);
    status result = blob_builder_add_part(builder, buffer_bytes(&part), buffer_bytes(&content), why);
    buffer_free(&part);
    buffer_free(&content);
    return result;
}

status stroke_cursor_open(stroke_cursor *self, store *file, const asset_hash *hash, fault *why) {
    *self =
        (stroke_cursor){.mm = memory_alloc(PAGE_SAMPLES, sizeof *self->mm), .file = file, .codec = grid_codec_create()};
    if (!hash) return STATUS_OK;
    buffer stored = {0};
    asset_description described = {0};
    status result = asset_store_find(file, (bytes){hash->bytes, sizeof hash->bytes}, &self->asset, &stored, why);
    if (result == STATUS_OK &&
        !(asset_description_read(buffer_bytes(&stored), &described) && described.kind == ASSET_STROKES))
        result = FAIL(why, STATUS_DAMAGED, "a stored copy of brushwork is malformed");
    buffer_free(&stored);
    self->part_count = described.part_count;
    return result == STATUS_OK ? stroke_cursor_advance(self, why) : result;
}

status stroke_cursor_advance(stroke_cursor *self, fault *why) {
    self->has_page = self->next_part < self->part_count;
    if (!self->has_page) return STATUS_OK;
    buffer part = {0};
    status result = asset_store_get_block(self->file, self->asset, self->next_part++, &part, why);
    if (result == STATUS_OK && !asset_stroke_read(self->codec, buffer_bytes(&part), &self->key, self->mm))
        result = FAIL(why, STATUS_DAMAGED, "a stored copy of brushwork is malformed");
    buffer_free(&part);
    return result;
}

void stroke_cursor_close(stroke_cursor *self) {
    grid_codec_destroy(self->codec);
    free(self->mm);
}

unsaved_strokes unsaved_strokes_take(brushwork *source) {
    return (unsaved_strokes){brushwork_begin_save(source), brushwork_unsaved_count(source)};
}

void unsaved_strokes_release(unsaved_strokes *self) {
    for (size_t i = 0; i < self->count; i++) shared_release(self->pages[i].mm);
    free(self->pages);
    *self = (unsaved_strokes){0};
}

/* Of two copies of a page, the unsaved one comes first. */
static int compare_pages(const void *a, const void *b) {
    const listed_page *first = a, *second = b;
    uint64_t one = asset_stroke_order(first->key), other = asset_stroke_order(second->key);
    return one != other ? (one > other) - (one < other) : !first->unsaved_mm - !second->unsaved_mm;
}

static status list_pages(store *file, const unsaved_strokes *unsaved, uint32_t layer, page_listing *out, fault *why) {
    for (const brush_snapshot *page = unsaved->pages; page < unsaved->pages + unsaved->count; page++) {
        if (page->layer == layer && page->key.level == 0) ARRAY_PUSH(out, (listed_page){page->key, page->mm});
    }
    buffer places = {0};
    status result = checkpoint_list_brush_pages(file, layer, &places, why);
    for (wire_reader in = wire_open(buffer_bytes(&places)); wire_has_more(&in);) {
        uint64_t place = wire_read_word(&in);
        ARRAY_PUSH(out, (listed_page){.key = {PAGE_HEIGHT, 0, (int16_t)place, (int16_t)(place >> 16)}});
    }
    buffer_free(&places);
    if (out->count) qsort(out->items, out->count, sizeof *out->items, compare_pages);
    return result;
}

static status add_listed(blob_builder *builder, store *file, uint32_t layer, const listed_page *page, grid_codec *codec,
                         fault *why) {
    if (page->unsaved_mm) return stroke_asset_add_page(builder, codec, page->key, page->unsaved_mm, why);
    int32_t mm[PAGE_SAMPLES];
    buffer stored = {0};
    status result = checkpoint_load_brush_page(file, layer, page_key_id(page->key), &stored, why);
    wire_reader in = wire_open(buffer_bytes(&stored));
    grid_decode(codec, &in, (grid){mm, PAGE_SIDE, PAGE_SIDE, PAGE_SIDE});
    buffer_free(&stored);
    TRY(result);
    return wire_finish(&in) ? stroke_asset_add_page(builder, codec, page->key, mm, why)
                            : FAIL(why, STATUS_DAMAGED, "a page of brushwork is malformed");
}

status stroke_asset_from_layer(store *file, const unsaved_strokes *unsaved, uint32_t layer, asset_hash *hash,
                               fault *why) {
    page_listing pages = {0};
    blob_builder *builder = NULL;
    grid_codec *codec = grid_codec_create();
    status result = list_pages(file, unsaved, layer, &pages, why);
    if (result == STATUS_OK && pages.count) result = blob_builder_create(file, &builder, why);
    for (size_t i = 0; i < pages.count && result == STATUS_OK; i++) {
        if (!i || page_key_id(pages.items[i].key) != page_key_id(pages.items[i - 1].key))
            result = add_listed(builder, file, layer, &pages.items[i], codec, why);
    }
    if (result == STATUS_OK && builder)
        result = blob_builder_finish(builder, (asset_description){.kind = ASSET_STROKES}, hash, why);
    blob_builder_destroy(builder);
    grid_codec_destroy(codec);
    free(pages.items);
    return result;
}

bool stroke_layer_is_used(store *file, const unsaved_strokes *unsaved, uint32_t layer) {
    page_listing pages = {0};
    bool is_used = list_pages(file, unsaved, layer, &pages, &(fault){{0}}) != STATUS_OK || pages.count;
    free(pages.items);
    return is_used;
}
