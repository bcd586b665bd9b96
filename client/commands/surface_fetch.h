/* Streams the ground with its splat and colour pages. Not for other rooms. */
#pragma once

#include "commands/command.h"
#include "terrain/page_key.h"

/* Like call_fetch, with all that terrane_materials_on_level needs within `ground`, as far as that lies in the world.
 * Release the hold, also after a failure. */
status surface_fetch(call *asked, int level, area ground, terrane_hold **out);
