/* What the log holds: not what someone asked for, but what it did. An edit is a row of effects, and each one can be
 * applied backwards. */
#pragma once

#include "mission/mission_change.h"
#include "terrain/grid_codec.h"
#include "terrain/page_key.h"

/* The numbers are stored: append only. */
typedef enum effect_kind { EFFECT_HEIGHTS, EFFECT_OBJECTS, EFFECT_KIND_COUNT } effect_kind;

/* Borrows from the bytes that it was read from. */
typedef struct effect {
    effect_kind kind;

    uint32_t layer; /* EFFECT_HEIGHTS */
    rect samples;
    bytes packed_differences;

    mission_change change; /* EFFECT_OBJECTS */
} effect;

void effect_write_heights(buffer *out, grid_codec *codec, uint32_t layer, rect samples, int32_t *differences);
void effect_write_change(buffer *out, const mission_change *change);

void effect_write_insertion(buffer *out, const object *inserted, tree_place to);
void effect_write_removal(buffer *out, const object *removed);

/* The changes of fields that turn `original` into `changed`. Of a key that repeats, only the last value can change. */
void effect_write_differences(const object *original, const object *changed, buffer *effects);

effect effect_read(wire_reader *in);

/* The caller frees the result. NULL if it is malformed. */
int32_t *effect_unpack_differences(const effect *self, grid_codec *codec);
