/* Writes objects in Torque's syntax, so that mis_reader.h reads the same ones back. */
#pragma once

#include "mission/mission.h"

/* Appends every object with its fields in their order, one a line. Derived fields are left out. */
void mis_write(const mission *objects, buffer *out);
