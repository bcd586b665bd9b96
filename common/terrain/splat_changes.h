/* The change from one splat page to another, sample by sample through the range coder: the short way for strokes, and
 * for patches of material with narrow borders. */
#pragma once

#include "terrain/surface_page.h"

/* The pages are the same outside `part`, which is not empty. */
void splat_changes_encode(const splat_page *before, const splat_page *after, rect part, buffer *out);

/* The input may be hostile; if `in` has failed afterwards, `page` holds nothing usable. */
void splat_changes_apply(wire_reader *in, splat_page *page);

/* How many samples equal neither the one to their left nor the one below. Each of those is slow to code. */
size_t splat_changes_count_novel(const splat_page *page);
