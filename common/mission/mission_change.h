/* One change to the object tree. It holds both sides, so that it can be taken back. */
#pragma once

#include "mission/mission_codec.h"

/* The numbers are stored and sent: append only. */
typedef enum change_kind { CHANGE_FIELD, CHANGE_INSERT, CHANGE_REMOVE, CHANGE_MOVE, CHANGE_KIND_COUNT } change_kind;

/* Ids; 0 for the top of the tree, and for the last place. */
typedef struct tree_place {
    uint32_t parent, before;
} tree_place;

/* Texts and bytes are borrowed. */
typedef struct mission_change {
    change_kind kind;
    uint32_t object_id;

    const char *key; /* CHANGE_FIELD */
    field_state before, after;

    tree_place from, to;
    bytes content; /* what is inserted or removed, from object_write */

    bool is_part; /* `before` and `after` are only a run of a list, as in list_part.h, which starts at `part_at` */
    size_t part_at;
} mission_change;

tree_place tree_place_of(const object *placed);

void mission_change_write(buffer *out, const mission_change *self);

/* Writes a change between two texts of a list as the run that differs. */
void mission_change_write_part(buffer *out, const mission_change *self);

/* Without what only going back would need. */
void mission_change_write_forward(buffer *out, const mission_change *self);

mission_change mission_change_read(wire_reader *in);
mission_change mission_change_reverse(mission_change self);

/* Whether the holder's field is as a change of it begins. Moves a part to where its run lies now. */
bool mission_change_fit(mission_change *self, const object *holder);

/* The change may be hostile. A failure changes nothing. */
status mission_change_apply(const mission_change *self, mission *target);
