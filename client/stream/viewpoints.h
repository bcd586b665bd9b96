/* A client's views, and how they share its memory. */
#pragma once

#include <terrane.h>

/* Call after the objects or any page has changed. */
void viewpoints_update(terrane_client *client);

/* The same, but only if holds or textures have changed the room that is left for views. */
void viewpoints_fit_budget(terrane_client *client);

bool viewpoints_any_is_placed(const terrane_client *client);
void viewpoints_free(terrane_client *client);
