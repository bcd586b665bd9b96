/* The WaterPlanes and WaterBlocks of a mission. They are exact shapes, and have no pages. */
#pragma once

#include "mission/mission.h"
#include "terrain/page_key.h"

/* Two surfaces this close are one, and a lake or the sea then has the place rather than a river. */
#define WATER_FLUSH_M 0.01

/* A plane is a block without end. */
typedef struct water_pool {
    uint32_t id;
    double x, y, surface_m, bottom_m, half_width_m, half_length_m;
    double sine, cosine; /* of its turn about the vertical */
} water_pool;

/* Starts as {0}. Free its items. */
typedef struct water_pools {
    water_pool *items;
    size_t count, capacity;
} water_pools;

bool water_pool_is(const object *self);
water_pool water_pool_read(const object *self);

bool water_pool_holds(const water_pool *self, double x, double y);
area water_pool_box(const water_pool *self);

/* Replaces the list with the active ones. Returns whether the mission also has a lake or a river, and so water pages.
 */
bool water_pools_read(water_pools *self, const mission *objects);

/* The one with the highest surface over or under a place; NULL if there is none. */
const water_pool *water_pools_find(const water_pools *self, double x, double y);
