/* The spacing of a world that is made from files finer than a metre. Not for other rooms.
 *
 * A file counts by the spacing that it states, or that its TerrainBlock gives it. A picture that a mission has merely
 * made small says nothing about the world. */
#pragma once

#include "startup/source_reading.h"

/* Call once the elevation files of a source are placed, and nothing else is. In a new world, it moves the origin by up
 * to a quarter of a metre if the finest file's samples would otherwise lie between those of the ground. */
status ground_spacing_align_origin(source_reading *self);

/* Call last. Gives the Terrain its spacing, unless it has one, or the world has been coarser than these files so far.
 */
status ground_spacing_choose(source_reading *self);
