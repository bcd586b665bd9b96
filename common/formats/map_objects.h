/* Writes a map's lines and outlines as named objects in groups. Not for other rooms. */
#pragma once

#include "formats/map_lines.h"

/* The outermost group is named after `path`. Fails if the objects are more than a world may have. */
status map_objects_make(map_lines *lines, const char *path, const char *credit, mission **out, fault *why);
