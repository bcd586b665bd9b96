/* Blends one stamp into part of one page. */
#pragma once

#include "compose/stamp_view.h"

/* Working memory of one thread. */
typedef struct stamp_painter stamp_painter;

/* A page's worth of heights. Inside a group, `cover` gathers from 0 to 1 how much its stamps reach each sample. */
typedef struct canvas {
    int32_t *mm;
    float *cover; /* NULL outside a group */
} canvas;

/* Borrows the viewer. Release it with free(). */
stamp_painter *stamp_painter_create(const kernels *loops, stamp_viewer *viewer);

/* What a sample gets depends on its page and its place in it, never on `part`. */
void stamp_painter_apply(stamp_painter *self, const stamp *painted, page_key key, rect part, canvas target);

/* True if the page's heights are sure not to depend on what lies under the stamp. */
bool stamp_painter_replaces_all(const stamp *painted, page_key key);

/* Fills `part` of `out`, which is not empty, with how strongly the stamp acts on the heights `mm` at places up to one
 * sample east and north of the page's own. */
void stamp_painter_weigh(stamp_painter *self, const stamp *painted, page_key key, rect part, const float offset[2],
                         const int32_t *mm, float *out);
