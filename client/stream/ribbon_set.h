/* The surfaces of a world's roads and river beds, traced from its objects. No page holds them, so they are as sharp at
 * one spacing as at another, and cost the server nothing.
 *
 * They are traced when someone first asks after a change, and only those that have changed. Any number of threads may
 * ask at once, while the mirror stays as it is. */
#pragma once

#include "stream/object_mirror.h"
#include "terrain/page_key.h"

typedef struct ribbon_set ribbon_set;

ribbon_set *ribbon_set_create(const object_mirror *mirror);
void ribbon_set_destroy(ribbon_set *self);

/* A material that roads use although the world does not define it borrows an id that nothing else has. Gives
 * NOT_BUILT_IN for any other id. Traces nothing. */
built_in ribbon_set_built_in(ribbon_set *self, uint8_t id);

/* Changes whenever the ribbons do, and is 0 while there are none. */
uint64_t ribbon_set_revision(ribbon_set *self);

/* Visits each ribbon whose box overlaps `ground`, in no order. */
void ribbon_set_find(ribbon_set *self, area ground, void (*visit)(void *context, const terrane_ribbon *found),
                     void *context);
