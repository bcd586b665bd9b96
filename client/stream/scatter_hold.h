/* Holds the pages that the cells over some ground need, for a placer that has no view to rely on. */
#pragma once

#include "stream/scatter_set.h"

/* Starts as {0}. */
typedef ARRAY_OF(page_entry *) scatter_hold;

/* Takes the place of what it held. Finer ground is held as far as the pages that are here tell of it, so call it again
 * when those change. */
void scatter_hold_take(scatter_hold *self, terrane_client *client, const scatter_set *scatters, area ground);
void scatter_hold_release(scatter_hold *self, terrane_client *client);

/* The cells of a level that overlap the ground. */
rect scatter_hold_cells(int level, area ground);
