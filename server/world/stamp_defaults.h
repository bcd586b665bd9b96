/* Writes out the fields that a stamp leaves to its file or generator, so that `get` shows them and the stamp stays put
 * whatever else changes. They are marked as derived, and follow the next source. */
#pragma once

#include "mission/mission.h"
#include "store/store.h"

/* The stamp's file is in the store. The first file that lies on a map also gives `ground` its crs and geoOrigin.
 * Without a new source, the stamp keeps its position. */
status stamp_derive_fields(object *stamp, object *ground, bool has_new_source, store *file, fault *why);
