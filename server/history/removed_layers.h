/* Tells the store which brush layers have left the world, so that it can free their pages in time. */
#pragma once

#include "history/world.h"

/* Appends the `layer_changes` of an edit. */
void removed_layers_describe(bytes effects, buffer *changes);

/* For a world that was just opened: adds the layers that have only pages left, such as those removed in format 1. */
status removed_layers_catch_up(world *opened, fault *why);
