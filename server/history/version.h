/* Which edits a state of a world includes, in words that every copy of it understands: a version vector.
 *
 * A world's edits are numbered, but its copies and restored backups use the same numbers for other edits. So each
 * *run*, the edits between one opening of a world file and the next, has a random id. An export gives its version in
 * `Ground.exported`, as "MARK... held=HASH RUN:EDIT...". */
#pragma once

#include "mission/mission.h"

enum {
    MARK_LENGTH = 16,
    VERSION_MAX_RUNS = 200 /* that an export names; the oldest are left out */
};

#define RUN_ID_MASK ((UINT64_C(1) << 48) - 1)

typedef struct version_entry {
    uint64_t run, edit; /* the last that is included */
} version_entry;

/* The newest run first. Starts as {0}. */
typedef struct version {
    version_entry *items;
    size_t count, capacity;
    bool has_altered_strokes; /* since it was exported; that counts as the first run, of one edit */
} version;

/* Empty for a mission that is no export, or is one of 1.0. */
version version_read(const mission *objects);
void version_free(version *self);

/* The last edit of that run that it includes, or 0. */
uint64_t version_get(const version *self, uint64_t run);
bool version_includes(const version *self, const version *other);

/* The text of `Ground.exported`. */
const char *version_text(const mission *objects);

/* A mark is the hash of what an export held. That text begins with the export's own, and then has those of the exports
 * that it descends from. Takes the next, unless there is none. */
bool version_next_mark(const char **cursor, object_label *out);

/* The mark that these objects would have if they were exported. */
object_label version_make_mark(const mission *objects);

/* Sets `Ground.exported` of an export that is otherwise complete. `ancestors` is that of the last reading. */
void version_write(const version *self, const char *ancestors, mission *exported);
