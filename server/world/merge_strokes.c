/* The part of merge.h that works on brushwork. Strokes are differences, so the file's changes add to later ones. */
#include "world/merge.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "base/shared.h"
#include "world/effect.h"

#include <string.h>

/* Each may be NULL for zeros. */
static status merge_page(merge *self, uint32_t layer_id, stroke_place place, const int32_t *earlier,
                         const int32_t *read) {
    uint64_t sheet = plane_sheet(layer_id, place.plane_index);
    int32_t differences[PAGE_SAMPLES], any = 0, *live = NULL;
    for (size_t i = 0; i < PAGE_SAMPLES; i++) {
        int64_t difference = (int64_t)(read ? read[i] : 0) - (earlier ? earlier[i] : 0);
        any |= differences[i] = (int32_t)clamp_integer(difference, -INT32_MAX, INT32_MAX);
    }
    if (!any) return STATUS_OK;
    TRY(brushwork_get(self->real->strokes, sheet, place.key, &live, self->why));
    bool has_it_already =
        live && read && memcmp(live, read, sizeof differences) == 0; /* an export that was forgotten */
    shared_release(live);
    if (has_it_already) return STATUS_OK;
    if (++self->brush_pages > RELOAD_MAX_BRUSH_PAGES) {
        return FAIL(
            self->why, STATUS_LIMIT,
            "one reload may change %d pages of brushwork; bring the tiles in a few at a time, or make a new world",
            RELOAD_MAX_BRUSH_PAGES);
    }
    effect_write_stroke(&self->out->effects, self->real->codec, sheet, page_key_samples(place.key), differences, NULL);
    return STATUS_OK;
}

static uint64_t order_of(const stroke_cursor *cursor) {
    return cursor->has_page ? asset_stroke_order(cursor->place) : UINT64_MAX;
}

static status merge_pages(merge *self, uint32_t layer_id, stroke_cursor *earlier, stroke_cursor *read) {
    while (earlier->has_page || read->has_page) {
        bool in_earlier = order_of(earlier) <= order_of(read), in_read = order_of(read) <= order_of(earlier);
        TRY(merge_page(self, layer_id, in_read ? read->place : earlier->place, in_earlier ? earlier->mm : NULL,
                       in_read ? read->mm : NULL));
        if (in_earlier) TRY(stroke_cursor_advance(earlier, self->why));
        if (in_read) TRY(stroke_cursor_advance(read, self->why));
    }
    return STATUS_OK;
}

status merge_strokes(merge *self, const asset_hash *earlier, const asset_hash *read, uint32_t layer_id) {
    if (earlier && read && memcmp(earlier, read, sizeof *read) == 0) return STATUS_OK;
    stroke_cursor before = {0}, after = {0};
    status result = stroke_cursor_open(&before, self->real->file, earlier, self->why);
    if (result == STATUS_OK) result = stroke_cursor_open(&after, self->real->file, read, self->why);
    if (result == STATUS_OK) result = merge_pages(self, layer_id, &before, &after);
    stroke_cursor_close(&before);
    stroke_cursor_close(&after);
    return result;
}
