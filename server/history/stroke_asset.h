/* The content of one brush layer as an asset, which is how brushwork leaves a world and enters one. */
#pragma once

#include "compose/brushwork.h"
#include "history/blob_builder.h"

typedef struct stroke_writer {
    blob_builder *builder;
    grid_codec *codec;
    plane_set planes;
} stroke_writer;

/* Finish it also after a failure, passing that in. `hash` is left alone if there were no strokes. */
status stroke_writer_begin(stroke_writer *self, store *file, fault *why);
status stroke_writer_finish(stroke_writer *self, status result, asset_hash *hash, fault *why);

/* Gives a brush layer that was read from a file the `planes` of its strokes, which may be NULL. */
status stroke_asset_add_planes(store *file, const asset_hash *hash, object *brushed, fault *why);

/* Appends a page as it is stored, and what the asset's hash covers of it. */
void stroke_asset_encode_page(grid_codec *codec, stroke_place place, int32_t *mm, buffer *part, buffer *content);

/* Pages must come in the order of asset_stroke_order. One that is all zero is passed over. */
status stroke_asset_add_page(stroke_writer *self, stroke_place place, int32_t *mm, fault *why);

/* Starts as {0}. */
typedef struct stroke_cursor {
    bool has_page;
    stroke_place place;
    int32_t *mm;
    plane_set planes;

    store *file;
    grid_codec *codec;
    int64_t asset;
    uint64_t next_part, part_count;
} stroke_cursor;

/* On the first page. A NULL `hash` stands for no strokes. Close it also after a failure. */
status stroke_cursor_open(stroke_cursor *self, store *file, const asset_hash *hash, fault *why);

/* To the page `next_part`, which the caller may set. */
status stroke_cursor_advance(stroke_cursor *self, fault *why);
void stroke_cursor_close(stroke_cursor *self);

/* Visits each page of a plane's own level that is not all zero, in the order of asset_stroke_order. Visitors only read
 * it. */
typedef status stroke_page_visitor(void *context, stroke_place place, int32_t *mm, fault *why);
status stroke_layer_walk(const brushwork *strokes, const object *brushed, stroke_page_visitor *visit, void *context,
                         fault *why);

/* Whether the layer holds any brushwork. */
bool stroke_layer_is_used(const brushwork *strokes, const object *brushed);
