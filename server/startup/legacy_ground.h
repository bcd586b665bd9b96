/* An upgrade never moves stored ground. Where this version reads a source otherwise than version 1.0 did, a reading
 * goes on giving what 1.0 made of it, until someone asks for the corrected ground or changes that very file.
 *
 * The first reading after the upgrade finds those differences, and the record carries them from one reading to the
 * next. The merge sees no change, and so needs to know nothing of this. */
#pragma once

#include "startup/source_reading.h"

/* What version 1.0 made of a field's file, if the world still keeps that. `request` is the field's, as 1.0 wrote it in
 * its record. */
const recorded_file *legacy_ground_find(const source_reading *self, const object *holder, const char *key,
                                        bytes request);

/* Call after this version has read that field from `file_count` files, with any `result`. It may put 1.0's asset back.
 */
status legacy_ground_settle(source_reading *self, object *holder, const char *key, bytes request, size_t file_count,
                            status result);

/* For the mission reader: the reading before, if it may have set aside what 1.0 did not know. Otherwise NULL. */
const mission *legacy_ground_set_names_aside(source_reading *self);

/* True if the block has the `terrainAsset` that 1.0 ignored. */
bool legacy_ground_ignores_asset(source_reading *self, const object *block);

/* Applies each block's `rotation`, unless 1.0 ignored it. */
void legacy_ground_turn_blocks(source_reading *self);

/* Joins a mission's tiles that touch, unless 1.0 left a trench between them. */
void legacy_ground_join_tiles(source_reading *self);

/* Call after source_read_elevation. Which files are ground may have changed, so such a source is kept as a whole. */
status legacy_ground_settle_source(source_reading *self, size_t file_count, status result);

/* The demo has gained hills, roads and trees where people may have built, so a world of 1.0's demo is kept as a whole
 * too. True if this has filled the draft's objects, in place of reading it. */
bool legacy_ground_keeps_demo(source_reading *self);
