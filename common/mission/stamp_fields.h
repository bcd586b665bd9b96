/* What a stamp's fields say, whichever of our classes and Torque's it has. */
#pragma once

#include "mission/mission.h"

/* The name of the field that does a TerrainStamp's `key` for this stamp, which may be one of Torque's. */
const char *stamp_field_name(const object *stamp, const char *key);

bool stamp_brings_materials(const object *stamp);
bool stamp_brings_colors(const object *stamp);

/* Appends a line for each field that is given to say how its file of heights is read. */
void stamp_append_reading_options(const object *stamp, buffer *out);

/* How far a stamp or a StampGroup is turned, in degrees anticlockwise as seen from above. */
double stamp_angle(const object *placed);

/* True if a TerrainBlock's `rotation` asks for a turn about the vertical, or for a tilt, which no height field has. */
bool stamp_asks_for_turn(const object *block);
bool stamp_asks_for_tilt(const object *block);

/* Call when someone gives an object a `rotation`. Version 1.0 ignored a TerrainBlock's, and the blocks in its worlds
 * and logs must stay as they lay, so only those that this has marked are turned. */
void stamp_apply_rotation(object *given);

/* Spells out what a stored object leaves unsaid, where a reader of its mission would assume otherwise. */
void stamp_prepare_export(object *stored);
