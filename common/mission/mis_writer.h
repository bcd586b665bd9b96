/* Writes objects in Torque's syntax, so that mis_reader.h reads the same ones back. */
#pragma once

#include "mission/mission.h"

/* False if a class's name or a field's key, which are written without quotes, is not one word, and so could bring
 * script into the file. Only a hostile peer's objects can be so. */
bool mis_can_write(const mission *objects);

/* Appends every object with its fields in their order, one a line. Derived fields are left out. */
void mis_write(const mission *objects, buffer *out);
