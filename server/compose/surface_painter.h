/* Lays one stamp's materials, colours and holes over part of one page. What a sample gets never depends on the part. */
#pragma once

#include "compose/stamp.h"
#include "terrain/surface_page.h"

/* Working memory of one thread. */
typedef struct surface_painter surface_painter;

surface_painter *surface_painter_create(void);
void surface_painter_destroy(surface_painter *self);

/* `weights` says for each sample of the page how strongly the stamp acts. `part` is not empty. */
void surface_painter_splat(surface_painter *self, const stamp *painted, page_key key, rect part, const float *weights,
                           splat_page *page);
void surface_painter_color(surface_painter *self, const stamp *painted, page_key key, rect part, const float *weights,
                           color_page *page);

/* For a Torque block: its holes take the place of those below it. */
void surface_painter_holes(surface_painter *self, const stamp *block, page_key key, rect part, uint8_t *holes);

/* Hands over the first block that it could not read since the last call. */
void surface_painter_gather_lack(surface_painter *self, damage_place *first);
