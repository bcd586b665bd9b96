/* Worlds inside the test's own process. */
#pragma once

#include "history/journal.h"
#include "startup/world_file.h"
#include "support/check.h"
#include "terrain/brush.h"

/* Writes the objects into NAME.mis, inside a mission group, and makes NAME.world from it. */
world_file world_from_objects(const char *name, const char *objects);
world_file world_reopen(const char *name);

/* As terrane-server would make it from that SOURCE. Each call makes a new world. */
world_file world_from_source(const char *path);

/* Requires that no world comes of it, and returns the message. */
const char *world_refusal(const char *path);

/* The page lasts until the test ends. */
height_page *world_page(world *source, int32_t level, int32_t x, int32_t y);

/* At a sample of that level, given in metres. */
double world_height(world *source, int32_t level, int32_t x_m, int32_t y_m);
bool world_has_hole(world *source, int32_t level, int32_t x_m, int32_t y_m);
const uint8_t *world_color(world *source, int32_t level, int32_t x_m, int32_t y_m); /* valid until the next call */

/* From 0 to 1. A `name` of "" stands for the automatic choice, and "#N" for cell N of a texture library. */
double world_material_share(world *source, int32_t level, int32_t x_m, int32_t y_m, const char *name);

/* Any kind of page, into memory of the caller's. */
void world_compose(world *source, page_key key, rect part, void *page);

/* The effects last until the test ends. These apply nothing. */
bytes world_effects_of_dab(world *source, double x_m, double y_m, double radius_m, double amount_m);
bytes world_effects_of_set(world *source, const char *name, const char *field, const char *value);

/* In memory only. */
void world_do(world *source, bytes effects, direction way);

/* Applies the edit and appends it to the journal, as the authority would, but without its rules. */
status world_submit(world *target, journal *edits, log_entry entry);

/* Copies the open NAME.world to crashed.world, as a power cut would leave it. */
void world_copy_as_crashed(const char *name);
