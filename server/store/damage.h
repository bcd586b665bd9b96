/* The blocks and brush pages that could not be read since a store was opened. Each is noted once. Any thread. */
#pragma once

#include "store/store.h"

enum { DAMAGE_MAX_NOTED = 65536, DAMAGE_MAX_UNTAKEN = 256 }; /* further ones are not counted, and not handed out */

typedef enum damage_kind { DAMAGE_BLOCK, DAMAGE_BRUSH_PAGE, DAMAGE_ASSET /* as a whole */ } damage_kind;

typedef struct damage {
    damage_kind kind;
    uint64_t owner; /* an asset's id, or a sheet */
    uint64_t place;
    fault reason;
} damage;

/* The record that a page had to do without. All zero for none. */
typedef struct damage_place {
    bool is_set;
    damage_kind kind;
    uint64_t owner, place;
} damage_place;

/* Empties `from`, and keeps the first of the two. */
static inline void damage_place_gather(damage_place *first, damage_place *from) {
    if (!first->is_set) *first = *from;
    *from = (damage_place){0};
}

/* The store's own reads do this. It is for content that passes its checksum, and still makes no sense. */
void store_note_damage(store *self, const damage *found);

size_t store_damage_count(store *self);

/* Hands each one out once. */
bool store_take_damage(store *self, damage *out);

/* For this room. */
typedef struct damage_list damage_list;
damage_list *damage_list_create(void);
void damage_list_destroy(damage_list *self);

/* Reads the guarded blob that `query` finds by owner and place, and notes any failure but its absence. */
status damage_guard_read(store *self, const char *query, damage_kind kind, uint64_t owner, uint64_t place, buffer *out,
                         fault *why);
