/* Brings the files of a mission's stamps into a new world, after which they are no longer needed. */
#pragma once

#include "base/path.h"
#include "mission/mission.h"
#include "store/store.h"

/* Starts as {0} with a store and a Terrain. Remembers what it has read, so that a file that many stamps use is read
 * once. */
typedef struct stamp_importer {
    store *file;
    object *ground;
    map read_already;
} stamp_importer;

void stamp_importer_free(stamp_importer *self);

/* Stores the files as the stamp's `key`, which is "file" or "mask", and logs what was read. */
status stamp_import_files(stamp_importer *self, object *target, const char *key, const path_list *paths, fault *why);

/* Reads what the stamp's paths name from `folder`, bakes its generator, and derives its other fields. Faults start
 * with the place in the mission. */
status stamp_import(stamp_importer *self, object *target, const char *mission_name, const char *folder, fault *why);
