/* Lays one brush layer's holes, tint or paint over part of one page. */
#pragma once

#include "compose/composer.h"

/* `steps` are the layer's planes for a page of this kind, other than its heights. */
void brush_painter_apply(const plan_step *steps, size_t count, double opacity, page_kind kind, rect part, void *page);
