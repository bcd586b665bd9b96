/* What the server and clients both read from a TerrainScatter. */
#pragma once

#include "mission/mission.h"
#include "terrain/page_key.h"

/* Active and enabled. `self` may be NULL, or of any class. */
bool scatter_is_shown(const object *self);

/* The box that its outline and a georeferenced mask keep it in; infinite without them. Brushes may plant it beyond. */
area scatter_box(const object *self);

/* The ground from its mask's first sample to the last. False if it has no mask, or no place for it. */
bool scatter_find_mask_box(const object *self, area *out);

/* Brushwork knows a scatter by this number, which it gets with its first dab. 0 for none, and for any other class. */
uint8_t scatter_plant_id(const object *self);

/* The first scatter that has it, leaving out `except`, which may be NULL. NULL if there is none. */
const object *scatter_find_holder(const mission *objects, uint8_t plant_id, const object *except);

/* True if no scatter but `except` has it, and no brush layer has ever had work under it. */
bool scatter_plant_id_is_free(const mission *objects, uint8_t plant_id, const object *except);

/* False if no scatter can need a scatter page that holds anything. */
bool scatter_pages_matter(const mission *objects);
