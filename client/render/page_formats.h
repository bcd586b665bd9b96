/* How each kind of page becomes texels. */
#pragma once

#include "render/page_texture.h"

/* The cell of a source that a sample lies in, and how far into it. Past the source's last samples the steps are 0. */
typedef struct source_cell {
    int32_t south_west, east_step, north_step;
    double u, v;
} source_cell;

/* For a format's `find`, from what terrane_find_splat and its like return. */
bool page_source_of_surface(const terrane_surface_page *found, page_source *out);

/* For a format's `fill`: where a sample of `key` lies among the source's. */
source_cell page_source_cell(const page_source *source, page_key key, int32_t sample);

/* Metres, on the source's triangles, so that a stand-in looks like the level that it is made from. `part` counts from
 * the corner of `key`, and may end one sample past it. */
void page_source_read_heights(const page_source *source, page_key key, rect part, float *out);

/* Metres as floats. */
extern const page_format height_format;

/* Two words: the ids, and their weights. */
extern const page_format splat_format;

/* sRGB multiplied by its strength, so that filtering does not pull in colours of no strength. */
extern const page_format tint_format;
