/* An outline's edges, filed by strips from south to north, so that a long one tells quickly what lies inside it. */
#pragma once

#include "terrain/page_key.h"

typedef struct ring_index ring_index;

/* From the text of an `outline`, which may be hostile. One that cannot be read holds nothing. */
ring_index *ring_index_create(const char *text);
void ring_index_destroy(ring_index *self);

bool ring_index_holds(const ring_index *self, double x, double y);
