/* What must be composed again of one page. People edit far apart, and on a coarse page one rectangle around them all
 * would be most of it. */
#pragma once

#include "terrain/page_key.h"

enum { STALE_MAX_PARTS = 16 };

/* Starts as {0}. The parts may overlap, but never add up to more than the page. */
typedef struct stale_parts {
    rect items[STALE_MAX_PARTS];
    size_t count;
} stale_parts;

/* Joins the part with another where that costs little, or where there is no room. */
void stale_parts_add(stale_parts *self, rect part);
