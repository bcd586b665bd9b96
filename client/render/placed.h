/* Placed models and buildings, in tiles that grow with their distance. A tile's buildings are one mesh. */
#pragma once

#include "render/thing_lists.h"

typedef struct placed {
    model_store *store;
    impostors *cards;
    terrane_client *client;
    map tiles;
} placed;

void placed_destroy(placed *self);

/* Makes the tiles that the frame has time for, and finishes the lists. May change the framebuffer and the viewport. */
void placed_list(placed *self, terrane_client *client, thing_lists *lists);
