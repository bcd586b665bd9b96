/* Lays one brush layer's holes, tint or paint over part of one page. */
#pragma once

#include "compose/composer.h"

/* `steps` are the layer's planes for that kind of page, other than its heights. */
void brush_painter_holes(const plan_step *steps, size_t count, double opacity, rect part, void *page);
void brush_painter_tint(const plan_step *steps, size_t count, double opacity, rect part, void *colors);
void brush_painter_paint(const plan_step *steps, size_t count, double opacity, rect part, void *splats);
