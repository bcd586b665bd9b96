/* The object tree and changes to it as bytes, the same on the wire and in the world file. */
#pragma once

#include "base/wire.h"
#include "mission/mission.h"

/* Appends the whole tree, compressed. */
void mission_pack(const mission *self, buffer *out);

/* `packed` may be hostile. NULL if it is malformed or past a limit. */
mission *mission_unpack(bytes packed);

/* One side of a change. */
typedef struct field_state {
    const char *text; /* NULL where the field is not given */
    asset_hash asset;
} field_state;

/* Holds both sides, so that it can be taken back. The texts are borrowed. */
typedef struct field_change {
    uint32_t object_id;
    const char *key;
    field_state before, after;
} field_change;

void field_change_write(buffer *out, const field_change *change);
field_change field_change_read(wire_reader *in);
field_change field_change_reverse(field_change change);

/* Fails, changing nothing, if the object is missing or there is no room. */
status field_change_apply(const field_change *change, mission *target);
