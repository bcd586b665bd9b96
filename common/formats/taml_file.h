/* TAML, the XML in which Torque3D 4 declares its modules and assets. */
#pragma once

#include "mission/mission.h"

/* Each element becomes an object of that class, named by its `Name`, with its other attributes as fields. No value is
 * checked against the table of classes. */
status taml_file_read(const char *path, mission **out, fault *why);
