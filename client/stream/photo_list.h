/* Where the world's photographs lie, so that only the pages which show one are asked for. */
#pragma once

#include "base/memory.h"
#include "mission/photo_place.h"

/* Starts as {0}. Free its items. */
typedef ARRAY_OF(photo_place) photo_list;

void photo_list_read(photo_list *self, const mission *objects);

/* Of the photographs that reach into `ground`. PAGE_LEVELS if there are none. */
int32_t photo_list_finest_level(const photo_list *self, area ground);
