/* Which material each id of a splat page stands for. The ids are fields that the server derives, so they survive
 * reordering, and server and clients read the same table from the object tree. */
#pragma once

#include "base/bounds.h"
#include "mission/mission.h"

enum { NO_LIBRARY_CELL = -1, LIBRARY_CELLS = LIBRARY_SIDE * LIBRARY_SIDE };

/* Roads and rivers may name these although the world does not define them. */
typedef enum built_in { NOT_BUILT_IN = -1, BUILT_IN_ASPHALT, BUILT_IN_TRACK, BUILT_IN_COUNT } built_in;

extern const char *const built_in_names[BUILT_IN_COUNT + 1];

typedef struct material_entry {
    const object *source; /* NULL for an unused id; a stamp, where it is a cell of that stamp's library */
    int cell;
} material_entry;

/* What lays a kind of page. If neither does, every such page holds its default. */
typedef struct surface_sources {
    bool stamps, brushes;
} surface_sources;

/* Points into the tree, so it lasts until that changes. Id 0 is never used: it means "by slope and altitude". */
typedef struct material_table {
    material_entry by_id[MATERIAL_MAX_ID + 1];
    bool is_painted[MATERIAL_MAX_ID + 1]; /* in some brush layer, even if the material has gone */
    surface_sources splats, colors;
} material_table;

void material_table_read(const mission *objects, material_table *out);

/* By `internalName`, else by name. 0 if there is none. */
uint8_t material_table_find(const material_table *self, const char *name);

/* Reads a list such as `splatIds`. Stops at the first that is no whole number up to `max`. Returns the count. */
size_t material_read_list(const object *holder, const char *key, int max, uint8_t out[LIBRARY_CELLS]);

/* Takes the next word of a list such as `splatMaterials[0]`. It is empty at the end. */
object_label material_next_name(const char **cursor);

/* Fails, with a suggestion, if the field names a material that the table lacks. Any other field passes. */
status material_check_names(const material_table *self, const object *holder, const char *key, fault *why);
