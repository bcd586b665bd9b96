/* One reading of a source, as this room's files share it. Not for other rooms. */
#pragma once

#include "history/derivation.h"
#include "history/reload.h"
#include "startup/file_record.h"
#include "startup/world_source.h"

/* Begins the state in a record. One without it differs from the files as they are, so they are read once more. */
#define READING_MARK "reading 2\n"

typedef struct source_reading {
    store *file;
    source_draft *draft;
    file_record known, found; /* from the reading before, and of this one */
    map missing;              /* requests that have been warned of */
    bool follows_1_0;         /* the reading before was made by version 1.0 */
    deriver defaults;
    const char *name; /* of the mission, for messages */
    char *folder;
    fault *why;
    world_source source; /* a mission, or the files of heights */
} source_reading;

/* Each fills the draft's objects. */
status source_read_mission(source_reading *self, bytes saved);
status source_read_elevation(source_reading *self, const path_list *paths);

/* Adds what the paths of its sort bring to a world of elevation files, which has its lands and its defaults. */
status source_add_maps(source_reading *self, world_source maps);
status source_add_photos(source_reading *self, world_source photos);

/* Call once the objects have a Terrain. A world's map stays put, unless the mission now gives another. */
void source_keep_map(source_reading *self);

/* Gives a path field its asset: one that the world has if the files are unchanged or gone, else a new one. Without
 * `paths`, the field's text is looked for. STATUS_NOT_FOUND means that there is no such file, and never was. */
status source_import_field(source_reading *self, object *holder, const char *key, const path_list *paths);

/* NULL-terminated. */
extern const char *const picture_extensions[];
