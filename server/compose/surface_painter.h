/* Lays one stamp's materials, colours and holes over part of one page. What a sample gets never depends on the part. */
#pragma once

#include "compose/stamp_view.h"
#include "terrain/surface_page.h"

/* `weights` says for each sample of the page how strongly the stamp acts. `part` is not empty. */
void surface_painter_splat(stamp_viewer *viewer, const stamp *painted, page_key key, rect part, const float *weights,
                           void *splats);
void surface_painter_color(stamp_viewer *viewer, const stamp *painted, page_key key, rect part, const float *weights,
                           void *colors);

/* For a Torque block: its holes take the place of those below it. */
void surface_painter_holes(stamp_viewer *viewer, const stamp *block, page_key key, rect part, uint8_t *holes);
