/* What a photo page holds. Unlike those of other pages, its samples lie in the middle of their cells, as the pixels of
 * a photograph do: sample (i, j) is half a spacing north-east of a height page's. Rows run from south to north. */
#pragma once

#include "terrain/grid_codec.h"
#include "terrain/photo_codec.h"

/* The colours are what `code` decodes to, so that a page which has been sent equals the one that was composed. The
 * strength is exact, and changes without the colours. Where it is 0, the colour means nothing. */
typedef struct photo_page {
    photo_pixel rgba[PAGE_SAMPLES];
    uint64_t recipe; /* the composer's name for what it made the colours of; 0 if it is not known */
    size_t code_size;
    uint8_t code[PHOTO_CODE_MAX_BYTES];
} photo_page;

/* Codes the colours of `pixels`, and takes them. Leaves the strengths alone. `magnification` says how many samples wide
 * the photograph's own pixels are. */
void photo_page_set_colors(photo_page *self, const photo_pixel *pixels, float magnification);

/* Hides a share of the photograph, from 0 to 1, as paint or a road does. */
static inline void photo_page_cover(photo_page *self, int32_t sample, float share) {
    self->rgba[sample][3] = (uint8_t)((float)self->rgba[sample][3] * (1 - share) + 0.5f);
}

/* The contracts are those of a page_kind_row. */
bool photo_page_encode_delta(grid_codec *codec, const void *old_page, const void *new_page, buffer *out);
void photo_page_apply_delta(grid_codec *codec, wire_reader *in, void *changed);
