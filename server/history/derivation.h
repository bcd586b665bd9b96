/* Writes out the fields that an object leaves to its files, its name or its other fields, so that `get` shows them,
 * clients need not work them out, and a stamp stays put whatever else changes. They are marked as derived. */
#pragma once

#include "mission/material_table.h"
#include "store/store.h"

typedef struct deriver {
    store *file;
    object *ground;     /* the first file that lies on a map gives it its crs and geoOrigin */
    struct world *live; /* optional: new ids are then chosen with regard to its paint and its history */
    bool id_is_taken[MATERIAL_MAX_ID + 1], id_is_painted[MATERIAL_MAX_ID + 1];
} deriver;

/* New material ids will be those that the table does not use. */
deriver deriver_begin(store *file, const material_table *materials, object *ground);

/* Lets a material keep the id that it comes with, if that is free. Otherwise it gets another when its fields are
 * derived. */
void deriver_honour_id(deriver *self, object *material);

/* The object's files are in the store. Without a new source, a stamp keeps its position. Materials keep their ids. */
status derive_fields(deriver *self, object *target, bool has_new_source, fault *why);

/* Appends the names of the materials that a TerrainBlock's file uses, each with a line feed. */
status derive_block_materials(store *file, const object *block, buffer *names, fault *why);

/* Adds a material for such a name, to `parent`. It is named after it, unless `objects` has that name already. */
object *derive_add_block_material(const mission *objects, object *parent, uint32_t id, const char *name);
