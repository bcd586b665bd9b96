/* Brings a stamp's elevation file into the world, after which the file is no longer needed. */
#pragma once

#include "mission/mission.h"
#include "store/store.h"

/* Stores the file at `path` as the stamp's `file`, and writes out the fields that the stamp leaves to it: its size, and
 * for a file on a map its place and blend. The first such file also fixes the world's projection. Logs what was read.
 * `lowest_m` receives the lowest height that the stamp would give under `replace`. */
status stamp_import(store *file, object *stamp, const char *path, double *lowest_m, fault *why);
