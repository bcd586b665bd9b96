/* The object tree as bytes, the same on the wire and in the world file. */
#pragma once

#include "base/wire.h"
#include "mission/mission.h"

enum { MISSION_COLUMNS_FROM = 200 }; /* objects; such a tree is packed in columns */

/* Appends the whole tree, compressed. */
void mission_pack(const mission *self, buffer *out);

/* `packed` may be hostile. NULL if it is malformed or past a limit. */
mission *mission_unpack(bytes packed);

/* Likewise, for a mission that may never weigh more than `max_weight`, which is at most MISSION_MAX_WEIGHT. */
mission *mission_unpack_within(bytes packed, size_t max_weight);

/* What a field holds. The text is borrowed. */
typedef struct field_state {
    const char *text; /* NULL where the field is not given */
    asset_hash asset;
    bool derived;
} field_state;

/* `field` may be NULL. */
field_state field_state_of(const object_field *field);
bool field_state_equals(field_state one, field_state other); /* whether derived or not */
void field_state_store(const field_state *self, object_field *field);

void field_state_write(buffer *out, const field_state *self);
field_state field_state_read(wire_reader *in);

/* An object with all that it holds. Reading appends it to `parent`; if `in` fails, nothing is added. */
void object_write(buffer *out, const object *self);
object *object_read(wire_reader *in, object *parent);
