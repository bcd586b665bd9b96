/* Which material each id of a splat page stands for. The ids are fields that the server derives, so they survive
 * reordering, and server and clients read the same table from the object tree. */
#pragma once

#include "base/bounds.h"
#include "mission/mission.h"

enum { NO_LIBRARY_CELL = -1, LIBRARY_CELLS = LIBRARY_SIDE * LIBRARY_SIDE };

typedef struct material_entry {
    const object *source; /* NULL for an unused id; a stamp, where it is a cell of that stamp's library */
    int cell;
} material_entry;

/* Points into the tree, so it lasts until that changes. Id 0 is never used: it means "by slope and altitude". */
typedef struct material_table {
    material_entry by_id[MATERIAL_MAX_ID + 1];
    bool is_painted[MATERIAL_MAX_ID + 1]; /* in some brush layer, even if the material has gone */
    bool has_splats, has_colors;          /* if not, every page of that kind holds its default */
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
